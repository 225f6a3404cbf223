"""The evidence for a skill, in plain words."""

from __future__ import annotations

from skill_router.base.terminal import counted
from skill_router.core.decision import Decision
from skill_router.core.evidence.contenders import Contest
from skill_router.core.evidence.kinds.table import KINDS
from skill_router.core.evidence.verdict import Weighed
from skill_router.core.rules.tiers import RuleResult
from skill_router.core.text.reading import without_secrets

TITLES = {
    "words": "the prompt's words",
    "name": "its name",
    "kind": "the kind of request",
    "habit": "your habits",
    "conversation": "the conversation",
}
_WORTH_TELLING = 0.05
_MOST_WORDS_TOLD = 3
_LONGEST_WORD_TOLD = 30


def reasons_for(
    decision: Decision, weighed: list[Weighed], contest: Contest, rules: RuleResult
) -> dict[str, str]:
    """Return why each chosen or suggested skill comes. See `Decision.reasons`."""
    ruled = rules.decision or Decision()
    by_choice = {found.contender.choice: found for found in weighed}
    reasons = {}
    for choice in (*decision.chosen, *decision.suggested):
        if choice in rules.asked:
            reasons[choice.name] = "the request names it"
        elif choice in dict(rules.taught):
            reasons[choice.name] = "the request is like an example that it was taught"
        elif choice in (*ruled.chosen, *ruled.options):
            reasons[choice.name] = "the request matches one of its triggers"
        elif choice in by_choice:
            reasons[choice.name] = _strongest_reason(by_choice[choice], contest)
    return reasons


def _strongest_reason(weighed: Weighed, contest: Contest) -> str:
    if weighed.strongest == "habit":
        return "it is the usual skill after such a request"
    if weighed.strongest == "conversation":
        return "it suits the accepted proposal"
    if weighed.strongest == "kind":
        features = weighed.features["kind"]
        kind = KINDS[next(name for name in features if name in KINDS)]
        return f"the next step is {kind}" if features["proposed"] else f"this reads as {kind}"
    public = without_secrets(contest.request.prompt).typed.lower()
    words = []
    for word in weighed.contender.hit.words if weighed.contender.hit else ():
        if word in public and word.isalnum() and len(word) <= _LONGEST_WORD_TOLD:
            words.append(word)
    if not words:
        return "its description fits the request"
    *others, last = [f'"{word}"' for word in words[:_MOST_WORDS_TOLD]]
    if others:
        return f"the request mentions {', '.join(others)} and {last}"
    return f"the request mentions {last}"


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
