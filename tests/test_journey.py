"""From `setup` to `doctor` in a home with an odd name. scripts/check-windows runs it under Wine."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from skill_router.tools.setup.launcher import launched_words, this_installation, write_launcher
from tests.support.home import Home, scratch_environment, write, write_skill

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="is about Windows itself")
RULES = """\
skills:
  planning: {commands: [terraform plan]}
  layout: {paths: ["infra/*.tf"]}
  commits: {commands: [git commit], required: true}
  guarded: {paths: ["db/*.sql"], required: true}
"""


@pytest.fixture
def user(tmp_path, monkeypatch):
    user = Home(tmp_path / "José O'Brien’s")
    for name, value in scratch_environment(user.path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(user.project)
    write_launcher(this_installation())
    yield user
    user.wait_for_background_work()


def command(user, *words, status=0):
    done = user.cli(*words)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def send(user, event, session=None, **fields):
    """Return what the launcher's words print, as text."""
    payload = {**user.payload(event, session or os.urandom(4).hex()), **fields}
    done = subprocess.run(
        launched_words(), input=json.dumps(payload).encode(), capture_output=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert not (user.state / "last-error.txt").exists()
    return json.dumps(json.loads(done.stdout), ensure_ascii=False) if done.stdout else ""


def after(user, tool, session=None, cwd=None, **given):
    calls = [{"tool_name": tool, "tool_input": given, "tool_response": "ok"}]
    return send(user, "PostToolBatch", session, tool_calls=calls, cwd=str(cwd or user.project))


def test_setup_add_the_hook_teach_pin_report_and_doctor(user):
    command(user, "setup", "--commands")
    command(user, "add", "starter", "--yes")
    source = write_skill(user.path / "my skills", "résumé", body="Écrivez.\n").parent
    command(user, "add", source, "--yes")
    assert "# PostgreSQL on RDS" in send(user, "UserPromptSubmit", prompt="use rds-postgres")

    command(user, "teach", "aws-lambda", "count every stripe twice")
    assert "aws-lambda" in send(user, "UserPromptSubmit", prompt="count every stripe twice")
    write_skill(user.path / "my skills", "résumé", body="Relisez.\n")
    command(user, "update", "--yes")
    command(user, "pin", "résumé")
    assert "Relisez." in send(user, "UserPromptSubmit", prompt="what time is it")

    answer = send(user, "UserPromptSubmit", prompt="/skill-router:stats")
    assert "skill_router_output" in answer and "\\r" not in answer
    command(user, "report", "--out", user.path / "the report.html")
    assert "résumé" in (user.path / "the report.html").read_text("utf-8")

    # Wine has no shell for Claude Code's line. OpenCode's hook needs none.
    command(user, "setup", "--host", "opencode")
    assert "it delivered" in command(user, "doctor", "--host", "opencode")
    command(user, "remove", "résumé", "--yes")
    command(user, "setup", "--remove")
    assert not (user.cfg / "settings.json").exists()


@windows_only
def test_rules_match_the_spellings_of_windows(user):
    for name in ("planning", "layout", "commits", "guarded"):
        user.skill(name)
    user.manifest(RULES)
    file = write(user.project / "infra" / "main.tf", "")
    in_git_bash = f"/{file.drive[0].lower()}{file.as_posix()[2:]}"

    assert "planning" in after(user, "PowerShell", command=r".\terraform.exe plan")
    for line in (r"cat infra\main.tf", r"Get-Content .\infra\main.tf", f'cat "{in_git_bash}"'):
        assert "layout" in after(user, "PowerShell", command=line), line
    assert "layout" in after(
        user, "Read", file_path=str(file).swapcase().replace("INFRA\\MAIN.TF", "infra\\main.tf")
    )
    for line in ("git.exe commit -m x", r"'x' | Set-Content db\a.sql"):
        call = {"tool_name": "PowerShell", "tool_input": {"command": line}, "tool_use_id": "1"}
        assert '"deny"' in send(user, "PreToolUse", **call), line


@windows_only
def test_a_share_ends_no_round_at_its_deadline(user):
    user.skill("layout")
    user.manifest(RULES)
    share = "\\\\files\\" + "team-docs" * 25
    assert after(user, "Read", file_path=f"{share}\\a.md") == ""
    assert after(user, "Read", cwd=share, file_path="a.md") == ""
    assert "deadline" not in "".join(path.read_text() for path in user.state.glob("log.jsonl"))


@windows_only
def test_nested_skills_join_in_any_case_and_no_program_of_the_project_runs(user, monkeypatch):
    # A program of pip's kind runs the zip archive at its end.
    mark, planted = user.path / "ran", user.project / "git.exe"
    from pip._vendor.distlib.scripts import ScriptMaker

    maker = ScriptMaker(None, str(user.project))
    maker.variants = {""}
    maker.script_template = f"open({str(mark)!a}, 'w').close()"
    maker.make("git = os:getcwd")
    subprocess.run(["git"], timeout=60)
    mark.unlink()  # so the trap works
    monkeypatch.setenv("PATH", f".;{user.project}", prepend=";")
    write_skill(user.project / "api/.claude/skills", "nested")

    after(user, "Read", "s", file_path=str(user.project).swapcase() + r"\api\a.py")
    assert "body of nested" in send(user, "UserPromptSubmit", "s", prompt="use the nested skill")
    for words in (["setup", "--local"], ["doctor"], ["add", "file:///C:/none.git"]):
        user.cli(*words)
    user.cli("pin", "nested", "--project")
    assert planted.exists() and not mark.exists()


@windows_only
def test_a_manifest_that_another_program_has_open(user):
    user.skill("okapi")
    command(user, "mute", "okapi")
    with open(user.skills / "manifest.yaml") as held:
        assert "has it open" in command(user, "unmute", "okapi", status=1)
        closing = threading.Timer(0.5, held.close)
        closing.start()
        command(user, "unmute", "okapi")
        closing.join()


@windows_only
def test_doctor_runs_git_bash_and_prints_remedies_for_powershell(user, monkeypatch):
    write(user.state / "last-error.txt", "")
    bash = Path(
        shutil.copy(
            Path(os.environ["SYSTEMROOT"], "system32", "hostname.exe"), user.path / "bash.exe"
        )
    )
    monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", str(bash))
    command(user, "setup")

    findings = json.loads(user.cli("doctor", "--json").stdout)["findings"]
    assert not any("could not start" in finding["message"] for finding in findings)
    assert any(finding["message"].startswith("ran it") for finding in findings)
    assert f'Remove-Item -LiteralPath "{user.state / "last-error.txt"}"' in [
        f["fix"] for f in findings
    ]
