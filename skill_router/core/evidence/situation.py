"""What is known of a turn before any skill is looked at."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.habits.lessons import cue_of
from skill_router.core.evidence.kinds.requests import (
    AGREEMENT,
    kinds_of_prompt,
    kinds_of_proposal,
)
from skill_router.core.state.conversation import Conversation
from skill_router.core.text.phrasing import memorable_phrases
from skill_router.core.text.reading import Prompt

_LEAST_AGREEMENT = 0.15
_LIKELY = 0.5


class Situation(Record):
    kinds: dict[str, float]  # the chance of each kind of request, as the prompt states it
    agreement: float  # the chance that the prompt accepts the proposal
    proposal: str
    proposed_kinds: dict[str, float]  # each already multiplied by the agreement
    earlier_subject: str  # of the turn before, if the prompt leans on it
    phrases: dict[int, str]  # the words and word pairs that habits attach to, by cue
    circumstances: dict[str, int]  # the other cues
    is_question: bool
    is_opening: bool


def read_situation(prompt: Prompt, reply: str, conversation: Conversation) -> Situation:
    if prompt.gated:
        kinds, agreement = {}, 1.0
    else:
        kinds = kinds_of_prompt(prompt)
        agreement = kinds.pop(AGREEMENT)
    proposal = prompt.accepted_proposal(reply) if agreement >= _LEAST_AGREEMENT else ""
    proposed = {}
    if proposal:
        proposed = {kind: agreement * it for kind, it in kinds_of_proposal(proposal).items()}
        del proposed[AGREEMENT]
    # A habit of "yes" would fire after any question, so it attaches to what was accepted.
    phrases = phrases_of(proposal if prompt.gated else prompt.request or prompt.pasted)
    is_opening = not reply and not conversation.last_prompt.trace_id
    earlier_subject = ""
    if prompt.leans_on_last_turn:
        earlier_subject = conversation.last_prompt.subject or reply[-300:]
    return Situation(
        kinds=kinds,
        agreement=agreement if proposal else 0.0,
        proposal=proposal,
        proposed_kinds=proposed,
        earlier_subject=earlier_subject,
        phrases=phrases,
        circumstances=_circumstances([kinds, proposed], conversation.last_skill),
        is_question=prompt.is_question,
        is_opening=is_opening,
    )


def cues_of(situation: Situation, *, with_words: bool) -> tuple[int, ...]:
    phrases = situation.phrases if with_words else {}
    return tuple({*phrases, *situation.circumstances.values()})


def phrases_of(text: str) -> dict[int, str]:
    """Return its words and word pairs by cue. A cue can be guessed back, so secrets get none."""
    return {cue_of(phrase): said for phrase, said in memorable_phrases(text).items()}


def _circumstances(kinds: list[dict[str, float]], last_skill: str) -> dict[str, int]:
    cues = {}
    for chances in kinds:
        for kind, chance in chances.items():
            if chance >= _LIKELY:
                cues[kind] = cue_of(f"<kind> {kind}")
    if last_skill:
        cues["after"] = cue_of(f"<after> {last_skill}")
    return cues


accepted_proposal = Prompt.accepted_proposal
