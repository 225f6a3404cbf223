"""The evidence for a skill, in plain words."""

from __future__ import annotations

from skill_router.base.terminal import counted
from skill_router.core.decision import Request
from skill_router.core.evidence.kinds.table import KINDS
from skill_router.core.evidence.situation import Situation
from skill_router.core.evidence.verdict import Weighed

TITLES = {
    "words": "the prompt's words",
    "name": "its name",
    "phrase": "a listed or rare phrase",
    "kind": "the kind of request",
    "habit": "your habits",
    "conversation": "the conversation",
}
_WORTH_TELLING = 0.05
_MOST_WORDS_TOLD = 3
_LONGEST_WORD_TOLD = 30


def reason_for(weighed: Weighed, request: Request) -> str:
    """Return its strongest evidence, as `Decision.reasons` holds it."""
    if weighed.strongest == "habit":
        return "it is the usual skill after such a request"
    if weighed.strongest == "conversation":
        return "it suits the accepted proposal"
    if weighed.strongest == "kind":
        kind = _kind_of(weighed)
        is_proposed = weighed.features["kind"]["proposed"]
        return f"the next step is {kind}" if is_proposed else f"this reads as {kind}"
    public = request.public.typed.lower()
    said = weighed.contender.phrase.split() if weighed.strongest == "phrase" else weighed.words
    words = []
    for word in said:
        if word in public and word.isalnum() and len(word) <= _LONGEST_WORD_TOLD:
            words.append(f'"{word}"')
    if not words:
        return "its description fits the request"
    *others, last = words[:_MOST_WORDS_TOLD]
    if others:
        return f"the request mentions {', '.join(others)} and {last}"
    return f"the request mentions {last}"


def evidence_in_words(weighed: Weighed, request: Request, situation: Situation) -> tuple[str, ...]:
    """Return a line for each kind, strongest first. Only text in single quotes is the prompt's."""
    chances = weighed.by_evidence
    lines = []
    for evidence in sorted(chances, key=chances.__getitem__, reverse=True):
        if chances[evidence] >= _WORTH_TELLING:
            lines.append(_line_for(evidence, weighed, request, situation))
    shared = weighed.features["shared"]
    if lines and shared["own stack"]:
        lines.append("it is for the stack in use here")
    if shared["disclaimed"]:
        lines.append("against it: its description says that it is not for this")
    if weighed.features.get("words", {}).get("often first", 0) > 1.5:
        lines.append("against it: its words often come first here, and you seldom use it")
    return tuple(lines)


def _line_for(evidence: str, weighed: Weighed, request: Request, situation: Situation) -> str:
    if evidence == "words" and situation.earlier_subject:
        return "it shares words with the prompt and the turn before"
    if evidence == "words":
        return "it shares words with the prompt"
    if evidence == "name":
        return "the prompt has words of its name"
    if evidence == "phrase" and "listed" in weighed.features["phrase"]:
        return "the prompt has a phrase that its description lists"
    if evidence == "phrase":
        return "the prompt has a rare term of its text"
    if evidence == "kind":
        who = "the agent proposed" if weighed.features["kind"]["proposed"] else "this reads as"
        return f"{who} {_kind_of(weighed)}, which it is written for"
    if evidence == "habit":
        return _habit_line(weighed, request, situation)
    if weighed.features["shared"]["related"]:
        last = request.conversation.last_skill
        return f"the prompt accepts a proposal, and {last} names it as a next step"
    return "it fits what the agent proposed, and the prompt accepts that"


def _kind_of(weighed: Weighed) -> str:
    return next(KINDS[name] for name in weighed.features["kind"] if name in KINDS)


def _habit_line(weighed: Weighed, request: Request, situation: Situation) -> str:
    assert request.habits is not None
    habits = weighed.contender.habits
    phrases = situation.phrases
    cue = max(habits, key=lambda cue: (round(habits[cue][1], 2), len(phrases.get(cue, ""))))
    times = counted(request.habits.times_after(cue, weighed.choice.name), "time")
    if cue in phrases:
        return f"you used it {times} after '{phrases[cue]}'"
    occasion = next(key for key, known in situation.circumstances.items() if known == cue)
    if occasion in KINDS:
        return f"you used it {times} for {KINDS[occasion]}"
    return f"you used it {times} after {request.conversation.last_skill}"
