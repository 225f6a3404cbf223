import sys
from pathlib import Path

import pytest

from tests.release.checkout import RELEASES, extract_release
from tests.support.downloads import wheelhouse
from tests.support.home import scratch_environment
from tests.support.installs import run


@pytest.fixture(scope="session", params=RELEASES)
def commit(request):
    return request.param


@pytest.fixture(scope="session")
def release(commit, tmp_path_factory):
    """A checkout of each release in turn."""
    return extract_release(commit, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def released_python(release, tmp_path_factory):
    """An interpreter that has the release, with the release's own dependencies."""
    folder = tmp_path_factory.mktemp("released")
    env = {**scratch_environment(folder), **wheelhouse(release)}
    uv, python = Path(sys.executable).with_name("uv"), folder / "venv" / "bin" / "python"
    run(uv, "venv", "--no-project", "--python", env["PYTHON"], folder / "venv", env=env, cwd=folder)
    run(uv, "pip", "install", "--python", python, release, env=env, cwd=folder)
    return python
