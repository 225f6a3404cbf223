"""Arithmetic on all documents of a shard at once.

A common word is in thousands of documents, and a Python loop over them would be most of a prompt's
time in a large library. So its row is laid out as one large integer with a *lane* of eight bits for
each document, the first document lowest. One operation on the integer then does the loop's work.
"""

from __future__ import annotations

import sys
from zlib import adler32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.evidence.words.postings import Row

_BLOCK = 256
_EVERY_BYTE = bytes(range(_BLOCK))
_ZEROS = bytes(_BLOCK)
_SUM_BYTES = 4


class Lanes:
    def __init__(self, documents: int, excluded: frozenset[int]) -> None:
        self._size = -(-documents // _BLOCK) * _BLOCK
        self._lowest_bits = int.from_bytes(b"\1" * self._size, "little")
        self._upper_bits = self._lowest_bits * 0xFE
        kept = bytearray(b"\xff") * self._size
        for document in excluded:
            kept[document] = 0
        self._kept = int.from_bytes(kept, "little")

    def best_of(self, rows: list[tuple[Row, bytes]]) -> int:
        """Return each document's best strength in the rows, or 0 if it is excluded."""
        best = self._laid_out(*rows[0])
        for row, strengths in rows[1:]:
            best = self._larger(best, self._laid_out(row, strengths))
        return best & self._kept

    def as_bytes(self, lanes: int) -> bytes:
        return lanes.to_bytes(self._size, "little")

    def weighted_sums(self, addends: list[tuple[int, int]]) -> memoryview:
        """Return each document's sum of lanes times weights, which must fit in 32 bits."""
        # Every fourth lane is added up at a time, so that each has four bytes to grow into.
        every_fourth = int.from_bytes(b"\xff\0\0\0" * (self._size // _SUM_BYTES), "little")
        sums = memoryview(bytearray(_SUM_BYTES * self._size)).cast("I")
        for at in range(_SUM_BYTES):
            mask = every_fourth << 8 * at
            quarter = sum([(lanes & mask) * weight for lanes, weight in addends]) >> 8 * at
            numbers = memoryview(quarter.to_bytes(self._size, sys.byteorder)).cast("I")
            sums[at::_SUM_BYTES] = numbers if sys.byteorder == "little" else numbers[::-1]
        return sums

    def _laid_out(self, row: Row, strengths: bytes) -> int:
        high_bytes, low_bytes = row.document_bytes()
        blocks = []
        start = 0
        for block in range(self._size // _BLOCK):
            end = high_bytes.rfind(block) + 1 or start
            # A table for translating has each value at the place that is paired with it.
            places = _EVERY_BYTE + low_bytes[start:end]
            blocks.append(bytes.maketrans(places, _ZEROS + strengths[start:end]))
            start = end
        return int.from_bytes(b"".join(blocks), "little")

    def _larger(self, one: int, other: int) -> int:
        """Return the larger value of each lane."""
        # The mean of `one` and 255 - `other` cannot overflow, and reaches 128 where `one` leads.
        rest = other ^ (self._upper_bits | self._lowest_bits)
        mean = (one & rest) + (((one ^ rest) & self._upper_bits) >> 1)
        where_one_leads = ((mean >> 7) & self._lowest_bits) * 0xFF
        return other ^ ((one ^ other) & where_one_leads)


def byte_sum(data: bytes) -> int:
    """Return `sum(data)`. Adler's checksum ends in it, exactly for as few bytes as a block's."""
    starts = range(0, len(data), _BLOCK)
    return sum([adler32(data[at : at + _BLOCK], 0) & 0xFFFF for at in starts])


def highest(sums: memoryview, count: int) -> list[int]:
    """Return the places of at least `count` of the highest sums, or of all that are not zero."""
    # Searching bytes is far quicker than comparing numbers, so this goes by their top bytes.
    top_bytes = sums.tobytes()[3 if sys.byteorder == "little" else 0 :: _SUM_BYTES]
    absent = _EVERY_BYTE.translate(None, top_bytes)
    found = []
    for level in reversed(_EVERY_BYTE[1:].translate(None, absent)):
        place = top_bytes.find(level)
        while place >= 0:
            found.append(place)
            place = top_bytes.find(level, place + 1)
        if len(found) >= count:
            return found
    return [place for place, total in enumerate(sums) if total]
