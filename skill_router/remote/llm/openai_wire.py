"""OpenAI's Chat Completions API, which most servers speak, and Ollama's own variant of it."""

import os
import re
from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.jsontext import extract_json
from skill_router.remote.llm.messages import ChatRequest, Message, Reply, ToolCall, token_count

# GPT-5.1 and later. They refuse tools unless told not to reason, and in the hook reasoning would
# use up their tokens and time.
_CAN_SKIP_REASONING = re.compile(r"gpt-(5\.[1-9]|[6-9])")
_FAULTS = {"length": "truncated", "content_filter": "refusal"}
# Ollama's default window is a few thousand tokens, and it drops the overflow without a word.
# Every call asks for the same, since a change makes it load the model again.
_OLLAMA_CONTEXT_TOKENS = 16_384


class OpenAiWire:
    PATH = "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        headers = {
            "openai-organization": os.environ.get("OPENAI_ORG_ID", ""),
            "openai-project": os.environ.get("OPENAI_PROJECT_ID", ""),
            "authorization": f"Bearer {key}" if key else "",
        }
        return {name: value for name, value in headers.items() if value}

    def encode(self, endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
        body = _common_body(endpoint, request)
        # OpenAI's newer models refuse the old name, and many compatibles ignore the new one.
        limit = "max_completion_tokens" if endpoint.is_default else "max_tokens"
        body[limit] = request.max_tokens
        if (endpoint.for_hook or request.tools) and _CAN_SKIP_REASONING.search(endpoint.model):
            body["reasoning_effort"] = "none"
        if request.schema:
            schema = {"name": endpoint.purpose, "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def amend(self, body: dict[str, Any], complaint: str) -> None:
        wants_new_name = "max_tokens" in complaint and "max_completion_tokens" in complaint
        if "max_tokens" in body and wants_new_name:
            body["max_completion_tokens"] = body.pop("max_tokens")
        elif "response_format" in body and "response_format" in complaint:
            del body["response_format"]
        elif "reasoning_effort" in body and "reasoning_effort" in complaint:
            del body["reasoning_effort"]
        elif "reasoning_effort" in complaint:  # a gateway's name for a model may not show the need
            body["reasoning_effort"] = "none"

    def decode(self, answer: Any) -> tuple[Reply, str]:
        choice = answer["choices"][0]
        message = choice["message"]
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        native = {"role": "assistant", "content": content}
        if message.get("tool_calls"):
            native["tool_calls"] = message["tool_calls"]
        reply = Reply(
            text=content,
            tool_calls=_tool_calls(message),
            input_tokens=token_count(answer.get("usage"), "prompt_tokens"),
            output_tokens=token_count(answer.get("usage"), "completion_tokens"),
            native=native,
        )
        if message.get("refusal"):
            return reply, "refusal"
        return reply, _FAULTS.get(choice.get("finish_reason"), "")


class OllamaWire:
    PATH = "/api/chat"

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def encode(self, endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
        body = _common_body(endpoint, request)
        body["stream"] = False
        body["options"] = {"num_predict": request.max_tokens, "num_ctx": _OLLAMA_CONTEXT_TOKENS}
        if endpoint.for_hook:
            body["think"] = False
            body["options"]["temperature"] = 0
        if request.schema:
            body["format"] = request.schema
        return body

    def amend(self, body: dict[str, Any], complaint: str) -> None:
        for field in ("think", "format"):
            if field in complaint and field in body:
                del body[field]
                return

    def decode(self, answer: Any) -> tuple[Reply, str]:
        message = answer["message"]
        text = message.get("content") or ""
        if not isinstance(text, str):
            raise TypeError("the content is not text")
        reply = Reply(
            text=text,
            tool_calls=_tool_calls(message),
            input_tokens=token_count(answer, "prompt_eval_count"),
            output_tokens=token_count(answer, "eval_count"),
            native=message,
        )
        return reply, "truncated" if answer.get("done_reason") == "length" else ""


def _common_body(endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
    messages = []
    if request.system:
        messages.append({"role": "system", "content": request.system})
    for turn in request.messages:
        if isinstance(turn, Message):
            messages.append({"role": "user", "content": turn.preamble + turn.text})
        elif isinstance(turn, Reply):
            messages.append(turn.native or {"role": "assistant", "content": turn.text})
        else:
            for result in turn.results:
                message = {"role": "tool", "content": result.text}
                if endpoint.provider == "ollama":
                    message["tool_name"] = result.call.name
                else:
                    message["tool_call_id"] = result.call.id
                messages.append(message)
    body: dict[str, Any] = {"model": endpoint.model, "messages": messages}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool.as_dict()} for tool in request.tools]
    return body


def _tool_calls(message: dict[str, Any]) -> tuple[ToolCall, ...]:
    """Read the calls. Unreadable arguments arrive empty, so the tool can say what it needs."""
    calls = []
    for position, call in enumerate(message.get("tool_calls") or ()):
        arguments = call["function"].get("arguments")
        if isinstance(arguments, str):
            arguments = extract_json(arguments)
        if not isinstance(arguments, dict):
            arguments = {}
        call_id = call.get("id") or f"call_{position}"
        calls.append(ToolCall(str(call_id), str(call["function"]["name"]), arguments))
    return tuple(calls)
