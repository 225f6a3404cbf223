"""What a conversation already has, kept between the hook's processes."""

from __future__ import annotations

from skill_router.base import files, quickjson
from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.core.skills.model import Choice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skill_router.core.evidence.habits.memory import Lesson

FORMAT_VERSION = 1
LOADED_BY_HOST = "host"
QUESTION_LIFETIME_S = 600
_MOST_COUNTED = 1_000_000  # a damaged number must still fit in a float


class Question(Record):
    options: tuple[Choice, ...]
    asked_at: float
    attempts: int = 0  # unclear replies so far
    confirming: int | None = None  # the option that a "yes" would pick
    refused: tuple[str, ...] = ()  # what the request turned down still holds for the answer
    vetoed: tuple[str, ...] = ()

    def is_open(self, now: float) -> bool:
        return abs(now - self.asked_at) < QUESTION_LIFETIME_S

    @property
    def shown(self) -> tuple[Choice, ...]:
        return self.options if self.confirming is None else (self.options[self.confirming],)


class LastPrompt(Record):
    """What a load that follows is put down to."""

    trace_id: str = ""
    cues: tuple[int, ...] = ()
    is_counted: bool = False  # among the times that its cues were typed
    suggested: tuple[str, ...] = ()
    by_habit: tuple[str, ...] = ()
    subject: str = ""  # its commonest words, for a follow-up such as "same for the worker"
    text: str = ""  # its start, redacted, for the planner; kept only while that is on


class Conversation(Record):
    loaded: dict[str, str]  # each skill's body digest, or LOADED_BY_HOST
    offered: tuple[str, ...] = ()  # every skill that the router has shown to the agent
    refused: tuple[str, ...] = ()  # turned down by the user, who has not asked for them since
    unmuted: tuple[str, ...] = ()  # named by the user while they were muted
    touched: tuple[str, ...] = ()  # skills that a file or a command has brought already
    # The skills that a compaction must not take, with how many requests ago each was last chosen.
    in_use: dict[str, int] = {}  # noqa: RUF012
    given_in_turn: tuple[str, ...] = ()  # since the last prompt
    # What `loaded` said of each skill that was found in the transcript, up to a message.
    confirmed: dict[str, str] = {}  # noqa: RUF012
    confirmed_at: str = ""
    restored: tuple[str, ...] = ()  # by the host after a compaction, and not loaded since
    doubted: tuple[str, ...] = ()  # bodies that were not found, and may be found later
    is_blind_fork: bool = False  # it may hold skills that its unknown parent was given
    only_searches: bool = False  # it is a subagent that changes nothing, and gets no bodies
    # The required skills that a call was held back for, each with that call until its round ends.
    held: dict[str, str] = {}  # noqa: RUF012
    question: Question | None = None
    checked: bool = False  # all skills were checked for edits since it began
    passed: dict[str, int] = {}  # noqa: RUF012 - how often a skill was offered and not loaded
    last_prompt: LastPrompt = LastPrompt()
    last_skill: str = ""  # the one that was loaded last
    related: tuple[str, ...] = ()  # the skills that its text names
    led_to_loads: tuple[int, ...] = ()  # cues that, typed again, cannot lead to that load again
    lessons: tuple[Lesson, ...] = ()  # on their way to the store of habits

    @property
    def given(self) -> list[str]:
        """Every skill whose body or pointer the agent is thought to have."""
        return list(dict.fromkeys([*self.loaded, *self.offered]))


def new_conversation() -> Conversation:
    return Conversation({})


def lock_conversation(path: str, wait_s: float) -> Lock:
    return Lock(f"{path}.lock", wait_s)


def load_conversation(path: str) -> Conversation:
    # Twice, since a reader without the lock can meet a save half way.
    return conversation_from(files.read_json_object(path) or files.read_json_object(path))


def conversation_from(stored: dict[str, Any]) -> Conversation:
    """A field that is missing or damaged takes its default, and costs no other field."""
    fields = {}
    for name in stored.keys() & _READERS.keys():
        try:
            fields[name] = _READERS[name](stored[name])
        except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError):
            continue
    if "in_use" not in fields:  # as releases up to 0.3.0 stored it
        marks = fields.get("loaded", {})
        fields["in_use"] = {name: 0 for name in marks if not marks[name].startswith(LOADED_BY_HOST)}
    return new_conversation().replace(**fields)


def save_conversation(path: str, conversation: Conversation) -> bool:
    text = quickjson.dumps(
        {"version": FORMAT_VERSION, **conversation.replace(lessons=()).as_dict()}
    )
    try:
        files.rewrite_private_text(path, text.encode())
    except OSError:
        return False
    return True


def _names(stored: Any) -> tuple[str, ...]:
    if not isinstance(stored, list):
        raise TypeError("not a list")
    return tuple(map(str, stored))


def _digests(stored: Any) -> dict[str, str]:
    return {name: str(digest) for name, digest in stored.items()}


def _counts(stored: Any) -> dict[str, int]:
    return {name: _count(count) for name, count in stored.items()}


def _count(stored: Any) -> int:
    return min(max(0, int(stored)), _MOST_COUNTED)


def _cues(stored: Any) -> tuple[int, ...]:
    return tuple(int(cue) & 0xFFFFFFFF for cue in stored)


def _last_prompt(stored: Any) -> LastPrompt:
    return LastPrompt(
        trace_id=str(stored.get("trace_id", "")),
        cues=_cues(stored.get("cues", ())),
        is_counted=bool(stored.get("is_counted")),
        suggested=_names(stored.get("suggested", [])),
        by_habit=_names(stored.get("by_habit", [])),
        subject=str(stored.get("subject", "")),
        text=str(stored.get("text", "")),
    )


def _question(stored: dict[str, Any]) -> Question:
    options = tuple(Choice(str(item["name"]), str(item["kind"])) for item in stored["options"])
    confirming = stored.get("confirming")
    if not options or confirming not in (None, *range(len(options))):
        raise ValueError("not a question")
    if any(option.kind not in ("skill", "task") for option in options):
        raise ValueError("not an option")
    return Question(
        options=options,
        asked_at=float(stored["asked_at"]),
        attempts=_count(stored.get("attempts", 0)),
        confirming=None if confirming is None else int(confirming),
        refused=_names(stored.get("refused", [])),
        vetoed=_names(stored.get("vetoed", [])),
    )


_READERS: dict[str, Callable[[Any], Any]] = {
    "loaded": _digests,
    "offered": _names,
    "refused": _names,
    "unmuted": _names,
    "touched": _names,
    "held": _digests,
    "question": _question,
    "in_use": _counts,
    "given_in_turn": _names,
    "confirmed": _digests,
    "confirmed_at": str,
    "restored": _names,
    "doubted": _names,
    "is_blind_fork": bool,
    "only_searches": bool,
    "checked": bool,
    "led_to_loads": _cues,
    "passed": _counts,
    "last_prompt": _last_prompt,
    "last_skill": str,
    "related": _names,
}
