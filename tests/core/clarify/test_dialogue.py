import json

import pytest

from tests.support.context import roles
from tests.support.llm_server import Answer, Failure, LlmServer

TIE = "provision a database"
ASKED = {"rds-postgres": "option", "dynamo-table": "option"}
CUED = "the one about money"


@pytest.fixture(autouse=True)
def library(home):
    for name in (*ASKED, "other-thing"):
        home.skill(name)
    entries = "".join(f"  {name}: {{triggers: [{TIE}]}}\n" for name in ASKED)
    home.manifest(f"skills:\n{entries}")


@pytest.fixture
def server(monkeypatch):
    with LlmServer() as running:
        running.configure(monkeypatch)
        monkeypatch.setenv("SKILL_ROUTER_LLM_MODE", "assist")
        monkeypatch.setenv("SKILL_ROUTER_CLARIFY_LLM", "1")
        monkeypatch.setenv("SKILL_ROUTER_CLARIFY_TIMEOUT_S", "20")
        yield running


def events(home):
    lines = (json.loads(line) for line in (home.state / "log.jsonl").read_text().splitlines())
    names = (line["event"] for line in lines if line["event"].startswith("clarification_llm_"))
    return {name.removeprefix("clarification_llm_") for name in names}


def test_a_dialogue_across_processes(home):
    output = home.prompt(TIE, env={"SKILL_ROUTER_QUIET": "1"})
    assert "1) rds-postgres" in output["systemMessage"]
    assert "2) dynamo-table" in output["systemMessage"]
    assert roles(output["hookSpecificOutput"]["additionalContext"]) == ASKED
    assert home.context("2", "another conversation") == ""
    for _ in range(3):
        assert home.context("<task-notification>2</task-notification>") == ""
    context = home.context("the second pls")
    assert context.startswith('<skill_context route="clarified" matched="dynamo-table">')
    assert home.context("1") == ""


def test_what_the_request_or_the_reply_adds_or_turns_down_holds(home):
    home.skill("dynamo-table", front="depends_on: [the-base, the-extra]\n")
    home.skill("the-base")
    home.skill("the-extra")
    home.context(f"{TIE}, but don't use the-base")
    context = home.context("use dynamo-table and other-thing, without the-extra")
    assert roles(context) == {"dynamo-table": "primary", "other-thing": "primary"}


def test_three_unclear_replies_close_the_question(home):
    home.context(TIE)
    assert [roles(home.context("banana")) for _ in range(3)] == [ASKED, ASKED, {}]
    assert home.context("2") == ""


def test_ten_minutes_close_it(home):
    home.context(TIE)
    (path,) = home.state.glob("conversations/*.json")
    state = json.loads(path.read_text())
    state["question"]["asked_at"] -= 601
    path.write_text(json.dumps(state))
    assert home.context("2") == ""


@pytest.mark.parametrize(
    ("reply", "result"), [("never mind", {}), ("other-thing", {"other-thing": "primary"})]
)
def test_an_exit_or_a_new_request_closes_it(home, reply, result):
    home.context(TIE)
    assert roles(home.context(reply)) == result
    assert home.context("2") == ""


def test_the_terminal_plays_a_dialogue_in_state_of_its_own(home):
    assert home.route(TIE, "--conversation", "s1")["options"] == list(ASKED)
    assert home.context("2", "s1") == ""
    assert home.route("2")["route_type"] == "none"
    assert home.route("2", "--conversation", "s1")["skills"] == ["dynamo-table"]


@pytest.mark.parametrize(
    ("decision", "confidence", "result", "event"),
    [
        ("select", 0.6, {"dynamo-table": "primary"}, "decision"),
        ("select", 0.59, {"dynamo-table": "option"}, "ask_clarify"),
        ("select", 0.4, {"dynamo-table": "option"}, "ask_clarify"),
        ("ask_clarify", 0.9, {"dynamo-table": "option"}, "ask_clarify"),
        ("select", 0.39, ASKED, "decision"),
        ("none", 0.9, ASKED, "decision"),
        ("reroute", 0.9, {}, "reroute"),
    ],
)
def test_the_models_confidence_decides(home, server, decision, confidence, result, event):
    server.script({"decision": decision, "choiceIndex": 1, "confidence": confidence})
    home.context(TIE)
    assert roles(home.context(CUED)) == result
    assert events(home) >= {"fallback_triggered", "called", "fallback_result", event}
    if event == "ask_clarify":
        assert roles(home.context("yes")) == {"dynamo-table": "primary"}


@pytest.mark.parametrize(
    ("step", "logged"),
    [
        (Failure(500), {"fallback_failed"}),
        ("prose", {"fallback_failed"}),
        ({"decision": "select", "choiceIndex": 9, "confidence": 1}, {"decision"}),
        (Answer("{}", delay_s=30), {"timeout", "fallback_failed"}),
    ],
    ids=["error", "prose", "no such option", "timeout"],
)
def test_a_failing_model_shows_the_options_again(home, server, step, logged):
    server.script(step)
    home.context(TIE)
    env = {"SKILL_ROUTER_CLARIFY_TIMEOUT_S": "0.8"} if "timeout" in logged else {}
    assert roles(home.context(CUED, env=env)) == ASKED
    assert events(home) >= logged


def test_the_model_is_the_last_resort(home, server):
    server.script({"decision": "none"})
    home.context(TIE)
    home.context("banana")
    assert server.requests == []
    home.context("banana")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "env", [{"SKILL_ROUTER_CLARIFY_LLM": "0"}, {"SKILL_ROUTER_LLM_MODE": "off"}]
)
def test_and_is_never_asked_when_switched_off(home, server, env):
    home.context(TIE)
    assert roles(home.context(CUED, env=env)) == ASKED
    assert server.requests == []
