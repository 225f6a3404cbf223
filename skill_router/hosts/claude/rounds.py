"""Which tool calls the model made in one answer. No event says so, but the transcript does."""

from __future__ import annotations

import os
import time
from itertools import islice

from skill_router.hosts.host import Event, object_field, objects_field, text_field
from skill_router.hosts.last_reply import rows_from_the_end

_WAIT_S = 0.5  # the host writes its rows about ten times a second
_ROWS_READ = 100


def is_same_round(event: Event, other_call: str) -> bool:
    """Tell whether the transcript has the event's call and the other one in one answer."""
    path = event.transcript_path
    if not path or event.call == other_call:
        return False
    if event.agent:
        path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{event.agent}.jsonl")
    deadline = time.monotonic() + _WAIT_S
    while event.call not in (answers := _answers_by_call(path)) and time.monotonic() < deadline:
        time.sleep(0.03)
    return event.call in answers and answers[event.call] == answers.get(other_call)


def _answers_by_call(path: str) -> dict[str, str]:
    """Return what identifies the answer that each of the latest calls was made in."""
    answers: dict[str, str] = {}
    for row in islice(rows_from_the_end(path, b'"tool_use"'), _ROWS_READ):
        message = object_field(row, "message")
        if row.get("type") == "assistant" and (answer := text_field(message, "id")):
            # A gateway may give all answers one id, so the host's own for the request counts too.
            answer += f" {row.get('requestRef')}"
            for block in objects_field(message, "content"):
                answers.setdefault(text_field(block, "id"), answer)
    return answers
