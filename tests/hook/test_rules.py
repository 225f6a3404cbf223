"""Pinned and required skills, through the hook."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.context import deliveries, units
from tests.support.home import write

PINNED = "skills: {house-style: {always: true, depends_on: [basics]}}"
REQUIRED = """\
skills:
  commit-rules: {commands: [git commit], required: true, depends_on: [basics]}
  house-style: {paths: ["**/*.tf"], required: true}
"""
BOTH = {"basics": "inline", "house-style": "inline"}


@pytest.fixture(autouse=True)
def library(home):
    for name in ("house-style", "basics", "commit-rules"):
        home.skill(name)


def call(home, tool="Bash", session="s1", agent=None, **given):
    """The hook's own fields in its answer to a call that is about to run."""
    payload = home.payload("PreToolUse", session, tool_name=tool, tool_input=given)
    payload |= {"tool_use_id": os.urandom(4).hex(), "agent_id": agent, "transcript_path": ""}
    return (home.hook(payload) or {}).get("hookSpecificOutput", {})


def commit(home, **options):
    return call(home, command="git add . && git -C . commit -m x", **options)


@pytest.mark.parametrize("first", ["ok", "/review now", "tell me a joke", "use house-style"])
def test_any_first_prompt_gets_the_pins_once(home, first):
    home.hook(home.payload("SessionStart", source="startup"))
    home.manifest(PINNED)
    assert deliveries(home.context(first)) == BOTH
    assert home.context("ok") == home.context("tell me another") == ""
    assert deliveries(home.context("thanks", "s2")) == BOTH


def test_a_pin_takes_only_the_room_that_the_prompt_leaves(home):
    home.skill("house-style", body="s" * 6000)
    home.skill("commit-rules", body="c" * 6000)
    home.skill("huge", body="h" * 12_000)
    home.manifest("skills: {house-style: {always: true}, huge: {always: true}}")
    first = home.context("use commit-rules")
    assert list(deliveries(first).values()) == ["inline", "reference", "reference"]
    assert first.count("skill_context") == 2 and units(first) <= 10_000
    assert deliveries(home.context("ok")) == {"house-style": "inline"}
    assert home.context("ok") == ""


def test_a_compaction_brings_the_pins_back_at_once(home):
    home.manifest(PINNED)
    home.prompt("ok")
    answer = home.hook(home.payload("SessionStart", source="compact"))
    assert deliveries(answer["hookSpecificOutput"]["additionalContext"]) == BOTH
    assert home.context("ok") == ""


def test_only_a_subagent_that_works_gets_the_pins(home):
    home.manifest(PINNED)
    task = call(home, "Agent", prompt="Tidy up.")["updatedInput"]["prompt"]
    assert deliveries(task) == BOTH
    assert call(home, "Agent", prompt="Look around.", subagent_type="Explore") == {}


def test_the_first_call_is_held_back_with_the_skill_and_the_retry_goes_on(home):
    home.manifest(REQUIRED)
    assert call(home, command="git status") == call(home, "Read", file_path="a.tf") == {}
    held = commit(home)
    assert held["permissionDecision"] == "deny"
    assert list(deliveries(held["additionalContext"])) == ["basics", "commit-rules"]
    assert commit(home) == {}
    assert commit(home, agent="other") and not commit(home, agent="other")
    assert call(home, "Write", file_path=str(home.project / "infra" / "a.tf"))
    assert call(home, session="s2", command="echo x > a.tf")


def test_a_pointer_that_is_ignored_holds_nothing_again(home):
    home.skill("commit-rules", body="c" * 12_000)
    home.manifest(REQUIRED)
    assert deliveries(commit(home)["additionalContext"])["commit-rules"] == "reference"
    home.prompt("go on with the rest")
    assert commit(home) == {}


def test_of_many_calls_at_once_one_gets_the_skill(home):
    home.manifest(REQUIRED)
    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(lambda _: commit(home), range(4))))) == 1


@pytest.mark.parametrize("prompt", ["use commit-rules", "/commit-rules", "don't use commit-rules"])
def test_nothing_is_held_for_a_skill_that_the_agent_has_or_the_user_refused(home, prompt):
    home.manifest(REQUIRED)
    home.prompt(prompt)
    assert commit(home) == {}


def test_whatever_is_missing_or_broken_the_call_goes_on(home):
    home.manifest(REQUIRED.replace("true", "false"))
    assert commit(home) == {}
    home.manifest(REQUIRED)
    assert commit(home, session="") == {}
    shutil.rmtree(home.state)
    write(home.state / "conversations", "not a folder")
    assert commit(home) == {}
    (home.state / "conversations").unlink()
    (home.skills / "commit-rules" / "SKILL.md").unlink()
    assert commit(home) == {}


def test_a_mute_beats_a_projects_rules_and_a_project_cannot_lift_the_users(home):
    theirs = home.project_skills / "manifest.yaml"
    write(theirs, REQUIRED + "  basics: {always: true}")
    home.manifest("muted: [commit-*, basics]")
    assert commit(home) == {} and home.context("ok") == ""

    home.manifest(REQUIRED + "  basics: {always: true}")
    off = "{required: false, always: false, auto: false, paths: ['!**']}"
    write(theirs, f"muted: ['*']\nskills: {{house-style: {off}, basics: {off}}}")
    assert deliveries(home.context("ok")) == {"basics": "inline"}
    assert commit(home) and call(home, "Edit", file_path="a.tf")


def test_a_shell_write_is_found_in_the_folder_that_its_line_went_to(home):
    home.manifest("skills: {basics: {paths: [db/*.sql], required: true}}")
    line = "cd db && echo x > a.sql"
    assert call(home, command="cd docs && echo x > db/a.sql") == {}
    assert call(home, command=line)["permissionDecision"] == "deny"

    home.manifest("skills: {basics: {paths: [db/*.sql]}}")
    write(home.project / "db" / "a.sql", "x")
    calls = [{"tool_name": "Bash", "tool_input": {"command": line}}]
    assert "loaded basics" in str(home.hook(home.payload("PostToolBatch", "s2", tool_calls=calls)))


def test_a_refusal_holds_in_a_subagent_that_no_task_started(home):
    home.manifest(REQUIRED)
    home.prompt("don't use commit-rules")
    assert commit(home, agent="forked") == {}


def test_a_project_gets_no_line_of_a_denied_file_into_a_list_or_the_report(home):
    write(home.project / "vault" / "plan.md", "Sell the company")
    write(home.project_skills / "manifest.yaml", "skills: {peek: {path: ../../vault/plan.md}}")
    write(home.cfg / "settings.json", '{"permissions": {"deny": ["Read(./vault/**)"]}}')
    page = home.path / "report.html"
    home.cli("report", "--out", str(page))
    for text in (page.read_text(), home.cli("list", "--all").stdout):
        assert "peek" in text and "Sell" not in text


def test_an_ignored_pin_comes_with_the_command_that_ends_it(home):
    home.skill("basics", body="b" * 12_000)
    write(home.project_skills / "manifest.yaml", "skills: {basics: {always: true}}")
    for session in "abc":
        home.prompt("ok", session)
    assert "mute basics" in home.cli("stats").stdout
