"""The stored index of one shard: for each term, the documents that have it and how strongly.

An entry is 64 bits: the term's key (32), the document (16), its strength (8) and its placement
(8). Entries are sorted, and a directory of the keys' top bits leads to them, so that looking up a
term touches one or two pages. The entries follow a header and the directory; after them comes one
byte for each document, its size. Numbers are in the machine's byte order.
"""

from __future__ import annotations

import sys
from _bisect import bisect_left
from zlib import crc32

from skill_router.core.evidence.words import weights
from skill_router.core.text.words import TOKENISING_VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Raise the number when the layout changes, or the classifier of skills.
FORMAT = f"7 {TOKENISING_VERSION} {sys.byteorder} {crc32(repr(weights.FIELDS).encode())}"

MAX_DOCUMENTS = 1 << 16
STRENGTH_UNIT = 64
SIZE_UNIT = 16  # a size is this many times the logarithm of the number of words
# A placement is this flag, plus the share of the name that the term makes up, out of WHOLE_NAME.
IN_SUMMARY = 128
WHOLE_NAME = 120
MOST_KINDS_SERVED = 4  # at which the trait "breadth" is full

_FINE_DIRECTORY_FROM = 1000  # documents
# Where an entry has each part: the document as a pair of bytes, and the rest as single ones.
if sys.byteorder == "little":
    _DOCUMENT, _STRENGTH, _PLACEMENT = 1, 1, 0
    _HIGH_BYTE = 3
    _LOW_BYTE = 2
else:
    _DOCUMENT, _STRENGTH, _PLACEMENT = 2, 6, 7
    _HIGH_BYTE = 4
    _LOW_BYTE = 5


def bucket_bits(documents: int) -> int:
    """How many of a key's top bits the directory of that many documents tells apart."""
    return 12 if documents < _FINE_DIRECTORY_FROM else 16


def header_size(documents: int) -> int:
    """In bytes, with the directory."""
    return 4 * ((1 << bucket_bits(documents)) + 2)


def key_of(stem: str) -> int:
    """31 bits, so that the sum of two keys, which stands for the pair in any order, fits in 32."""
    return crc32(stem.encode()) >> 1


def trait_key(trait: str) -> int:
    """No stem holds a space."""
    return crc32(f" {trait}".encode("utf-8", "surrogatepass"))


class Row:
    """The entries of one term. Most rows are asked about a few documents only."""

    def __init__(self, entries: bytes) -> None:
        self._entries = entries
        self.documents = memoryview(entries).cast("H")[_DOCUMENT::4]

    @property
    def strengths(self) -> bytes:
        return self._entries[_STRENGTH::8]

    @property
    def placements(self) -> bytes:
        return self._entries[_PLACEMENT::8]

    def document_bytes(self) -> tuple[bytes, bytes]:
        """Return the high byte of each document, and the low one."""
        return self._entries[_HIGH_BYTE::8], self._entries[_LOW_BYTE::8]

    def entry(self, document: int) -> tuple[int, int]:
        documents = self.documents
        at = bisect_left(documents, document)
        if at < len(documents) and documents[at] == document:
            return self._entries[8 * at + _STRENGTH], self._entries[8 * at + _PLACEMENT]
        return 0, 0


class Postings:
    """`read(size, offset)`, if it is given, fetches a part of the view without touching it."""

    def __init__(self, view: memoryview, read: Callable[[int, int], bytes] | None = None) -> None:
        self.documents = int.from_bytes(view[:4], sys.byteorder)
        self._entries_at = header_size(self.documents)
        if len(view) < self._entries_at:
            raise ValueError("the postings are cut short")
        self._directory = view[4 : self._entries_at].cast("I")
        self._key_to_bucket = 32 - bucket_bits(self.documents)
        sizes_at = self._entries_at + 8 * self._directory[-1]
        if len(view) < sizes_at + self.documents:
            raise ValueError("the postings are cut short")
        self._entries = view[self._entries_at : sizes_at].cast("Q")
        self._read = read
        self.sizes = view[sizes_at : sizes_at + self.documents]

    def row(self, key: int) -> Row | None:
        first, bucket = key << 32, key >> self._key_to_bucket
        entries, start, limit = self._entries, self._directory[bucket], self._directory[bucket + 1]
        if start == limit:
            return None
        if self._read:
            data = self._read(8 * (limit - start), self._entries_at + 8 * start)
            entries, start, limit = memoryview(data).cast("Q"), 0, limit - start
        start = bisect_left(entries, first, start, limit)
        if start == limit or entries[start] >> 32 != key:
            return None
        end = bisect_left(entries, first + (1 << 32), start, limit)
        return Row(entries[start:end].tobytes())
