import os

import pytest
from hypothesis import HealthCheck, settings

from skill_router.hook.packing import pack_bytecode
from tests.support.home import Home, scratch_environment

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_sessionstart(session):
    """The hook is tested as users run it, from the archive of bytecode."""
    if not hasattr(session.config, "workerinput"):
        pack_bytecode()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test, and every process it starts, lives in a scratch home with a clean environment."""
    scratch = Home(tmp_path)
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in scratch_environment(scratch.path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(scratch.project)
    yield scratch
    scratch.wait_for_background_work()
