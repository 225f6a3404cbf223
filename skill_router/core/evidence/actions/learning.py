"""Learn from a project's trail which action comes before the load of a skill."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from skill_router.base import cache, files
from skill_router.base.record import Record
from skill_router.core.evidence.actions.trail import cue_of, read_trail, write_trail
from skill_router.core.evidence.habits.store import habits_dir

# A load must have followed in the same turn this often, and in this share of the conversations
# that had the action, counting one more in which it did not.
LEAST_TIMES = 2
LEAST_SHARE = 0.4
_TIME_DIGITS = 11  # with which the id of a trace starts
_KEPT_FOR_S = 180 * 24 * 3600


class _PastLoad(Record):
    earlier: int  # how many of the conversation's actions came before it
    prompt_time: int
    was_pointed_to: bool


class _PastWork(Record):
    actions: dict[str, int]  # the time of each cue, in order
    loads: dict[str, _PastLoad]


def trail_path(project_key: str) -> str:
    return os.path.join(_folder(), cache.digest(project_key))


def note_loads(path: str, session: str, trace_id: str, loads: dict[str, bool]) -> None:
    """Add the loads, each with whether the router pointed to it, and work out the habits anew.

    `trace_id` is that of the last prompt.
    """
    trail = read_trail(path)
    if trail is None or not trail[1]:
        return
    events = trail[1]
    prompt_time = trace_id[:_TIME_DIGITS] or "0"
    for skill, was_pointed_to in loads.items():
        if skill.isprintable():
            sign = "=" if was_pointed_to else "+"
            events += f"{cue_of(session)}\t{sign}\t{prompt_time}\t{skill}\n"
    write_trail(path, _habits_in(events), events)
    for other in _trails():
        with suppress(OSError):
            if time.time() - os.stat(other).st_mtime > _KEPT_FOR_S:
                files.remove_quietly(other)


def forget_loads(skill: str) -> None:
    """Drop the skill's loads, and so its habits, from every project's trail."""
    for path in _trails():
        if trail := read_trail(path):
            lines = trail[1].splitlines(keepends=True)
            events = "".join(line for line in lines if not line.endswith(f"\t{skill}\n"))
            write_trail(path, _habits_in(events), events)


def _habits_in(events: str) -> str:
    """Return a line for each action that is the best sign of some skills."""
    pasts = _conversations(events)
    loaded: dict[str, _PastLoad] = {}
    for past in pasts:
        loaded |= past.loads
    lines: dict[str, str] = {}
    for skill in loaded:
        if cue := _best_sign_of(skill, pasts):
            lines[cue] = f"{lines.get(cue, cue)}\t{skill}"
    return "".join(f"{line}\n" for line in lines.values())


def _best_sign_of(skill: str, pasts: list[_PastWork]) -> str:
    """Return the cue that most surely leads to the skill, or "". Of equals, the nearest is best."""
    distances: dict[str, list[int]] = {}
    for past in pasts:
        load = past.loads.get(skill)
        if load and not load.was_pointed_to:
            for distance, cue in enumerate(reversed(list(past.actions)[: load.earlier])):
                if past.actions[cue] >= load.prompt_time:
                    distances.setdefault(cue, []).append(distance)
    signs = []
    for cue, found in distances.items():
        if len(found) >= LEAST_TIMES:
            share = len(found) / (1 + sum(_is_a_trial(cue, skill, past) for past in pasts))
            if share >= LEAST_SHARE:
                signs.append((-share, sum(found) / len(found), cue))
    return min(signs)[2] if signs else ""


def _is_a_trial(cue: str, skill: str, past: _PastWork) -> bool:
    """Whether the conversation tested the habit. Following a pointer proves nothing either way."""
    load = past.loads.get(skill)
    if load is None:
        return cue in past.actions
    return not load.was_pointed_to and cue in list(past.actions)[: load.earlier]


def _conversations(events: str) -> list[_PastWork]:
    pasts: dict[str, _PastWork] = {}
    for line in events.split("\n"):
        try:
            mark, cue, written_time, *skill = line.split("\t")
            moment = int(written_time, 16)
        except ValueError:
            continue
        if mark not in pasts:
            pasts[mark] = _PastWork({}, {})
        past = pasts[mark]
        if skill:
            past.loads.setdefault(skill[0], _PastLoad(len(past.actions), moment, cue == "="))
        else:
            past.actions.setdefault(cue, moment)
    return list(pasts.values())


def _trails() -> list[str]:
    try:
        return [entry.path for entry in os.scandir(_folder())]
    except OSError:
        return []


def _folder() -> str:
    return os.path.join(habits_dir(), "actions")
