"""Replay past conversations from nothing learnt, and compare each answer with the real loads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.base.terminal import one_line
from skill_router.core.decision import Circumstances
from skill_router.core.evidence.habits.memory import Memory
from skill_router.core.host_loads import note_host_load
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation, new_conversation
from skill_router.core.text import gate
from skill_router.core.trace import Delivery, Recorder
from skill_router.core.turn import Turn, take_turn
from skill_router.hosts.claude.transcript_events import PastEvent
from skill_router.hosts.claude.transcript_files import PastConversation
from skill_router.tools.eval.figures import Figure, figure_of
from skill_router.tools.learn.archive import Archive

_OFFERED_DEPTH = 3
_SHOWN_CHARACTERS = 200
_NOT_SCORED = (gate.EMPTY, gate.SLASH_COMMAND, gate.NOTIFICATION)


class MissedSkill(Record):
    skill: str
    missed: int
    loaded: int
    prompt: str  # the longest on which it was missed, since "yes" would tell nothing


class PastScore(Record):
    conversations: int
    prompts: int
    figures: dict[str, Figure]  # "caught" and "spoke"
    most_missed: tuple[MissedSkill, ...]
    never_used: tuple[str, ...]


class Player:
    """Plays a past conversation through the router, learning as the hook would but in memory.

    Times are those of that conversation, so that habits fade as they would have.
    """

    def __init__(self, library: Library, memory: Memory) -> None:
        self.library = library
        self.conversation = new_conversation()
        self._memory = library.memory = memory

    def begin(self) -> None:
        """Start a new conversation, or one whose history was compacted."""
        self.conversation = new_conversation()

    def prompt(self, text: str, last_reply: str, time: float) -> Turn:
        circumstances = Circumstances(last_reply=last_reply, time=time)
        turn = take_turn(text, self.library, self.conversation, circumstances)
        self._keep(turn.conversation, time)
        return turn

    def load(self, name: str, time: float) -> None:
        """Note that the agent loaded a skill."""
        after = note_host_load(name, "agent", self.library, self.conversation, Recorder(), time)
        self._keep(after, time)

    def _keep(self, conversation: Conversation, time: float) -> None:
        project = self.library.profile.key
        self._memory.learn([(project, lesson) for lesson in conversation.lessons], time)
        self.conversation = conversation.replace(lessons=())


@dataclass
class _Exchange:
    """A typed prompt, the replay's answer to it, and what the agent really did."""

    prompt: str
    helped_with: set[str]
    spoke: bool
    was_served: bool = False  # the router was there, and inlined a skill
    loaded: set[str] = field(default_factory=set)


class _Replay(Player):
    """One conversation, which others may interrupt. It adds its typed prompts to `exchanges`."""

    def __init__(self, library: Library, memory: Memory, exchanges: list[_Exchange]) -> None:
        super().__init__(library, memory)
        self.used: set[str] = set()
        self._exchanges = exchanges
        self._inlined: set[str] = set()
        self._current: _Exchange | None = None

    def play(self, event: PastEvent) -> None:
        if event.kind == "reset":
            self.begin()
        elif event.kind == "prompt":
            self._play_prompt(event)
        elif event.kind == "load" and event.text:
            skill = self.library.catalog.skill(event.text)
            if self._current and skill and not skill.hidden and skill.name not in self.used:
                self._current.loaded.add(skill.name)
            self.used.add(event.text)
            if event.text not in self._inlined:  # an agent that had the body would not load it
                self.load(event.text, event.time)
        if served := _inlined_in(event.deliveries):
            self.used |= served
            if self._current and event.kind == "prompt":
                self._current.was_served = True

    def _play_prompt(self, event: PastEvent) -> None:
        turn = self.prompt(event.text, event.last_reply, event.time)
        shown = [item for item in turn.trace.deliveries if item.delivery != "withheld"]
        offered = [item.name for item in shown if item.role in ("primary", "suggested")]
        self._current = None
        if turn.gated not in _NOT_SCORED:
            helped_with = {*offered[:_OFFERED_DEPTH], *self._inlined}
            prompt = one_line(redact(event.text[: _SHOWN_CHARACTERS * 4]), _SHOWN_CHARACTERS)
            self._current = _Exchange(prompt, helped_with, spoke=bool(turn.context))
            self._exchanges.append(self._current)
        elif turn.gated == gate.SLASH_COMMAND:
            for logged in turn.events:
                if logged["event"] == "skill_loaded":
                    self.used.add(str(logged["name"]))
        self._inlined |= _inlined_in(turn.trace.deliveries)


def score_past(archive: Archive, here: Library, on_played: Callable[[int, int], None]) -> PastScore:
    """Replay the archive. `on_played` gets the number of events done, and of all."""
    timeline: list[tuple[float, PastConversation, PastEvent]] = []
    installed = _visible_skills(here)
    used: set[str] = set()
    last_events = {}
    listed = set()
    for past in archive.conversations:
        threads = archive.threads(past)
        if past.folder not in listed:
            listed.add(past.folder)
            installed |= _visible_skills(archive.library_of(past))
        if not threads:
            continue
        for event in chain(*threads[1:]):  # of the subagents
            used |= {event.text, *_inlined_in(event.deliveries)}
        time = 0.0
        for event in threads[0]:
            time = max(time, event.time)
            timeline.append((time, past, event))
            last_events[past] = event
    # Conversations overlap, and none may learn from another's future.
    timeline.sort(key=lambda entry: entry[0])
    memory = Memory.empty(timeline[0][0] if timeline else 0)
    exchanges: list[_Exchange] = []
    replays: dict[PastConversation, _Replay] = {}
    for done, (_, past, event) in enumerate(timeline):
        on_played(done, len(timeline))
        if past not in replays:
            replays[past] = _Replay(archive.library_of(past), memory, exchanges)
        replays[past].play(event)
        if event is last_events[past]:
            used |= replays.pop(past).used
    return _score(exchanges, len(last_events), installed - used)


def _visible_skills(library: Library) -> set[str]:
    catalog = library.catalog
    return {catalog.original(skill.name) for skill in catalog.skills() if not skill.hidden}


def _inlined_in(deliveries: tuple[Delivery, ...]) -> set[str]:
    return {delivery.name for delivery in deliveries if delivery.delivery == "inline"}


def _score(exchanges: list[_Exchange], conversations: int, unused: set[str]) -> PastScore:
    caught = []
    spoke = []
    missed_on: dict[str, list[str]] = {}  # the prompts, by skill
    for exchange in exchanges:
        if exchange.loaded & exchange.helped_with:
            caught.append(True)
        elif exchange.loaded:
            caught.append(False)
            for name in sorted(exchange.loaded):
                missed_on.setdefault(name, []).append(exchange.prompt)
        # Where the router had inlined a skill, nobody knows whether the agent would have loaded it.
        elif not exchange.was_served:
            spoke.append(exchange.spoke)
    misses = []
    for name, prompts in missed_on.items():
        loads = sum(name in exchange.loaded for exchange in exchanges)
        misses.append(MissedSkill(name, len(prompts), loads, max(reversed(prompts), key=len)))
    misses.sort(key=lambda miss: -miss.missed)
    figures = {"caught": figure_of(caught), "spoke": figure_of(spoke)}
    return PastScore(conversations, len(exchanges), figures, tuple(misses), tuple(sorted(unused)))
