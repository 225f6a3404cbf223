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

from skill_router.base.record import Record
from skill_router.core.evidence.words import weights
from skill_router.core.text.words import TOKENISING_VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Raise the number when the layout changes, or the classifier of skills.
FORMAT = f"7 {TOKENISING_VERSION} {sys.byteorder} {crc32(repr(weights.FIELDS).encode())}"

Place = tuple[int, int]  # a shard and a document

MAX_DOCUMENTS = 1 << 16
STRENGTH_UNIT = 64
SIZE_UNIT = 16  # a size is this many times the logarithm of the number of words
# A placement is this flag, plus the share of the name that the term makes up, out of WHOLE_NAME.
IN_SUMMARY = 128
WHOLE_NAME = 120
MOST_KINDS_SERVED = 4  # at which the trait "breadth" is full

_FULL_TRAIT = 255
_FINE_DIRECTORY_FROM = 1000  # documents
# Where an entry has each part: the document as a pair of bytes, and the rest as single ones.
if sys.byteorder == "little":
    _DOCUMENT = 1
    _STRENGTH = 1
    _PLACEMENT = 0
    _HIGH_BYTE = 3
    _LOW_BYTE = 2
else:
    _DOCUMENT = 2
    _STRENGTH = 6
    _PLACEMENT = 7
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
        bucket = key >> self._key_to_bucket
        start = self._directory[bucket]
        limit = self._directory[bucket + 1]
        if start == limit:
            return None
        entries = self._entries
        if self._read:
            data = self._read(8 * (limit - start), self._entries_at + 8 * start)
            entries = memoryview(data).cast("Q")
            start = 0
            limit = len(entries)
        start = bisect_left(entries, key << 32, start, limit)
        if start == limit or entries[start] >> 32 != key:
            return None
        end = bisect_left(entries, (key + 1) << 32, start, limit)
        return Row(entries[start:end].tobytes())


class Shard(Record):
    postings: Postings
    excluded: frozenset[int]  # documents that are deleted, shadowed or hidden


class Traits:
    """Looks up what the shards hold of single skills. `traits.py` says which traits there are."""

    def __init__(self, shards: list[Shard]) -> None:
        self._shards = shards
        self._rows: dict[tuple[int, int], Row | None] = {}
        self._trait_rows: list[dict[str, Row | None]] = [{} for _ in shards]

    def strength(self, trait: str, place: Place) -> float:
        shard, document = place
        rows = self._trait_rows[shard]
        if trait not in rows:
            rows[trait] = self._shards[shard].postings.row(trait_key(trait))
        row = rows[trait]
        return row.entry(document)[0] / _FULL_TRAIT if row else 0.0

    def placement(self, key: int, place: Place) -> int:
        """Return where the skill has a term: `words/postings.py` explains the number."""
        shard, document = place
        if (key, shard) not in self._rows:
            self._rows[key, shard] = self._shards[shard].postings.row(key)
        row = self._rows[key, shard]
        return row.entry(document)[1] if row else 0

    def size(self, place: Place) -> float:
        """Return the logarithm of the skill's number of words."""
        shard, document = place
        return self._shards[shard].postings.sizes[document] / SIZE_UNIT

    def strongest(self, trait: str, most: int) -> list[Place]:
        found = []
        for at, shard in enumerate(self._shards):
            if row := shard.postings.row(trait_key(trait)):
                for strength, document in zip(row.strengths, row.documents, strict=True):
                    if document not in shard.excluded:
                        found.append((-strength, at, document))
        return [(at, document) for _, at, document in sorted(found)[:most]]
