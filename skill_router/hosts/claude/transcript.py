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
    """Return each load, read and command between the traced prompt and the next one, in order."""
    if not trace.transcript_path:
        raise RouterError("the host named no transcript for this prompt.")
    if not os.path.isfile(trace.transcript_path):
        raise RouterError(
            f"{trace.transcript_path}: does not exist. The host has removed it, or kept none."
        )
    turn = _turn_by_time(trace)
    if not turn:
        by_text = _turn_by_text(trace)
        if turn is None and by_text is None:
            raise RouterError(
                f"{trace.transcript_path}: this prompt is not in it. If the agent has only just "
                "started, try again; otherwise the client's format may have changed."
            )
        turn = by_text or []
    calls = {}
    answers = {}
    for row in turn:
        for block in blocks_of(row):
            if block.get("type") == "tool_use":
                calls[str(block.get("id"))] = block
            elif block.get("type") == "tool_result":
                answers[str(block.get("tool_use_id"))] = block
    actions = []
    for call_id, call in calls.items():
        if action := _action(call, answers.get(call_id)):
            actions.append(action)
    return actions


def _action(call: Row, answer: Row | None) -> AgentAction | None:
    kind, key = _TOOLS.get(text_field(call, "name"), ("", ""))
    subject = text_field(object_field(call, "input"), key)
    if not kind or not subject:
        return None
    if kind == "skill":
        subject = subject.lstrip("/")
    if answer is None:
        return AgentAction(kind, subject, "unfinished")
    output = "\n".join(_texts_of(as_blocks(answer.get("content"))))
    if not answer.get("is_error"):
        return AgentAction(kind, subject, "done", output)
    code = _EXIT_CODE.match(output)
    if kind == "command" and code:
        return AgentAction(kind, subject, "failed", output[code.end() :], exit_code=code[1])
    return AgentAction(kind, subject, "failed", output)


def _turn_by_time(trace: Trace) -> list[Row] | None:
    """Return the rows after the prompt, up to the next one; None if the prompt is not found."""
    turn: list[Row] = []
    is_found = False
    for row in _rows(trace.transcript_path):
        time = time_of(row)
        if not time:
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
    """Do the same for rows with no date or another clock's, unless the prompt was sent twice."""
    turns: list[list[Row]] = []
    is_inside = False
    for row in _rows(trace.transcript_path):
        if is_prompt(row):
            is_inside = _says(row, trace.prompt)
            if is_inside:
                turns.append([])
        elif is_inside:
            turns[-1].append(row)
    return turns[0] if len(turns) == 1 else None


def _says(row: Row, prompt: str) -> bool:
    start = prompt.removesuffix("…")
    for text in _texts_of(blocks_of(row)):
        said = redact(text[:_REDACTED_CHARACTERS])
        if said == prompt or (start != prompt and said.startswith(start)):
            return True
    return False


def _texts_of(blocks: list[Row]) -> list[str]:
    return [block["text"] for block in blocks if isinstance(block.get("text"), str)]


def _rows(path: str) -> Iterator[Row]:
    for row in read_rows(path):
        if row["type"] in ("user", "assistant") and not row.get("isSidechain"):
            yield row
