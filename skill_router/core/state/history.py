"""Read what the hook recorded. Whatever is damaged, or from a later release, is skipped."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from skill_router.base import bulkjson, files
from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.core.state import log
from skill_router.core.text import gate
from skill_router.core.trace import Trace

_MAX_LOG_BYTES = 16 * log.MAX_LOG_BYTES
_MAX_NUMBER = 1e11  # a time in the year 5138
_R = TypeVar("_R", bound=Record)


def log_events() -> Iterator[dict[str, Any]]:
    """Oldest first."""
    for path in log.log_files():
        data = files.read_bytes(path, _MAX_LOG_BYTES) if os.path.exists(path) else b""
        for line in data.splitlines():
            try:
                event = bulkjson.loads(line)
            except ValueError:
                continue
            if _is_current(event) and isinstance(event.get("event"), str):
                yield event


def kept_traces(*, of_prompts: bool = True) -> list[Trace]:
    """The last few of prompts, or else of tasks, plans, files and commands. Oldest first."""
    folder = log.traces_dir(of_prompts=of_prompts)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    stored = (files.read_json_object(os.path.join(folder, name)) for name in sorted(names))
    return [trace for row in stored if _is_current(row) and (trace := as_record(Trace, row))]


def last_prompt(session: str = "", *, skipped: tuple[str, ...] = ()) -> Trace:
    """Return the last prompt's trace, of one conversation or of any.

    Notifications are passed over, and so are the `skipped` kinds of gated prompt.
    """
    skipped = (*skipped, gate.NOTIFICATION, gate.EMPTY)
    for read in (kept_traces, _logged_traces):
        for trace in reversed(read()):
            is_typed = trace.source == "prompt" and kind_of(trace) not in skipped
            if is_typed and session in ("", trace.session):
                return trace
    where = "in this conversation" if session else "yet"
    raise RouterError(
        f"no prompt has been recorded {where}. Send one in your agent, or check the hook with: "
        "skill-router doctor"
    )


def kind_of(trace: Trace) -> str:
    """Return the kind of a prompt that is no request by itself, or "" for a request.

    A "yes" or a "2" that answered a question was routed, and is an acknowledgement all the same.
    """
    if any(step.tier == "reply" and step.decided for step in trace.steps):
        return gate.ACKNOWLEDGEMENT
    return gate_of(trace) or (gate.gate(trace.prompt) if trace.prompt else "")


def gate_of(trace: Trace) -> str:
    """Return the kind of prompt that the gate stopped it as, or "" if it was routed."""
    steps = (step for step in trace.steps if step.tier == "gate")
    return next((gate.kind_described(step.detail) for step in steps), "")


def read_trace(trace_id: str | None = None) -> Trace:
    """The last prompt's trace, or that of the prompt or event whose id starts with `trace_id`."""
    prefix = (trace_id or "").strip().lower()
    if not prefix:
        return last_prompt()
    traces = (*_logged_traces(prefix), *kept_traces(), *kept_traces(of_prompts=False))
    found = {trace.id: trace for trace in traces if trace.id.startswith(prefix)}
    if len(found) == 1:
        return found.popitem()[1]
    if found:
        latest = ", ".join(sorted(found)[-5:])
        raise RouterError(f"{len(found)} ids start with '{prefix}', such as {latest}. Give more.")
    raise RouterError(f"no id starts with '{prefix}'. List them with: skill-router explain --list")


def as_record(kind: type[_R], stored: object) -> _R | None:
    """None unless every field has its declared type. Unknown fields are left out."""
    try:
        record: _R = _typed(kind, stored)
    except TypeError:
        return None
    return record


def _logged_traces(prefix: str = "") -> list[Trace]:
    routes = (event for event in log_events() if event["event"] == "route")
    wanted = (event for event in routes if str(event.get("id")).startswith(prefix))
    return [trace for event in wanted if (trace := as_record(Trace, event))]


def _is_current(row: object) -> bool:
    return isinstance(row, dict) and row.get("version") == log.FORMAT_VERSION


def _typed(kind: Any, value: Any) -> Any:
    if _is_plain(kind, value):
        return value
    origin = get_origin(kind)
    inner = get_args(kind)
    if origin is UnionType:
        return None if value is None else _typed(inner[0], value)
    if origin is tuple and isinstance(value, list):
        return tuple(_typed(inner[0], item) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: _typed(inner[1], item) for key, item in value.items()}
    if origin is None and issubclass(kind, Record) and isinstance(value, dict):
        fields = _field_types(kind).items()
        return kind(**{name: _typed(hint, value[name]) for name, hint in fields if name in value})
    raise TypeError(f"not a {kind}")


def _is_plain(kind: Any, value: Any) -> bool:
    if kind in (int, float):
        return type(value) in (int, kind) and 0 <= value < _MAX_NUMBER
    return kind in (str, bool) and type(value) is kind


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    # Record's own annotations name types that exist only for the type checker.
    own = type(
        "Fields", (), {"__annotations__": kind.__annotations__, "__module__": kind.__module__}
    )
    return get_type_hints(own)
