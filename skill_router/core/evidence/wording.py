"""The evidence for a skill, in plain words."""

from __future__ import annotations

from skill_router.base.terminal import counted
from skill_router.core.evidence.contenders import Contest
from skill_router.core.evidence.kinds.table import KINDS
from skill_router.core.evidence.verdict import Weighed

TITLES = {
    "words": "the prompt's words",
    "name": "its name",
    "kind": "the kind of request",
    "habit": "your habits",
    "conversation": "the conversation",
}
_WORTH_TELLING = 0.05


def evidence_in_words(it: Weighed, contest: Contest) -> tuple[str, ...]:
    """Strongest first. Only text in single quotes comes from the prompt."""
    lines = []
    for evidence in sorted(it.by_evidence, key=it.by_evidence.__getitem__, reverse=True):
        if it.by_evidence[evidence] >= _WORTH_TELLING:
            lines.append(_SENTENCES[evidence](it, contest))
    words = it.features.get("words", {})
    if lines and contest.exclusion.is_of_own_stack(it.contender.place):
        lines.append("it is for the stack in use here")
    if words.get("often first", 0) > 1.5:
        lines.append("against it: its words often come first here, and you seldom use it")
    if passes := contest.request.conversation.passed.get(it.contender.choice.name):
        lines.append(f"against it: it was passed over {counted(passes, 'time')}")
    return tuple(lines)


def _words(it: Weighed, contest: Contest) -> str:
    if contest.situation.earlier_subject:
        return "it shares words with the prompt and the turn before"
    return "it shares words with the prompt"


def _name(it: Weighed, contest: Contest) -> str:
    return "the prompt has words of its name"


def _kind(it: Weighed, contest: Contest) -> str:
    features = it.features["kind"]
    kind = KINDS[next(name for name in features if name in KINDS)]
    who = "the agent proposed" if features["proposed"] else "this reads as"
    return f"{who} {kind}, which it is written for"


def _habit(it: Weighed, contest: Contest) -> str:
    name, habits, situation = it.contender.choice.name, contest.request.habits, contest.situation
    assert habits is not None
    shares = contest.shares[name]
    cue = max(shares, key=lambda cue: (round(shares[cue], 2), len(situation.phrases.get(cue, ""))))
    times = counted(habits.times_after(cue, name), "time")
    if cue in situation.phrases:
        return f"you used it {times} after '{situation.phrases[cue]}'"
    occasion = next(key for key, known in situation.circumstances.items() if known == cue)
    if occasion in KINDS:
        return f"you used it {times} for {KINDS[occasion]}"
    return f"you used it {times} after {contest.request.conversation.last_skill}"


def _conversation(it: Weighed, contest: Contest) -> str:
    if it.features["conversation"]["related"]:
        last = contest.request.conversation.last_skill
        return f"the prompt accepts a proposal, and {last} names it as a next step"
    return "it fits what the agent proposed, and the prompt accepts that"


_SENTENCES = {
    "words": _words,
    "name": _name,
    "kind": _kind,
    "habit": _habit,
    "conversation": _conversation,
}
