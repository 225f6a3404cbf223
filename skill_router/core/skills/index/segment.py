"""One immutable piece of an index: some skills, with all that is needed to find and rank them.

A skill's number in its segment is its *document*. The file holds these sections, each padded to 8
bytes, and then the offset at which each one ends:

    records   a packed IndexedSkill for each document
    offsets   where each record starts, and where the last one ends
    lookup    sorted entries of 64 bits: the checksum of a label, and then a document
    roster    every document's name, stamp, text and claims, for work that concerns them all
    postings  the ranker's
"""

from __future__ import annotations

import mmap
import os
from _bisect import bisect_left
from zlib import crc32

from skill_router.base import cache
from skill_router.base.files import BINARY
from skill_router.base.record import Record
from skill_router.core.evidence.words.postings import Postings
from skill_router.core.skills.model import Skill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

WORD = 8
HAS_PATHS = " paths"  # a label; no spelling holds a space
IS_GARBLED = " garbled"
_SECTIONS = 5
_LARGEST_READ_WHOLE = 64 << 10  # a mapped file keeps a descriptor open
# Linux maps up to 2 MB around each page that is touched, and counts it all as ours.
_LARGEST_RANKED_IN_PLACE = 512 << 10

Seal = tuple[int, int]
_NUMBER_MASK = (1 << 32) - 1


class DamagedIndex(Exception):
    pass


class IndexedSkill(Record):
    skill: Skill
    spellings: tuple[str, ...]  # only those that differ from the name itself
    text: str  # a digest that identical files share; "" if there is no file to compare

    @property
    def labels(self) -> set[str]:
        """What it can be looked up by."""
        labels = {self.skill.name, *self.spellings}
        if self.text:
            labels.add(self.text)
        if self.skill.paths:
            labels.add(HAS_PATHS)
        if self.skill.is_garbled:
            labels.add(IS_GARBLED)
        return labels

    def packed(self) -> bytes:
        return cache.pack((self.skill.as_tuple(), self.spellings, self.text))


class Roster(Record):
    names: list[str]
    stamps: list[int]
    texts: list[str]
    hidden: set[int]  # documents whose own file keeps them from the model
    claims: bytes  # see `Segment.claims`; packed apart, since little work needs them


class _FileReader:
    """Reads from a file that may since have been removed, counting from `start`."""

    _descriptor = -1

    def __init__(self, descriptor: int, start: int) -> None:
        self._descriptor = os.dup(descriptor)
        self._start = start

    def read(self, size: int, offset: int) -> bytes:
        return os.pread(self._descriptor, size, self._start + offset)

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        if self._descriptor >= 0:
            close(self._descriptor)


class Segment:
    def __init__(self, data: bytes | mmap.mmap, descriptor: int | None = None) -> None:
        self._data = memoryview(data)
        ends = self._data[-_SECTIONS * WORD :].cast("Q")
        records_end, offsets_end, lookup_end, roster_end, postings_end = ends
        self._offsets = self._data[aligned(records_end) : offsets_end].cast("Q")
        self._lookup = self._data[aligned(offsets_end) : lookup_end].cast("Q")
        self._roster = self._data[aligned(lookup_end) : roster_end]
        self._read: dict[int, IndexedSkill] = {}
        read = None
        if descriptor is not None and len(data) > _LARGEST_RANKED_IN_PLACE and hasattr(os, "pread"):
            read = _FileReader(descriptor, aligned(roster_end)).read
        self.postings = Postings(self._data[aligned(roster_end) : postings_end], read)
        self.size = self.postings.documents

    def at(self, document: int) -> IndexedSkill:
        if document not in self._read:
            record = self._data[self._offsets[document] : self._offsets[document + 1]]
            row, spellings, text = _unpacked(record)
            self._read[document] = IndexedSkill(Skill(*row), spellings, text)
        return self._read[document]

    def under(self, label: str) -> list[tuple[int, IndexedSkill]]:
        """The documents that have that label, dead ones too."""
        found = []
        for document in numbers_under(self._lookup, lookup_key(label)):
            indexed = self.at(document)
            if label in (indexed.skill.name, indexed.text) or label in indexed.labels:
                found.append((document, indexed))
        return found

    def labels_among(self, labels: list[str]) -> list[str]:
        return labels_among(self._lookup, labels)

    def roster(self) -> Roster:
        """Takes time in proportion to the segment, so no ordinary prompt asks for it."""
        return Roster(**_unpacked(self._roster))

    def claims(self) -> dict[str, dict[int, int]]:
        """For each action of an agent's: the documents that it calls for, and how surely."""
        return dict(_unpacked(memoryview(self.roster().claims)))


def aligned(offset: int) -> int:
    return -(-offset // WORD) * WORD


def seal_of(path: str | int) -> Seal:
    """Segments are too large to checksum on every prompt, but any write changes one of these."""
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def open_segment(path: str, seal: Seal) -> Segment | None:
    """None if it is gone or has been written to."""
    try:
        descriptor = os.open(path, os.O_RDONLY | BINARY)
        try:
            if seal_of(descriptor) != seal:
                return None
            if seal[0] <= _LARGEST_READ_WHOLE:
                return Segment(os.read(descriptor, _LARGEST_READ_WHOLE))
            return Segment(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ), descriptor)
        finally:
            os.close(descriptor)
    except (OSError, ValueError, TypeError):
        return None


def _unpacked(data: memoryview) -> Any:
    value = cache.unpack(data)
    if value is None:
        raise DamagedIndex
    return value


def lookup_key(label: str) -> int:
    """Return the checksum half of an entry. Add a number to it to make the whole."""
    return crc32(label.encode("utf-8", "surrogatepass")) << 32


def labels_among(entries: memoryview, labels: list[str], prefix: str = "") -> list[str]:
    """Return those under which a number is filed, after `prefix`, and rarely another."""
    count = len(entries)
    if not count:
        return []
    found = []
    for label in labels:
        key = lookup_key(prefix + label)
        position = bisect_left(entries, key)
        if position < count and entries[position] - key <= _NUMBER_MASK:
            found.append(label)
    return found


def numbers_under(entries: memoryview, key: int) -> list[int]:
    """Return the numbers filed under a key and, since checksums collide, rarely another."""
    numbers = []
    position = bisect_left(entries, key)
    while position < len(entries) and entries[position] - key <= _NUMBER_MASK:
        numbers.append(entries[position] & _NUMBER_MASK)
        position += 1
    return numbers
