"""One question to a model from inside the hook, noted for the trace."""

import json
import time
from typing import Any

from skill_router.base.redact import redact
from skill_router.base.terminal import one_line
from skill_router.core.decision import Request
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice
from skill_router.core.text.pastes import clipped
from skill_router.core.trace import LlmCall
from skill_router.remote.llm import pause
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.messages import ChatRequest, Message, Reply

_REQUEST_HEAD, _REQUEST_TAIL = 1500, 500


def ask_model(
    purpose: str, system: str, message: Message, schema: dict[str, Any], request: Request
) -> str:
    """Return the reply's text, or raise LlmError."""
    settings = request.settings
    recorder = request.recorder
    endpoint = endpoint_for(settings, purpose)
    if endpoint.problem:
        recorder.notices.append(f"the LLM is switched on, but {endpoint.problem}")
        raise LlmError("not_configured", endpoint.problem)
    timeout_s = settings.timeout_s if purpose == "planner" else settings.clarify_timeout_s
    chat = ChatRequest(system, (message,), settings.max_tokens, schema)
    relay = request.circumstances.relay
    started = time.perf_counter()
    send = None
    if relay:
        started -= relay.waited_s
        send = relay.send

    def note_call(outcome: Reply | LlmError, error: str = "") -> None:
        call = LlmCall(
            purpose=purpose,
            provider=endpoint.provider,
            model=endpoint.model,
            milliseconds=round((time.perf_counter() - started) * 1000, 1),
            input_tokens=outcome.input_tokens,
            output_tokens=outcome.output_tokens,
            error=error,
        )
        recorder.llm_calls.append(call)

    try:
        reply = pause.chat_unless_paused(endpoint, chat, timeout_s, send)
    except LlmError as error:
        if error.kind == "paused":
            recorder.event("llm_paused", purpose=purpose)
        elif error.kind != "not_configured":
            note_call(error, error.kind)
        raise
    note_call(reply)
    return reply.text


def as_data(tag: str, text: str) -> str:
    """Return the user's text trimmed, without keys, and unable to close the tag around it."""
    # Redacted before the final cut, which could otherwise leave half a key unrecognised.
    safe = clipped(redact(clipped(text)), _REQUEST_HEAD, _REQUEST_TAIL)
    safe = safe.encode("utf-8", "replace").decode().replace("<", "&lt;")
    return f"<{tag}>\n{safe}\n</{tag}>"


def describe(choice: Choice, catalog: Catalog, length: int = 300) -> str:
    """Return one line of JSON, so that no description can pose as another entry."""
    entry: dict[str, object] = {"name": choice.name}
    if choice.kind == "task":
        task = catalog.tasks[choice.name]
        entry["description"] = _brief(task.description or "; ".join(task.triggers), length)
        skills = [catalog.resolve(name) for name, _, _ in task.skills]
        entry["skills"] = [skill.name for skill in skills if skill and not skill.hidden][:12]
    elif skill := catalog.skill(choice.name):
        entry["description"] = _brief(skill.description, length)
    for category in catalog.manifest.categories.values():
        members = category.tasks if choice.kind == "task" else category.skills
        if any(name == choice.name for name, _, _ in members):
            about = f"{category.name}: {category.description}".rstrip(": ")
            entry["category"] = _brief(about, length)
    return json_line(entry)


def json_line(value: object) -> str:
    """Return the value as JSON that cannot close the tag around it."""
    line = json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")
    return line.encode("utf-8", "replace").decode()


def _brief(text: str, length: int) -> str:
    return one_line(redact(text[:2000]), length)
