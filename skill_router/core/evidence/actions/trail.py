"""A project's trail: what its agents did, in which order, and the habits that this shows.

It is a text file. After a line with the format's version come the habits, an empty line, and the
events, oldest first. Tabs part the fields. A cue is the hash of an action, and a mark that of a
conversation. Times are milliseconds, in hexadecimal.

    CUE   SKILL          a habit: the action leads to the skill
    MARK  CUE  TIME      the conversation's first such action
    MARK  +    TIME  SKILL   a load, with the time of the prompt before it
    MARK  =    TIME  SKILL   the same, of a skill that the router had pointed to

Rounds append to it without a lock, so a rewrite can lose an event, which costs nothing more.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

from skill_router.base import files

HEADING = "skill-router actions 1\n"
MAX_BYTES = 64 << 10  # about 150 conversations
_RECENT_CHARACTERS = 6000


def cue_of(text: str) -> str:
    return f"{crc32(text.encode('utf-8', 'surrogatepass')):08x}"


def read_trail(path: str) -> tuple[str, str] | None:
    """Return the lines of the habits and of the events, or None if a later release wrote them."""
    try:
        text = files.read_bytes(path, 4 * MAX_BYTES).decode("utf-8", "replace")
    except files.UnreadableFile:
        return "", ""
    if text.startswith(HEADING):
        end = text.find("\n\n")
        return text[len(HEADING) - 1 : end + 1], text[end + 2 :]
    return None if text.startswith("skill-router actions ") else ("", "")


def write_trail(path: str, habits: str, events: str) -> None:
    """Store it without its oldest events. `habits` starts and ends with a line break."""
    if len(events) > MAX_BYTES * 3 // 4:
        events = events[-MAX_BYTES * 3 // 4 :].partition("\n")[2]
    text = HEADING + habits.removeprefix("\n") + "\n" + events
    try:
        files.write_private(path, text.encode("utf-8", "replace"))
    except OSError:
        pass  # a round matters more than what it teaches


def note_actions(path: str, session: str, actions: list[str]) -> str:
    """Add the actions that are new to the conversation, and return the lines of the habits."""
    trail = read_trail(path)
    if trail is None:
        return ""
    habits, events = trail
    recent = events[-_RECENT_CHARACTERS:]
    mark = cue_of(session)
    now = time.time_ns() // 1_000_000
    starts = [f"{mark}\t{cue_of(action)}\t" for action in actions if session]
    added = "".join([f"{start}{now:x}\n" for start in starts if start not in recent])
    if added and not 0 < len(events) < MAX_BYTES:
        write_trail(path, habits, events + added)
    elif added:
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | files.BINARY | files.NO_WAIT)
            try:
                os.write(descriptor, added.encode())
            finally:
                os.close(descriptor)
        except OSError:
            pass
    return habits


def skills_by_action(
    actions: list[str], habits: str, calls: dict[str, str]
) -> list[tuple[str, str, list[str]]]:
    """Return each action with a rule and its skills: habits first, and the latest action first."""
    by_habit = []
    by_text = []
    answered = ""  # so that `run railway` adds nothing to `run railway up`
    for action in reversed(actions):
        cue = cue_of(action)
        for skill in _skills_under(cue, habits):
            by_habit.append((action, "habit", [skill]))
        skills = _skills_under(cue, calls.get(cue[0], ""))
        if skills and not answered.startswith((f"{action} ", f"{action}-")):
            by_text.append((action, "text", skills))
            answered = action
    return by_habit + by_text


def _skills_under(cue: str, lines: str) -> list[str]:
    """Return the other fields of the line that starts with the cue."""
    start = lines.find(f"\n{cue}\t")
    return lines[start : lines.find("\n", start + 1)].split("\t")[1:] if start >= 0 else []
