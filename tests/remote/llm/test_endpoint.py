import pytest

from skill_router.core.settings import Settings
from skill_router.remote.llm.endpoint import PURPOSES, api_key, endpoint_for


def test_default_models():
    assert [endpoint_for(Settings(), purpose).model for purpose in PURPOSES] == [
        *["claude-haiku-5-5"] * 2,
        *["claude-sonnet-5-6"] * 2,
    ]


def test_the_planners_model_serves_other_purposes_only_on_the_users_own_server():
    assert endpoint_for(Settings(model="small"), "find").model == "claude-sonnet-5-6"
    local = Settings(provider="ollama", model="small", explain_model="large")
    models = [endpoint_for(local, purpose).model for purpose in PURPOSES]
    assert models == ["small", "small", "large", "small"]


def test_where_the_key_comes_from(home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "token")
    assert (api_key("anthropic"), api_key("openai")) == ("token", "")
    monkeypatch.setenv("ANTHROPIC_API_KEY", " key\n")
    assert api_key("anthropic") == "token"  # as in Claude Code
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN")
    assert api_key("anthropic") == "key"
    home.config("api_key: filed\n")
    assert api_key("anthropic") == "filed"


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (Settings(), "ANTHROPIC_API_KEY"),
        (Settings(provider="openai"), "OPENAI_API_KEY"),
        (Settings(provider="openai", base_url="http://127.0.0.1:8000/v1"), None),
        (Settings(provider="openai", base_url="localhost:8000"), "SKILL_ROUTER_BASE_URL"),
        (Settings(provider="openai", base_url="http://host:port"), "SKILL_ROUTER_BASE_URL"),
        (Settings(provider="ollama"), None),
    ],
)
def test_what_is_missing(settings, problem):
    found = endpoint_for(settings, "planner").problem
    assert problem in found if problem else found == ""


def test_a_key_that_cannot_be_a_header_is_not_quoted(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "first\nsecond")
    problem = endpoint_for(Settings(), "planner").problem
    assert "line break" in problem
    assert "first" not in problem


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("box", "http://box:11434"),
        (":5000", "http://127.0.0.1:5000"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("box:81/ollama/", "http://box:81/ollama"),
        ("https://me:secret@box.example?key=secret", "https://box.example"),
    ],
)
def test_ollama_host(monkeypatch, host, address):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert endpoint_for(Settings(provider="ollama"), "planner").address == address
