"""The one model, which gives each skill its chance of fitting, and what those chances decide."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.decision import Request
from skill_router.core.evidence import weights
from skill_router.core.evidence.contenders import Contender, SkillSearch
from skill_router.core.evidence.features import SHARED, FeatureReader
from skill_router.core.evidence.matching import Features
from skill_router.core.evidence.situation import Situation
from skill_router.core.evidence.words.ranker import Ranking
from skill_router.core.skills.model import Choice
from skill_router.core.text.request import two_asks


class Thresholds(Record):
    """The least chance for each step."""

    plan: float  # the planner is asked, in the mode `assist`
    suggest: float
    load: float  # it is the primary skill
    rival: float  # of the runner-up, which then leaves the leader a suggestion


THRESHOLDS = {
    "quiet": Thresholds(plan=0.2, suggest=0.7, load=0.95, rival=0.4),
    "balanced": Thresholds(plan=0.07, suggest=0.5, load=0.93, rival=0.5),
    "eager": Thresholds(plan=0.05, suggest=0.3, load=0.7, rival=0.65),
}
# Some evidence is promised to bring a suggestion, and so is not left to the fit.
_PROMISED = 0.6
_LEAST_IF_INHERITED = 0.04  # by words, for a skill that a subagent's parent holds
_LONGEST_TWO_ASKS = 60  # words
_LEAST_FOR_TWO_ASKS = 0.02  # the runner-up's chance in the whole prompt


class Weighed(Record):
    contender: Contender
    features: dict[str, Features]
    by_evidence: dict[str, float]  # the chance that each kind of evidence gives by itself
    chance: float

    @property
    def choice(self) -> Choice:
        return self.contender.choice

    @property
    def strongest(self) -> str:
        return max(self.by_evidence, key=self.by_evidence.__getitem__)

    @property
    def firm_chance(self) -> float:
        """The chance without the evidence that is too weak a ground for a body.

        What is inlined teaches nothing, so a wrong habit would never show. A listed phrase may be
        said in passing, and a single word may have another sense, as "lambda" has.
        """
        words = self.features.get("words", {})
        weak = ["habit", "phrase"]
        if words.get("slight") or words.get("a lone word"):
            weak.append("words")
        chances = self.by_evidence
        return _combined({name: chances[name] for name in chances if name not in weak})

    @property
    def words(self) -> tuple[str, ...]:
        return self.contender.hit.words() if self.contender.hit else ()


class Offers(Record):
    primary: tuple[Weighed, ...]
    suggested: tuple[Weighed, ...]

    @property
    def offered(self) -> tuple[Weighed, ...]:
        return self.primary + self.suggested


def weigh_skills(
    request: Request, situation: Situation, search: SkillSearch, ranking: Ranking
) -> list[Weighed]:
    """Return every skill that some evidence speaks for, the likeliest first."""
    contenders = search.contenders(situation, ranking)
    reader = FeatureReader(request, situation, search, ranking, contenders)
    weighed = []
    for contender in contenders:
        features = reader.features(contender)
        by_evidence = chances_from(features)
        is_inherited = contender.choice.name in request.circumstances.inherited
        for evidence in _promised(features, by_evidence, is_inherited):
            by_evidence[evidence] = max(by_evidence[evidence], _PROMISED)
        if by_evidence:
            weighed.append(Weighed(contender, features, by_evidence, _combined(by_evidence)))
    return sorted(weighed, key=lambda found: -found.chance)


def _promised(
    features: dict[str, Features], chances: dict[str, float], is_inherited: bool
) -> list[str]:
    """Return the kinds of evidence that keep a promise for this skill."""
    promised = []
    if features.get("habit", {}).get("established"):
        promised.append("habit")
    if features.get("phrase", {}).get("telling") and not features[SHARED]["disclaimed"]:
        promised.append("phrase")
    if is_inherited and chances.get("words", 0.0) >= _LEAST_IF_INHERITED:
        promised.append("words")
    return promised


def chances_from(features: dict[str, Features]) -> dict[str, float]:
    """Return the chance that each kind of evidence gives by itself."""
    odds = {}
    for evidence, values in features.items():
        table = weights.WEIGHTS.get(evidence, {})
        odds[evidence] = sum([table[name] * values[name] for name in values if name in table])
    shared = odds.pop(SHARED)
    return {name: 1 / (1 + math.exp(min(-own - shared, 50))) for name, own in odds.items()}


def verdict_on(
    request: Request, situation: Situation, search: SkillSearch, weighed: list[Weighed]
) -> Offers:
    """Return the likeliest skill for each thing that the prompt asks for, if likely enough."""
    thresholds = THRESHOLDS[request.settings.sensitivity]
    primary = []
    suggested = []
    for leader, *rivals in _for_each_ask(request, situation, search, weighed):
        has_rival = bool(rivals) and rivals[0].chance >= thresholds.rival
        if leader.firm_chance >= thresholds.load and not has_rival:
            primary.append(leader)
        elif leader.chance >= least_to_suggest(leader.choice, request):
            suggested.append(leader)
    return Offers(tuple(primary), tuple(suggested))


def least_to_suggest(choice: Choice, request: Request) -> float:
    """Return the chance that a suggestion takes.

    The model is fitted on what people type. What an agent writes is fuller, and seems to fit more.
    """
    thresholds = THRESHOLDS[request.settings.sensitivity]
    circumstances = request.circumstances
    if circumstances.source == "prompt" or choice.name in circumstances.inherited:
        return thresholds.suggest
    return thresholds.load


def _for_each_ask(
    request: Request, situation: Situation, search: SkillSearch, weighed: list[Weighed]
) -> list[list[Weighed]]:
    """Return the skills as weighed for each half, if the prompt asks for two things that have one.

    Otherwise return them as they are, for the whole prompt.
    """
    whole = [weighed] if weighed else []
    others = weighed[1:]
    if not any(found.chance >= _LEAST_FOR_TWO_ASKS or found.contender.phrase for found in others):
        return whole
    if len(situation.text.split()) > _LONGEST_TWO_ASKS:
        return whole
    least = THRESHOLDS[request.settings.sensitivity].suggest
    halves: list[list[Weighed]] = []
    for ask in reversed(two_asks(situation.text) or ()):  # the second is the likelier to fail
        half = Situation(ask, situation.is_question, situation.is_opening, {}, {}, {})
        found = weigh_skills(request, half, search, search.rank_words(half))
        if not found or found[0].chance < least:
            return whole
        halves.insert(0, found)
    leaders = {found[0].choice for found in halves}
    return halves if len(leaders) == 2 and weighed[0].choice in leaders else whole


def _combined(by_evidence: dict[str, float]) -> float:
    """Any one kind of evidence can be enough, so the skill fits unless they all fail."""
    return 1 - math.prod([1 - chance for chance in by_evidence.values()])
