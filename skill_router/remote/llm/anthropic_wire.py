"""Anthropic's Messages API."""

import os
import re
from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.messages import (
    INPUT_COUNTS,
    ChatRequest,
    Message,
    Reply,
    ToolCall,
    Turn,
    token_count,
)

_API_VERSION = "2023-06-01"  # as Claude Code sends, so a gateway that serves it serves us
# These refuse to have thinking turned off, and it is paid for out of `max_tokens`.
_ALWAYS_THINKS = re.compile(r"claude-(sonnet|opus)-[5-9]")
_THINKING_TOKENS = 2048
_FAULTS = {
    "refusal": "refusal",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "bad_reply",
}


class AnthropicWire:
    PATH = "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        """Put the key where Claude Code would. Ours may be either kind."""
        found = {"anthropic-version": _API_VERSION}
        is_token = key == os.environ.get("ANTHROPIC_AUTH_TOKEN", "").strip()
        is_api_key = key == os.environ.get("ANTHROPIC_API_KEY", "").strip()
        if is_token or not is_api_key:
            found["authorization"] = f"Bearer {key}"
        if is_api_key or not is_token:
            found["x-api-key"] = key
        for line in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n"):
            name, colon, value = line.partition(":")
            if colon:
                found[name.strip().lower()] = value.strip()
        return found

    def encode(self, endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": endpoint.model,
            "max_tokens": request.max_tokens,
            "messages": [_turn(turn) for turn in request.messages],
        }
        if request.system:
            body["system"] = request.system
        output: dict[str, Any] = {}
        if endpoint.for_hook and _ALWAYS_THINKS.search(endpoint.model):
            output["effort"] = "low"
            body["max_tokens"] += _THINKING_TOKENS
        elif endpoint.for_hook:
            body["thinking"] = {"type": "disabled"}
        if request.schema:
            output["format"] = {"type": "json_schema", "schema": request.schema}
        if output:
            body["output_config"] = output
        for tool in request.tools:
            entry = {"name": tool.name, "description": tool.description}
            body.setdefault("tools", []).append({**entry, "input_schema": tool.parameters})
        return body

    def amend(self, body: dict[str, Any], complaint: str) -> None:
        if "thinking" in complaint and body.pop("thinking", None):
            body["max_tokens"] += _THINKING_TOKENS
        elif "output_config" in complaint:
            body.pop("output_config", None)

    def decode(self, answer: Any) -> tuple[Reply, str]:
        text = ""
        calls = []
        for block in answer["content"]:
            if block["type"] == "text":
                text += block["text"]
            elif block["type"] == "tool_use":
                arguments = block["input"] if isinstance(block.get("input"), dict) else {}
                calls.append(ToolCall(str(block["id"]), str(block["name"]), arguments))
        reply = Reply(
            text=text,
            tool_calls=tuple(calls),
            input_tokens=token_count(answer.get("usage"), *INPUT_COUNTS),
            output_tokens=token_count(answer.get("usage"), "output_tokens"),
            native=answer["content"],
        )
        return reply, _FAULTS.get(answer.get("stop_reason"), "")


def _turn(turn: Turn) -> dict[str, Any]:
    if isinstance(turn, Message) and turn.preamble:
        cached = {"type": "text", "text": turn.preamble, "cache_control": {"type": "ephemeral"}}
        return {"role": "user", "content": [cached, {"type": "text", "text": turn.text}]}
    if isinstance(turn, Message):
        return {"role": "user", "content": turn.text}
    if isinstance(turn, Reply):
        return {"role": "assistant", "content": turn.native or turn.text}
    blocks = [
        {
            "type": "tool_result",
            "tool_use_id": result.call.id,
            "content": result.text,
            "is_error": result.is_error,
        }
        for result in turn.results
    ]
    return {"role": "user", "content": blocks}
