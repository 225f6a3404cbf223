"""Which model is asked, where, and with which key. Nothing here touches the network."""

from __future__ import annotations

import os
from urllib.parse import urlsplit

from skill_router.base.record import Record
from skill_router.settings import Settings, secret

PURPOSES = ("planner", "clarify", "explain", "find")
DEFAULT_MODELS = {
    "anthropic": ("claude-haiku-5-5", "claude-haiku-5-5", "claude-sonnet-5-6", "claude-sonnet-5-6"),
    # The hook's models must not reason first: that alone would use up their tokens and time.
    "openai": ("gpt-4.1-mini", "gpt-4.1-mini", "gpt-5-mini", "gpt-5-mini"),
    "ollama": ("llama3.2", "llama3.2", "llama3.2", "llama3.2"),
}
_DEFAULT_BASES = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "ollama": "http://127.0.0.1:11434",
}
_BASE_VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "ollama": "OLLAMA_HOST",
}
_KEY_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "openai": ("OPENAI_API_KEY",),
    "ollama": ("OLLAMA_API_KEY",),
}


class Endpoint(Record):
    """Holds no key; `api_key` reads that when a call is made."""

    provider: str
    purpose: str
    model: str
    base_url: str
    problem: str = ""

    @property
    def address(self) -> str:
        """`base_url` without the login or query that it may carry."""
        scheme, _, rest = self.base_url.rpartition("://")
        return f"{scheme}://{rest.partition('?')[0].rpartition('@')[2]}".removeprefix("://")

    @property
    def is_default(self) -> bool:
        return self.base_url == _DEFAULT_BASES[self.provider]

    @property
    def for_hook(self) -> bool:
        """A user is waiting: no thinking, no retries and no SDK."""
        return self.purpose in ("planner", "clarify")


def endpoint_for(settings: Settings, purpose: str) -> Endpoint:
    provider = settings.provider
    base = settings.base_url or os.environ.get(_BASE_VARIABLES[provider], "").strip()
    if base and provider == "ollama":
        base = _ollama_base(base)
    endpoint = Endpoint(provider, purpose, "", base.rstrip("/") or _DEFAULT_BASES[provider])
    return endpoint.replace(model=_model(settings, endpoint), problem=_problem(endpoint))


def api_key(provider: str) -> str:
    usual = (os.environ.get(name, "").strip() for name in _KEY_VARIABLES[provider])
    return secret("api_key") or next(filter(None, usual), "")


def _model(settings: Settings, endpoint: Endpoint) -> str:
    position = PURPOSES.index(endpoint.purpose)
    chosen = (settings.model, settings.clarify_model, settings.explain_model, settings.find_model)
    # A server of the user's own has the model that they named, and may well lack our defaults.
    shared = settings.model if _is_own_server(endpoint) else ""
    return chosen[position] or shared or DEFAULT_MODELS[endpoint.provider][position]


def _is_own_server(endpoint: Endpoint) -> bool:
    is_compatible = endpoint.provider == "openai" and not endpoint.is_default
    return is_compatible or endpoint.provider == "ollama"


def _problem(endpoint: Endpoint) -> str:
    provider = endpoint.provider
    if not _is_web_address(endpoint.base_url):
        return (
            f"the base URL for {provider} is not an http or https address. "
            f"Correct SKILL_ROUTER_BASE_URL or {_BASE_VARIABLES[provider]}."
        )
    key = api_key(provider)
    variables = f"{_KEY_VARIABLES[provider][0]} or SKILL_ROUTER_API_KEY"
    if not key and not _is_own_server(endpoint):
        return (
            f"no API key is set for {provider}. Set {variables}, "
            "or SKILL_ROUTER_PROVIDER=ollama for a local model."
        )
    if not (key.isascii() and key.isprintable()):
        return f"the API key holds a line break or a non-ASCII character. Correct {variables}."
    return ""


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _ollama_base(host: str) -> str:
    """As Ollama reads it: only a host written without a scheme implies port 11434."""
    if "://" not in host:
        name, slash, path = host.partition("/")
        if ":" not in name.rpartition("]")[2]:
            name += ":11434"
        host = f"http://{'127.0.0.1' if name.startswith(':') else ''}{name}{slash}{path}"
    # The server reads the same variable, where 0.0.0.0 means every interface.
    return host.replace("://0.0.0.0", "://127.0.0.1")
