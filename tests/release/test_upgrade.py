"""A user of a release upgrades, and loses nothing."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from skill_router.core.settings import read_settings
from tests.release.checkout import FIRST_RELEASE
from tests.support.downloads import wheelhouse
from tests.support.habits import PROMPT, SKILL, Transcript
from tests.support.home import REPO, write, write_skill
from tests.support.installs import copy_checkout, path_with, registered_command, run

pytestmark = [
    pytest.mark.installs,
    pytest.mark.skipif(sys.platform != "linux", reason="finds background work through /proc"),
]
POSTGRES = "# PostgreSQL on RDS"
MANIFEST = """\
# Mine, with a tie that raises a question.
tasks:
  ship-database: {triggers: [ship the quarterly release], skills: [rds-postgres]}
  ship-login: {triggers: [ship the quarterly release], skills: [auth-cognito]}
"""
CONFIG = "# Mine.\nversion: 1\nsensitivity: quiet\nmax_candidates: 7\n"
PAST_PROMPT, PAST_SKILL = "polish the brass lanterns", "yak"
GEMINI_SETTINGS = '{"theme":  "dark"}'
KILLED_BEFORE_THE_RECORD = """
import os, signal, sys
from skill_router.cli.main import main

def kill(event, arguments):
    if event == "os.rename" and arguments[1].endswith("lock.json"):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
main(sys.argv[1:])
"""


class Install:
    """One user's installation: its folder, and the hook command that the release registered."""

    def __init__(self, home, folder, hook_command):
        self.home, self.folder, self.hook_command = home, folder, hook_command
        self.python = folder / "current" / "bin" / "python"

    def cli(self, *arguments):
        return run(self.folder / "current" / "bin" / "skill-router", *arguments)

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json"))

    def send(self, prompt, session, command=None, event="UserPromptSubmit", **fields):
        payload = json.dumps(self.home.payload(event, session, prompt=prompt, **fields))
        shell = ["/bin/sh", "-c", command or self.hook_command]
        done = subprocess.run(shell, input=payload, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        wait_for_processes_of(self.home)
        return done.stdout

    def is_todays(self):
        installed = self.folder / "current" / "packages" / "skill_router"
        return modules_in(installed) == modules_in(REPO / "skill_router")


def modules_in(package):
    paths = (path.relative_to(package) for path in package.rglob("*.py"))
    return {path: (package / path).read_bytes() for path in paths if path.parts[0] != "bundled"}


def wait_for_processes_of(home):
    """Wait for builds and index updates, which are detached, by the HOME that they inherit."""

    def is_ours(process):
        try:
            return f"HOME={home.path}".encode() in (process / "environ").read_bytes().split(b"\0")
        except OSError:
            return False

    deadline = time.monotonic() + 600
    # Three times, since a process shows no environment while it starts another program.
    while any(any(map(is_ours, Path("/proc").glob("[0-9]*"))) for _ in range(3)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def contents(*paths):
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    return {file: file.read_bytes() for file in files}


def holds(new, old):
    """Whether JSON `new` has all that `old` has. It may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def reports(install):
    found = {
        "installed": install.json("add", "--list"),
        "traces": install.json("explain", "--list"),
        "stats": install.json("stats"),
    }
    assert len(found["traces"]) == 3 and found["installed"]["skills"]
    return found


def use_the_release(install):
    """Make one of everything that the release stores. Returns the files and the reports on them."""
    home = install.home
    home.manifest(MANIFEST)
    config = home.config(CONFIG)
    install.cli("add", "starter", "--yes")
    notes = write_skill(home.path / "source", "notes").parent
    install.cli("add", notes, "--yes")
    gemini = write(home.path / ".gemini" / "settings.json", GEMINI_SETTINGS)
    write_skill(gemini.parent / "skills", "notes")
    install.cli("setup", "--host", "gemini")

    assert POSTGRES in install.send("use rds-postgres", "loaded")
    install.send("use aws-lambda", "other")
    assert "ship-login" in install.send("ship the quarterly release", "asked")
    before = reports(install)

    skills = contents(home.skills)
    late = write_skill(home.path / "source", "late").parent
    add = [install.python, "-I", "-c", KILLED_BEFORE_THE_RECORD, "add", late, "--yes"]
    run(*add, status=-signal.SIGKILL)
    assert (home.skills / "late").is_dir() and list(home.state.glob("installs/*.json"))

    kept = (config, gemini, home.state / "traces")
    return {**skills, **contents(*kept)}, (home.state / "log.jsonl").read_bytes(), before


def check_all_is_whole(install, files, log, before):
    home = install.home
    assert install.is_todays()

    assert "was undone" in install.cli("update", "notes", "--yes")
    assert not (home.skills / "late").exists()
    assert [path for path, data in files.items() if path.read_bytes() != data] == []
    assert (home.state / "log.jsonl").read_bytes().startswith(log)
    for name, report in reports(install).items():
        assert holds(report, before[name]), (name, report, before[name])
    assert install.json("validate")["errors"] == 0
    settings, problems = read_settings()
    assert (settings.sensitivity, settings.max_candidates, problems) == ("quiet", 7, [])

    assert install.send("2", "never asked") == ""
    answer = install.send("2", "asked")
    assert "auth-cognito" in answer and POSTGRES not in answer
    again = install.send("use rds-postgres", "loaded")
    assert POSTGRES not in again and POSTGRES in install.send("use rds-postgres", "new")

    gemini = home.path / ".gemini" / "settings.json"
    command = registered_command(gemini, "BeforeAgent")
    assert "notes" in install.send("use the notes skill", "g", command, "BeforeAgent")
    install.cli("setup", "--host", "gemini", "--remove")
    assert gemini.read_text() == GEMINI_SETTINGS
    install.cli("remove", "notes", "--yes")
    assert not (home.skills / "notes").exists()
    assert not (home.state / "last-error.txt").exists()


def form_habits(install):
    """One through the hook, and one through `learn`. No description shares a word with a prompt."""
    home = install.home
    for skill in (SKILL, PAST_SKILL):
        home.skill(skill, f"Quux frobnication procedure of the {skill}.")
    assert habits_of(install) == []
    load = {"tool_input": {"skill": SKILL}, "tool_response": {"success": True}}
    for number in range(4):
        install.send(PROMPT, f"habit {number}")
        install.send("", f"habit {number}", event="PostToolUse", tool_name="Skill", **load)
        Transcript(home).prompt(PAST_PROMPT).load(PAST_SKILL).save()
    install.cli("learn", "--yes")
    assert habits_of(install) == [SKILL, PAST_SKILL]


def habits_of(install):
    """The skills that their own prompts bring, in the project where they were learnt."""
    program, found = install.folder / "current" / "bin" / "skill-router", []
    for prompt, skill in ((PROMPT, SKILL), (PAST_PROMPT, PAST_SKILL)):
        context = run(program, "route", "--context", prompt, cwd=install.home.project)
        if f'<skill name="{skill}"' in context:
            found.append(skill)
    return found


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """A function that lets installers find a checkout's dependencies, and no others."""
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))

    def set_variables(checkout):
        for name, value in wheelhouse(checkout).items():
            monkeypatch.setenv(name, value)
        return checkout

    return set_variables


