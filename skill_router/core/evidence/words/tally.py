"""Add up what the terms of a query earn in the documents of one shard.

All numbers are whole, so that a score depends neither on the sharding nor on the way it was added.
"""

from __future__ import annotations

import sys

from skill_router.core.evidence.words.lanes import Lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.evidence.words.postings import Row

    # A term's strength in each document: by document if they are few, and otherwise as lanes.
    Strengths = dict[int, int] | int

LARGEST_SUM = (1 << 32) - 1
# Lanes have a price of their own, which that many entries and that share of the documents repay.
_LANES_FROM_ENTRIES, _LANES_FROM_SHARE = 60, 1 / 16
_TOP_BYTE = 3 if sys.byteorder == "little" else 0
_LEVELS = bytes(range(255, 0, -1))

_earned: dict[float, bytes] = {}


class Tally:
    def __init__(self, documents: int, excluded: frozenset[int]) -> None:
        self._documents = documents
        self._excluded = excluded
        self._lanes: Lanes | None = None
        self._terms: dict[int, Strengths] = {}

    def add(self, term: int, rows: list[tuple[Row, float]]) -> int:
        """Note the best that each document earns from the term's rows, and return the total."""
        entries = sum([len(row.documents) for row, _ in rows])
        if entries < _LANES_FROM_ENTRIES + _LANES_FROM_SHARE * self._documents:
            by_document = self._terms[term] = self._by_document(rows)
            return sum(by_document.values())
        lanes = self._lanes = self._lanes or Lanes(self._documents, self._excluded)
        best, *others = [lanes.laid_out(row, _earned_from(row, share)) for row, share in rows]
        for other in others:
            best = lanes.larger(best, other)
        self._terms[term] = best
        return lanes.total(best)

    def best(self, weights: list[int], limit: int) -> list[tuple[int, int]]:
        """Return at least `limit` of the highest sums, or all but zero, each with its document."""
        if not self._terms:
            return []
        sums = self._sums(weights)
        # Searching bytes is far quicker than comparing numbers, so this goes by their top bytes.
        top_bytes = sums.tobytes()[_TOP_BYTE::4]
        found = []
        for level in _levels_in(top_bytes):
            document = top_bytes.find(level)
            while document >= 0:
                found.append((sums[document], document))
                document = top_bytes.find(level, document + 1)
            if len(found) >= limit:
                return found
        return [(it, document) for document, it in enumerate(sums) if it]

    def _by_document(self, rows: list[tuple[Row, float]]) -> dict[int, int]:
        (first, share), *others = rows
        best = dict(zip(first.documents, _earned_from(first, share), strict=True))
        for row, share in others:
            for document, strength in zip(row.documents, _earned_from(row, share), strict=True):
                if strength > best.get(document, 0):
                    best[document] = strength
        for document in self._excluded.intersection(best):
            del best[document]
        return best

    def _sums(self, weights: list[int]) -> memoryview:
        if self._lanes:
            in_lanes = [(it, weights[at]) for at, it in self._terms.items() if isinstance(it, int)]
            sums = self._lanes.weighted_sums(in_lanes)
        else:
            sums = memoryview(bytearray(4 * self._documents)).cast("I")
        for term, strengths in self._terms.items():
            if isinstance(strengths, dict):
                weight = weights[term]
                for document, strength in strengths.items():
                    sums[document] += weight * strength
        return sums


def _levels_in(top_bytes: bytes) -> bytes:
    """Return the values that occur, highest first and without zero."""
    absent = _LEVELS.translate(None, top_bytes)
    return _LEVELS.translate(None, absent)


def _earned_from(row: Row, share: float) -> bytes:
    """Return what each of the row's strengths earns at that share."""
    if share == 1:
        return row.strengths
    if share not in _earned:
        _earned[share] = bytes(map(int, map(share.__mul__, range(256))))
    return row.strengths.translate(_earned[share])
