"""What differs on Windows. These run everywhere, and for real under scripts/check-windows."""

import json
import ntpath
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from skill_router.base import files, places, shell
from skill_router.base.errors import RouterError
from skill_router.base.program import in_turn, typed
from skill_router.core.evidence.actions.steps import actions_in
from skill_router.hosts import load_host
from skill_router.hosts.host import ToolUse
from skill_router.tools.doctor.finding import file_command, unset_command
from skill_router.tools.setup.command import settings_for, words_run_by
from tests.support.home import Home, scratch_environment, write

PWSH = shutil.which("pwsh")
needs_pwsh = pytest.mark.skipif(not PWSH, reason="needs PowerShell")


@contextmanager
def as_on_windows():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(places, "os", SimpleNamespace(**{**vars(os), "path": ntpath}))
        yield


def in_pwsh(line, **options):
    words = [PWSH, "-NoProfile", "-NonInteractive", "-Command", line]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_climb_ends_at_a_share_and_case_does_not_part_a_folder_from_its_files():
    with as_on_windows():
        climb = places.paths_up_to(r"\\files\team-docs\a", r"C:\src\app")
        assert climb == [r"\\files\team-docs\a", "\\\\files\\team-docs\\"]
        assert places.is_within(r"C:\src\App\api", r"c:\src\app")
        assert not places.is_within(r"C:\src\apple", r"c:\src\app")


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("terraform plan", r".\terraform.exe plan", True),
        ("terraform plan", r"& 'C:\Program Files\Terraform.EXE' plan", True),
        ("terraform.exe plan", r"cd infra\prod; terraform plan", True),
        ("npm test", "npm.cmd `\r\n  test", True),
        ("./scripts/deploy", r".\scripts\deploy.ps1 -Force", True),
        ("git commit", r'git -C "C:\my app" commit -m "a \"b\""', True),
        ("terraform plan", r"echo a\; terraform plan", False),
        ("terraform plan", r"cat docs\terraform plan", False),
    ],
)
def test_commands_match_as_windows_spells_them(pattern, line, expected):
    with as_on_windows():
        assert shell.runs(pattern, line) == expected


def test_the_agents_actions_are_those_of_any_other_system():
    def actions(line, file):
        return actions_in([ToolUse("command", line), ToolUse("edit", file)])

    expected = actions("git commit; ./gradlew test", "/app/db/a.sql")
    with as_on_windows():
        assert actions(r"Git.exe commit; .\gradlew.bat test", r"C:\app\db\a.sql") == expected
    assert "run gradlew test" in expected


def test_files_are_found_as_windows_spells_them():
    with as_on_windows():
        [(words, _)] = shell.simple_commands(r"cat infra\main.tf /c/src/a\ b.tf \\files\x\c.tf")
        written = shell.files_of(r"echo 1 >/c/a.tf; 'x' | Set-Content -Path infra\b.tf")
    assert words == ["cat", "infra/main.tf", "c:/src/a b.tf", "//files/x/c.tf"]
    assert [word for _, _, word in written] == ["c:/a.tf", "infra/b.tf"]


@pytest.mark.parametrize("refusals", [3, 10**6])
def test_a_file_that_is_open_elsewhere_is_waited_for_and_then_named(home, monkeypatch, refusals):
    path, replace, tries = write(home.path / "a.yaml", "old"), os.replace, []

    def refuse(*paths):
        tries.append(paths)
        if len(tries) > refusals:
            return replace(*paths)
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    monkeypatch.setattr(os, "replace", refuse)
    if refusals == 3:
        files.write_user_file(str(path), b"new")
    else:
        with pytest.raises(RouterError, match="Close any program that has it open"):
            files.write_user_file(str(path), b"new")
    assert path.read_text() == ("new" if refusals == 3 else "old")
    assert not list(home.path.glob("*.tmp"))


@needs_pwsh
def test_powershell_reads_a_remedy_as_it_was_meant(home):
    words = ["O'Brien", "O’Brien $HOME", "a b`c", "“x”", "@a", "a,b", "aws-*", "1kb", "-a.b", "#"]
    folder = write(home.path / "José [1] $x" / "last-error.txt", "").parent
    echo = "import json, os, sys; print(json.dumps([os.getenv('A'), *sys.argv[1:]]))"
    with as_on_windows():
        remove = in_turn(file_command("cd", str(folder)), file_command("rm", "last-error.txt"))
        line = f"{remove}; {unset_command('A')}; & {typed(sys.executable, '-c', echo, *words)}"

    assert json.loads(in_pwsh(line, env={**os.environ, "A": "1"})) == [None, *words]
    assert not list(folder.iterdir())


def test_the_powershell_line_of_a_release_is_read_back():
    line = "& 'C:/O''Brien’s/python.exe' -I -X skill-router 'C:/a b/hook.py' 2>$null; exit 0"
    words = ["C:/O'Brien’s/python.exe", "-I", "-X", "skill-router", "C:/a b/hook.py"]
    assert words_run_by(line)[:5] == words


@needs_pwsh
def test_the_powershell_line_finds_an_install_in_any_home_or_is_silent(tmp_path, monkeypatch):
    user = Home(tmp_path / "José O'Brien’s [1] $x")
    for name, value in scratch_environment(user.path).items():
        monkeypatch.setenv(name, value)
    host = load_host("codex")
    with as_on_windows():
        line = settings_for(host)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    write(user.path / ".agents/skills/okapi/SKILL.md", "---\ndescription: A.\n---\nStripes.")

    def answer():
        payload = user.payload("UserPromptSubmit", os.urandom(4).hex(), prompt="use okapi skill")
        return in_pwsh(line, input=json.dumps(payload), cwd=user.project)

    program = f'#!/bin/sh\nexec {typed(sys.executable)} -I -m skill_router "$@"\n'
    write(user.project / "skill-router", program).chmod(0o755)
    monkeypatch.setenv("PATH", f".:{user.project}:{os.defpath}")
    assert answer() == ""

    installed = write(user.path / ".local/bin/skill-router", program)
    installed.chmod(0o755)
    assert "Stripes." in answer()
    installed.unlink()  # that run has left the launcher
    assert "Stripes." in answer()
