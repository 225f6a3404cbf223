"""What particular providers and gateways need, and what the user hears when a model is gone."""

import threading

import pytest

from skill_router.core.settings import Settings
from skill_router.remote.llm.endpoint import PURPOSES, endpoint_for
from skill_router.remote.llm.errors import ModelGone
from skill_router.remote.llm.messages import Tool
from tests.remote.llm.test_client import REQUEST, SCHEMA, ask, each_purpose, failure
from tests.support.llm_server import Answer, Failure

WITH_TOOLS = REQUEST.replace(schema=None, tools=(Tool("look", "Look it up.", SCHEMA),))
NEEDS_NONE = "Function tools with reasoning_effort are not supported. Set it to 'none'."
PLAN = {"type": "skill", "name": "rds-postgres"}


def models(**settings):
    return [endpoint_for(Settings(**settings), purpose).model for purpose in PURPOSES]


@pytest.mark.parametrize(
    ("model", "purpose", "request_", "effort"),
    [
        ("", "planner", REQUEST, "none"),
        ("", "find", WITH_TOOLS, "none"),
        ("", "explain", REQUEST, None),
        ("openai/gpt-5.6-luna", "find", WITH_TOOLS, "none"),
        ("gpt-4.1-mini", "planner", REQUEST, None),
        ("qwen3", "find", WITH_TOOLS, None),
    ],
)
def test_openai_models_do_not_reason_in_the_hook_or_with_tools(
    server, monkeypatch, model, purpose, request_, effort
):
    server.configure(monkeypatch, "openai")
    monkeypatch.setenv("SKILL_ROUTER_MODEL", model)
    ask(purpose, request_)
    assert [sent.body.get("reasoning_effort") for sent in server.requests] == [effort]


@pytest.mark.parametrize(
    ("model", "efforts"), [("our-alias", [None, "none"]), ("gpt-6-astra", ["none", None])]
)
def test_a_complaint_about_reasoning_is_met_once(server, monkeypatch, model, efforts):
    server.configure(monkeypatch, "openai")
    monkeypatch.setenv("SKILL_ROUTER_MODEL", model)
    server.script(Failure(400, NEEDS_NONE), "fine", Failure(400, NEEDS_NONE))
    assert ask("find", WITH_TOOLS).text == "fine"
    assert failure("find", WITH_TOOLS).kind == "request"
    assert [sent.body.get("reasoning_effort") for sent in server.requests] == efforts * 2


def test_a_gateways_names_for_models(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", "team-haiku")
    monkeypatch.setenv("ANTHROPIC_DEFAULT_SONNET_MODEL", "team-sonnet[1m]")
    assert models() == ["team-haiku", "team-haiku", "team-sonnet", "team-sonnet"]
    assert models(model="mine")[0] == "mine"
    assert models(provider="openai") == ["gpt-6-luna", "gpt-6-luna", "gpt-6-sol", "gpt-6-sol"]


@each_purpose
def test_with_both_credentials_only_the_token_is_sent(server, monkeypatch, purpose):
    monkeypatch.delenv("SKILL_ROUTER_API_KEY")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "made-up-token")
    ask(purpose)
    headers = server.requests[0].headers
    assert headers["authorization"] == "Bearer made-up-token" and "made-up-key" not in str(headers)


@each_purpose
def test_an_api_key_is_sent_as_claude_code_sends_it(server, monkeypatch, purpose):
    monkeypatch.delenv("SKILL_ROUTER_API_KEY")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    ask(purpose)
    headers = server.requests[0].headers
    assert (headers["x-api-key"], headers["anthropic-version"]) == ("made-up-key", "2023-06-01")
    assert "authorization" not in headers


def test_a_model_that_must_think_is_given_room_for_it(server, monkeypatch):
    monkeypatch.setenv("SKILL_ROUTER_MODEL", "claude-sonnet-5-6")
    ask()
    monkeypatch.setenv("SKILL_ROUTER_MODEL", "our-alias")
    server.script(Failure(400, "thinking.type: disabled is not supported"), "fine")
    ask()
    known, refused, amended = (sent.body for sent in server.requests)
    assert "thinking" not in known and known["output_config"]["effort"] == "low"
    assert known["max_tokens"] == amended["max_tokens"] == refused["max_tokens"] + 2048


