"""The latest uses of skills, and for each cue the uses that it led to.

After a line with the format's version, the file has a checksum, four numbers (the store, and how
many entries, uses and bytes of names follow), the entries, the uses and the skills' names. An
entry is a cue (32 bits) and a use's place (32), and entries are sorted. A use is a project (32
bits), a skill's place among the names (16), an era (8) and a weight (8).
"""

from __future__ import annotations

import sys
from _bisect import bisect_left
from zlib import crc32

from skill_router.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

MAX_USES = 1000
MAX_CUES = 128  # of one use
_MAGIC = b"skill-router uses 1\n".ljust(24, b"\0")
_NUMBERS_AT = len(_MAGIC) + 8
ERAS = 256
_WEIGHT_UNIT = 128
_LOW_HALF = 0xFFFFFFFF
# A skill, what a use of it counts for now, if that was in this project, and how many there were.
Standing = tuple[str, float, bool, int]


class Use(Record):
    skill: str
    project: int
    era: int
    weight: float
    cues: tuple[int, ...]


class Uses:
    def __init__(self, data: bytes | mmap) -> None:
        self.data = data
        self.store, entries, uses, _ = memoryview(data)[_NUMBERS_AT : _NUMBERS_AT + 32].cast("Q")
        names_at = _NUMBERS_AT + 8 * (4 + entries + uses)
        numbers = memoryview(data)[_NUMBERS_AT + 32 : names_at].cast("Q")
        self._entries = numbers[:entries]
        self._uses = numbers[entries:].tolist()
        self._times: dict[int, int] = {}  # of each row, since most uses are like many others
        for row in self._uses:
            self._times[row] = self._times.get(row, 0) + 1
        self._names = data[names_at:].decode("utf-8", "surrogatepass").split("\0")

    @classmethod
    def parse(cls, data: bytes | mmap) -> Uses | None:
        body = memoryview(data)[_NUMBERS_AT:]
        if len(body) < 32 or data[:_NUMBERS_AT] != _header(body):
            return None
        _, entries, rows, name_bytes = body[:32].cast("Q")
        if rows > MAX_USES or len(body) != 8 * (4 + entries + rows) + name_bytes:
            return None
        try:
            uses = cls(data)
        except UnicodeDecodeError:
            return None
        is_named = all(row >> 16 & 0xFFFF < len(uses._names) for row in uses._times)
        return uses if is_named else None

    @classmethod
    def of(cls, store: int, uses: list[Use]) -> Uses:
        """Oldest first; those past the limit are dropped."""
        uses = uses[-MAX_USES:]
        places = {name: at for at, name in enumerate(dict.fromkeys(use.skill for use in uses))}
        entries = [cue << 32 | at for at, use in enumerate(uses) for cue in use.cues[:MAX_CUES]]
        entries.sort()
        rows = [row_of(use, places[use.skill]) for use in uses]
        names = "\0".join(places).encode("utf-8", "surrogatepass")
        numbers = [store, len(entries), len(rows), len(names), *entries, *rows]
        body = b"".join([number.to_bytes(8, sys.byteorder) for number in numbers]) + names
        return cls(_header(body) + body)

    def plus(self, added: list[Use]) -> Uses:
        return Uses.of(self.store, self.unpacked() + added)

    def after(self, cue: int) -> list[int]:
        """The uses that the cue led to, as `standing` has them."""
        start = bisect_left(self._entries, cue << 32)
        end = bisect_left(self._entries, cue + 1 << 32, start)
        uses = []
        for entry in self._entries[start:end]:
            place = entry & _LOW_HALF
            if place < len(self._uses):
                uses.append(self._uses[place])
        return uses

    def standing(self, project: int, era: int) -> dict[int, Standing]:
        """What is known of each use. Those that are alike are one item."""
        known = {}
        for row, times in self._times.items():
            weight = (row & 0xFF) / _WEIGHT_UNIT * 0.5 ** ((era - (row >> 8)) % ERAS)
            known[row] = self._names[row >> 16 & 0xFFFF], weight, row >> 32 == project, times
        return known

    def unpacked(self) -> list[Use]:
        cues: list[list[int]] = [[] for _ in self._uses]
        for entry in self._entries:
            if entry & _LOW_HALF < len(cues):
                cues[entry & _LOW_HALF].append(entry >> 32)
        return [
            Use(
                skill=self._names[row >> 16 & 0xFFFF],
                project=row >> 32,
                era=row >> 8 & 0xFF,
                weight=(row & 0xFF) / _WEIGHT_UNIT,
                cues=tuple(cues[at]),
            )
            for at, row in enumerate(self._uses)
        ]


def row_of(use: Use, name_place: int) -> int:
    weight = round(use.weight * _WEIGHT_UNIT)
    return use.project << 32 | name_place << 16 | use.era % ERAS << 8 | weight


def _header(body: bytes | memoryview) -> bytes:
    return _MAGIC + crc32(body).to_bytes(8, sys.byteorder)