def test_an_upgrade_by_script(home, release, offer, tmp_path):
    original = '{"model":  "opus"}'
    settings = write(home.cfg / "settings.json", original)
    run("sh", offer(release) / "install.sh", "--lean")
    install = Install(home, home.path / ".local/share/skill-router", registered_command(settings))
    stored = use_the_release(install)

    today = offer(copy_checkout(tmp_path / "today"))
    run(today / "install.sh")

    check_all_is_whole(install, *stored)
    assert POSTGRES in install.send("use rds-postgres", "today", registered_command(settings))
    assert len(json.loads(settings.read_bytes())["hooks"]["UserPromptSubmit"]) == 1
    run(today / "install.sh", "--uninstall")
    assert settings.read_text() == original


def test_habits_and_corrections_outlast_an_upgrade(home, commit, release, offer, tmp_path):
    if commit == FIRST_RELEASE:
        pytest.skip("it had neither")
    run("sh", offer(release) / "install.sh", "--lean")
    command = registered_command(home.cfg / "settings.json")
    install = Install(home, home.path / ".local/share/skill-router", command)
    form_habits(install)
    home.skill("okapi")
    home.skill("ibex", "Climb steep granite cliffs with ropes and crampons.")
    climb = "climb the steep granite cliffs with ropes and crampons"
    assert "ibex" in install.send(climb, "before")
    install.cli("teach", "okapi", "count every stripe twice")
    install.cli("mute", "ibex")

    run(offer(copy_checkout(tmp_path / "today")) / "install.sh")

    assert install.is_todays() and habits_of(install) == [SKILL, PAST_SKILL]
    assert "okapi" in install.send("count every stripe twice", "taught")
    assert "ibex" not in install.send(climb, "muted")
    # The first write by today's version must keep them too.
    assert SKILL in install.send(PROMPT, "after")
    assert habits_of(install) == [SKILL, PAST_SKILL]
    # The conversations are still marked as learnt, so they bring no forgotten habit back.
    install.cli("forget", PAST_SKILL, "--yes")
    install.cli("learn", "--yes")
    assert habits_of(install) == [SKILL]


def test_an_upgrade_by_plugin(home, commit, release, offer, tmp_path, monkeypatch):
    data = tmp_path / "data"
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(data))

    def command_of(root, event="UserPromptSubmit"):
        command = registered_command(root / "hooks" / "hooks.json", event)
        return f"export CLAUDE_PLUGIN_ROOT='{root}'; {command}"

    def start_session(root):
        install.send("", "start", command_of(offer(root), "SessionStart"), "SessionStart")

    def check_it_stands_down_only_for_a_working_hook(command):
        """The script asks whichever environment is there, which may be another version's."""
        entry = {"type": "command", "command": f"{install.python} -X skill-router /gone/hook.py"}
        hooks = {"hooks": {"UserPromptSubmit": [{"hooks": [entry]}]}}
        local = write(home.project / ".claude" / "settings.local.json", json.dumps(hooks))
        assert POSTGRES in install.send("use rds-postgres", f"stale {command}", command)
        if commit != FIRST_RELEASE:  # whose script and environment had another way to ask
            entry["command"] = f"{data}/current/bin/skill-router hook"
            write(local, json.dumps(hooks))
            assert install.send("use rds-postgres", f"working {command}", command) == ""
        local.unlink()

    install = Install(home, data, command_of(release))
    start_session(release)
    today = copy_checkout(tmp_path / "today")
    home.install_starter()
    # Until the next session has built today's environment, today's script runs the release's.
    check_it_stands_down_only_for_a_working_hook(command_of(today))
    for folder in (home.skills, home.state):
        run("rm", "-r", folder)
    stored = use_the_release(install)

    start_session(today)

    # A session that began before the upgrade still runs the release's script.
    check_all_is_whole(install, *stored)
    check_it_stands_down_only_for_a_working_hook(command_of(release))
    assert POSTGRES in install.send("use rds-postgres", "today", command_of(today))
