"""What the agent did after a prompt, from Claude Code's transcript.

The format is the client's own and changes without notice, so whatever is not understood is skipped.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.redact import redact
from skill_router.base.terminal import printable, shorten
from skill_router.explain.results import Result
from skill_router.prompt.tokens import clipped
from skill_router.trace import Trace

MAX_COMMANDS = 40
_COMMAND_CHARACTERS, _OUTPUT_HEAD, _OUTPUT_TAIL = 300, 300, 300
_REDACTED_CHARACTERS = 20_000
# How far a prompt's row may lie from the moment at which the hook saw it.
_NEAR_S = 3
_SHELL_TOOLS = ("Bash", "PowerShell")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_EXIT_CODE = re.compile(r"Exit code (\d{1,4})\b")

Row = dict[str, Any]


def agent_results(trace: Trace) -> list[Result]:
    """Each load and command, in order; then the skills that were offered and not loaded."""
    if trace.host != "claude":
        raise RouterError(f"only Claude Code's transcripts can be read, not those of {trace.host}.")
    if not trace.transcript_path:
        raise RouterError("the host named no transcript for this prompt.")
    if not os.path.isfile(trace.transcript_path):
        raise RouterError(
            f"{trace.transcript_path}: does not exist. The host has removed it, or kept none."
        )
    blocks = [block for row in _turn(trace) for block in _blocks(row)]
    answers = {str(b.get("tool_use_id")): b for b in blocks if b.get("type") == "tool_result"}
    calls = {str(b.get("id")): b for b in blocks if b.get("type") == "tool_use"}
    results: list[Result] = []
    commands = 0
    for call_id, call in calls.items():
        commands += (is_command := call.get("name") in _SHELL_TOOLS)
        is_kept = not is_command or commands <= MAX_COMMANDS
        if is_kept and (result := _result(call, answers.get(call_id), trace)):
            results.append(result)
    if commands > MAX_COMMANDS:
        results.append(Result("command", f"({commands - MAX_COMMANDS} more)", "not shown"))
    tried = {result.subject for result in results if result.kind == "load"}
    referred = (item.name for item in trace.deliveries if item.delivery == "reference")
    return results + [Result("load", name, "not loaded") for name in referred if name not in tried]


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
        try:
            delay = datetime.fromisoformat(row["timestamp"]).timestamp() - trace.time
        except (ValueError, KeyError, TypeError, OverflowError):
            continue
        if _is_prompt(row):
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
        if _is_prompt(row):
            if is_inside := _says(row, trace.prompt):
                turns.append([])
        elif is_inside:
            turns[-1].append(row)
    return turns[0] if len(turns) == 1 else None


def _says(row: Row, prompt: str) -> bool:
    start = prompt.removesuffix("…")
    texts = (block["text"] for block in _blocks(row) if isinstance(block.get("text"), str))
    said = (redact(text[:_REDACTED_CHARACTERS]) for text in texts)
    return any(text == prompt or (start != prompt and text.startswith(start)) for text in said)


def _rows(path: str) -> Iterator[Row]:
    with open(path, "rb") as lines:
        for line in lines:
            try:
                row = json.loads(line)
                if row["type"] in ("user", "assistant") and not row.get("isSidechain"):
                    yield row
            except (ValueError, LookupError, TypeError, RecursionError):
                continue


def _blocks(row: Row) -> list[Row]:
    message = row.get("message")
    return _as_blocks(message.get("content") if isinstance(message, dict) else None)


def _as_blocks(content: object) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [item for item in content if isinstance(item, dict)] if isinstance(content, list) else []


def _is_prompt(row: Row) -> bool:
    """Tool results, a loaded skill's text and a compaction's summary are "user" rows too."""
    kinds = [block.get("type") for block in _blocks(row)]
    is_added = row.get("isMeta") or row.get("isCompactSummary") or "tool_result" in kinds
    return row["type"] == "user" and "text" in kinds and not is_added


def _result(call: Row, answer: Row | None, trace: Trace) -> Result | None:
    given = call["input"] if isinstance(call.get("input"), dict) else {}
    texts = (block.get("text") for block in _as_blocks(answer and answer.get("content")))
    output = "\n".join(text for text in texts if isinstance(text, str))
    failed = bool(answer and answer.get("is_error"))
    status = "unfinished" if answer is None else "failed" if failed else ""
    if call.get("name") in _SHELL_TOOLS and isinstance(given.get("command"), str):
        if failed and (code := _EXIT_CODE.match(output)):
            status, output = f"exit {code[1]}", output[code.end() :]
        command = shorten(_cleaned(given["command"]), _COMMAND_CHARACTERS)
        return Result("command", command, status or "ok", _trimmed(output))
    if name := _loaded_skill(call.get("name"), given, trace):
        return Result("load", _trimmed(name), status or "loaded", _trimmed(output) * failed)
    return None


def _loaded_skill(tool: object, given: Row, trace: Trace) -> str:
    if tool == "Skill":
        return str(given.get("skill", "")).lstrip("/")
    *_, folder, file = ["", *re.split(r"[/\\]", str(given.get("file_path")))]
    if tool != "Read" or file != "SKILL.md":
        return ""
    names = (item.name for item in trace.deliveries)
    return next((name for name in names if name.rpartition(":")[2] == folder), folder)


def _trimmed(output: str) -> str:
    return clipped(_cleaned(output), _OUTPUT_HEAD, _OUTPUT_TAIL)


def _cleaned(text: str) -> str:
    """Redacted well before the final cut, which could leave half a key unrecognised."""
    plain = _COLOUR.sub("", clipped(text, _REDACTED_CHARACTERS, _REDACTED_CHARACTERS))
    return printable(redact(plain).replace("\r\n", "\n").strip())
