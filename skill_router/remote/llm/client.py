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
    # Fields that some models or servers refuse, each with its other name if it has one.
    OPTIONAL_FIELDS: dict[str, str | None]
    # Fields that are added, with these values, when a server's complaint names them.
    FIELDS_ON_DEMAND: dict[str, str]

    def headers(self) -> dict[str, str]: ...

    def encode(self, endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]: ...

    def decode(self, answer: Any) -> tuple[Reply, str]:
        """The reply, and the kind of error that it amounts to, if any."""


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
    wire, key = _WIRES[endpoint.provider], api_key(endpoint.provider)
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
    if endpoint.provider == "anthropic" and not endpoint.for_hook:
        from skill_router.remote.llm import sdk_transport

        return partial(sdk_transport.post, endpoint.base_url, key)
    base = urlsplit(endpoint.base_url)
    url = base._replace(path=base.path.rstrip("/") + wire.PATH).geturl()
    headers = ({"authorization": f"Bearer {key}"} if key else {}) | wire.headers()
    # Like Ollama's own command, and so that a local model keeps prompts on the machine.
    is_local = endpoint.provider == "ollama" and base.hostname in ("localhost", "127.0.0.1", "::1")
    return partial(transport.post, url, headers, use_proxy=not is_local)


def _exchange(
    send: Send, wire: Wire, body: dict[str, Any], waits: tuple[float, ...], deadline: float
) -> ApiResponse:
    tried = [body]
    while True:
        # "replace": a prompt can hold a lone surrogate, which no API accepts.
        response = send(json.dumps(body, ensure_ascii=False).encode("utf-8", "replace"), deadline)
        if response.status in (400, 422):
            body = _amended(body, wire, _error_text(response))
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


def _amended(body: dict[str, Any], wire: Wire, complaint: str) -> dict[str, Any]:
    """The request with the one field changed that the server complains of, if there is one."""
    for field, other_name in wire.OPTIONAL_FIELDS.items():
        if field in body and field in complaint and (other_name or "") in complaint:
            amended = dict(body)
            value = amended.pop(field)
            if other_name:
                amended[other_name] = value
            return amended
    for field, value in wire.FIELDS_ON_DEMAND.items():
        if field in complaint:
            return {**body, field: value}
    return body


def _error_text(response: ApiResponse) -> str:
    said: Any = extract_json(response.body[:20_000].decode("utf-8", "replace"))
    for name in ("error", "message"):
        if isinstance(said, dict):
            said = said.get(name, said)
    return said if isinstance(said, str) else ""


def _shown(text: str, key: str) -> str:
    """Servers quote the key that they reject."""
    return one_line(redact(text.replace(key, REMOVED) if key else text), 200)


def _parsed(body: bytes, endpoint: Endpoint) -> Any:
    if endpoint.for_hook:  # one short reply does not repay the import of orjson
        return json.loads(body)
    from skill_router.base import bulkjson

    return bulkjson.loads(body)


def _read(endpoint: Endpoint, wire: Wire, body: bytes) -> Reply:
    try:
        reply, fault = wire.decode(_parsed(body, endpoint))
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
