"""A wheel and a git URL each give the main job, by each installer, away from the checkout."""

import shutil
import sys

import pytest

from tests.support.downloads import wheelhouse
from tests.support.installs import (
    PACKAGE_INSTALLERS,
    UV,
    answer_of,
    copy_checkout,
    path_with,
    registered_command,
    run,
)
from tests.support.plugins import commit_all

pytestmark = pytest.mark.installs


@pytest.mark.parametrize("install", PACKAGE_INSTALLERS)
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_setup_then_gives_the_main_job(home, tmp_path, monkeypatch, form, install):
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=False))
    monkeypatch.setenv("PIPX_DEFAULT_BACKEND", "pip")
    clone = commit_all(copy_checkout(tmp_path / "clone"))
    package = f"git+{clone.as_uri()}"
    if form == "wheel":
        run(UV, "build", "--python", sys.executable, "--out-dir", tmp_path / "dist", clone)
        [package] = tmp_path.glob("dist/*.whl")
    program = install(package, home)
    shutil.rmtree(clone)

    run(program, "setup")
    run(program, "add", "starter", "--yes")
    answer = answer_of(registered_command(home.cfg / "settings.json"), home)
    assert "Order: terraform-base -> rds-postgres" in answer
