"""How often each cue has come up, in a table whose size never changes.

A cue adds to two counters, and its count is the lower of them, since other cues may share either.
The table is rewritten in place, so it has no checksum: a write that is cut short costs a few counts
and nothing else. Every 64th counter stays zero instead, which shows when garbage has got in.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

SLOTS = 1 << 17
ALL_PROJECTS = 0  # a scope, as the cue of one project is
HALF_LIFE_S = 90 * 24 * 3600
# A busy user's counts fade sooner, or the table would fill up.
HALF_LIFE_PROMPTS = 4000
_MAGIC = b"skill-router counts 1\n".ljust(32, b"\0")
_STORE, _ERA, _ERA_START, _ERA_PROMPTS = range(4)
_COUNTERS_AT = len(_MAGIC) + 4 * 8
SIZE = _COUNTERS_AT + 2 * SLOTS
_MOST = 0xFFFF
_GUARD_EVERY = 64
_GUARDS = bytes(SLOTS // _GUARD_EVERY)


class Counts:
    def __init__(self, data: bytearray | mmap) -> None:
        self.data = data
        self._header = memoryview(data)[len(_MAGIC) : _COUNTERS_AT].cast("Q")
        self._counters = memoryview(data)[_COUNTERS_AT:].cast("H")

    @classmethod
    def empty(cls, store: int, now: float) -> Counts:
        counts = cls(bytearray(_MAGIC.ljust(SIZE, b"\0")))
        counts._header[_STORE] = store
        counts._header[_ERA_START] = int(now)
        return counts

    @classmethod
    def parse(cls, data: bytes | bytearray | mmap) -> Counts | None:
        if len(data) != SIZE or data[: len(_MAGIC)] != _MAGIC:
            return None
        step = 2 * _GUARD_EVERY
        is_clean = data[_COUNTERS_AT::step] == data[_COUNTERS_AT + 1 :: step] == _GUARDS
        if not is_clean:
            return None
        return cls(bytearray(data) if isinstance(data, bytes) else data)

    @property
    def store(self) -> int:
        """Ties the counts to their uses: either is misleading without the other."""
        return self._header[_STORE]

    @property
    def era(self) -> int:
        """How many times the counts have been halved."""
        return self._header[_ERA]

    def count(self, cue: int, scope: int) -> int:
        first, second = _slots(cue, scope)
        return min(self._counters[first], self._counters[second])

    def add(self, cues: tuple[int, ...], project: int, times: int) -> None:
        for slot, count in self._after_adding(cues, project, times).items():
            self._counters[slot] = count

    def add_to_file(self, descriptor: int, cues: tuple[int, ...], project: int, times: int) -> None:
        """As `add`, but write each counter to the table's file, with the header as it is here.

        They lie on most of the table's pages, and changing a page here would first copy it.
        """
        os.pwrite(descriptor, self._header, len(_MAGIC))
        for slot, count in self._after_adding(cues, project, times).items():
            os.pwrite(descriptor, count.to_bytes(2, sys.byteorder), _COUNTERS_AT + 2 * slot)

    def _after_adding(self, cues: tuple[int, ...], project: int, times: int) -> dict[int, int]:
        """Return the counters that would change, by slot."""
        changed: dict[int, int] = {}
        for scope in (project, ALL_PROJECTS):
            for cue in cues:
                for slot in _slots(cue, scope):
                    count = changed.get(slot, self._counters[slot]) + times
                    if 0 <= count <= _MOST:
                        changed[slot] = count
        return changed

    def halvings_due(self, now: float) -> int:
        by_time = int(max(0.0, self.age(now)))
        return min(max(by_time, self._header[_ERA_PROMPTS] // HALF_LIFE_PROMPTS), 16)

    def fade(self, now: float) -> None:
        """Halve the counts if that is due."""
        if halvings := self.halvings_due(now):
            counters = self._counters
            for slot, count in enumerate(counters):
                if count:
                    counters[slot] = count >> halvings
            self._header[_ERA] = (self.era + halvings) & _MOST
            self._header[_ERA_PROMPTS] = 0
            # Never back, or the time until the clock is put right would count as time gone by.
            self._header[_ERA_START] = max(self._header[_ERA_START], int(now))

    def age(self, now: float) -> float:
        """Return the half-lives since the last halving: less than 0 if the clock is behind it."""
        return (now - self._header[_ERA_START]) / HALF_LIFE_S

    def note_prompt(self) -> None:
        """Count a prompt towards the next halving."""
        self._header[_ERA_PROMPTS] += 1

    def absorb(self, other: Counts, halvings: int) -> None:
        """Add the other table, halved that many times."""
        counters = self._counters
        for slot, count in enumerate(other._counters):
            if count:
                counters[slot] = min(counters[slot] + (count >> halvings), _MOST)
        self._header[_ERA_PROMPTS] += other._header[_ERA_PROMPTS] >> halvings


def _slots(cue: int, scope: int) -> tuple[int, int]:
    mixed = (cue ^ scope) * 0x9E3779B97F4A7C15 >> 24
    first = mixed % SLOTS
    second = (mixed >> 17) % SLOTS
    if first % _GUARD_EVERY == 0:
        first += 1
    if second % _GUARD_EVERY == 0:
        second += 1
    return first, second
