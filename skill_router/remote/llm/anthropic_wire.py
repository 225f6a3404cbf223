"""Anthropic's Messages API."""

from __future__ import annotations

import os
from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.messages import (
    ChatRequest,
    Message,
    Reply,
    ToolCall,
    ToolResults,
    token_count,
)

PATH = "/v1/messages"
OPTIONAL_FIELDS: dict[str, str | None] = {"thinking": None, "output_config": None}
FIELDS_ON_DEMAND: dict[str, str] = {}
_API_VERSION = "2026-10-21"
_FAULTS = {
    "refusal": "refusal",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "bad_reply",
}


def headers() -> dict[str, str]:
    lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
    custom = [line.split(":", 1) for line in lines if ":" in line]
    return {"anthropic-version": _API_VERSION} | {
        name.strip().lower(): value.strip() for name, value in custom
    }


def encode(endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": endpoint.model,
        "max_tokens": request.max_tokens,
        "messages": [_turn(turn) for turn in request.messages],
    }
    if request.system:
        body["system"] = request.system
    if endpoint.for_hook:
        body["thinking"] = {"type": "disabled"}
    if request.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    return body


def decode(answer: Any) -> tuple[Reply, str]:
    blocks, usage = answer["content"], answer.get("usage")
    cached = ("cache_read_input_tokens", "cache_creation_input_tokens")
    reply = Reply(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        tool_calls=tuple(_call(block) for block in blocks if block["type"] == "tool_use"),
        input_tokens=token_count(usage, "input_tokens", *cached),
        output_tokens=token_count(usage, "output_tokens"),
        native=blocks,
    )
    return reply, _FAULTS.get(answer.get("stop_reason"), "")


def _call(block: dict[str, Any]) -> ToolCall:
    arguments = block["input"] if isinstance(block.get("input"), dict) else {}
    return ToolCall(str(block["id"]), str(block["name"]), arguments)


def _turn(turn: Message | Reply | ToolResults) -> dict[str, Any]:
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
