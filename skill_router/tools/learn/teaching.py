"""What a past conversation teaches, by the hook's rules and from what really happened in it."""

from collections import Counter

from skill_router.core.decision import Circumstances, Decision
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.evidence.habits.learning import after_prompt
from skill_router.core.evidence.habits.loads import with_last_skill
from skill_router.core.evidence.habits.memory import Lesson, Memory
from skill_router.core.evidence.habits.upkeep import PastLessons, uninterrupted
from skill_router.core.evidence.situation import phrases_of
from skill_router.core.host_loads import note_host_load
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation, new_conversation
from skill_router.core.trace import Delivery, Recorder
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
        if not threads:
            return
        lessons: list[Lesson] = []
        for events in threads:
            lessons += self._lessons_of(events, library)
        with uninterrupted():
            self.lessons.add(past.file.session, library.profile.key, lessons)
            self.projects.add(library.profile.key)
            self.prompts += count_prompts(threads[0])
            for lesson in lessons:
                if lesson.typed > 0:
                    self._typed.update(lesson.cues)
                if lesson.skill:
                    self.uses[lesson.skill] += 1
                    self._led_to.setdefault(lesson.skill, Counter()).update(lesson.cues)

    def usual_phrase(self, skill: str) -> tuple[str, int] | None:
        """Return the words that most surely led to the skill, and how often they did."""
        best = None
        best_sureness = (0.0, 0)
        for cue, times in self._led_to[skill].items():
            phrase = self._phrases.get(cue, "")
            is_usual = times >= max(_LEAST_TIMES, self.uses[skill] / 4, self._typed[cue] / 2)
            sureness = (times / (max(self._typed[cue], times) + 2), len(phrase))
            if is_usual and phrase.replace(" ", "").isalpha() and sureness > best_sureness:
                best = (phrase, times)
                best_sureness = sureness
        return best

    def _lessons_of(self, events: list[PastEvent], library: Library) -> list[Lesson]:
        lessons: list[Lesson] = []
        conversation = new_conversation()
        prompt = ""
        for event in events:
            if event.kind == "reset":
                conversation = new_conversation().replace(refused=conversation.refused)
            elif event.kind == "prompt":
                prompt = event.text
                conversation = self._after_prompt(event, library, conversation)
            elif event.kind == "load" and event.text:
                conversation = note_host_load(
                    event.text, "agent", library, conversation, Recorder(), event.time
                )
            else:
                deliveries = _as_named_today(event.deliveries, library)
                conversation = _with_deliveries(conversation, deliveries, library)
            if any(lesson.skill for lesson in conversation.lessons):
                self._phrases.update(phrases_of(prompt[:_QUOTED_CHARACTERS]))
            lessons += conversation.lessons
            conversation = conversation.replace(lessons=())
        return lessons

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
        conversation = _with_deliveries(before, deliveries, library)
        return after_prompt(
            conversation.replace(refused=turn.conversation.refused),
            new_request(event.text, library, before, circumstances),
            Decision(cues=last.cues, by_habit=by_habit),
            turn.trace.replace(time=event.time, deliveries=deliveries),
        )


def _as_named_today(deliveries: tuple[Delivery, ...], library: Library) -> tuple[Delivery, ...]:
    renamed = []
    for delivery in deliveries:
        if skill := library.catalog.resolve(delivery.name):
            delivery = delivery.replace(name=skill.name)
        renamed.append(delivery)
    return tuple(renamed)


def _with_deliveries(
    conversation: Conversation, deliveries: tuple[Delivery, ...], library: Library
) -> Conversation:
    """Return the conversation with the skills that the router inlined."""
    held = [delivery for delivery in deliveries if delivery.delivery == "inline"]
    loaded = conversation.loaded | {delivery.name: _INLINED for delivery in held}
    primaries = [delivery.name for delivery in held if delivery.role == "primary"]
    skill = library.catalog.skill(primaries[0]) if primaries else None
    if skill:
        body = body_or_nothing(skill, library.project)
        conversation = with_last_skill(conversation, skill.name, body, library.catalog)
    return conversation.replace(loaded=loaded)
