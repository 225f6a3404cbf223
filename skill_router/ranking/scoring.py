"""Score every document of a library against a query."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.ranking import weights
from skill_router.ranking.postings import STRENGTH_UNIT, Postings, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from skill_router.ranking.query import Query, Term

# In a library of three, a word that one skill has is not common. So we count a few unseen others.
_UNSEEN_DOCUMENTS = 20
_FULL_STRENGTH = 3 * STRENGTH_UNIT
_SHARE_OF_SAME_WORD = 0.5  # a relative that earns more is another form of the word


class Shard(Record):
    postings: Postings
    excluded: frozenset[int]  # documents that are deleted, shadowed or hidden


class WeighedTerm(Record):
    term: Term
    weight: float
    spread: float  # over how many documents, each counted by its strength
    rows: dict[int, list[tuple[Row, float]]]  # by shard: the rows of the term and its relatives

    def entry(self, shard: int, document: int) -> tuple[float, int]:
        """The strength and placement of the term, or of whichever relative does better."""
        best = (0.0, 0)
        for row, share in self.rows.get(shard, ()):
            strength, placement = row.entry(document)
            if strength or placement:
                if share <= _SHARE_OF_SAME_WORD:
                    placement = 0
                best = max(best, (int(strength * share) / STRENGTH_UNIT, placement))
        return best


class ScoredDocument(Record):
    shard: int
    document: int
    score: float


class Scores(Record):
    query: Query
    library_size: int
    terms: tuple[WeighedTerm, ...]
    candidates: tuple[ScoredDocument, ...]  # best first


def score(query: Query, shards: Sequence[Shard], limit: int) -> Scores:
    size = sum(shard.postings.documents - len(shard.excluded) for shard in shards)
    totals = [[0.0] * shard.postings.documents for shard in shards]
    weighed = []
    for term in query.terms:
        rows = _rows(term, shards)
        found = {at: _merged(rows[at], shards[at].excluded) for at in rows}
        spread = sum(sum(strengths) for _, strengths in found.values()) / _FULL_STRENGTH
        features = term_features(term, spread, query, size)
        weight = math.exp(sum(weights.TERMS[name] * value for name, value in features.items()))
        weight *= term.portion
        step = weight / STRENGTH_UNIT
        for at, (documents, strengths) in found.items():
            total = totals[at]
            for document, strength in zip(documents, strengths, strict=True):
                total[document] += step * strength
        weighed.append(WeighedTerm(term, weight, spread, rows))
    return Scores(query, size, tuple(weighed), _best(totals, limit))


def term_features(term: Term, spread: float, query: Query, library_size: int) -> dict[str, float]:
    """A term's weight is the exponential of the weighted sum of these."""
    size = library_size + _UNSEEN_DOCUMENTS
    is_pair = term.kind == "pair"
    return {
        term.kind: 1.0,
        "distinctness": math.log(math.log(size / (min(spread, library_size) + 0.5))),
        "pair rarity" if is_pair else "rarity": term.rarity,
        "topicality": term.topicality,
        "naming": term.naming,
        "position": math.log1p(term.position / 8),
        "request length": math.log((query.length + 1) / 10),
        "library size": math.log(size / 50),
    }


def _rows(term: Term, shards: Sequence[Shard]) -> dict[int, list[tuple[Row, float]]]:
    rows: dict[int, list[tuple[Row, float]]] = {}
    for key, share in term.keys:
        for at, shard in enumerate(shards):
            if row := shard.postings.row(key):
                rows.setdefault(at, []).append((row, share))
    return rows


def _merged(
    rows: list[tuple[Row, float]], excluded: frozenset[int]
) -> tuple[Iterable[int], Iterable[int]]:
    """Documents and strengths: whole numbers, whose sum does not depend on the sharding."""
    if len(rows) == 1 and rows[0][1] == 1 and not excluded:
        return rows[0][0].documents, rows[0][0].strengths
    merged: dict[int, int] = {}
    for row, share in rows:
        if share == 1:
            merged.update(zip(row.documents, row.strengths, strict=True))
            continue
        known = merged.get
        earned = row.strengths.translate(_earned_by(share))
        for document, strength in zip(row.documents, earned, strict=True):
            if strength > known(document, 0):
                merged[document] = strength
    for document in merged.keys() & excluded:
        del merged[document]
    return merged.keys(), merged.values()


_earned: dict[float, bytes] = {}


def _earned_by(share: float) -> bytes:
    """Return a table of what each strength earns at that share."""
    if share not in _earned:
        _earned[share] = bytes(map(int, map(share.__mul__, range(256))))
    return _earned[share]


def _best(totals: list[list[float]], limit: int) -> tuple[ScoredDocument, ...]:
    # Sorting all is slow, so a sample gives a score that at least `limit` documents reach.
    step = max(math.isqrt(sum(map(len, totals)) // (limit + 1)) // 2, 1)
    sample = sorted([it for total in totals for it in total[::step]], reverse=True)
    least = max(sample[limit - 1] if 0 < limit <= len(sample) else 0.0, math.ulp(0.0))
    best = [
        (-it, shard, document)
        for shard, total in enumerate(totals)
        for document, it in enumerate(total)
        if it >= least
    ]
    return tuple(ScoredDocument(shard, at, -negated) for negated, shard, at in sorted(best)[:limit])
