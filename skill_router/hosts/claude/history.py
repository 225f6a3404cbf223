"""Which messages of a Claude Code transcript the model still has.

The file only grows. Esc, /rewind and --resume-session-at leave what they drop in it, and the next
row names an earlier one as its parent.
"""

from __future__ import annotations

import os
import time
from itertools import chain, islice

from skill_router.hosts.actions import PastMessage
from skill_router.hosts.claude.options import values_of
from skill_router.hosts.claude.paths import claude_dir, command_line
from skill_router.hosts.host import Event, object_field, objects_field, text_field, texts_field
from skill_router.hosts.last_reply import all_text, rows_from_the_end

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_FIRST_TO_STORE_CONTEXT = [2, 1, 97]
_FIRST_SEEN_TO_KEEP_A_ROUND = [2, 1, 358]
_REWIND_COMMANDS = ("/rewind", "/checkpoint", "/undo")
_TYPED_LINES_READ = 300
_WRITING_DELAY_S = 0.5  # the host writes its rows about ten times a second
_CALLS_READ = 100
_SHARE_OF_A_RESEND = 0.6


def read_history(event: Event) -> Iterator[PastMessage] | None:
    """Return the messages that the model is known to have, newest first; None with no record."""
    if event.kind == "reset":
        return _kept_by_compaction(event)
    if event.kind != "start":
        return _messages(event, event.transcript_path)
    words = _client_arguments()
    if words is None:
        return iter(())
    leaves = values_of(words, "--resume-session-at")
    leaf = leaves[0] if leaves else ""
    if event.cause == "fork":  # its own transcript is written only after its first prompt
        folder = os.path.dirname(event.transcript_path)
        return _messages(event, os.path.join(folder, f"{parent_session(event)}.jsonl"), leaf)
    return _messages(event, event.transcript_path, leaf) if leaf else None


def _messages(event: Event, path: str, leaf: str = "") -> Iterator[PastMessage] | None:
    """Return the messages of a transcript up to the row `leaf`, or else up to its last."""
    rows = (row for row in rows_from_the_end(path, b'"parentUuid"') if not row.get("isSidechain"))
    newest = next(rows, None)
    if newest is None or _is_older(newest, _FIRST_TO_STORE_CONTEXT):
        return None
    messages = _live_rows(chain([newest], rows), leaf or text_field(newest, "uuid"))
    if event.kind == "prompt" and _entry_point() == "cli":
        doubted_from = _possible_rewind(event, text_field(newest, "timestamp"))
        if doubted_from is not None:
            messages = (row for row in messages if text_field(row, "timestamp") < doubted_from)
    return (PastMessage(text_field(row, "uuid"), _given_text(row)) for row in messages)


def _kept_by_compaction(event: Event) -> Iterator[PastMessage]:
    """Yield what a compaction within a turn keeps: all that the model has yet to answer.

    A typed /compact is a turn of its own, with an id that no earlier row has.
    """
    unanswered = []
    for row in rows_from_the_end(event.transcript_path, b'"parentUuid"'):
        if row.get("type") == "assistant" or _is_older(row, _FIRST_SEEN_TO_KEEP_A_ROUND):
            break
        unanswered.append(row)
    turn = text_field(event.payload or {}, "prompt_id")
    if not event.agent and any(row.get("promptId") == turn for row in unanswered):
        for row in unanswered:
            yield PastMessage("", _given_text(row))


def parent_session(event: Event) -> str:
    """Return the conversation that a fork was made from, or "". No event names it."""
    words = _client_arguments() or []
    if named := values_of(words, "--resume", "-r"):
        return os.path.basename(named[0]).removesuffix(".jsonl")
    if "--continue" not in words and "-c" not in words:
        return ""
    try:
        others = []
        for entry in os.scandir(os.path.dirname(event.transcript_path)):
            if entry.name.endswith(".jsonl") and entry.path != event.transcript_path:
                others.append(entry)
        return max(others, key=os.path.getmtime).name.removesuffix(".jsonl")
    except (OSError, ValueError):
        return ""


def is_same_round(event: Event, other_call: str) -> bool:
    """Tell whether the model made the event's call and another in one answer. No event says so."""
    path = event.transcript_path
    if not path or event.call == other_call:
        return False
    if event.agent:
        path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{event.agent}.jsonl")
    deadline = time.monotonic() + _WRITING_DELAY_S
    while True:
        answers = _answers_by_call(path)
        if event.call in answers:
            return answers[event.call] == answers.get(other_call)
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.03)


