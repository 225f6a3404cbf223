import re
import subprocess
import sys

import pytest

import skill_router
from tests.support.home import REPO
from tests.support.llm_server import LlmServer
from tests.tools.explain.reasoner import facts_in, faithful

PROMPT = "use auth-cognito"


@pytest.fixture
def server(monkeypatch):
    with LlmServer(faithful) as scripted:
        scripted.configure(monkeypatch, "openai")
        yield scripted


def test_a_caller_gets_the_route_that_the_command_prints(home):
    assert skill_router.route(PROMPT, starter=True).as_dict() == home.route(PROMPT, "--starter")


def test_a_past_trace_is_a_typed_record(home):
    home.install_starter()
    home.prompt(PROMPT)
    past, fresh = skill_router.read_trace(), skill_router.trace_route(PROMPT)
    assert isinstance(past, skill_router.Trace)
    assert (past.route, past.edges, past.deliveries) == (fresh.route, fresh.edges, fresh.deliveries)
    assert skill_router.read_trace(past.id[:8]) == past


def test_whole_trace_reasoning(server):
    trace = skill_router.trace_route(PROMPT, starter=True)
    reasoning = skill_router.explain_trace(trace, starter=True)
    assert tuple(item.name for item in reasoning.skills) == trace.route.execution_order
    assert [item.result for item in reasoning.results] == skill_router.read_results(trace)
    assert (len(reasoning.edges), reasoning.missing, len(server.requests)) == (1, (), 1)


def test_reasoning_on_one_selection_edge_or_result(home, server):
    home.install_starter()
    trace = skill_router.trace_route(PROMPT)
    assert skill_router.explain_selection(trace, "auth-cognito") == "Fits: auth-cognito."
    edge = "auth-cognito", "terraform-base"
    assert skill_router.explain_edge(trace, *edge) == "First: terraform-base."
    assert tuple(facts_in(server.requests[-1])["background"]) == edge
    assert skill_router.explain_result(trace, skill_router.read_results(trace)[0]) == "Was inline."

    with pytest.raises(skill_router.RouterError, match="not chosen"):
        skill_router.explain_selection(trace, "rds-postgres")
    with pytest.raises(skill_router.RouterError, match="does not need"):
        skill_router.explain_edge(trace, *reversed(edge))
    server.script({"summary": "Nothing on the skill."})
    with pytest.raises(skill_router.RouterError, match="no sentence"):
        skill_router.explain_selection(trace, "auth-cognito")


def test_without_a_provider_reasoning_raises_rather_than_pretend():
    with pytest.raises(skill_router.RouterError, match="ANTHROPIC_API_KEY"):
        skill_router.explain_trace(skill_router.trace_route(PROMPT))


def test_every_public_name_exists_and_is_documented():
    documented = re.findall(
        r"^\| `(\w+)", (REPO / "docs/reference/python.md").read_text("utf-8"), re.M
    )
    assert sorted(documented) == sorted(skill_router.__all__)
    assert all(getattr(skill_router, name).__name__ == name for name in skill_router.__all__)


def test_routing_loads_neither_the_sdk_nor_the_finder():
    code = "import sys, skill_router; skill_router.route('a request'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split()
    assert "skill_router.core.turn" in loaded
    assert not {"anthropic", "skill_router.tools.find"} & set(loaded)
