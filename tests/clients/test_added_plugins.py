"""What `add` installs from a plugin or a shared folder works in the published Claude Code."""

import json
import re

import pytest

from tests.support.home import write
from tests.support.plugins import update_json, write_plugin
from tests.tools.add.sources import plugin_source
from tests.tools.add.test_whole_skills import toolbox


def add(home, *arguments):
    done = home.cli("add", *arguments, "--yes")
    assert done.returncode == 0, done.stderr


def run_the_script_of(skill, session):
    """Load the skill, and run the script at the path that the client has filled in."""
    loaded = session.send("go on", tools=[("Skill", {"skill": skill})])
    assert "Unknown skill" not in loaded
    script = re.findall(r"Run (\S+scan\.sh) now", loaded)[-1]
    return session.send("run it", tools=[("Bash", {"command": script})])


@pytest.mark.parametrize("scope", [[], ["--project"]])
def test_a_plugins_skill_finds_its_script_and_its_neighbour(home, claude, tmp_path, scope):
    trusted = {str(home.project): {"hasTrustDialogAccepted": True}}
    update_json(home.cfg / ".claude.json", projects=trusted)
    add(home, plugin_source(tmp_path / "pack"), "--skill", "plan", *scope)
    with claude.session() as session:
        assert "then use kit:scan" in session.send("plan", tools=[("Skill", {"skill": "kit:plan"})])
        assert "the scan ran" in run_the_script_of("kit:scan", session)


@pytest.mark.parametrize("consent", [[], ["--plugin"]])
def test_a_plugins_hook_runs_only_with_consent(home, claude, tmp_path, consent):
    source, mark = plugin_source(tmp_path / "pack"), tmp_path / "ran"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {mark}"}]}]}
    update_json(source / ".claude-plugin/plugin.json", hooks=hooks)
    add(home, source, "--skill", "scan", *consent)
    with claude.session() as session:
        assert "the scan ran" in run_the_script_of("kit:scan", session)
    assert mark.exists() == bool(consent)


def test_a_plugin_that_is_one_skill(home, claude, tmp_path):
    source = write_plugin(tmp_path / "pack", "solo")
    write(source / "scan.sh", "#!/bin/sh\necho the scan ran\n").chmod(0o755)
    text = "---\nname: solo\ndescription: Scan.\n---\nRun ${CLAUDE_PLUGIN_ROOT}/scan.sh now.\n"
    write(source / "SKILL.md", text)
    add(home, source)
    with claude.session() as session:
        assert "the scan ran" in run_the_script_of("solo:solo", session)


def test_the_guard_of_a_skill_that_expects_its_repository_stops_a_command(home, claude, tmp_path):
    source, mark = tmp_path / "repo", tmp_path / "ran"
    toolbox(source)
    verdict = {"permissionDecision": "deny", "permissionDecisionReason": "the guard refused"}
    answer = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}})
    write(source / "lib/words.sh", f"REFUSAL='{answer}'\n")
    add(home, source, "--skill", "wary")
    with claude.session() as session:
        said = session.send("take care", tools=[("Skill", {"skill": "wary"})])
        said += session.send("go on", tools=[("Bash", {"command": f"touch {mark}"})])
    assert "the guard refused" in said and not mark.exists()
