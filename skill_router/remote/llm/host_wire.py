"""The call `$.model.complete`, which a mod makes on Claude Code's own login."""

from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.errors import LlmError, kind_of_status
from skill_router.remote.llm.messages import INPUT_COUNTS, ChatRequest, Message, Reply, token_count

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
    blocks: list[dict[str, Any]] = [{"text": message.text}]
    if message.preamble:
        blocks.insert(0, {"text": message.preamble, "cache": True})
    return [{**plain, "prompt": blocks, "schema": request.schema, "effort": "low"}, plain]


def decode(result: dict[str, Any]) -> Reply:
    """Return the reply in the call's result, or raise LlmError."""
    reply = Reply(
        text="",
        input_tokens=token_count(result.get("usage"), *INPUT_COUNTS),
        output_tokens=token_count(result.get("usage"), "output_tokens"),
    )
    if result.get("isAnswered") and isinstance(result.get("text"), str):
        return reply.replace(text=result["text"])
    if type(result.get("status")) is int:
        kind = kind_of_status(result["status"])
    else:
        kind = _FAULTS.get(str(result.get("reason")), "connection")
    raise LlmError(kind, "Claude Code's model gave no answer", reply)
