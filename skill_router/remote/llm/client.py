"""Ask a model, whichever provider serves it."""

import json
import re
import time
from typing import Any
from urllib.parse import urlsplit

from skill_router.base.attempt import within
from skill_router.base.redact import REMOVED, redact
from skill_router.base.terminal import one_line
from skill_router.remote.llm import transport
from skill_router.remote.llm.anthropic_wire import AnthropicWire
from skill_router.remote.llm.endpoint import Endpoint, api_key
from skill_router.remote.llm.errors import LlmError, ModelGone, kind_of_status
from skill_router.remote.llm.jsontext import extract_json
from skill_router.remote.llm.messages import ChatRequest, Reply
from skill_router.remote.llm.openai_wire import OllamaWire, OpenAiWire
from skill_router.remote.llm.transport import ApiResponse

# A wire is a provider's format. Its `amend` changes the one field that the server complains of, if
# it can be done without. Its `decode` returns the reply, and the kind of error that it amounts to.
_WIRES: dict[str, AnthropicWire | OpenAiWire | OllamaWire] = {
    "anthropic": AnthropicWire(),
    "openai": OpenAiWire(),
    "ollama": OllamaWire(),
}
_RETRY_WAITS_S = (0.5, 1.5)
_MAX_RETRY_WAIT_S = 20
_MAX_TIMEOUT_S = 86_400
_FAULTS = {
    "refusal": "declined to answer",
    "truncated": "ran out of tokens before it finished",
    "bad_reply": "could not keep to the schema",
}
# Providers and gateways share no status or code for a model that they do not have.
_MODEL_IS_GONE = re.compile(
    r"\b(invalid|unknown|unsupported|no such|not a valid) model\b|model_not_found"
    r"|\bmodel( \S+)? (is |was |has |has been |does )?"
    r"(not found|not exist|deprecated|retired|decommissioned|shut down|no longer|reached)",
    re.IGNORECASE,
)


def chat(endpoint: Endpoint, request: ChatRequest, timeout_s: float) -> Reply:
    """Return the reply or raise LlmError within `timeout_s`, retries included."""
    if endpoint.problem:
        raise LlmError("not_configured", endpoint.problem)
    if endpoint.provider == "host":
        raise LlmError("not_configured", "only Claude Code's mod can call the provider host")
    deadline = time.monotonic() + min(timeout_s, _MAX_TIMEOUT_S)
    try:
        response = within(timeout_s, lambda: _send(endpoint, request, deadline))
    except TimeoutError:
        cause = f"{endpoint.address} did not answer within {timeout_s:g} s"
        raise LlmError("timeout", cause) from None
    except OSError as error:
        reason = _shown(error.strerror or str(error), endpoint)
        raise LlmError("connection", f"{endpoint.address} cannot be reached ({reason})") from None
    except ValueError:
        cause = f"{endpoint.address} cannot be reached (bad address)"
        raise LlmError("connection", cause) from None
    if response.status != 200:
        raise _refusal(endpoint, response)

    try:
        reply, fault = _WIRES[endpoint.provider].decode(json.loads(response.body))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        cause = f"{endpoint.address} did not answer in {endpoint.provider}'s format"
        raise LlmError("bad_reply", cause) from None
    if fault:
        raise LlmError(fault, f"{endpoint.model} {_FAULTS[fault]}", reply)
    return reply


def _send(endpoint: Endpoint, request: ChatRequest, deadline: float) -> ApiResponse:
    """Post the request, and again if a field can be given up or the server is busy."""
    wire = _WIRES[endpoint.provider]
    base = urlsplit(endpoint.base_url)
    url = base._replace(path=base.path.rstrip("/") + wire.PATH)
    # Like Ollama's own command, and so that a local model keeps prompts on the machine.
    is_local = endpoint.provider == "ollama" and base.hostname in ("localhost", "127.0.0.1", "::1")
    headers = wire.headers(api_key(endpoint.provider))
    waits: tuple[float, ...] = () if endpoint.for_hook else _RETRY_WAITS_S
    body = wire.encode(endpoint, request)
    tried = [body]
    while True:
        # "replace": a prompt can hold a lone surrogate, which no API accepts.
        data = json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
        response = transport.post(url, headers, data, deadline, use_proxy=not is_local)
        if response.status in (400, 422):
            body = dict(body)
            wire.amend(body, _error_text(response))
            if body in tried:
                return response
            tried.append(body)
            continue
        if not waits or kind_of_status(response.status) not in ("rate_limit", "server"):
            return response
        asked = response.retry_after
        wait = float(asked) if asked.isdecimal() else waits[0]
        if wait > min(_MAX_RETRY_WAIT_S, deadline - time.monotonic()):
            return response
        time.sleep(wait)
        waits = waits[1:]


def _refusal(endpoint: Endpoint, response: ApiResponse) -> LlmError:
    """Return the error for an answer that is not a reply."""
    complaint = _error_text(response)
    kind = kind_of_status(response.status)
    cause = f"{endpoint.address} answered {response.status}"
    if said := _shown(complaint, endpoint):
        cause += f" ({said})"
    # A 404 that says nothing of a model comes from a wrong address.
    names_model = "model" in complaint.lower() or endpoint.model in complaint
    is_missing = response.status in (404, 410) and names_model
    if is_missing or (kind == "request" and _MODEL_IS_GONE.search(complaint)):
        cause = f"the model {one_line(endpoint.model)} is not available: {cause}"
        return ModelGone("request", cause, remedy=endpoint.model_remedy)
    return LlmError(kind, cause)


def _error_text(response: ApiResponse) -> str:
    said: Any = extract_json(response.body[:20_000].decode("utf-8", "replace"))
    for name in ("error", "message"):
        if isinstance(said, dict):
            said = said.get(name, said)
    return said if isinstance(said, str) else ""


def _shown(text: str, endpoint: Endpoint) -> str:
    """Return the text without secrets. Servers quote the key that they reject."""
    if key := api_key(endpoint.provider):
        text = text.replace(key, REMOVED)
    return one_line(redact(text), 200)
