"""Arithmetic on all documents of a shard at once.

A common word is in thousands of documents, and a Python loop over them is most of a prompt's
time in a large library. So a row is laid out as one large integer with a *lane* of eight bits for
each document, the first document lowest. One operation on the integer then does the loop's work.
"""

from __future__ import annotations

import sys
from zlib import adler32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from skill_router.core.evidence.words.postings import Row

_BLOCK = 256
_EVERY_BYTE = bytes(range(_BLOCK))
_ZEROS = bytes(_BLOCK)
_SUM_BYTES = 4


class Lanes:
    def __init__(self, documents: int, excluded: Collection[int]) -> None:
        self._size = -(-documents // _BLOCK) * _BLOCK
        self._lowest_bits = int.from_bytes(b"\1" * self._size, "little")
        self._upper_bits = self._lowest_bits * 0xFE
        kept = bytearray(b"\xff") * self._size
        for document in excluded:
            kept[document] = 0
        self._kept = int.from_bytes(kept, "little")

    def laid_out(self, row: Row, strengths: bytes) -> int:
        """Return the strengths in the lanes of the row's documents, unless those are excluded."""
        (high_bytes, places), blocks, start = row.document_bytes(), [], 0
        for block in range(self._size // _BLOCK):
            end = high_bytes.rfind(block) + 1 or start
            # A table for translating has each value at the place that is paired with it.
            paired = bytes.maketrans(_EVERY_BYTE + places[start:end], _ZEROS + strengths[start:end])
            blocks.append(paired)
            start = end
        return int.from_bytes(b"".join(blocks), "little") & self._kept

    def larger(self, one: int, other: int) -> int:
        """Return the larger value of each lane."""
        # The mean of `one` and 255 - `other` cannot overflow, and reaches 128 where `one` leads.
        rest = other ^ (self._upper_bits | self._lowest_bits)
        mean = (one & rest) + (((one ^ rest) & self._upper_bits) >> 1)
        where_one_leads = ((mean >> 7) & self._lowest_bits) * 0xFF
        return other ^ ((one ^ other) & where_one_leads)

    def total(self, lanes: int) -> int:
        """Adler's checksum ends in the sum of the bytes, which is exact for as few as a block's."""
        data = lanes.to_bytes(self._size, "little")
        starts = range(0, self._size, _BLOCK)
        return sum([adler32(data[at : at + _BLOCK], 0) & 0xFFFF for at in starts])

    def weighted_sums(self, addends: Iterable[tuple[int, int]]) -> memoryview:
        """Return each document's sum of lanes times weights, which must fit in 32 bits."""
        # Every fourth lane is added up at a time, so that each has four bytes to grow into.
        every_fourth = int.from_bytes(b"\xff\0\0\0" * (self._size // _SUM_BYTES), "little")
        quarters = [0] * _SUM_BYTES
        for lanes, weight in addends:
            for at in range(_SUM_BYTES):
                quarters[at] += ((lanes >> 8 * at) & every_fourth) * weight
        sums = memoryview(bytearray(_SUM_BYTES * self._size)).cast("I")
        for at, quarter in enumerate(quarters):
            numbers = memoryview(quarter.to_bytes(self._size, sys.byteorder)).cast("I")
            sums[at::_SUM_BYTES] = numbers if sys.byteorder == "little" else numbers[::-1]
        return sums
