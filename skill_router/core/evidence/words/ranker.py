"""Score a library's documents by the words of one request. Whether any fits is not decided here."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.evidence.words import weights
from skill_router.core.evidence.words.lanes import Lanes, byte_sum, highest
from skill_router.core.evidence.words.postings import (
    IN_SUMMARY,
    STRENGTH_UNIT,
    Place,
    Row,
    Shard,
)
from skill_router.core.evidence.words.query import Query, Term, query_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


# In a library of three, a word that one skill has is not common. So we count a few unseen others.
_UNSEEN_DOCUMENTS = 20
_FULL_STRENGTH = 3 * STRENGTH_UNIT
_SHARE_OF_SAME_WORD = 0.5  # a relative that earns more is another form of the word
_MOST_PASSED_OVER = 20  # documents that are not eligible
# Lanes have a price of their own, which that many entries and that share of the documents repay.
_LANES_FROM_ENTRIES = 60
_LANES_FROM_SHARE = 1 / 20
_LARGEST_SUM = (1 << 32) - 1

_scaled_strengths: dict[float, bytes] = {}


class WeighedTerm:
    """A term of the request, with its strength in each document and its weight in this library."""

    def __init__(
        self, term: Term, query: Query, shards: Sequence[Shard], lanes: list[Lanes], size: int
    ) -> None:
        self.term = term
        # By shard. The strengths go by document, and a term that many have is in lanes as well.
        self.strengths: dict[int, dict[int, int] | bytes] = {}
        self.in_lanes: dict[int, int] = {}
        self._own_rows: list[tuple[int, Row]] = []  # of the word and its other forms
        total = 0
        for at, shard in enumerate(shards):
            total += self._read_shard(at, shard, lanes[at])
        self.spread = total / _FULL_STRENGTH  # documents, each counted by its strength
        self.weight = 0.0
        if total:
            features = term_features(term, self.spread, query, size)
            exponent = sum([weights.TERMS[name] * value for name, value in features.items()])
            self.weight = term.portion * math.exp(exponent)

    def strength(self, place: Place) -> int:
        shard, document = place
        strengths = self.strengths.get(shard, {})
        return strengths.get(document, 0) if isinstance(strengths, dict) else strengths[document]

    def placement(self, place: Place) -> int:
        best = 0
        for shard, row in self._own_rows:
            if shard == place[0]:
                best = max(best, row.entry(place[1])[1])
        return best

    def _read_shard(self, at: int, shard: Shard, lanes: Lanes) -> int:
        """Note what each document earns, and return the total.

        It earns from the term, or from whichever relative does better.
        """
        rows = []
        entries = 0
        for key, share in self.term.keys:
            if row := shard.postings.row(key):
                rows.append((row, _scaled(row.strengths, share)))
                entries += len(row.documents)
                if share > _SHARE_OF_SAME_WORD:
                    self._own_rows.append((at, row))
        if not rows:
            return 0
        if entries >= _LANES_FROM_ENTRIES + _LANES_FROM_SHARE * shard.postings.documents:
            self.in_lanes[at] = lanes.best_of(rows)
            strengths = self.strengths[at] = lanes.as_bytes(self.in_lanes[at])
            return byte_sum(strengths)
        row, strengths = rows.pop(0)
        best = dict(zip(row.documents, strengths, strict=True))
        for row, strengths in rows:
            for document, strength in zip(row.documents, strengths, strict=True):
                if strength > best.get(document, 0):
                    best[document] = strength
        for document in shard.excluded.intersection(best):
            del best[document]
        self.strengths[at] = best
        return sum(best.values())


class Hit(Record):
    place: Place
    score: float
    # Each term that the document has, with its strength and placement, the most telling first.
    matches: tuple[tuple[WeighedTerm, float, int], ...]

    def words(self, least_placement: int = 0) -> tuple[str, ...]:
        """Return the request's words that matched, as they were said."""
        said = [found.term.said for found, _, at in self.matches if at >= least_placement]
        return tuple(dict.fromkeys(filter(None, said)))

    def summary_words(self) -> tuple[str, ...]:
        """Return those that stand in the name, the description or the keywords."""
        return self.words(IN_SUMMARY)


class Ranking(Record):
    query: Query
    library_size: int
    terms: tuple[WeighedTerm, ...]
    hits: tuple[Hit, ...]  # best first
    best_score: float  # also among those that are not eligible


def rank(
    request: str,
    shards: Sequence[Shard],
    limit: int = 10,
    is_eligible: Callable[[Place], bool] = lambda place: True,
) -> Ranking:
    query = query_for(request)
    size = sum(shard.postings.documents - len(shard.excluded) for shard in shards)
    lanes = [Lanes(shard.postings.documents, shard.excluded) for shard in shards]
    terms = tuple([WeighedTerm(term, query, shards, lanes, size) for term in query.terms])
    found = [term for term in terms if term.weight]
    best = []
    for at in range(len(shards)):
        best += _best_in(at, lanes[at], found, limit + _MOST_PASSED_OVER)
    best.sort()
    hits: list[Hit] = []
    for score, place in best[: limit + _MOST_PASSED_OVER]:
        if len(hits) < limit and is_eligible(place):
            hits.append(Hit(place, -score, _matches_of(place, found)))
    return Ranking(query, size, terms, tuple(hits), -best[0][0] if best else 0.0)


def term_features(term: Term, spread: float, query: Query, library_size: int) -> dict[str, float]:
    """Return the numbers whose weighted sum is the logarithm of a term's weight."""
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


def _best_in(
    shard: int, lanes: Lanes, terms: list[WeighedTerm], count: int
) -> list[tuple[float, Place]]:
    """Return at least `count` of the best documents that match, each after its negated score."""
    present = [term for term in terms if shard in term.strengths]
    if not present:
        return []
    # The sums are whole numbers, on a scale that makes a score independent of the sharding.
    scale = _LARGEST_SUM / (255 * sum([term.weight for term in terms]))
    common = [term for term in present if shard in term.in_lanes]
    sums = lanes.weighted_sums(
        [(term.in_lanes[shard], int(term.weight * scale)) for term in common]
    )
    for term in present:
        strengths = term.strengths[shard]
        if isinstance(strengths, dict):
            weight = int(term.weight * scale)
            for document, strength in strengths.items():
                sums[document] += weight * strength
    unit = scale * STRENGTH_UNIT
    return [(-sums[document] / unit, (shard, document)) for document in highest(sums, count)]


def _matches_of(
    place: Place, terms: list[WeighedTerm]
) -> tuple[tuple[WeighedTerm, float, int], ...]:
    matches = []
    for term in terms:
        if strength := term.strength(place):
            matches.append((term, strength / STRENGTH_UNIT, term.placement(place)))
    matches.sort(key=lambda match: -match[0].weight * match[1])
    return tuple(matches)


def _scaled(strengths: bytes, share: float) -> bytes:
    if share == 1:
        return strengths
    if len(strengths) <= 256:
        return bytes(map(math.trunc, map(share.__mul__, strengths)))
    if share not in _scaled_strengths:
        _scaled_strengths[share] = _scaled(bytes(range(256)), share)
    return strengths.translate(_scaled_strengths[share])
