"""Whether a task or a plan is about a skill. It is long, so it shares words with any long body."""

from __future__ import annotations

from skill_router.core.evidence.contenders import Contender, Contest
from skill_router.core.evidence.words.lexicon import usage_of
from skill_router.core.evidence.words.postings import IN_SUMMARY, key_of
from skill_router.core.text.words import content_stems

_ON_TOPIC = 1.8  # about a rare word of the name, or three words of the description
_ON_TOPIC_IF_INHERITED = 0.35
_RARE = 0.55
_SALIENT = 24  # the strength of a word that stands once in a short body


def off_topic(contender: Contender, contest: Contest) -> float:
    """How much the text lacks of the skill's salient words: 0 if it has enough, and under 2."""
    shared = 0.0
    is_short = contest.ranking.evidence["thin"] > 0
    for stem in set(content_stems(" ".join(contender.hit.words if contender.hit else ()))):
        strength, placement = contest.traits.entry(key_of(stem), contender.place)
        usage = usage_of(stem)
        if placement >= IN_SUMMARY and (usage.naming > 0 or usage.rarity > _RARE):
            shared += min(usage.rarity, 1.0) * (2 if placement > IN_SUMMARY else 1)
        elif placement < IN_SUMMARY and strength >= _SALIENT and is_short:
            shared += min(usage.rarity, 1.0)
    if contender.choice.name in contest.request.circumstances.inherited:
        return 0.0 if shared >= _ON_TOPIC_IF_INHERITED else _ON_TOPIC
    if contender.hit not in contest.ranking.sure:
        return _ON_TOPIC
    return max(0.0, _ON_TOPIC - shared)
