"""The stored index of one shard: for each term, the documents that have it and how strongly.

An entry is 64 bits: the term's key (32), the document (16), its strength (8) and its placement
(8). Entries are sorted, and a directory of the keys' top bits leads to them, so that looking up a
term touches one or two pages. The entries follow a header and the directory; after them comes one
byte for each document, its size. Numbers are in the machine's byte order.
"""

from __future__ import annotations

import mmap
import sys
from _bisect import bisect_left
from zlib import crc32

from skill_router.base.record import Record
from skill_router.language.words import TOKENISING_VERSION
from skill_router.ranking import weights

# Raise the number when the layout changes.
FORMAT = f"3 {TOKENISING_VERSION} {sys.byteorder} {crc32(repr(weights.FIELDS).encode())}"

BUCKETS = 4096
BUCKET_SHIFT = 52
MAX_DOCUMENTS = 1 << 16
STRENGTH_UNIT = 64
SIZE_UNIT = 16  # a size is this many times the logarithm of the number of words
# A placement is this flag, plus the share of the name that the term makes up, out of WHOLE_NAME.
IN_SUMMARY = 128
WHOLE_NAME = 120

_LARGE = 8 << 20
_ENTRIES_AT = 4 * (BUCKETS + 2)
_DOCUMENT, _STRENGTH, _PLACEMENT = (1, 1, 0) if sys.byteorder == "little" else (2, 6, 7)


def key_of(stem: str) -> int:
    """31 bits, so that the sum of two keys, which stands for the pair in any order, fits in 32."""
    return crc32(stem.encode()) >> 1


def trait_key(trait: str) -> int:
    """No stem holds a space."""
    return crc32(f" {trait}".encode("utf-8", "surrogatepass"))


class Row(Record):
    documents: memoryview
    strengths: bytes
    placements: bytes

    def entry(self, document: int) -> tuple[int, int]:
        at = bisect_left(self.documents, document)
        if at < len(self.documents) and self.documents[at] == document:
            return self.strengths[at], self.placements[at]
        return 0, 0


class Postings:
    def __init__(self, view: memoryview) -> None:
        if len(view) < _ENTRIES_AT:
            raise ValueError("the postings are cut short")
        header = view[:_ENTRIES_AT].cast("I")
        self.documents: int = header[0]
        self._directory = header[1:]
        sizes_at = _ENTRIES_AT + 8 * header[-1]
        if len(view) < sizes_at + self.documents:
            raise ValueError("the postings are cut short")
        self._bytes = view[_ENTRIES_AT:sizes_at]
        self._entries = self._bytes.cast("Q")
        self.sizes = view[sizes_at : sizes_at + self.documents]
        self._large_map = None
        if sys.platform == "linux" and len(view) > _LARGE and isinstance(view.obj, mmap.mmap):
            self._large_map = view.obj

    def row(self, key: int) -> Row | None:
        first = key << 32
        bucket = first >> BUCKET_SHIFT
        limit = self._directory[bucket + 1]
        start = bisect_left(self._entries, first, self._directory[bucket], limit)
        end = bisect_left(self._entries, first + (1 << 32), start, limit)
        entries = self._bytes[8 * start : 8 * end].tobytes()
        if self._large_map:
            # Linux maps up to 2 MB around each page that is touched, and counts it all as ours.
            self._large_map.madvise(mmap.MADV_DONTNEED)
        if not entries:
            return None
        documents = memoryview(entries).cast("H")[_DOCUMENT::4]
        return Row(documents, entries[_STRENGTH::8], entries[_PLACEMENT::8])
