import json
import os
import stat
import time

import pytest

from tests.support.context import contents, deliveries


@pytest.fixture(autouse=True)
def library(home):
    home.skill("the-base")
    home.skill("the-app", front="depends_on: [the-base]\n")


def skill_call(home, **fields):
    call = {"tool_name": "Skill", "tool_input": {"skill": "the-base"}}
    return home.payload("PostToolUse", **call, **fields)


def test_a_skill_comes_once_per_conversation(home):
    assert set(deliveries(home.context("use the-app")).values()) == {"inline"}
    again = home.context("use the-app")
    assert set(deliveries(again).values()) == {"loaded"}
    assert all("\n" not in text and "body of" not in text for text in contents(again).values())
    assert set(deliveries(home.context("use the-app", "s2")).values()) == {"inline"}


@pytest.mark.parametrize(("source", "delivery"), [("clear", "inline"), ("resume", "loaded")])
def test_and_again_once_the_history_is_gone(home, source, delivery):
    home.context("use the-base")
    assert home.hook(home.payload("SessionStart", source=source)) is None
    assert deliveries(home.context("use the-base")) == {"the-base": delivery}


def test_what_the_agent_or_the_user_loaded_counts(home):
    assert home.hook(skill_call(home, tool_response={"success": True})) is None
    assert deliveries(home.context("use the-app")) == {"the-base": "loaded", "the-app": "inline"}
    assert home.context("/the-base now", "s2") == ""
    assert deliveries(home.context("use the-app", "s2"))["the-base"] == "loaded"


@pytest.mark.parametrize("fields", [{"agent_id": "a1"}, {"tool_response": {"success": False}}])
def test_what_never_entered_the_conversation_does_not(home, fields):
    home.hook(skill_call(home, **fields))
    assert deliveries(home.context("use the-base")) == {"the-base": "inline"}


def test_nor_does_a_slash_command_that_the_host_refuses(home):
    home.manifest("skills:\n  the-base: {aliases: [zorp]}\n")
    home.skill("the-app", front="user-invocable: false\n")
    home.context("/zorp")
    home.context("/the-app")
    assert set(deliveries(home.context("use the-base and the-app")).values()) == {"inline"}


def test_a_reference_is_not_a_loaded_skill(home):
    home.skill("the-big", body="x" * 20_000)
    assert [deliveries(home.context("use the-big")) for _ in "12"] == [{"the-big": "reference"}] * 2


@pytest.mark.parametrize(
    "damage",
    ["", "[]", '{"loaded": 1}', '{"loaded": {}, "offered": [], "question": {"options": []}}'],
)
def test_damaged_state_is_a_new_conversation(home, damage):
    home.context("use the-base")
    (path,) = home.state.glob("conversations/*.json")
    path.write_text(damage)
    assert deliveries(home.context("use the-base")) == {"the-base": "inline"}


def test_old_conversations_are_pruned(home):
    home.context("use the-base", "old")
    old = set(home.state.glob("conversations/*"))
    home.context("use the-base", "recent")
    long_ago = time.time() - 40 * 24 * 3600
    for path in old:
        os.utime(path, (long_ago, long_ago))
    home.hook(home.payload("SessionStart", "new", source="startup"))
    assert not any(path.exists() for path in old)
    assert deliveries(home.context("use the-base", "recent")) == {"the-base": "loaded"}


def test_state_is_private_and_stays_in_its_folder(home):
    home.context("use the-base", "../../../escape")
    modes = {stat.S_IMODE(path.stat().st_mode) for path in home.state.rglob("*") if path.is_file()}
    assert modes == {0o600}
    assert not list(home.path.parent.rglob("*escape*"))


def stored_text(home):
    return "".join(path.read_text() for path in home.state.rglob("*") if path.is_file())


def test_only_the_last_traces_keep_a_prompt(home):
    key = "sk-" + "live1234567890abcdefgh"
    home.context(f"guidance for the zebra app with {key}")
    assert "zebra" in stored_text(home)
    assert key not in stored_text(home)
    assert not {"zebra", "guidance"} & set((home.state / "log.jsonl").read_text().split('"'))
    for _ in range(10):
        home.context("ok")
    assert "zebra" not in stored_text(home)


def test_a_setting_keeps_prompts_out_and_debug_puts_them_in_the_log(home):
    home.context("guidance for the zebra app", env={"SKILL_ROUTER_TRACE_PROMPTS": "0"})
    assert "zebra" not in stored_text(home)
    assert "guidance" not in stored_text(home)
    home.context("guidance for the zebra app", env={"SKILL_ROUTER_DEBUG": "1"})
    line = json.loads((home.state / "log.jsonl").read_text().splitlines()[-1])
    assert line["prompt"] == "guidance for the zebra app"
    assert line["route"]["candidates"]


def test_the_log_is_capped(home):
    home.context("ok")
    for _ in range(3):
        with (home.state / "log.jsonl").open("a") as log:
            log.write("{}\n" * 800_000)
        home.context("ok")
    assert sum(path.stat().st_size for path in home.state.glob("log*")) < 5 << 20
