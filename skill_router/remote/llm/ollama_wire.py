"""Ollama's own chat API."""

from __future__ import annotations

from typing import Any

from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.messages import ChatRequest, Message, Reply, ToolResults, token_count
from skill_router.remote.llm.openai_wire import function_calls, function_tool

PATH = "/api/chat"
# Ollama's default window is a few thousand tokens, and it drops the overflow without a word.
# Every call asks for the same, since a change makes it load the model again.
_CONTEXT_TOKENS = 16_384


def headers(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def encode(endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
    messages = [{"role": "system", "content": request.system}] if request.system else []
    for turn in request.messages:
        messages += _turns(turn)
    options = {"num_predict": request.max_tokens, "num_ctx": _CONTEXT_TOKENS}
    body = {"model": endpoint.model, "messages": messages, "stream": False, "options": options}
    if endpoint.for_hook:
        body["think"] = False
        options["temperature"] = 0
    if request.schema:
        body["format"] = request.schema
    if request.tools:
        body["tools"] = [function_tool(tool) for tool in request.tools]
    return body


def amend(body: dict[str, Any], complaint: str) -> None:
    for field in ("think", "format"):
        if field in complaint and field in body:
            del body[field]
            return


def decode(answer: Any) -> tuple[Reply, str]:
    message = answer["message"]
    text = message.get("content") or ""
    if not isinstance(text, str):
        raise TypeError("the content is not text")
    reply = Reply(
        text=text,
        tool_calls=function_calls(message),
        input_tokens=token_count(answer, "prompt_eval_count"),
        output_tokens=token_count(answer, "eval_count"),
        native=message,
    )
    return reply, "truncated" if answer.get("done_reason") == "length" else ""


def _turns(turn: Message | Reply | ToolResults) -> list[dict[str, Any]]:
    if isinstance(turn, Message):
        return [{"role": "user", "content": turn.preamble + turn.text}]
    if isinstance(turn, Reply):
        return [turn.native or {"role": "assistant", "content": turn.text}]
    return [
        {"role": "tool", "tool_name": result.call.name, "content": result.text}
        for result in turn.results
    ]
