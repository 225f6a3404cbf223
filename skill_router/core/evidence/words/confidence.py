"""How far a ranking can be trusted.

Scores alone cannot say: in a library of one, something always comes first. So most of the evidence
is absolute. It weighs each word by how it behaves across public skills, not in this library.
"""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.evidence.words import weights
from skill_router.core.evidence.words.lexicon import is_ordinary
from skill_router.core.evidence.words.postings import IN_SUMMARY, SIZE_UNIT, WHOLE_NAME
from skill_router.core.evidence.words.scoring import ScoredDocument

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from skill_router.core.evidence.words.query import Term
    from skill_router.core.evidence.words.scoring import Scores, Shard

RIVALS = 10  # candidates that the evidence looks at
_FULL_BODY = math.log(400)  # words; a shorter document has had less chance to match
_TWO_WORDS = 1.5  # portions of words that add up to less are one word
# In log odds. It is chosen, since the weights are fitted on too few prompts in other languages.
_DOUBT_OF_EVERYDAY_WORDS = 2.0
_NOBODY = ScoredDocument(-1, -1, 0.0)


class Chances(Record):
    wanted: float  # that the prompt is the kind that skills are written for
    fits: float  # that one of the best three fits it
    first: float  # that, if any fits, it is the first
    is_slight: bool  # all that the first shares with the prompt is one ordinary word


def chances_from(evidence: dict[str, float]) -> Chances:
    def chance(model: dict[str, float], doubt: float = 0.0) -> float:
        odds = -doubt + sum(weight * evidence[name] for name, weight in model.items())
        return 1 / (1 + math.exp(min(-odds, 50)))

    return Chances(
        wanted=chance(weights.WANTED),
        fits=chance(weights.FITS, _DOUBT_OF_EVERYDAY_WORDS * evidence["only everyday words"]),
        first=chance(weights.FIRST),
        is_slight=bool(evidence["slight"]),
    )


def evidence_for(scores: Scores, shards: Sequence[Shard]) -> dict[str, float]:
    best, second, *_ = (*scores.candidates, _NOBODY, _NOBODY)
    size = shards[best.shard].postings.sizes[best.document] / SIZE_UNIT if best.score else 0.0
    thin = max(0.0, 1 - size / _FULL_BODY)
    small = 1 / math.sqrt(scores.library_size)
    odds = [math.exp(rival.score - best.score) for rival in scores.candidates[:RIVALS]] or [1.0]
    score = math.log(best.score + 0.3)
    lead = 1 - second.score / best.score if best.score else 0.0
    match = _match(scores, best)
    return {
        **match,
        "bias": 1.0,
        "score": score,
        "margin": math.log1p(best.score - second.score),
        "share of three": math.log(sum(odds[:3]) / sum(odds)),
        "request length": math.log(scores.query.length),
        "follow-up": scores.query.follow_up,
        "library size": math.log(scores.library_size),
        "score by library size": score * math.log(scores.library_size),
        "small": small,
        "lead if small": lead * small,
        "name if small": match["name"] * small,
        "in summary if small": match["in summary"] * small,
        "covered if slight": match["covered"] * match["slight"],
        "thin": thin,
        "unknown if thin": match["unknown"] * thin,
    }


def _match(scores: Scores, best: ScoredDocument) -> dict[str, float]:
    """How much the request asks, and how much of that the best candidate answers."""
    asked = keenest = covered = in_summary = unknown = pairs = name = 0.0
    summary_words = 0.0
    shared: list[Term] = []
    for weighed in scores.terms:
        strength, placement = weighed.entry(best.shard, best.document)
        worth = _worth(weighed.term)
        if weighed.term.kind == "pair":
            pairs += worth * strength
        elif strength or weighed.term.kind == "word":
            asked += worth
            keenest = max(keenest, weighed.term.topicality)
            covered += worth * min(1.0, 2 * strength)
            if not weighed.spread:
                unknown += worth
            if placement >= IN_SUMMARY:
                in_summary += worth
            name += placement % IN_SUMMARY / WHOLE_NAME
            if strength and not weighed.term.is_light:
                shared.append(weighed.term)
                if placement >= IN_SUMMARY:
                    summary_words += weighed.term.portion
    return {
        "asked": math.log(asked + 0.3),
        "keenest word": keenest,
        "covered": covered / (asked + 0.5),
        "in summary": in_summary / (asked + 0.5),
        "unknown": unknown / (asked + 0.5),
        "one word": float(summary_words < _TWO_WORDS),
        "slight": float(_is_slight(shared)),
        "only everyday words": float(not name and _are_everyday(shared)),
        "pairs": math.log1p(pairs),
        "name": min(name, 1.0),
    }


def _is_slight(shared: list[Term]) -> bool:
    is_one_word = sum(term.portion for term in shared) < _TWO_WORDS
    return is_one_word and all(is_ordinary(term.rarity) for term in shared)


def _are_everyday(shared: list[Term]) -> bool:
    return bool(shared) and all(term.is_everyday for term in shared)


def _worth(term: Term) -> float:
    """About 1 for "postgres" and 0.2 for "instead", and less the later it comes."""
    odds = 0.5 * term.rarity + 0.6 * term.topicality + 0.3 * term.naming - 0.7
    return term.portion * math.exp(odds - 0.35 * math.log1p(term.position / 8))
