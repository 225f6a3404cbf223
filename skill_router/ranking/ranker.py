"""Rank a library's documents for one prompt, and decide what the ranking justifies."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.prompt.request import two_asks
from skill_router.ranking.confidence import RIVALS, Chances, chances_from, evidence_for
from skill_router.ranking.query import query_for
from skill_router.ranking.scoring import ScoredDocument, Scores, Shard, score

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["BANDS", "Bands", "Hit", "Ranking", "Shard", "rank"]


class Bands(Record):
    """The least of each chance that earns a call to the planner, a suggestion and a load."""

    plan: float
    suggest: float
    load: float
    first: float

    def is_sure(self, chances: Chances) -> bool:
        return chances.fits >= self.load and chances.first >= self.first and not chances.is_slight


BANDS = {
    "quiet": Bands(plan=0.65, suggest=0.8, load=0.9, first=0.93),
    "balanced": Bands(plan=0.5, suggest=0.55, load=0.8, first=0.88),
    "eager": Bands(plan=0.3, suggest=0.3, load=0.55, first=0.7),
}
_MAX_OFFERED = 3
# The share of the best score that a runner-up needs.
_SHARE_OF_LEADER = 0.4
_SHARE_OF_CLEAR_LEADER = 0.65
_HALF_SCORE = 3.0  # the raw score that is shown as 0.5
_MAX_TWO_ASK_STEMS = 40


class Hit(Record):
    shard: int
    document: int
    score: float  # 0 to 1
    words: tuple[str, ...]  # the prompt's words that matched, strongest first


class Ranking(Record):
    hits: tuple[Hit, ...]
    sure: tuple[Hit, ...]  # two only when the prompt asks for two things
    plausible: tuple[Hit, ...]
    confidence: float
    worth_planning: bool


def rank(
    request: str, shards: Sequence[Shard], sensitivity: str = "balanced", limit: int = 10
) -> Ranking:
    bands = BANDS[sensitivity]
    scores = score(query_for(request), shards, max(limit, RIVALS))
    if not scores.query.length or not scores.library_size:
        return Ranking((), (), (), 0.0, False)
    chances = chances_from(evidence_for(scores, shards))
    states_goal = scores.query.states_goal
    if not scores.candidates:
        return Ranking((), (), (), 0.0, states_goal or chances.wanted >= bands.plan)
    hits = [_hit(scores, candidate) for candidate in scores.candidates]
    is_wanted = max(chances.wanted, chances.fits) >= bands.plan
    sure = _one_for_each_ask(request, scores, shards, bands) if is_wanted else []
    if not sure and bands.is_sure(chances):
        sure = [0]
    plausible = _plausible(scores, chances, sure, bands)
    return Ranking(
        hits=tuple(hits[:limit]),
        sure=tuple(hits[at] for at in sure),
        plausible=tuple(hits[at] for at in plausible),
        confidence=chances.fits * chances.first,
        worth_planning=(is_wanted or states_goal) and not sure,
    )


def _plausible(scores: Scores, chances: Chances, sure: list[int], bands: Bands) -> list[int]:
    if len(sure) > 1 or chances.fits < bands.suggest:
        return []
    share = _SHARE_OF_CLEAR_LEADER if chances.first >= bands.first else _SHARE_OF_LEADER
    offered = scores.candidates[:_MAX_OFFERED]
    least = share * offered[0].score
    return [at for at in range(len(sure), len(offered)) if offered[at].score >= least]


def _one_for_each_ask(
    request: str, scores: Scores, shards: Sequence[Shard], bands: Bands
) -> list[int]:
    """The places of two candidates, if each is sure for one half of the request."""
    asks = two_asks(request) if scores.query.length <= _MAX_TWO_ASK_STEMS else None
    places = {(it.shard, it.document): at for at, it in enumerate(scores.candidates[:RIVALS])}
    # That each half has a skill of its own is evidence too, so a half needs less than a whole.
    bands = bands.replace(load=bands.suggest)
    chosen: list[int] = []
    for ask in reversed(asks or ()):  # the second half is the likelier to fail
        half = score(query_for(ask), shards, RIVALS)
        if not half.candidates or not bands.is_sure(chances_from(evidence_for(half, shards))):
            return []
        place = places.get((half.candidates[0].shard, half.candidates[0].document))
        if place is None or place in chosen:
            return []
        chosen.append(place)
    return sorted(chosen) if 0 in chosen else []


def _hit(scores: Scores, candidate: ScoredDocument) -> Hit:
    earned = {
        weighed.term.said: weighed.weight * weighed.entry(candidate.shard, candidate.document)[0]
        for weighed in scores.terms
        if weighed.term.said
    }
    words = sorted(filter(earned.__getitem__, earned), key=earned.__getitem__, reverse=True)
    shown = candidate.score / (candidate.score + _HALF_SCORE)
    return Hit(candidate.shard, candidate.document, shown, tuple(words))
