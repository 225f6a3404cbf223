"""What is known of a turn before any skill is looked at."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.base.redact import REMOVED, redact
from skill_router.core.evidence.habits.lessons import cue_of
from skill_router.core.evidence.kinds.requests import (
    AGREEMENT,
    kinds_of_prompt,
    kinds_of_proposal,
    roots,
)
from skill_router.core.state.conversation import Conversation
from skill_router.core.text.gate import ACKNOWLEDGEMENT
from skill_router.core.text.pastes import clipped
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import FILLER, split_words

_HEAD_WORDS, _TAIL_WORDS = 24, 10
_LEAST_AGREEMENT = 0.15
_LIKELY = 0.5
_LONGEST_FOLLOW_UP = 12  # words
# "Same for the worker" leaves out what is to be done.
_FOLLOW_UPS = (
    *(" same for ", " same with ", " same thing ", " the same ", " likewise ", " what about "),
    *(" how about ", " and for ", " also for ", " now for ", " now do ", " repeat for "),
    *(" lo mismo ", " o mesmo ", " meme chose ", " pareil pour ", " dasselbe ", " то же "),
)
_UNSPACED_FOLLOW_UPS = ("同样", "同樣", "也一样", "也一樣", "同様", "も同じ", "똑같이", "마찬가지")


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


def accepted_proposal(prompt: Prompt, reply: str) -> str:
    """What the prompt would be accepting, if it is an acceptance at all."""
    if not reply:
        return ""
    from skill_router.core.text.proposal import assents, chosen_option, dissents, proposal_in

    if dissents(prompt.typed):
        return ""
    if option := chosen_option(reply, prompt.typed):
        return option
    if prompt.gated == ACKNOWLEDGEMENT and not assents(prompt.typed):
        return ""
    return proposal_in(reply)


def read_situation(prompt: Prompt, reply: str, conversation: Conversation) -> Situation:
    if prompt.gated:
        kinds, agreement = {}, 1.0
    else:
        kinds = kinds_of_prompt(prompt)
        agreement = kinds.pop(AGREEMENT)
    proposal = accepted_proposal(prompt, reply) if agreement >= _LEAST_AGREEMENT else ""
    proposed = {}
    if proposal:
        proposed = {kind: agreement * it for kind, it in kinds_of_proposal(proposal).items()}
        del proposed[AGREEMENT]
    # A habit of "yes" would fire after any question, so it attaches to what was accepted.
    phrases = phrases_of(proposal if prompt.gated else prompt.request or prompt.pasted)
    is_opening = not reply and not conversation.last_prompt.trace_id
    return Situation(
        kinds=kinds,
        agreement=agreement if proposal else 0.0,
        proposal=proposal,
        proposed_kinds=proposed,
        earlier_subject=_earlier_subject(prompt, reply, conversation),
        phrases=phrases,
        circumstances=_circumstances([kinds, proposed], conversation.last_skill),
        is_question=prompt.request.rstrip().endswith(("?", "？")),
        is_opening=is_opening,
    )


def cues_of(situation: Situation, *, with_words: bool) -> tuple[int, ...]:
    phrases = situation.phrases if with_words else {}
    return tuple({*phrases, *situation.circumstances.values()})


def phrases_of(text: str) -> dict[int, str]:
    """Return its words and word pairs by cue. A cue can be guessed back, so secrets get none."""
    words = split_words(redact(clipped(text)).replace(REMOVED, " "))
    if len(words) > _HEAD_WORDS + _TAIL_WORDS:
        words = words[:_HEAD_WORDS] + words[-_TAIL_WORDS:]
    phrases = {}
    previous_root = previous_word = ""
    for word in words:
        word_roots = roots(word)
        for root in word_roots[:_HEAD_WORDS]:
            said = word if len(word_roots) == 1 else root
            if word not in FILLER:
                phrases[cue_of(root)] = said
            if previous_root and not (word in FILLER and previous_word in FILLER):
                phrases[cue_of(f"{previous_root} {root}")] = f"{previous_word} {said}"
            previous_root, previous_word = root, said
    return dict(list(phrases.items())[: 2 * (_HEAD_WORDS + _TAIL_WORDS)])


def _circumstances(kinds: list[dict[str, float]], last_skill: str) -> dict[str, int]:
    cues = {}
    for chances in kinds:
        for kind, chance in chances.items():
            if chance >= _LIKELY:
                cues[kind] = cue_of(f"<kind> {kind}")
    if last_skill:
        cues["after"] = cue_of(f"<after> {last_skill}")
    return cues


def _earlier_subject(prompt: Prompt, reply: str, conversation: Conversation) -> str:
    words = split_words(prompt.request[:200])
    if prompt.gated or len(words) > _LONGEST_FOLLOW_UP:
        return ""
    said = f" {' '.join(words)} "
    leans = any(mark in said for mark in (*_FOLLOW_UPS, *_UNSPACED_FOLLOW_UPS))
    if not (leans or said.endswith((" too ", " as well "))):
        return ""
    return conversation.last_prompt.subject or reply[-300:]
