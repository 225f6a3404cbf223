"""What is known of a turn before any skill is looked at."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import Request
from skill_router.core.evidence.habits.memory import cue_of
from skill_router.core.evidence.kinds.requests import (
    AGREEMENT,
    kinds_of_prompt,
    kinds_of_proposal,
)
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.rules.tiers import RuleResult, without_phrases
from skill_router.core.text.phrasing import memorable_phrases
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import split_words

_LEAST_AGREEMENT = 0.15
_FAINTEST_KIND = 0.06
_MOST_KINDS = 4
_LIKELY = 0.5


class Situation(Record):
    text: str  # the words to rank by
    is_question: bool
    is_opening: bool
    kinds: dict[str, float]  # the chance of each likely kind of request, the likeliest first
    phrases: dict[int, str]  # the words and word pairs that habits attach to, by cue
    circumstances: dict[str, int]  # the other cues
    proposal: str = ""  # of the agent's, if the prompt may accept it
    agreement: float = 0.0  # the chance that it does
    proposed_kinds: frozenset[str] = frozenset()  # those that come from the proposal
    earlier_subject: str = ""  # of the turn before, if the prompt leans on it


def read_situation(request: Request, rules: RuleResult) -> Situation:
    prompt = request.prompt
    reply = request.circumstances.last_reply
    conversation = request.conversation
    # Talk about a skill is no request: "the debugging skill is broken" reports no bug.
    if rules.mentioned or rules.newly_refused:
        prompt = prompt.replace(typed=rules.text, request=rules.text)

    kinds = {AGREEMENT: 1.0} if prompt.gated else kinds_of_prompt(prompt)
    agreement = kinds.pop(AGREEMENT)
    proposal = prompt.accepted_proposal(reply) if agreement >= _LEAST_AGREEMENT else ""
    proposed = _proposed_kinds(proposal, agreement, kinds) if proposal else {}
    kinds |= proposed

    circumstances = {kind: cue_of(f"<kind> {kind}") for kind in kinds if kinds[kind] >= _LIKELY}
    if conversation.last_skill:
        circumstances["after"] = cue_of(f"<after> {conversation.last_skill}")
    earlier_subject = ""
    if prompt.leans_on_last_turn:
        earlier_subject = conversation.last_prompt.subject or reply[-300:]
    return Situation(
        text="" if prompt.gated else _without_name(rules.text, request.project.name),
        is_question=prompt.is_question,
        is_opening=not reply and not conversation.last_prompt.trace_id,
        kinds=_likeliest(kinds),
        phrases=phrases_of(_memorable_text(request, prompt, proposal)),
        circumstances=circumstances,
        proposal=proposal,
        agreement=agreement if proposal else 0.0,
        proposed_kinds=frozenset(proposed),
        earlier_subject=earlier_subject,
    )


def phrases_of(text: str) -> dict[int, str]:
    """Return its words and word pairs by cue. A cue can be guessed back, so secrets get none."""
    return {cue_of(phrase): said for phrase, said in memorable_phrases(text).items()}


def _proposed_kinds(proposal: str, agreement: float, said: dict[str, float]) -> dict[str, float]:
    """Return the kinds that the accepted proposal makes likelier than the prompt's words do."""
    proposed = {}
    for kind, chance in kinds_of_proposal(proposal).items():
        if kind != AGREEMENT and agreement * chance > said.get(kind, 0.0):
            proposed[kind] = agreement * chance
    return proposed


def _likeliest(kinds: dict[str, float]) -> dict[str, float]:
    order = sorted(kinds, key=kinds.__getitem__, reverse=True)[:_MOST_KINDS]
    return {kind: kinds[kind] for kind in order if kinds[kind] >= _FAINTEST_KIND}


def _memorable_text(request: Request, meant: Prompt, proposal: str) -> str:
    """Return the text that habits attach to."""
    if request.public is not request.prompt:
        return request.public.request or request.public.pasted
    # A habit of "yes" would fire after any question, so it attaches to what was accepted.
    return proposal if meant.gated else meant.request or meant.pasted


def _without_name(text: str, project: str) -> str:
    """Return the text without the project's own name, which comes up whatever is asked.

    A name of one word that many public skills use, such as "docs", is left in.
    """
    words = split_words(project)
    if not words or words[0] not in text.lower():
        return text
    if len(words) == 1 and is_ordinary(usage_of(words[0]).rarity):
        return text
    if len(words) > 1:
        text = without_phrases(text, [" ".join(words)])
    whole = "".join(words)
    return " ".join(piece for piece in text.split(" ") if "".join(split_words(piece)) != whole)
