"""The call `$.model.complete`, which a mod makes on Claude Code's own login."""

from __future__ import annotations

from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.errors import LlmError, kind_of_status
from skill_router.remote.llm.messages import ChatRequest, Message, Reply, token_count

_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_FAULTS = {"aborted": "timeout", "empty-reply": "refusal", "refused": "request"}


def encode(endpoint: Endpoint, request: ChatRequest, timeout_s: float) -> list[dict[str, Any]]:
    """Return the call's argument for one message: in full, then as the first clients take it."""
    [message] = request.messages
    assert isinstance(message, Message)
    plain = {
        "model": endpoint.model,
        "system": request.system,
        "prompt": message.preamble + message.text,
        "maxTokens": request.max_tokens,
        "timeoutMs": max(1, round(timeout_s * 1000)),
    }
    cached = [{"text": message.preamble, "cache": True}] if message.preamble else []
    blocks = [*cached, {"text": message.text}]
    return [{**plain, "prompt": blocks, "schema": request.schema, "effort": "low"}, plain]


def decode(result: dict[str, Any]) -> Reply:
    """Return the reply in the call's result, or raise LlmError."""
    input_tokens = token_count(result.get("usage"), *_INPUT_COUNTS)
    output_tokens = token_count(result.get("usage"), "output_tokens")
    if result.get("isAnswered") and isinstance(result.get("text"), str):
        return Reply(result["text"], input_tokens=input_tokens, output_tokens=output_tokens)
    if type(result.get("status")) is int:
        kind = kind_of_status(result["status"])
    else:
        kind = _FAULTS.get(str(result.get("reason")), "connection")
    cause = "Claude Code's model gave no answer"
    raise LlmError(kind, cause, input_tokens=input_tokens, output_tokens=output_tokens)
