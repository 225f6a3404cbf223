"""Rank a library's documents by the words of one request."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.evidence.words.confidence import RIVALS, Chances, chances_from, evidence_for
from skill_router.core.evidence.words.query import query_for
from skill_router.core.evidence.words.scoring import ScoredDocument, Scores, Shard, score
from skill_router.core.text.request import two_asks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    IsEligible = Callable[[tuple[int, int]], bool]

__all__ = ["BANDS", "Bands", "Hit", "Ranking", "Shard", "rank"]


class Bands(Record):
    """The least of each chance that earns a call to the planner, and that is sure."""

    plan: float
    load: float
    load_for_half: float  # of a request that asks for two things
    first: float

    def is_sure(self, chances: Chances) -> bool:
        return chances.fits >= self.load and chances.first >= self.first and not chances.is_slight


BANDS = {
    "quiet": Bands(plan=0.65, load=0.9, load_for_half=0.8, first=0.93),
    "balanced": Bands(plan=0.5, load=0.8, load_for_half=0.55, first=0.88),
    "eager": Bands(plan=0.3, load=0.55, load_for_half=0.3, first=0.7),
}
_MAX_TWO_ASK_STEMS = 40
_SPARE = 20  # candidates, to stand in for those that are not eligible


class Hit(Record):
    shard: int
    document: int
    score: float
    share: float  # the chance that it is the one, if any fits
    words: tuple[str, ...]  # the request's words that matched, strongest first


class Ranking(Record):
    hits: tuple[Hit, ...]
    sure: tuple[Hit, ...]  # two only when the prompt asks for two things
    fits: float  # the chance that one of the best three fits
    worth_planning: bool
    evidence: dict[str, float]  # what that chance was worked out from
    displaced: float = 0.0  # by what share of its score a skill that is not eligible leads


NO_RANKING = Ranking((), (), 0.0, False, {})


def rank(
    request: str,
    shards: Sequence[Shard],
    sensitivity: str = "balanced",
    limit: int = 10,
    is_eligible: IsEligible = lambda place: True,
) -> Ranking:
    bands = BANDS[sensitivity]

    best_scores: list[float] = []

    def scored(text: str) -> Scores:
        wanted = max(limit, RIVALS)
        scores = score(query_for(text), shards, wanted + _SPARE)
        best_scores.extend(candidate.score for candidate in scores.candidates[:1])
        kept: list[ScoredDocument] = []
        for candidate in scores.candidates:
            if len(kept) < wanted and is_eligible((candidate.shard, candidate.document)):
                kept.append(candidate)
        return scores.replace(candidates=tuple(kept))

    scores = scored(request)
    if not scores.query.length or not scores.library_size:
        return NO_RANKING
    evidence = evidence_for(scores, shards)
    chances = chances_from(evidence)
    states_goal = scores.query.states_goal
    if not scores.candidates:
        return NO_RANKING.replace(worth_planning=states_goal or chances.wanted >= bands.plan)
    is_wanted = max(chances.wanted, chances.fits) >= bands.plan
    sure = []
    if is_wanted and scores.query.length <= _MAX_TWO_ASK_STEMS:
        sure = _one_for_each_ask(request, scores, shards, bands, scored)
    if not sure and bands.is_sure(chances):
        sure = [0]
    shares = _shares(scores, chances.first)
    for at in sure:
        shares[at] = max(shares[at], bands.first)
    hits = [_hit(scores, it, share) for it, share in zip(scores.candidates, shares, strict=True)]
    return Ranking(
        hits=tuple(hits[:limit]),
        sure=tuple(hits[at] for at in sure),
        fits=chances.fits,
        worth_planning=(is_wanted or states_goal) and not sure,
        evidence=evidence,
        displaced=1 - scores.candidates[0].score / best_scores[0],
    )


def _shares(scores: Scores, first: float) -> list[float]:
    """The others divide what the first leaves, and none gets more than it."""
    others = scores.candidates[1:]
    odds = [math.exp(other.score - others[0].score) * other.score**2 for other in others]
    total = sum(odds)
    return [first, *(min(first, (1 - first) * it / total) for it in odds)]


def _one_for_each_ask(
    request: str,
    scores: Scores,
    shards: Sequence[Shard],
    bands: Bands,
    scored: Callable[[str], Scores],
) -> list[int]:
    """The places of two candidates, if each is sure for one half of the request."""
    places = {(it.shard, it.document): at for at, it in enumerate(scores.candidates[:RIVALS])}
    # That each half has a skill of its own is evidence too, so a half needs less than a whole.
    bands = bands.replace(load=bands.load_for_half)
    chosen: list[int] = []
    for ask in reversed(two_asks(request) or ()):  # the second half is the likelier to fail
        half = scored(ask)
        if not half.candidates or not bands.is_sure(chances_from(evidence_for(half, shards))):
            return []
        place = places.get((half.candidates[0].shard, half.candidates[0].document))
        if place is None or place in chosen:
            return []
        chosen.append(place)
    return sorted(chosen) if 0 in chosen else []


def _hit(scores: Scores, candidate: ScoredDocument, share: float) -> Hit:
    earned = {
        weighed.term.said: weighed.weight * weighed.entry(candidate.shard, candidate.document)[0]
        for weighed in scores.terms
        if weighed.rows and weighed.term.said
    }
    words = sorted(filter(earned.__getitem__, earned), key=earned.__getitem__, reverse=True)
    return Hit(candidate.shard, candidate.document, candidate.score, share, tuple(words))
