"""What the load of a skill leaves in the conversation, and what it teaches."""

from skill_router.core.evidence.habits.memory import Lesson, cue_of
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.state.conversation import Conversation

# The agent had a choice, but the router put the idea there.
_WEIGHT_IF_SUGGESTED = 0.5
_MOST_LED = 200
_MOST_RELATED = 6
_MOST_NAMES_TRIED = 60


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
    lessons = (*conversation.lessons, lesson)
    return conversation.replace(last_prompt=last, led_to_loads=led, lessons=lessons)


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
