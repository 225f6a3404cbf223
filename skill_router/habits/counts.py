"""How often each cue has come up, in a table whose size never changes.

A cue adds to two counters, and its count is the lower of them, since other cues may share either.
Any bytes make a valid table, so a write that is cut short costs a few counts and nothing else.
"""

from __future__ import annotations

SLOTS = 1 << 17
HALF_LIFE_S = 90 * 24 * 3600
# A busy user's counts fade sooner, or the table would fill up.
HALF_LIFE_PROMPTS = 4000
_MAGIC = b"skill-router counts 1\n".ljust(32, b"\0")
_STORE, _ERA, _ERA_START, _ERA_PROMPTS = range(4)
_COUNTERS_AT = len(_MAGIC) + 4 * 8
SIZE = _COUNTERS_AT + 2 * SLOTS
_MOST = 0xFFFF


class Counts:
    def __init__(self, data: bytearray) -> None:
        self.data = data
        self._header = memoryview(data)[len(_MAGIC) : _COUNTERS_AT].cast("Q")
        self._counters = memoryview(data)[_COUNTERS_AT:].cast("H")

    @classmethod
    def empty(cls, store: int, now: float) -> Counts:
        counts = cls(bytearray(_MAGIC.ljust(SIZE, b"\0")))
        counts._header[_STORE], counts._header[_ERA_START] = store, int(now)
        return counts

    @classmethod
    def parse(cls, data: bytes) -> Counts | None:
        return cls(bytearray(data)) if len(data) == SIZE and data.startswith(_MAGIC) else None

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

    def add(self, cues: tuple[int, ...], scope: int, times: int) -> None:
        counters = self._counters
        for cue in cues:
            for slot in _slots(cue, scope):
                if 0 <= counters[slot] + times <= _MOST:
                    counters[slot] += times

    def halvings_due(self, now: float) -> int:
        by_time = int(max(0.0, now - self._header[_ERA_START]) // HALF_LIFE_S)
        return min(max(by_time, self._header[_ERA_PROMPTS] // HALF_LIFE_PROMPTS), 16)

    def note_prompt(self, now: float) -> None:
        """Count a prompt towards the next halving, and halve if that is due."""
        if halvings := self.halvings_due(now):
            counters = self._counters
            for slot, count in enumerate(counters):
                if count:
                    counters[slot] = count >> halvings
            self._header[_ERA] = (self.era + halvings) % _MOST
            self._header[_ERA_START], self._header[_ERA_PROMPTS] = int(now), 0
        self._header[_ERA_PROMPTS] += 1


def _slots(cue: int, scope: int) -> tuple[int, int]:
    mixed = (cue ^ scope) * 0x9E3779B97F4A7C15 >> 24
    return mixed % SLOTS, (mixed >> 17) % SLOTS
