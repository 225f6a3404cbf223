"""What a past conversation teaches, by the hook's rules and from what really happened in it."""

from __future__ import annotations

from collections import Counter

from skill_router.core.decision import Decision, Recorder
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.evidence.habits.learning import after_prompt, with_last_skill
from skill_router.core.evidence.habits.lessons import Lesson
from skill_router.core.evidence.habits.memory import Memory
from skill_router.core.evidence.habits.upkeep import PastLessons, uninterrupted
from skill_router.core.evidence.situation import phrases_of
from skill_router.core.host_loads import note_host_load
from skill_router.core.request import Circumstances
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation, new_conversation
from skill_router.core.trace import Delivery
from skill_router.core.turn import new_request, take_turn
from skill_router.hosts.claude.transcript_events import PastEvent
from skill_router.hosts.claude.transcript_files import PastConversation
from skill_router.tools.learn.archive import Archive, count_prompts

_INLINED = "inlined"  # in place of the digest of a body as it was then
_LEAST_TIMES = 2
_QUOTED_CHARACTERS = 2000


class Teacher:
    """Gathers the lessons of conversations, and what there is to tell the user of them."""

    def __init__(self, archive: Archive, now: float) -> None:
        self.lessons = PastLessons(now)
        self.projects: set[str] = set()
        self.prompts = 0
        self.uses: Counter[str] = Counter()
        self._archive = archive
        self._no_habits = Memory.empty(now)
        self._typed: Counter[int] = Counter()
        self._led_to: dict[str, Counter[int]] = {}
        self._phrases: dict[int, str] = {}  # never stored

    def read(self, past: PastConversation) -> None:
        """Add a conversation's lessons. Ctrl-C leaves it wholly in or wholly out."""
        library = self._archive.library_of(past)
        threads = self._archive.threads(past)
        if threads is None:
            return
        lessons: list[Lesson] = []
        for events in threads:
            lessons += self._lessons_of(events, library)
        with uninterrupted():
            self.lessons.add(past.file.session, library.profile.key, lessons)
            self.projects.add(library.profile.key)
            self.prompts += count_prompts(threads[0])
            self._tally(lessons)

    def usual_phrase(self, skill: str) -> tuple[str, int] | None:
        """Return the words that most surely led to the skill, and how often they did."""
        led = self._led_to[skill]
        cues = []
        for cue, times in led.items():
            is_usual = times >= max(_LEAST_TIMES, self.uses[skill] / 4, self._typed[cue] / 2)
            if is_usual and self._phrases.get(cue, "").replace(" ", "").isalpha():
                cues.append(cue)

        def sureness(cue: int) -> tuple[float, int]:
            return led[cue] / (max(self._typed[cue], led[cue]) + 2), len(self._phrases[cue])

        if not cues:
            return None
        best = max(cues, key=sureness)
        return self._phrases[best], led[best]

    def _lessons_of(self, events: list[PastEvent], library: Library) -> list[Lesson]:
        lessons: list[Lesson] = []
        conversation = new_conversation()
        prompt = ""
        for event in events:
            if event.kind == "prompt":
                prompt = event.text
            conversation = self._after(event, library, conversation)
            if any(lesson.skill for lesson in conversation.lessons):
                self._phrases.update(phrases_of(prompt[:_QUOTED_CHARACTERS]))
            lessons += conversation.lessons
            conversation = conversation.replace(lessons=())
        return lessons

    def _after(
        self, event: PastEvent, library: Library, conversation: Conversation
    ) -> Conversation:
        if event.kind == "reset":
            return new_conversation().replace(refused=conversation.refused)
        if event.kind == "prompt":
            return self._after_prompt(event, library, conversation)
        if event.kind == "load" and event.text:
            return note_host_load(
                event.text, "agent", library, conversation, Recorder(), event.time
            )
        return _with_deliveries(conversation, _as_named_today(event.deliveries, library), library)

    def _after_prompt(
        self, event: PastEvent, library: Library, before: Conversation
    ) -> Conversation:
        """Take the turn for its cues, and drop what it offers, since nobody saw that."""
        # Habits matter only for telling whether a real suggestion was a habit's own.
        library.memory = self.lessons.memory_at(event.time) if event.deliveries else self._no_habits
        circumstances = Circumstances(last_reply=event.last_reply, time=event.time)
        turn = take_turn(event.text, library, before, circumstances)
        if turn.gated:
            return turn.conversation
        deliveries = _as_named_today(event.deliveries, library)
        last = turn.conversation.last_prompt
        by_habit = frozenset(last.by_habit).intersection(delivery.name for delivery in deliveries)
        return after_prompt(
            _with_deliveries(before, deliveries, library).replace(
                refused=turn.conversation.refused
            ),
            new_request(event.text, library, before, circumstances),
            Decision(cues=last.cues, by_habit=by_habit),
            turn.trace.replace(time=event.time, deliveries=deliveries),
        )

    def _tally(self, lessons: list[Lesson]) -> None:
        for lesson in lessons:
            if lesson.typed > 0:
                self._typed.update(lesson.cues)
            if lesson.skill:
                self.uses[lesson.skill] += 1
                self._led_to.setdefault(lesson.skill, Counter()).update(lesson.cues)


def _as_named_today(deliveries: tuple[Delivery, ...], library: Library) -> tuple[Delivery, ...]:
    renamed = []
    for delivery in deliveries:
        skill = library.catalog.resolve(delivery.name)
        renamed.append(delivery.replace(name=skill.name) if skill else delivery)
    return tuple(renamed)


def _with_deliveries(
    conversation: Conversation, deliveries: tuple[Delivery, ...], library: Library
) -> Conversation:
    """Return the conversation with the skills that the router inlined."""
    held = [delivery for delivery in deliveries if delivery.delivery == "inline"]
    loaded = conversation.loaded | {delivery.name: _INLINED for delivery in held}
    primary = next((delivery.name for delivery in held if delivery.role == "primary"), "")
    if primary and (skill := library.catalog.skill(primary)):
        body = body_or_nothing(skill, library.project)
        conversation = with_last_skill(conversation, skill.name, body, library.catalog)
    return conversation.replace(loaded=loaded)
