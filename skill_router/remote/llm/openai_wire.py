"""OpenAI's Chat Completions API, which most other servers also speak."""

from __future__ import annotations

import os
import re
from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.jsontext import extract_json
from skill_router.remote.llm.messages import (
    ChatRequest,
    Message,
    Reply,
    Tool,
    ToolCall,
    ToolResults,
    token_count,
)

PATH = "/chat/completions"
# GPT-5.1 and later. They refuse tools unless told not to reason, and in the hook reasoning would
# use up their tokens and time.
_CAN_SKIP_REASONING = re.compile(r"gpt-(5\.[1-9]|[6-9])")
_FAULTS = {"length": "truncated", "content_filter": "refusal"}
_HEADER_VARIABLES = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}


def headers(key: str) -> dict[str, str]:
    values = {header: os.environ.get(name, "") for header, name in _HEADER_VARIABLES.items()}
    values["authorization"] = f"Bearer {key}" if key else ""
    return {header: value for header, value in values.items() if value}


def encode(endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
    messages = [{"role": "system", "content": request.system}] if request.system else []
    for turn in request.messages:
        messages += _turns(turn)
    # OpenAI's newer models refuse the old name, and many compatibles ignore the new one.
    limit = "max_completion_tokens" if endpoint.is_default else "max_tokens"
    body: dict[str, Any] = {"model": endpoint.model, "messages": messages}
    body[limit] = request.max_tokens
    if (endpoint.for_hook or request.tools) and _CAN_SKIP_REASONING.search(endpoint.model):
        body["reasoning_effort"] = "none"
    if request.schema:
        schema = {"name": endpoint.purpose, "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        body["tools"] = [function_tool(tool) for tool in request.tools]
    return body


def amend(body: dict[str, Any], complaint: str) -> None:
    if "max_tokens" in body and "max_tokens" in complaint and "max_completion_tokens" in complaint:
        body["max_completion_tokens"] = body.pop("max_tokens")
    elif "response_format" in body and "response_format" in complaint:
        del body["response_format"]
    elif "reasoning_effort" in body and "reasoning_effort" in complaint:
        del body["reasoning_effort"]
    elif "reasoning_effort" in complaint:  # a gateway's name for a model may not show the need
        body["reasoning_effort"] = "none"


def decode(answer: Any) -> tuple[Reply, str]:
    choice, usage = answer["choices"][0], answer.get("usage")
    message = choice["message"]
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    native = {"role": "assistant", "content": content}
    if message.get("tool_calls"):
        native["tool_calls"] = message["tool_calls"]
    reply = Reply(
        text=content,
        tool_calls=function_calls(message),
        input_tokens=token_count(usage, "prompt_tokens"),
        output_tokens=token_count(usage, "completion_tokens"),
        native=native,
    )
    fault = "refusal" if message.get("refusal") else _FAULTS.get(choice.get("finish_reason"), "")
    return reply, fault


def function_tool(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": tool.as_dict()}


def function_calls(message: dict[str, Any]) -> tuple[ToolCall, ...]:
    """Arguments that cannot be read arrive empty, so the tool can tell the model what it needs."""
    calls = []
    for position, call in enumerate(message.get("tool_calls") or ()):
        given = call["function"].get("arguments")
        parsed = extract_json(given) if isinstance(given, str) else given
        arguments = parsed if isinstance(parsed, dict) else {}
        call_id = call.get("id") or f"call_{position}"
        calls.append(ToolCall(str(call_id), str(call["function"]["name"]), arguments))
    return tuple(calls)


def _turns(turn: Message | Reply | ToolResults) -> list[dict[str, Any]]:
    if isinstance(turn, Message):
        return [{"role": "user", "content": turn.preamble + turn.text}]
    if isinstance(turn, Reply):
        return [turn.native or {"role": "assistant", "content": turn.text}]
    return [
        {"role": "tool", "tool_call_id": result.call.id, "content": result.text}
        for result in turn.results
    ]
