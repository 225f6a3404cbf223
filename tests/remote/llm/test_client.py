import socket
import subprocess
import sys
import threading
import traceback

import pytest

from skill_router.core.settings import load_settings
from skill_router.remote.llm.client import chat
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.messages import ChatRequest, Message, Tool, ToolResult, ToolResults
from tests.support.llm_server import (
    KEY,
    PROVIDERS,
    Answer,
    Failure,
    LlmServer,
    LoopbackServer,
    QuietHandler,
)

SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string"}},
    "required": ["name"],
    "additionalProperties": False,
}
REQUEST = ChatRequest("Be brief.", (Message("héllo"),), 220, SCHEMA)
NO_WAIT = {"retry-after": "0"}
each_provider = pytest.mark.parametrize("provider", PROVIDERS)
each_purpose = pytest.mark.parametrize("purpose", ["planner", "explain"])


def ask(purpose="planner", request=REQUEST, timeout_s=60):
    return chat(endpoint_for(load_settings(), purpose), request, timeout_s)


def failure(*arguments, **options):
    with pytest.raises(LlmError) as caught:
        ask(*arguments, **options)
    return caught.value


@each_provider
@each_purpose
def test_structured_chat(server, monkeypatch, provider, purpose):
    server.configure(monkeypatch, provider)
    server.script(Answer('{"name": "x"}', thinking="Let me see."))
    reply = ask(purpose)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ('{"name": "x"}', 120, 30)
    [sent] = server.requests
    assert (sent.provider, sent.schema, sent.text) == (provider, SCHEMA, "Be brief.\nhéllo")
    assert sent.headers["authorization"] == f"Bearer {KEY}"


def test_the_hooks_request_is_what_the_sdk_would_send(server, monkeypatch):
    import anthropic

    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: blue")
    ask()
    with anthropic.Anthropic(api_key=KEY, base_url=server.url) as client:
        client.messages.create(
            model="claude-haiku-5-5",
            max_tokens=220,
            system="Be brief.",
            messages=[{"role": "user", "content": "héllo"}],
            thinking={"type": "disabled"},
            output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
        )
    ours, theirs = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    assert ours.headers["x-team"] == theirs.headers["x-team"] == "blue"


