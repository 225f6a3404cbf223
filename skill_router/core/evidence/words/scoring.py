"""Score every document of a library against a query."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.evidence.words import weights
from skill_router.core.evidence.words.postings import STRENGTH_UNIT, Postings, Row
from skill_router.core.evidence.words.tally import LARGEST_SUM, Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from skill_router.core.evidence.words.query import Query, Term

# In a library of three, a word that one skill has is not common. So we count a few unseen others.
_UNSEEN_DOCUMENTS = 20
_FULL_STRENGTH = 3 * STRENGTH_UNIT
_HIGHEST_STRENGTH = 255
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
    tallies = [Tally(shard.postings.documents, shard.excluded) for shard in shards]
    weighed = []
    for number, term in enumerate(query.terms):
        rows = _rows(term, shards)
        spread = sum([tallies[at].add(number, rows[at]) for at in rows]) / _FULL_STRENGTH
        features = term_features(term, spread, query, size)
        weight = math.exp(sum([weights.TERMS[name] * value for name, value in features.items()]))
        weighed.append(WeighedTerm(term, weight * term.portion, spread, rows))
    return Scores(query, size, tuple(weighed), _best(weighed, tallies, limit))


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


def _best(terms: list[WeighedTerm], tallies: list[Tally], limit: int) -> tuple[ScoredDocument, ...]:
    """Weights become whole numbers, as large as they can be without a sum overflowing."""
    total_weight = sum([it.weight for it in terms if it.spread])
    if not total_weight:
        return ()
    scale = LARGEST_SUM // _HIGHEST_STRENGTH / total_weight
    whole = [int(it.weight * scale) if it.spread else 0 for it in terms]
    best = [
        (-total, shard, document)
        for shard, tally in enumerate(tallies)
        for total, document in tally.best(whole, limit)
    ]
    unit = scale * STRENGTH_UNIT
    return tuple([ScoredDocument(shard, at, -it / unit) for it, shard, at in sorted(best)[:limit]])
