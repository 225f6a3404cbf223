"""What a prompt or a load leaves in the conversation, and what it teaches."""

from __future__ import annotations

from skill_router.core.decision import Decision, Request
from skill_router.core.evidence.habits.memory import Lesson, cue_of
from skill_router.core.evidence.words.lexicon import is_known
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.state.conversation import Conversation, LastPrompt
from skill_router.core.text.words import FILLER, split_words
from skill_router.core.trace import Trace

# The agent had a choice, but the router put the idea there.
_WEIGHT_IF_SUGGESTED = 0.5
_SHARE_OF_A_REPEAT = 0.5
_MOST_LED = 200
_SUBJECT_WORDS = 16
_MOST_RELATED = 6
_MOST_NAMES_TRIED = 60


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
        return _with_lesson(conversation, Lesson(trace.time, decision.cues, typed=1))
    return conversation


def after_load(conversation: Conversation, name: str, now: float) -> Conversation:
    """The agent or the user loaded a skill that the conversation did not have."""
    last = conversation.last_prompt
    if name in last.by_habit:
        # Following a habit's own suggestion proves nothing for it, and so nothing against it.
        lesson = Lesson(now, last.cues, typed=-1 if last.is_counted else 0)
        last = last.replace(is_counted=False)
    else:
        weight = _WEIGHT_IF_SUGGESTED if name in last.suggested else 1.0
        cues = last.cues
        if conversation.last_skill:
            cues = tuple({*cues, cue_of(f"<after> {conversation.last_skill}")})
        typed = 1 if last.cues and not last.is_counted else 0
        lesson = Lesson(now, cues, typed, name, weight)
        last = last.replace(is_counted=bool(last.cues))
    led = (*conversation.led_to_loads, *last.cues)[-_MOST_LED:]
    return _with_lesson(conversation.replace(last_prompt=last, led_to_loads=led), lesson)


def with_last_skill(
    conversation: Conversation, name: str, body: str, catalog: Catalog
) -> Conversation:
    passed = {other: count for other, count in conversation.passed.items() if other != name}
    return conversation.replace(
        last_skill=name, related=_named_in(body, name, catalog), passed=passed
    )


def _named_in(body: str, own_name: str, catalog: Catalog) -> tuple[str, ...]:
    """Return the other skills that a body names."""
    spellings = {form: spelling(form) for form in _possible_names(body)[:_MOST_NAMES_TRIED]}
    known = catalog.known_among(list(spellings.values()))
    found: dict[str, None] = {}
    for form, spelt in spellings.items():
        skill = catalog.resolve(form, near=own_name) if spelt in known else None
        if skill and skill.name != own_name:
            found[skill.name] = None
    return tuple(found)[:_MOST_RELATED]


def _possible_names(body: str) -> list[str]:
    """Return only names that cannot be plain words: "write-plan", "team:plan" and "/plan"."""
    marked = [piece for piece in body.split() if "-" in piece or ":" in piece or "/" in piece]
    forms: dict[str, None] = {}
    for piece in dict.fromkeys(marked):
        if "-" in piece or ":" in piece or "/" in piece[:2]:
            bare = piece.strip("`*\"'()[],.:;")
            if not bare.isalnum() and bare.strip("/").replace("-", "").replace(":", "").isalnum():
                forms[bare.strip("/")] = None
    return list(forms)


def _subject(request: Request) -> str:
    """Only words that public skills use and no secret holds; none unless prompts may be kept."""
    if not request.settings.trace_prompts or request.prompt.gated:
        return ""
    words = []
    for word in sorted(set(split_words(request.public.request[:300])) - FILLER):
        if word.isalpha() and is_known(word):
            words.append(word)
    return " ".join(words[:_SUBJECT_WORDS])


def _with_lesson(conversation: Conversation, lesson: Lesson) -> Conversation:
    return conversation.replace(lessons=(*conversation.lessons, lesson))
