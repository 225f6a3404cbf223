"""Install the product into a scratch home in each of the ways that users do."""

import subprocess
import sys
from pathlib import Path

from benchmarks.scratch import REPO
from tests.support.downloads import wheelhouse

_TOOLS = Path(sys.executable).parent


def with_script(home):
    _run(home, "/bin/sh", REPO / "install.sh")
    home.use_hooks(home.settings)


def with_pipx(home):
    _run(home, _TOOLS / "pipx", "install", REPO)
    _set_up(home)


def with_uv(home):
    _run(home, _TOOLS / "uv", "tool", "install", "--python", sys.executable, REPO)
    _set_up(home)


def as_plugin(home):
    data = home.path / ".claude" / "plugins" / "data" / "skill-router-skill-router"
    home.env |= {"CLAUDE_PLUGIN_ROOT": str(REPO), "CLAUDE_PLUGIN_DATA": str(data)}
    home.use_hooks(REPO / "hooks" / "hooks.json")
    _run(home, *home.hooks["SessionStart"])
    home.settle(seconds=600)  # the environment is built in the background
    assert (data / "current").exists()


INSTALLERS = {"install.sh": with_script, "pipx": with_pipx, "uv": with_uv, "plugin": as_plugin}


def _set_up(home):
    _run(home, home.path / ".local" / "bin" / "skill-router", "setup")
    home.use_hooks(home.settings)


def _run(home, *command):
    environment = home.env | wheelhouse() | {"PIPX_DEFAULT_BACKEND": "pip"}
    options = {"env": environment, "cwd": home.project, "capture_output": True, "text": True}
    done = subprocess.run(command, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