def _answers_by_call(path: str) -> dict[str, str]:
    """Return what identifies the answer in which each of the latest calls was made."""
    answers: dict[str, str] = {}
    for row in islice(rows_from_the_end(path, b'"tool_use"'), _CALLS_READ):
        message = object_field(row, "message")
        answer = text_field(message, "id")
        if row.get("type") == "assistant" and answer:
            # A gateway may give all answers one id, so the host's own for the request counts too.
            answer += f" {row.get('requestRef')}"
            for block in objects_field(message, "content"):
                answers.setdefault(text_field(block, "id"), answer)
    return answers


def _live_rows(rows: Iterator[dict[str, Any]], leaf: str) -> Iterator[dict[str, Any]]:
    """Yield the row `leaf` and its ancestors, back to the start or to what a compaction kept.

    A prompt that has no answer is left out with all that it brought, since Esc takes it back.
    """
    wanted: object = leaf
    is_answered = False
    for row in rows:
        if row.get("uuid") != wanted:
            if is_answered:  # within a turn, what tools and their hooks gave may lie off the line
                yield row
            continue
        if _is_prompt(row):
            is_answered = False
        elif row.get("type") == "assistant":
            is_answered = is_answered or object_field(row, "message").get("model") != "<synthetic>"
        attachment = object_field(row, "attachment")
        is_before_turns = attachment.get("hookEvent") == "SessionStart"
        if is_answered or is_before_turns or attachment.get("type") == "invoked_skills":
            yield row
        wanted = row.get("parentUuid")
        if not wanted:
            compaction = object_field(row, "compactMetadata")
            kept = texts_field(object_field(compaction, "preservedMessages"), "uuids")
            yield from islice((older for older in rows if older.get("uuid") in kept), len(kept))
            return


def _is_prompt(row: dict[str, Any]) -> bool:
    if row.get("type") != "user" or row.get("isMeta"):
        return False
    blocks = objects_field(object_field(row, "message"), "content")
    return all(block.get("type") != "tool_result" for block in blocks)


def _given_text(row: dict[str, Any]) -> str:
    """Return what a hook, a tool or the host's loader put before the model in a row."""
    attachment = object_field(row, "attachment")
    if attachment.get("type") in ("hook_additional_context", "invoked_skills"):
        return all_text(attachment)
    if row.get("type") == "user":
        return all_text(object_field(row, "message").get("content"))
    return ""


def _possible_rewind(event: Event, last_written: str) -> str | None:
    """Return the time from which the user may just have taken the conversation back, or None.

    A rewind reaches the transcript only after this prompt's hook. Until then there are two signs,
    in the list of what was typed: the command, and an earlier prompt that is being sent again.
    """
    words = set(event.text.lower().split())
    typed = rows_from_the_end(os.path.join(claude_dir(), "history.jsonl"), b'"sessionId"')
    for entry in islice(typed, _TYPED_LINES_READ):
        if entry.get("sessionId") != event.session:
            continue
        when = _iso_time(entry.get("timestamp"))
        earlier = set(text_field(entry, "display").lower().split())
        if when > last_written:
            if earlier.intersection(_REWIND_COMMANDS) and len(earlier) == 1:
                return ""
        elif len(words & earlier) >= _SHARE_OF_A_RESEND * len(words | earlier):
            # A prompt is listed as typed only after its hooks' rows, so its own row is earlier.
            for row in rows_from_the_end(event.transcript_path, b'"user"'):
                if _is_prompt(row) and text_field(row, "timestamp") <= when:
                    return text_field(row, "timestamp")
            return ""
    return None


def _iso_time(milliseconds: object) -> str:
    if not isinstance(milliseconds, int) or not 0 <= milliseconds < 10**13:
        return ""
    seconds, rest = divmod(milliseconds, 1000)
    return time.strftime(f"%Y-%m-%dT%H:%M:%S.{rest:03}Z", time.gmtime(seconds))


def _is_older(row: dict[str, Any], version: list[int]) -> bool:
    numbers = [int(part[:9]) for part in text_field(row, "version").split(".") if part.isdecimal()]
    return len(numbers) == 3 and numbers < version


def _entry_point() -> str:
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")


def _client_arguments() -> list[str] | None:
    """Return the client's command line, which alone says where it resumes; None if that is hidden.

    The terminal interface has no --resume-session-at, so there nothing needs to be known.
    """
    if words := command_line():
        return words
    process = os.environ.get("CLAUDE_PID", "")
    try:
        if process.isdecimal() and os.name == "posix" and not os.path.exists("/proc/self"):
            import subprocess

            command = ["/bin/ps", "-ww", "-o", "args=", "-p", process]
            return os.fsdecode(subprocess.run(command, capture_output=True).stdout).split() or None
    except OSError:
        pass
    return [] if _entry_point() in ("", "cli") else None
