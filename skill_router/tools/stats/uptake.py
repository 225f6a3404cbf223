"""Which skills were used and how, from the log: pointers followed, bodies given, and loads."""

import os
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import Any

from skill_router.base import places
from skill_router.core.skills.library import Library
from skill_router.core.state.history import as_record, gate_of
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.hosts.claude.transcript_events import PastEvent
from skill_router.hosts.claude.transcript_files import find_transcripts
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.learn.archive import Archive, count_prompts

MIN_FOR_A_SHARE = 20  # fewer than this are shown as counts alone
_MIN_IGNORED = 3
_MAX_PAST_BYTES = 48 << 20
_LEAST_BYTES = 100_000  # what even a short conversation costs to open
_NO_COUNTS = {"prompts": 0, "inlined": 0, "loaded": 0, "offered": 0, "followed": 0}  # of a day


@dataclass
class _Pointer:
    skill: str
    strength: str  # "sure" or "likely"
    day: str
    is_followed: bool = False


class UseCounts:
    """One pass over the log. A turn lasts from a typed prompt to the next in its conversation."""

    def __init__(self, events: list[dict[str, Any]]) -> None:
        self.traces: list[Trace] = []
        self.pointers: list[_Pointer] = []
        self.uses: Counter[str] = Counter()  # bodies given and loads, by skill
        self.passed_over: Counter[tuple[str, str]] = Counter()  # offered, and loaded in its place
        self._days: defaultdict[str, dict[str, int]] = defaultdict(_NO_COUNTS.copy)
        # The pointers that a load can still follow, by conversation and by who was pointed.
        self._open: defaultdict[tuple[str, bool], list[_Pointer]] = defaultdict(list)
        for event in events:
            day = time.strftime("%Y-%m-%d", time.localtime(event["time"]))
            if event["event"] == "route":
                if trace := as_record(Trace, event):
                    self._read_route(trace, day)
            elif event["event"] == "skill_loaded" and isinstance(event.get("name"), str):
                self._read_load(event, day)

    def days(self) -> list[dict[str, Any]]:
        """Return the counts of each day on which something happened, oldest first."""
        return [{"date": day, **counts} for day, counts in sorted(self._days.items())]

    def total(self, field: str) -> int:
        return sum(counts[field] for counts in self._days.values())

    def _read_route(self, trace: Trace, day: str) -> None:
        self.traces.append(trace)
        is_subagent = bool(trace.agent) or trace.source == "task"
        waiting = self._open[trace.session, is_subagent]
        if trace.source == "prompt" and gate_of(trace) not in (gate.NOTIFICATION, gate.EMPTY):
            self._days[day]["prompts"] += 1
            waiting.clear()
        for delivery in trace.deliveries:
            if delivery.delivery == "inline" and trace.source != "compaction":
                self.uses[delivery.name] += 1
                self._days[day]["inlined"] += 1
            if delivery.delivery != "reference" or delivery.role == "option":
                continue
            is_repeated = any(pointer.skill == delivery.name for pointer in waiting)
            if is_subagent or not is_repeated:
                strength = "likely" if delivery.role == "suggested" else "sure"
                waiting.append(_Pointer(delivery.name, strength, day))
                self.pointers.append(waiting[-1])
                self._days[day]["offered"] += 1

    def _read_load(self, event: dict[str, Any], day: str) -> None:
        name = event["name"]
        self.uses[name] += 1
        self._days[day]["loaded"] += 1
        if event.get("by") != "agent":
            return
        # A subagent has one id in the call that starts it and another in its own events, so all
        # the subagents of a conversation count as one.
        is_subagent = bool(event.get("agent"))
        waiting = self._open[str(event.get("session", "")), is_subagent]
        unheeded = [pointer for pointer in waiting if not pointer.is_followed]
        for pointer in reversed(unheeded):
            if pointer.skill == name:
                pointer.is_followed = True
                self._days[pointer.day]["followed"] += 1
                return
        if unheeded and not is_subagent and len(unheeded) == len(waiting):
            self.passed_over[unheeded[0].skill, name] += 1


