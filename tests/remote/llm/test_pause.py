import os
import time
from concurrent.futures import ThreadPoolExecutor

from skill_router.core.settings import load_settings
from skill_router.remote.llm import pause
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.messages import ChatRequest, Message
from tests.support.llm_server import Answer, Failure


def endpoint(purpose="planner"):
    return endpoint_for(load_settings(), purpose)


def outcomes(count, purpose="planner"):
    found = []
    for _ in range(count):
        try:
            request = ChatRequest("", (Message("hi"),), 9)
            found.append(pause.chat_unless_paused(endpoint(purpose), request, 60).text)
        except LlmError as error:
            found.append(error.kind)
    return found


def let_the_pause_pass(home):
    then = time.time() - pause.PAUSE_S - 1
    for path in home.state.glob("*/*"):
        os.utime(path, (then, then))


def test_three_failures_pause_calls_and_one_caller_tells_the_user(server):
    server.script(Failure(401))
    assert (outcomes(2), pause.take_notice(endpoint())) == (["auth", "auth"], "")
    assert outcomes(3) == ["auth", "paused", "paused"]
    assert len(server.requests) == 3
    with ThreadPoolExecutor(8) as pool:
        [notice] = filter(None, pool.map(pause.take_notice, [endpoint()] * 8))
    assert "paused for 5 minutes" in notice
    assert "API key" in notice


def test_after_the_pause_one_call_decides(home, server):
    server.script(Failure(500))
    outcomes(3)
    assert pause.take_notice(endpoint())
    let_the_pause_pass(home)
    assert (outcomes(2), pause.take_notice(endpoint())) == (["server", "paused"], "")
    let_the_pause_pass(home)
    server.script("fine", Failure(500))
    assert outcomes(5) == ["fine", "server", "server", "server", "paused"]
    assert pause.take_notice(endpoint())


def test_refusals_do_not_count(server):
    server.script(Answer(stop="refusal"))
    assert outcomes(4) == ["refusal"] * 4


def test_a_pause_holds_for_one_purpose_and_one_key(server, monkeypatch):
    server.script(*[Failure(401)] * 3, "fine")
    assert outcomes(4, "clarify")[-1] == "paused"
    assert outcomes(1, "planner") == ["fine"]
    monkeypatch.setenv("SKILL_ROUTER_API_KEY", "mended")
    assert pause.seconds_left(endpoint("clarify")) == 0


def test_state_that_cannot_be_written_costs_only_the_pause(home, server):
    home.state.parent.mkdir(parents=True)
    home.state.write_text("a file where the folder should be")
    server.script(Failure(500))
    assert outcomes(4) == ["server"] * 4
