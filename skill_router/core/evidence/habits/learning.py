"""What a prompt leaves in the conversation, and what it teaches."""

from __future__ import annotations

from skill_router.core.decision import Decision, Request
from skill_router.core.evidence.habits.memory import Lesson
from skill_router.core.evidence.words.lexicon import is_known
from skill_router.core.state.conversation import Conversation, LastPrompt
from skill_router.core.text.words import FILLER, split_words
from skill_router.core.trace import Trace

_SHARE_OF_A_REPEAT = 0.5
_SUBJECT_WORDS = 16


def after_prompt(
    conversation: Conversation, request: Request, decision: Decision, trace: Trace
) -> Conversation:
    """Return the conversation with this as its last prompt, and with the lesson that it was typed.

    A prompt whose skill was inlined, or was there already, could not have led to a load.
    """
    suggested = []
    is_met = False
    for sent in trace.deliveries:
        if sent.role in ("primary", "suggested"):
            is_met = is_met or sent.name in conversation.loaded
            if sent.delivery == "reference":
                suggested.append(sent.name)
    repeated = set(decision.cues).intersection(conversation.led_to_loads)
    is_repeat = len(repeated) > _SHARE_OF_A_REPEAT * len(decision.cues)
    is_counted = bool(decision.cues) and not is_met and not is_repeat
    passed = dict(conversation.passed)
    for name in suggested:
        passed[name] = passed.get(name, 0) + 1
    is_quoted = request.settings.llm_mode != "off" and request.settings.trace_prompts
    last = LastPrompt(
        trace_id=trace.id,
        cues=decision.cues,
        is_counted=is_counted,
        suggested=tuple(suggested),
        by_habit=tuple(sorted(decision.by_habit)),
        subject=_subject(request) or conversation.last_prompt.subject,
        text=trace.prompt if is_quoted else "",
    )
    conversation = conversation.replace(passed=passed, last_prompt=last)
    if is_counted:
        lesson = Lesson(trace.time, decision.cues, typed=1)
        return conversation.replace(lessons=(*conversation.lessons, lesson))
    return conversation


def _subject(request: Request) -> str:
    """Only words that public skills use and no secret holds; none unless prompts may be kept."""
    if not request.settings.trace_prompts or request.prompt.gated:
        return ""
    words = []
    for word in sorted(set(split_words(request.public.request[:300])) - FILLER):
        if word.isalpha() and is_known(word):
            words.append(word)
    return " ".join(words[:_SUBJECT_WORDS])
