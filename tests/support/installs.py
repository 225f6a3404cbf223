"""Installing the product as a user does, and running what that registered."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.home import REPO

HOOKS = REPO / "hooks" / "hooks.json"
UV = Path(sys.executable).with_name("uv")
PIP = (sys.executable, "-m", "pip")
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="finds the build through /proc")
_SHIPPED = (
    *(".claude-plugin", "hooks", "scripts", "skill_router", "skills"),
    *("install.sh", "pyproject.toml", "settings.template.json", "README.md", "LICENSE"),
)


def copy_checkout(target):
    target.mkdir(parents=True)
    for name in _SHIPPED:
        if (REPO / name).is_dir():
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(REPO / name, target / name, ignore=ignored)
        else:
            shutil.copy(REPO / name, target)
    return target


def path_with(folder, *, uv):
    """A PATH whose python3 is the one under test, and which has uv or certainly does not."""
    folder.mkdir(parents=True)
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    if uv:
        (folder / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    others = [entry for entry in os.get_exec_path() if not shutil.which("uv", path=entry)]
    return os.pathsep.join([str(folder), *others])


def run(*command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        **options,
    )
    output = done.stdout + done.stderr
    assert done.returncode == status and "Traceback" not in output, output
    return output


def registered_command(settings_path, event="UserPromptSubmit"):
    return json.loads(settings_path.read_bytes())["hooks"][event][-1]["hooks"][0]["command"]


def answer_of(command, home, prompt="use rds-postgres", event="UserPromptSubmit", env=None):
    """What a hook's command prints for an event of a new conversation, as a host would run it."""
    payload = home.payload(event, os.urandom(4).hex(), prompt=prompt)
    done = subprocess.run(
        ["/bin/sh", "-c", command],
        input=json.dumps(payload),
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def wait_for_build(data):
    def is_building(process):
        try:
            return f"CLAUDE_PLUGIN_DATA={data}\0".encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    deadline = time.monotonic() + 300
    # Twice, since a process shows no environment while it starts another program.
    while any(any(map(is_building, Path("/proc").glob("[0-9]*"))) for _ in range(2)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def with_pip(package, home):
    venv = home.path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(*PIP, "--python", venv, "install", "--no-compile", package)
    return venv / "bin" / "skill-router"


def with_pipx(package, home):
    run(sys.executable, "-m", "pipx", "install", "--pip-args=--no-compile", package)
    return home.path / ".local" / "bin" / "skill-router"


def with_uv_tool(package, home):
    run(UV, "tool", "install", "--python", sys.executable, package)
    return home.path / ".local" / "bin" / "skill-router"


PACKAGE_INSTALLERS = [with_pip, with_pipx, with_uv_tool]
