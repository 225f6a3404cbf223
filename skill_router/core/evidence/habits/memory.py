"""All that has been learnt, in memory, and how it looks from one project."""

from __future__ import annotations

import os
from zlib import crc32

from skill_router.base.record import Record
from skill_router.core.evidence.habits.counts import ALL_PROJECTS, Counts
from skill_router.core.evidence.habits.uses import Use, Uses

_ELSEWHERE = 0.8  # what another project's experience counts for, at most
_MOST_BORROWED = 4  # times of a cue, from all other projects together


class Lesson(Record):
    """The cues came up `typed` more times, and led to a use of `skill`, if one is named."""

    time: float
    cues: tuple[int, ...]
    typed: int = 0  # -1 takes back a prompt that turned out to prove nothing
    skill: str = ""
    weight: float = 1.0  # of the use


def cue_of(text: str) -> int:
    """Return the *cue* of a word, a word pair or a circumstance, which is its hash."""
    return crc32(text.encode("utf-8", "surrogatepass"))


class Memory:
    def __init__(self, counts: Counts, uses: Uses, stamp: int = 0) -> None:
        self.counts = counts
        self.uses = uses
        self.stamp = stamp  # of the counts' file before it was read, if it was

    @classmethod
    def empty(cls, now: float) -> Memory:
        store = int.from_bytes(os.urandom(8))
        return cls(Counts.empty(store, now), Uses.of(store, []))

    def learn(self, lessons: list[tuple[str, Lesson]], now: float) -> None:
        """Each lesson comes with the key of its project."""
        added = []
        for project, lesson in lessons:
            self.counts.fade(now)
            if lesson.typed > 0:
                self.counts.note_prompt()
            if lesson.typed:
                self.counts.add(lesson.cues, cue_of(project), lesson.typed)
            if lesson.skill:
                era = self.counts.era
                added.append(Use(lesson.skill, cue_of(project), era, lesson.weight, lesson.cues))
        if added:
            self.uses = self.uses.plus(added)


class Habits:
    """Counts are weighted: old ones have faded, and other projects count for less."""

    def __init__(self, memory: Memory, project: str, now: float) -> None:
        self._memory = memory
        self._project = cue_of(project)
        overdue = memory.counts.halvings_due(now)
        self._fading = 0.5**overdue
        self._standing = memory.uses.standing(self._project, memory.counts.era + overdue)
        self.uses: dict[str, float] = {}
        for skill, weight, is_here, times in self._standing.values():
            share = 1.0 if is_here else _ELSEWHERE
            self.uses[skill] = self.uses.get(skill, 0.0) + times * weight * share

    def typed(self, cue: int) -> float:
        here, elsewhere = self._counts(cue)
        return here + elsewhere * _borrowed_share(here, elsewhere)

    def typed_here(self, cue: int) -> float:
        return self._memory.counts.count(cue, self._project) * self._fading

    def uses_after(self, cue: int) -> dict[str, float]:
        """How often the cue led to each skill."""
        found: dict[str, float] = {}
        uses = self._memory.uses.after(cue)
        borrowed = _borrowed_share(*self._counts(cue)) if uses else 0.0
        for skill, weight, is_here, _ in map(self._standing.__getitem__, uses):
            found[skill] = found.get(skill, 0.0) + (weight if is_here else weight * borrowed)
        return found

    def times_after(self, cue: int, skill: str) -> int:
        """Unweighted, for telling the user."""
        return sum(self._standing[use][0] == skill for use in self._memory.uses.after(cue))

    def _counts(self, cue: int) -> tuple[float, float]:
        """How often the cue came up in this project, and in all others."""
        anywhere = self._memory.counts.count(cue, ALL_PROJECTS)
        here = min(self._memory.counts.count(cue, self._project), anywhere)
        return here * self._fading, (anywhere - here) * self._fading


def _borrowed_share(here: float, elsewhere: float) -> float:
    """Other projects speak for a cue only until this one has some experience of its own."""
    return min(_ELSEWHERE, _MOST_BORROWED / max(elsewhere, 1)) / (1 + here * here)