def test_the_hooks_call_imports_nothing_slow(server):
    program = """
import sys
from skill_router.remote.llm import endpoint
from skill_router.remote.llm import messages
from skill_router.remote.llm import pause
from skill_router.core.settings import load_settings
request = messages.ChatRequest("", (messages.Message("hi"),), 9)
print(pause.chat_unless_paused(endpoint.endpoint_for(load_settings(), "planner"), request, 60).text)
print(*{"anthropic", "httpx2", "pydantic", "filelock", "yaml", "dataclasses"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-I", "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["hello"], done.stderr


@each_provider
def test_tool_calls_and_their_results(server, monkeypatch, provider):
    server.configure(monkeypatch, provider)
    calls = (("look", {"name": "a"}), ("look", {"name": "b"}))
    server.script(Answer(calls=calls, thinking="Two lookups."), "done")
    request = ChatRequest("", (Message("go"),), 100, tools=(Tool("look", "Look it up.", SCHEMA),))
    reply = ask("find", request)
    assert tuple((call.name, call.arguments) for call in reply.tool_calls) == calls
    results = ToolResults(tuple(ToolResult(c, c.arguments["name"] * 2) for c in reply.tool_calls))
    assert ask("find", request.replace(messages=(Message("go"), reply, results))).text == "done"
    sent = server.requests[1]
    assert (sent.tool_names, sent.tool_results) == (["look"], ["aa", "bb"])
    if provider == "anthropic":
        assert sent.body["messages"][1]["content"][0]["signature"] == "signed"


@each_purpose
@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (Failure(401, f"invalid key {KEY}"), "auth"),
        (Failure(429, headers=NO_WAIT), "rate_limit"),
        (Failure(529, b"<html>", NO_WAIT), "server"),
        (Failure(404, "no such model"), "request"),
        (Failure(200, b"<html>"), "bad_reply"),
        (Failure(200, b'{"content": [7]}'), "bad_reply"),
        (Answer("x" * 3_000_000), "bad_reply"),
        (Answer("{}", stop="schema_enforcement_failed"), "bad_reply"),
        (Answer(stop="refusal"), "refusal"),
        (Answer('{"na', stop="truncated"), "truncated"),
    ],
)
def test_each_failure_has_a_kind_and_no_key(server, purpose, step, kind):
    server.script(step)
    error = failure(purpose)
    assert error.kind == kind
    assert KEY not in "".join(traceback.format_exception(error))
    is_retried = purpose == "explain" and kind in ("rate_limit", "server")
    assert len(server.requests) == (3 if is_retried else 1)


@pytest.mark.parametrize(
    ("provider", "stop"), [("openai", "refusal"), ("openai", "truncated"), ("ollama", "truncated")]
)
def test_an_unfinished_reply_still_counts_its_tokens(server, monkeypatch, provider, stop):
    server.configure(monkeypatch, provider)
    server.script(Answer("{", stop=stop))
    error = failure()
    assert (error.kind, error.input_tokens, error.output_tokens) == (stop, 120, 30)


@each_purpose
def test_a_redirect_is_not_followed(server, purpose):
    with LlmServer("stolen") as other:
        server.script(Failure(307, headers={"Location": f"{other.url}/v1/messages"}))
        assert failure(purpose).kind == "redirect"
        assert other.requests == []


@each_purpose
@pytest.mark.parametrize("step", [Answer("late", delay_s=600), Answer("x" * 9999, trickle_s=0.05)])
def test_the_deadline_covers_silence_and_trickling(server, purpose, step):
    server.script(step)
    assert failure(purpose, timeout_s=0.2).kind == "timeout"


def test_the_deadline_covers_name_lookup(server, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: released.wait(600) and [])
    assert failure(timeout_s=0.1).kind == "timeout"
    released.set()


@each_purpose
def test_a_server_that_is_down(monkeypatch, purpose):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{reserved.getsockname()[1]}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        assert failure(purpose).kind == "connection"


@pytest.mark.parametrize(
    ("provider", "complaint", "field", "replacement"),
    [
        ("anthropic", "thinking.type: disabled is not supported", "thinking", "model"),
        ("openai", "This response_format type is unavailable", "response_format", "model"),
        (
            "openai",
            "Use max_completion_tokens, not max_tokens",
            "max_tokens",
            "max_completion_tokens",
        ),
    ],
)
def test_a_field_that_the_server_refuses_is_given_up(
    server, monkeypatch, provider, complaint, field, replacement
):
    server.configure(monkeypatch, provider)
    server.script(Failure(400, complaint), "fine")
    assert ask().text == "fine"
    assert [field in sent.body for sent in server.requests] == [True, False]
    assert replacement in server.requests[1].body


@each_purpose
def test_a_lone_surrogate_is_sent_as_a_question_mark(server, purpose):
    ask(purpose, ChatRequest("", (Message("a\ud83db"),), 9))
    assert server.requests[0].text == "a?b"


@each_purpose
def test_proxy_variables(server, monkeypatch, purpose):
    with LlmServer("proxied") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//me:pw@"))
        assert ask(purpose).text == "proxied"
        assert proxy.requests[0].path == f"{server.url}/v1/messages"
        assert proxy.requests[0].headers["proxy-authorization"] == "Basic bWU6cHc="
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert ask(purpose).text == "hello"


def test_https_goes_through_a_tunnel_that_hides_the_key(server, monkeypatch):
    asked = []

    class Proxy(QuietHandler):
        def do_CONNECT(self):
            asked.append((self.path, KEY in str(self.headers)))
            self.respond(403, b"", {})

    with LoopbackServer(Proxy) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        monkeypatch.setenv("SKILL_ROUTER_BASE_URL", server.url.replace("http", "https"))
        assert failure().kind == "connection"
    assert asked == [(server.url.removeprefix("http://"), False)]


def test_a_local_ollama_is_never_proxied(server, monkeypatch):
    server.configure(monkeypatch, "ollama")
    with LlmServer("proxied") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert ask().text == "hello"


def test_without_a_key_nothing_is_sent(server, monkeypatch):
    monkeypatch.delenv("SKILL_ROUTER_API_KEY")
    assert failure().kind == "not_configured"
    assert server.requests == []


@pytest.mark.parametrize("address", ["http://me:hunter[2@127.0.0.1:1", "http://127.0.0.1:hunter"])
def test_a_malformed_proxy_is_an_error_without_its_password(server, monkeypatch, address):
    monkeypatch.setenv("HTTP_PROXY", address)
    said = str(failure())
    assert "proxy variables" in said
    assert "hunter" not in said
    assert server.requests == []