@pytest.mark.parametrize("cloud", ["Bedrock", "Vertex", "Foundry", "Mantle"])
def test_a_cloud_login_is_named_and_its_model_names_are_not_used(monkeypatch, cloud):
    monkeypatch.setenv(f"CLAUDE_CODE_USE_{cloud.upper()}", "1")
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", "us.anthropic.claude-haiku")
    endpoint = endpoint_for(Settings(), "planner")
    assert cloud in endpoint.problem and "ANTHROPIC_API_KEY" in endpoint.problem
    assert endpoint.model == "claude-haiku-5-5"


@pytest.mark.parametrize(
    ("status", "complaint", "is_gone"),
    [
        (404, "model: claude-3-5-haiku-20241022", True),
        (404, "The model `gpt-5-mini` has been deprecated, learn more here", True),
        (404, "model 'llama3.2' not found", True),
        (410, "This model has reached its end of life", True),
        (400, "The model `mixtral` has been decommissioned and is no longer supported", True),
        (400, "The model `gpt-x` does not exist", True),
        (400, "Invalid model name passed in model=haiku", True),
        (400, "acme/small is not a valid model ID", True),
        (404, "Not Found", False),
        (400, "This model's maximum context length is 8192 tokens", False),
        (400, "`top_k` is deprecated for this model", False),
        (401, "Invalid key for this model", False),
    ],
)
def test_a_missing_model_is_told_from_other_failures(server, status, complaint, is_gone):
    server.script(Failure(status, complaint))
    error = failure()
    assert isinstance(error, ModelGone) == ("SKILL_ROUTER_MODEL" in str(error)) == is_gone


@pytest.mark.parametrize(
    ("provider", "purpose", "setting"),
    [
        ("anthropic", "clarify", "SKILL_ROUTER_CLARIFY_MODEL"),
        ("anthropic", "explain", "SKILL_ROUTER_EXPLAIN_MODEL"),
        ("anthropic", "find", "SKILL_ROUTER_FIND_MODEL"),
        ("ollama", "find", "SKILL_ROUTER_MODEL"),
    ],
)
def test_the_remedy_names_the_setting_in_use(server, monkeypatch, provider, purpose, setting):
    server.configure(monkeypatch, provider)
    monkeypatch.setenv("SKILL_ROUTER_MODEL", "mine")
    server.script(Failure(404, "no such model"))
    assert setting in str(failure(purpose))


def test_the_hook_says_at_once_and_only_once_that_the_model_is_gone(home, server):
    home.install_starter()
    server.script(Failure(404, "model: claude-haiku-5-5"))
    env = {"SKILL_ROUTER_LLM_MODE": "assist", "SKILL_ROUTER_LLM_FIRST": "1"}
    env["SKILL_ROUTER_TIMEOUT_S"] = "12"
    answers = [home.prompt("set up a postgres database on RDS", f"s{n}", env) for n in range(4)]
    told = ["SKILL_ROUTER_MODEL" in answer.get("systemMessage", "") for answer in answers]
    assert told == [True, False, False, False]
    assert all("rds-postgres" in str(answer["hookSpecificOutput"]) for answer in answers)


def test_ollama_goes_on_loading_after_the_hook_gives_up(home, server, monkeypatch):
    home.install_starter()
    server.configure(monkeypatch, "ollama")
    asked, loaded = threading.Event(), threading.Event()

    def ollama(request):
        if request.body["messages"]:
            return PLAN if loaded.is_set() else Answer(delay_s=600)
        asked.set()
        loaded.wait(120)
        return Answer()

    server.script(ollama)
    env = {"SKILL_ROUTER_LLM_MODE": "strict", "SKILL_ROUTER_TIMEOUT_S": "0.05"}
    try:
        assert home.context("store my orders somewhere", "s0", env) == "" and asked.wait(60)
        for session in ("s1", "s2"):
            assert home.context("store my orders somewhere", session, env) == ""
    finally:
        loaded.set()
    home.wait_for_background_work()

    assert [sent.body["messages"] for sent in server.requests].count([]) == 1
    env["SKILL_ROUTER_TIMEOUT_S"] = "12"
    assert "rds-postgres" in home.context("store my orders somewhere", "s3", env)
