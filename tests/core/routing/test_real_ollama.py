"""Proves the protocol against a real server. It says nothing of how well a model chooses.

SKILL_ROUTER_TEST_OLLAMA=http://127.0.0.1:11434 SKILL_ROUTER_TEST_MODEL=llama3.2 pytest -m ollama
"""

import pytest

from skill_router import trace_route
from tests.support.home import OUTER_ENVIRONMENT

pytestmark = pytest.mark.ollama


@pytest.mark.parametrize(("provider", "path"), [("ollama", ""), ("openai", "/v1")])
@pytest.mark.parametrize(
    "prompt", ["I need a way for customers to log in", "set up a PostgreSQL database"]
)
def test_a_real_server_answers_in_our_schema(monkeypatch, provider, path, prompt):
    address = OUTER_ENVIRONMENT.get("SKILL_ROUTER_TEST_OLLAMA")
    if not address:
        pytest.skip("set SKILL_ROUTER_TEST_OLLAMA to the address of an Ollama server")
    settings = {
        "LLM_MODE": "strict",
        "PROVIDER": provider,
        "BASE_URL": address + path,
        "MODEL": OUTER_ENVIRONMENT.get("SKILL_ROUTER_TEST_MODEL", ""),
        "TIMEOUT_S": "240",
        "MAX_TOKENS": "600",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"SKILL_ROUTER_{name}", value)
    trace = trace_route(prompt, starter=True)
    (call,), step = trace.llm_calls, trace.steps[-1]
    print(call, step.detail)
    # A tiny model may ramble past any limit; that too must be recognised for what it is.
    assert call.error in ("", "truncated")
    assert call.input_tokens > 0
    assert call.output_tokens > 0
    assert not step.detail.startswith("the reply is not")
    assert trace.route.matched is None or trace.route.matched in step.detail
