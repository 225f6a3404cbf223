"""One immutable piece of an index: some skills' records, and the ranker's postings for them.

Layout: the number of records, their offsets (8 bytes each), the records, then the postings.
"""

from __future__ import annotations

import mmap
import os

from skill_router.base import cache
from skill_router.base.files import BINARY
from skill_router.catalog.model import Skill
from skill_router.ranking.postings import Postings

_WORD = 8


class DamagedIndex(Exception):
    pass


class Segment:
    def __init__(self, data: bytes | mmap.mmap) -> None:
        self._data = memoryview(data)
        self.size = self._word(0)
        self.postings = Postings(self._data[_aligned(self._word(self.size + 1)) :])

    def skill(self, document: int) -> Skill:
        row = cache.unpack(self._data[self._word(document + 1) : self._word(document + 2)])
        if row is None:
            raise DamagedIndex
        return Skill(*row)

    def _word(self, position: int) -> int:
        return int.from_bytes(self._data[position * _WORD : (position + 1) * _WORD], "little")


def encode_segment(skills: list[Skill], postings: bytes) -> bytes:
    records = [cache.pack(skill.as_tuple()) for skill in skills]
    offsets = [(len(records) + 2) * _WORD]
    for record in records:
        offsets.append(offsets[-1] + len(record))
    header = [number.to_bytes(_WORD, "little") for number in (len(records), *offsets)]
    return b"".join([*header, *records, bytes(_aligned(offsets[-1]) - offsets[-1]), postings])


def seal_of(path: str | int) -> tuple[int, int]:
    """Segments are too large to checksum on every prompt, but any write changes one of these."""
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def open_segment(path: str, seal: tuple[int, int]) -> Segment | None:
    try:
        descriptor = os.open(path, os.O_RDONLY | BINARY)
        try:
            if seal_of(descriptor) != seal:
                return None
            return Segment(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))
        finally:
            os.close(descriptor)
    except (OSError, ValueError):
        return None


def _aligned(offset: int) -> int:
    return -(-offset // _WORD) * _WORD
