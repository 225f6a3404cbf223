import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from skill_router.core.skills.library import open_library
from tests.support.context import deliveries


def test_24_cold_starts_at_once_leave_one_sound_index_and_log(home, monkeypatch):
    home.install_starter()
    with monkeypatch.context() as usual, ThreadPoolExecutor(24) as pool:
        usual.delenv("SKILL_ROUTER_DEADLINE_S")
        contexts = list(pool.map(lambda n: home.context("build a rest api", f"s{n}"), range(24)))
    home.wait_for_background_work()
    expected = home.context("build a rest api", "after")
    assert "apigateway-http" in deliveries(expected)
    # On an overloaded machine the deadline may silence some, but none may be wrong.
    assert set(contexts) <= {expected, ""}
    log = (home.state / "log.jsonl").read_text().splitlines()
    assert {json.loads(line)["event"] for line in log} - {"deadline_missed"} == {"route"}


def test_two_registrations_deliver_a_skill_once(home):
    home.skill("a-skill")
    open_library()
    with ThreadPoolExecutor(2) as pool:
        contexts = list(pool.map(lambda _: home.context("use a-skill"), range(2)))
    assert "".join(contexts).count("The body of a-skill.") == 1


def test_hooks_run_while_skills_are_edited(home):
    def edit_and_ask(number):
        home.skill(f"s-{number % 4}", body=f"version {number}")
        return home.context(f"use s-{number % 4}", f"c{number}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(edit_and_ask, range(24)))
    home.skill("s-0", body="the last word")
    assert "the last word" in home.context("use s-0", "after")


def test_a_rebuild_that_is_killed_leaves_the_old_index_working(home):
    home.skill("first-one")
    open_library()
    for number in range(600):
        home.skill(f"filler-{number}", body=f"word{number} and more words. " * 400)
    command = [sys.executable, "-I", "-m", "skill_router", "index"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as builder:
        assert b"Indexing" in builder.stderr.readline()
        builder.kill()
    assert deliveries(home.context("use first-one")) == {"first-one": "inline"}
    home.wait_for_background_work()
    assert json.loads(home.cli("index", "--json").stdout)["skills"] == 601
    assert not list(home.cache.glob("*.tmp"))


def test_rounds_and_plans_at_once_deliver_a_skill_once(home):
    home.skill("a-skill")
    home.manifest("skills: {a-skill: {commands: [terraform]}}")
    open_library()
    call = {"tool_name": "Bash", "tool_input": {"command": "terraform plan"}}
    plan = {"tool_name": "ExitPlanMode", "tool_response": {"plan": "1. Use a-skill."}}
    events = [home.payload("PostToolBatch", tool_calls=[call]), home.payload("PostToolUse", **plan)]
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(home.hook, events * 4))
    assert json.dumps(outputs).count("The body of a-skill.") == 1


def test_a_path_that_no_file_can_have_is_passed_over(home):
    home.skill("a-skill")
    home.manifest("skills: {a-skill: {paths: ['*.tf']}}")

    def read(path):
        call = {"tool_name": "Read", "tool_input": {"file_path": path}}
        return home.hook(home.payload("PostToolBatch", tool_calls=[call]))

    assert read("a/" * 3000 + "main.tf") is None
    assert read("a/" * 300 + "main.tf")
