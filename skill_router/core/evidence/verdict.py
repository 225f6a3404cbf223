"""From the evidence to one chance for each skill, and from the chances to a verdict."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.evidence import weights
from skill_router.core.evidence.contenders import Contender, Contest
from skill_router.core.evidence.features import CEILING, Features
from skill_router.core.skills.model import Choice


class Thresholds(Record):
    """The least chance that earns a suggestion, and a body."""

    suggest: float
    load: float


THRESHOLDS = {
    "quiet": Thresholds(suggest=0.7, load=0.85),
    "balanced": Thresholds(suggest=0.58, load=0.7),
    "eager": Thresholds(suggest=0.3, load=0.5),
}
# Added to the fitted weights. Most are for circumstances that the fitted conversations hold too
# few of; the biases and "asked" favour the evidence whose offers were least often wrong.
CHOSEN_WEIGHTS = {
    "words": {
        "own stack": 0.5,
        "follow-up": 2.5,
        "another moment": -2.0,
        "a lone word": -1.2,
        "inherited": 4.0,
        "off topic": -4.0,
        "displaced": -2.0,
        "nothing but another kind": -1.5,
    },
    "name": {"bias": 0.4, "written by an agent": -3.0},
    "kind": {
        "bias": 0.1,
        "asked": 0.12,
        "length": -0.4,
        "own stack": 0.5,
        "written by an agent": -1.5,
    },
    "habit": {"bias": 0.4},
}
_ESTABLISHED_HABIT = 0.7  # a promise to the user, so it is not left to the fit
_MOST_OFFERED = 3
_WORTH_OF_RUNNER_UP = 0.1
_MORE_FOR_EACH_PASS = 0.06
_PLAIN = 0.85


class Weighed(Record):
    contender: Contender
    features: dict[str, Features]
    by_evidence: dict[str, float]  # the chance that each kind of evidence gives by itself
    chance: float

    @property
    def strongest(self) -> str:
        return max(self.by_evidence, key=self.by_evidence.__getitem__, default="")


def weigh(contender: Contender, features: dict[str, Features]) -> Weighed:
    """Any one kind of evidence can be enough, so the skill fits unless they all fail."""
    by_evidence = {}
    for evidence, values in features.items():
        if table := weights.WEIGHTS.get(evidence):
            terms = (*table.items(), *CHOSEN_WEIGHTS.get(evidence, {}).items())
            odds = sum([weight * values.get(name, 0.0) for name, weight in terms])
            by_evidence[evidence] = values.get(CEILING, 1.0) / (1 + math.exp(min(-odds, 50)))
    if "habit" in by_evidence and features["habit"]["established"]:
        by_evidence["habit"] = max(by_evidence["habit"], _ESTABLISHED_HABIT)
    return Weighed(contender, features, by_evidence, _combined(by_evidence))


def verdict_on(weighed: list[Weighed], contest: Contest) -> tuple[list[Choice], list[Choice]]:
    """Return the skills to load and those to suggest. `weighed` is best first."""
    thresholds = THRESHOLDS[contest.request.settings.sensitivity]
    best = weighed[:_MOST_OFFERED]
    sure = [it for it in best if _is_sure(it, weighed, contest, thresholds)]
    if sure:
        return [it.contender.choice for it in sure], []
    if best and _is_worth_a_line(best, contest, thresholds):
        return [], [best[0].contender.choice]
    return [], []


def _is_worth_a_line(best: list[Weighed], contest: Contest, thresholds: Thresholds) -> bool:
    """Each time that a suggestion is passed over, it takes a plainer request to bring it back."""
    conversation, leader = contest.request.conversation, best[0]
    passes = conversation.passed.get(leader.contender.choice.name, 0)
    if not passes:
        return _any_fits(best) >= thresholds.suggest
    if set(conversation.last_prompt.cues).issuperset(contest.situation.phrases):
        return False
    return leader.chance >= min(thresholds.suggest + passes * _MORE_FOR_EACH_PASS, _PLAIN)


def _any_fits(weighed: list[Weighed]) -> float:
    """The words' chances add up. Other evidence tends to be right or wrong for all at once."""
    chance = weighed[0].chance
    for it in weighed[1:_MOST_OFFERED]:
        by_words = it.by_evidence.get("words", 0.0)
        chance += by_words + _WORTH_OF_RUNNER_UP * (it.chance - by_words)
    return chance


def _is_sure(it: Weighed, weighed: list[Weighed], contest: Contest, thresholds: Thresholds) -> bool:
    """Habit alone never loads a body: what is inlined teaches nothing, so no error would show."""
    unhabitual = _combined({name: p for name, p in it.by_evidence.items() if name != "habit"})
    if unhabitual < thresholds.load:
        return False
    is_sure_by_words = it.contender.hit in contest.ranking.sure
    if it is not weighed[0]:
        return is_sure_by_words and weighed[0].contender.hit in contest.ranking.sure
    if is_sure_by_words:
        return True
    rival = weighed[1].chance if len(weighed) > 1 else 0.0
    return it.strongest not in ("words", "name") and unhabitual >= _PLAIN and rival < 0.5


def _combined(by_evidence: dict[str, float]) -> float:
    return 1 - math.prod([1 - chance for chance in by_evidence.values()])