def uptake_of(usage: UseCounts, library: Library) -> dict[str, Any]:
    """Return how often a pointer was followed by a load in its turn, in all and for each skill."""
    by_skill: defaultdict[str, list[_Pointer]] = defaultdict(list)
    for pointer in usage.pointers:
        by_skill[pointer.skill].append(pointer)
    catalog = library.catalog
    skills = {}
    ignored = []
    for name in sorted(by_skill, key=lambda name: (-len(by_skill[name]), name)):
        skills[name] = _by_strength(by_skill[name])
        offered = len(by_skill[name])
        is_unwanted = offered >= _MIN_IGNORED and not usage.uses[name]
        if is_unwanted and catalog.skill(name) and catalog.is_automatic(name):
            verb = "unpin" if name in catalog.without_project().pinned() else "mute"
            command = command_line(verb, name, host=library.host.name)
            ignored.append({"skill": name, "offered": offered, "command": command})
    return {**_by_strength(usage.pointers), "skills": skills, "ignored": ignored}


def use_before_and_now(
    usage: UseCounts, library: Library, whole_log: list[dict[str, Any]], project: str
) -> dict[str, Any]:
    """Return the skills used for each 100 prompts. "before" is None if nothing tells of it."""
    inlined = usage.total("inlined")
    now = _rate(usage.total("prompts"), usage.total("loaded") + inlined)
    before = None
    if library.host.count_unlearnt is not None:
        before = _use_before(whole_log, library, project)
    skills = dict(usage.uses.most_common())
    return {"before": before, "now": {**now, "inlined": inlined}, "skills": skills}


def share_text(count: int, total: int) -> str:
    """Return "3 of 4", or "30 of 40 (75%)" where the total can bear a share."""
    share = f" ({count / total:.0%})" if total >= MIN_FOR_A_SHARE else ""
    return f"{count:,} of {total:,}{share}"


def _by_strength(pointers: list[_Pointer]) -> dict[str, Any]:
    def counts(some: list[_Pointer]) -> dict[str, int]:
        return {"offered": len(some), "loaded": sum(pointer.is_followed for pointer in some)}

    sure = [pointer for pointer in pointers if pointer.strength == "sure"]
    likely = [pointer for pointer in pointers if pointer.strength == "likely"]
    return {**counts(pointers), "sure": counts(sure), "likely": counts(likely)}


def _rate(prompts: int, used: int) -> dict[str, Any]:
    per_100 = round(100 * used / prompts, 1) if prompts >= MIN_FOR_A_SHARE else None
    return {"prompts": prompts, "used": used, "per_100": per_100}


def _use_before(log: list[dict[str, Any]], library: Library, project: str) -> dict[str, Any] | None:
    """Count in the oldest transcripts, up to the first that shows the router at work.

    The log's first line is not enough to date the install, since old lines are dropped.
    """
    first_line = min((event["time"] for event in log), default=time.time())
    logged = {str(event.get("session")) for event in log}
    files = [file for file in find_transcripts() if file.session not in logged]
    archive = Archive(files, library.settings)
    prompts = 0
    used = 0
    bytes_read = 0
    for past in archive.conversations:
        if past.began >= first_line or bytes_read > _MAX_PAST_BYTES:
            break
        if project and not is_in_project(past.folder, project):
            continue
        bytes_read += max(past.file.size, _LEAST_BYTES)
        threads = archive.threads(past)
        events = list(chain(*threads))
        if any(event.deliveries for event in events):
            break
        prompts += count_prompts(events)
        for thread in threads:
            used += _count_uses(thread, archive.library_of(past))
    return _rate(prompts, used) if prompts else None


def _count_uses(events: list[PastEvent], library: Library) -> int:
    """Count as the log does: each visible skill once, until the history is compacted."""
    count = 0
    held: set[str] = set()
    for event in events:
        if event.kind == "reset":
            held.clear()
        name = event.text if event.kind == "load" else gate.slash_command(event.text)
        skill = library.catalog.resolve(name) if name else None
        if skill and not skill.hidden and skill.name not in held:
            held.add(skill.name)
            count += 1
    return count


def is_in_project(folder: object, project: str) -> bool:
    """Tell whether a recorded folder lies in the project, whose path has its links resolved."""
    if not isinstance(folder, str) or not os.path.isabs(folder) or not folder.isprintable():
        return False
    return places.is_inside(os.path.realpath(folder), project)
