"""Ask a model, whichever provider serves it."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol
from urllib.parse import urlsplit

from skill_router.base.attempt import within
from skill_router.base.redact import REMOVED, redact
from skill_router.base.terminal import one_line
from skill_router.remote.llm import anthropic_wire, ollama_wire, openai_wire, transport
from skill_router.remote.llm.endpoint import Endpoint, api_key
from skill_router.remote.llm.errors import LlmError, ModelGone, kind_of_status
from skill_router.remote.llm.jsontext import extract_json
from skill_router.remote.llm.messages import ChatRequest, Reply
from skill_router.remote.llm.transport import ApiResponse


class Wire(Protocol):
    PATH: str

    def headers(self, key: str) -> dict[str, str]: ...

    def encode(self, endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]: ...

    def decode(self, answer: Any) -> tuple[Reply, str]:
        """Return the reply, and the kind of error that it amounts to, if any."""

    def amend(self, body: dict[str, Any], complaint: str) -> None:
        """Change the one field that the server complains of, if it can be done without."""


Send = Callable[[bytes, float], ApiResponse]

_WIRES: dict[str, Wire] = {
    "anthropic": anthropic_wire,
    "openai": openai_wire,
    "ollama": ollama_wire,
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
    """Returns or raises LlmError within `timeout_s`, retries included."""
    if endpoint.problem:
        raise LlmError("not_configured", endpoint.problem)
    if endpoint.provider == "host":
        raise LlmError("not_configured", "only Claude Code's mod can call the provider host")
    wire = _WIRES[endpoint.provider]
    key = api_key(endpoint.provider)
    send = _sender(endpoint, wire, key)
    deadline = time.monotonic() + min(timeout_s, _MAX_TIMEOUT_S)
    body = wire.encode(endpoint, request)
    waits = () if endpoint.for_hook else _RETRY_WAITS_S
    try:
        response = within(timeout_s, lambda: _exchange(send, wire, body, waits, deadline))
    except TimeoutError:
        cause = f"{endpoint.address} did not answer within {timeout_s:g} s"
        raise LlmError("timeout", cause) from None
    except (OSError, ValueError) as error:
        reason = (error.strerror or str(error)) if isinstance(error, OSError) else "bad address"
        cause = f"{endpoint.address} cannot be reached ({_shown(reason, key)})"
        raise LlmError("connection", cause) from None
    if response.status != 200:
        raise _refusal(endpoint, response, key)
    return _read(endpoint, wire, response.body)


def _refusal(endpoint: Endpoint, response: ApiResponse, key: str) -> LlmError:
    """The error for an answer that is not a reply."""
    complaint, kind = _error_text(response), kind_of_status(response.status)
    cause = f"{endpoint.address} answered {response.status}"
    if said := _shown(complaint, key):
        cause += f" ({said})"
    # A 404 that says nothing of a model comes from a wrong address.
    names_model = "model" in complaint.lower() or endpoint.model in complaint
    is_missing = response.status in (404, 410) and names_model
    if is_missing or (kind == "request" and _MODEL_IS_GONE.search(complaint)):
        cause = f"the model {one_line(endpoint.model)} is not available: {cause}"
        return ModelGone(cause, endpoint.model_remedy)
    return LlmError(kind, cause)


def _sender(endpoint: Endpoint, wire: Wire, key: str) -> Send:
    base = urlsplit(endpoint.base_url)
    url = base._replace(path=base.path.rstrip("/") + wire.PATH).geturl()
    # Like Ollama's own command, and so that a local model keeps prompts on the machine.
    is_local = endpoint.provider == "ollama" and base.hostname in ("localhost", "127.0.0.1", "::1")
    return partial(transport.post, url, wire.headers(key), use_proxy=not is_local)


def _exchange(
    send: Send, wire: Wire, body: dict[str, Any], waits: tuple[float, ...], deadline: float
) -> ApiResponse:
    tried = [body]
    while True:
        # "replace": a prompt can hold a lone surrogate, which no API accepts.
        response = send(json.dumps(body, ensure_ascii=False).encode("utf-8", "replace"), deadline)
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


def _error_text(response: ApiResponse) -> str:
    said: Any = extract_json(response.body[:20_000].decode("utf-8", "replace"))
    for name in ("error", "message"):
        if isinstance(said, dict):
            said = said.get(name, said)
    return said if isinstance(said, str) else ""


def _shown(text: str, key: str) -> str:
    """Servers quote the key that they reject."""
    return one_line(redact(text.replace(key, REMOVED) if key else text), 200)


def _read(endpoint: Endpoint, wire: Wire, body: bytes) -> Reply:
    try:
        reply, fault = wire.decode(json.loads(body))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        cause = f"{endpoint.address} did not answer in {endpoint.provider}'s format"
        raise LlmError("bad_reply", cause) from None
    if fault:
        raise LlmError(
            fault,
            f"{endpoint.model} {_FAULTS[fault]}",
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
        )
    return reply
