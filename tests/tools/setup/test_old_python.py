"""A machine whose only Python is too old, as on a new Mac."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.downloads import wheelhouse
from tests.support.home import write
from tests.support.installs import (
    HOOKS,
    UV,
    answer_of,
    copy_checkout,
    needs_proc,
    registered_command,
    run,
    wait_for_build,
)

pytestmark = needs_proc
POSTGRES = "# PostgreSQL on RDS"
TOOLS = "sh cat cksum dirname grep head ls mkdir mv readlink rm sed tail tr uname"


@pytest.fixture
def clone(home, tmp_path, monkeypatch):
    """The PATH is now a folder of tools, with a python3 that fails and counts its runs."""
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("PYTHON")
    tools = tmp_path / "tools"
    write(tools / "python3", f'#!/bin/sh\necho >>"{tmp_path}/runs"\nexit 1\n').chmod(0o755)
    for name in TOOLS.split():
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tools))
    home.install_starter()
    clone = copy_checkout(tmp_path / "clone")
    finder = clone / "scripts" / "find-python"  # which must not see this machine's own Pythons
    finder.write_text(finder.read_text().replace("/usr/local", "/no").replace("/opt/", "/no/"))
    return clone


def install_uv(home):
    """The real one, but for a download: its Python is the one under test. Not on the PATH."""
    script = f"""#!/bin/sh
case "$1 $2" in
  'python install') : >"$HOME/fetched" ;;
  'python find') [ -e "$HOME/fetched" ] && echo "{Path(sys.executable).resolve()}" ;;
  *) exec "{UV}" "$@" ;;
esac
"""
    write(home.path / ".local/bin/uv", script).chmod(0o755)


@pytest.mark.installs
def test_the_script_names_one_command_and_then_gets_a_python(home, clone, monkeypatch):
    assert "run: curl" in run(clone / "install.sh", status=1)
    install_uv(home)
    monkeypatch.setenv("PATH", str(home.path / ".local/bin"), prepend=":")

    assert "gets Python 3.13 through uv" in run(clone / "install.sh")
    assert POSTGRES in answer_of(registered_command(home.cfg / "settings.json"), home)


@pytest.mark.installs
def test_the_plugins_doctor_keeps_naming_it_and_the_old_python_runs_once(home, clone, tmp_path):
    data = tmp_path / "data"

    def send(event="UserPromptSubmit", prompt="use rds-postgres"):
        env = {"CLAUDE_PLUGIN_ROOT": str(clone), "CLAUDE_PLUGIN_DATA": str(data)}
        answer = answer_of(registered_command(HOOKS, event), home, prompt, event, env)
        wait_for_build(data)
        return json.loads(answer) if answer else None

    [notice] = filter(None, [send(event) for event in ("SessionStart", "UserPromptSubmit") * 2])
    assert "run: curl" in notice["systemMessage"]
    for _ in range(2):
        answer = send(prompt="/skill-router:doctor")
        assert answer["systemMessage"] == notice["systemMessage"]
        assert "run: curl" in answer["hookSpecificOutput"]["additionalContext"]

    install_uv(home)
    (tmp_path / "tools" / "uv").symlink_to(home.path / ".local/bin/uv")
    send("SessionStart")
    first, second = send(), send()
    assert first["systemMessage"].endswith(f"through uv.\n{second['systemMessage']}")
    assert POSTGRES in first["hookSpecificOutput"]["additionalContext"]
    assert (tmp_path / "runs").read_text() == "\n"
