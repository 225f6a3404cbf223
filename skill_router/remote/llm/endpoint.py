"""Which model is asked, where, and with which key. Nothing here touches the network."""

import os
from urllib.parse import urlsplit

from skill_router.base.record import Record
from skill_router.core.settings import PREFIX, Settings, secret
from skill_router.hosts.claude.configuration import cloud_in_use

_MODEL_SETTINGS = {
    "planner": "model",
    "clarify": "clarify_model",
    "explain": "explain_model",
    "find": "find_model",
}
PURPOSES = tuple(_MODEL_SETTINGS)
_HOOK_PURPOSES = ("planner", "clarify")
_HOST_MODEL = "haiku"  # an alias, which Claude Code resolves for the account and its cloud
# A user waits for the hook, so it gets a provider's fast model, and commands get the larger one.
_FAST_MODELS = {"anthropic": "claude-haiku-5-5", "openai": "gpt-6-luna", "ollama": "llama3.2"}
_LARGE_MODELS = {"anthropic": "claude-sonnet-5-6", "openai": "gpt-6-sol", "ollama": "llama3.2"}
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
    # In Claude Code's order: behind a gateway, the token is the one that works.
    "anthropic": ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"),
    "openai": ("OPENAI_API_KEY",),
    "ollama": ("OLLAMA_API_KEY",),
    "host": (),
}


class Endpoint(Record):
    """Holds no key; `api_key` reads that when a call is made."""

    provider: str
    purpose: str
    model: str
    base_url: str
    problem: str = ""
    model_setting: str = "model"  # the setting that names `model`, or that would replace it

    @property
    def address(self) -> str:
        """`base_url` without the login or query that it may carry."""
        scheme, _, rest = self.base_url.rpartition("://")
        return f"{scheme}://{rest.partition('?')[0].rpartition('@')[2]}".removeprefix("://")

    @property
    def is_default(self) -> bool:
        return self.base_url == _DEFAULT_BASES.get(self.provider)

    @property
    def is_own_server(self) -> bool:
        return self.provider == "ollama" or (self.provider == "openai" and not self.is_default)

    @property
    def for_hook(self) -> bool:
        """A user is waiting: no thinking and no retries."""
        return self.purpose in _HOOK_PURPOSES

    @property
    def model_remedy(self) -> str:
        """What to do when the provider does not have the model."""
        variable = PREFIX + self.model_setting.upper()
        remedy = f"Set {self.model_setting} in config.yaml, or {variable}, to a model that it has."
        if self.provider == "ollama":
            return f"{remedy} Or fetch this one with ollama pull."
        return remedy


def endpoint_for(settings: Settings, purpose: str) -> Endpoint:
    provider = settings.provider
    setting = _MODEL_SETTINGS[purpose]
    if provider == "host":
        if purpose in _HOOK_PURPOSES:
            model = getattr(settings, setting) or _HOST_MODEL
            return Endpoint(provider, purpose, model, "Claude Code", model_setting=setting)
        provider = "anthropic"  # a command has no session whose login it could use
    base = settings.base_url or os.environ.get(_BASE_VARIABLES[provider], "").strip()
    if base and provider == "ollama":
        base = _ollama_base(base)
    endpoint = Endpoint(provider, purpose, "", base.rstrip("/") or _DEFAULT_BASES[provider])
    # A server of the user's own has the model that they named, and may well lack our defaults.
    if endpoint.is_own_server and settings.model and not getattr(settings, setting):
        setting = "model"
    model = getattr(settings, setting) or _default_model(endpoint)
    return endpoint.replace(model=model, model_setting=setting, problem=_problem(endpoint))


def api_key(provider: str) -> str:
    key = secret("api_key")
    for variable in _KEY_VARIABLES[provider]:
        key = key or os.environ.get(variable, "").strip()
    return key


def _default_model(endpoint: Endpoint) -> str:
    if endpoint.for_hook:
        model = _FAST_MODELS[endpoint.provider]
        variable = "ANTHROPIC_DEFAULT_HAIKU_MODEL"
    else:
        model = _LARGE_MODELS[endpoint.provider]
        variable = "ANTHROPIC_DEFAULT_SONNET_MODEL"
    # With a cloud switched on, these variables hold names that Anthropic's own API does not know.
    if endpoint.provider != "anthropic" or (cloud_in_use() and endpoint.is_default):
        return model
    # "[1m]" asks Claude Code for a long context, and is no part of the name.
    return os.environ.get(variable, "").strip().removesuffix("[1m]") or model


def _problem(endpoint: Endpoint) -> str:
    provider = endpoint.provider
    if not _is_web_address(endpoint.base_url):
        return (
            f"the base URL for {provider} is not an http or https address. "
            f"Correct SKILL_ROUTER_BASE_URL or {_BASE_VARIABLES[provider]}."
        )
    key = api_key(provider)
    variables = f"{_KEY_VARIABLES[provider][-1]} or SKILL_ROUTER_API_KEY"
    if not key and not endpoint.is_own_server:
        cause = f"no API key is set for {provider}"
        if provider == "anthropic" and (cloud := cloud_in_use()):
            cause += f", and skill-router cannot use Claude Code's login to {cloud}"
        return f"{cause}. Set {variables}, or SKILL_ROUTER_PROVIDER=ollama for a local model."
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
    """Read a host as Ollama does: only one written without a scheme implies port 11434."""
    if "://" not in host:
        name, slash, path = host.partition("/")
        if ":" not in name.rpartition("]")[2]:
            name += ":11434"
        if name.startswith(":"):
            name = f"127.0.0.1{name}"
        host = f"http://{name}{slash}{path}"
    # The server reads the same variable, where 0.0.0.0 means every interface.
    return host.replace("://0.0.0.0", "://127.0.0.1")
