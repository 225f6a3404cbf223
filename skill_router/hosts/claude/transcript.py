"""What the agent did after a prompt, from Claude Code's transcript.

The format is the client's own and changes without notice, so whatever is not understood is skipped.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from skill_router.base.errors import RouterError
from skill_router.base.redact import redact
from skill_router.core.trace import Trace
from skill_router.hosts.actions import AgentAction
from skill_router.hosts.claude.transcript_files import (
    Row,
    as_blocks,
    blocks_of,
    is_prompt,
    read_rows,
    time_of,
)
from skill_router.hosts.host import object_field, text_field

_REDACTED_CHARACTERS = 20_000
# How far a prompt's row may lie from the moment at which the hook saw it.
_NEAR_S = 3
_EXIT_CODE = re.compile(r"Exit code (\d{1,4})\b")
# Each tool that we report, with its kind of action and the input that is its subject.
_TOOLS = {
    "Bash": ("command", "command"),
    "PowerShell": ("command", "command"),
    "Skill": ("skill", "skill"),
    "Read": ("read", "file_path"),
}


def read_actions(trace: Trace) -> list[AgentAction]:
    """Each load, read and command between the traced prompt and the next one, in order."""
    if not trace.transcript_path:
        raise RouterError("the host named no transcript for this prompt.")
    if not os.path.isfile(trace.transcript_path):
        raise RouterError(
            f"{trace.transcript_path}: does not exist. The host has removed it, or kept none."
        )
    blocks = [block for row in _turn(trace) for block in blocks_of(row)]
    answers = {str(b.get("tool_use_id")): b for b in blocks if b.get("type") == "tool_result"}
    calls = {str(b.get("id")): b for b in blocks if b.get("type") == "tool_use"}
    actions = (_action(call, answers.get(call_id)) for call_id, call in calls.items())
    return [action for action in actions if action]


def _action(call: Row, answer: Row | None) -> AgentAction | None:
    kind, key = _TOOLS.get(text_field(call, "name"), ("", ""))
    subject = text_field(object_field(call, "input"), key)
    if not kind or not subject:
        return None
    if kind == "skill":
        subject = subject.lstrip("/")
    if answer is None:
        return AgentAction(kind, subject, "unfinished")
    texts = (block.get("text") for block in as_blocks(answer.get("content")))
    output = "\n".join(text for text in texts if isinstance(text, str))
    if not answer.get("is_error"):
        return AgentAction(kind, subject, "done", output)
    if kind == "command" and (code := _EXIT_CODE.match(output)):
        return AgentAction(kind, subject, "failed", output[code.end() :], exit_code=code[1])
    return AgentAction(kind, subject, "failed", output)


def _turn(trace: Trace) -> list[Row]:
    """The rows after the prompt, up to the next one."""
    by_time = _turn_by_time(trace)
    turn = by_time or _turn_by_text(trace)
    if turn is None and by_time is None:
        raise RouterError(
            f"{trace.transcript_path}: this prompt is not in it. If the agent has only just "
            "started, try again; otherwise the client's format may have changed."
        )
    return turn or []


def _turn_by_time(trace: Trace) -> list[Row] | None:
    turn: list[Row] = []
    is_found = False
    for row in _rows(trace.transcript_path):
        if not (time := time_of(row)):
            continue
        delay = time - trace.time
        if is_prompt(row):
            # The prompt's own row is usually dated just before the hook ran, but may follow it.
            if delay > 0 and (turn or delay > _NEAR_S):
                break
            is_found = delay > -_NEAR_S
        elif delay >= 0:
            turn.append(row)
    return turn if turn or is_found else None


def _turn_by_text(trace: Trace) -> list[Row] | None:
    """For rows that are undated, or dated by another clock. A prompt sent twice is not told."""
    turns: list[list[Row]] = []
    is_inside = False
    for row in _rows(trace.transcript_path):
        if is_prompt(row):
            if is_inside := _says(row, trace.prompt):
                turns.append([])
        elif is_inside:
            turns[-1].append(row)
    return turns[0] if len(turns) == 1 else None


def _says(row: Row, prompt: str) -> bool:
    start = prompt.removesuffix("…")
    texts = (block["text"] for block in blocks_of(row) if isinstance(block.get("text"), str))
    said = (redact(text[:_REDACTED_CHARACTERS]) for text in texts)
    return any(text == prompt or (start != prompt and text.startswith(start)) for text in said)


def _rows(path: str) -> Iterator[Row]:
    for row in read_rows(path):
        if row["type"] in ("user", "assistant") and not row.get("isSidechain"):
            yield row
