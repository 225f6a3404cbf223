"""What the tiers hand each other, and the recorder of their steps for the trace."""

from __future__ import annotations

import time

from skill_router.base.record import Record
from skill_router.core.skills.model import Choice
from skill_router.core.trace import Candidate, LlmCall, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_OPTIONS = 4


class Decision(Record):
    route_type: str = "none"
    chosen: tuple[Choice, ...] = ()
    suggested: tuple[Choice, ...] = ()
    options: tuple[Choice, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    refused: frozenset[str] = frozenset()  # the user has turned these down
    newly_refused: frozenset[str] = frozenset()  # by this very prompt
    asked: frozenset[str] = frozenset()  # the prompt asks for these by name
    vetoed: frozenset[str] = frozenset()  # a `never_on` phrase rules these out
    cues: tuple[int, ...] = ()  # of the prompt, for habits to be learnt from
    by_habit: frozenset[str] = frozenset()  # habit was the strongest evidence for these
    # Why each chosen or suggested skill or task comes, by name: a clause to follow "because".
    # The agent and the user both read it, so it says "the request" and never "you".
    reasons: dict[str, str] = {}  # noqa: RUF012 (a record is never changed)


class Recorder:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.llm_calls: list[LlmCall] = []
        self.events: list[dict[str, object]] = []
        self.notices: list[str] = []
        self.milliseconds: dict[str, float] = {}
        self._started = self._last = time.perf_counter()

    def step(self, tier: str, decided: bool, detail: str, words: tuple[str, ...] = ()) -> None:
        self.steps.append(Step(tier, decided, detail, words))
        self.lap(tier)

    def lap(self, stage: str) -> None:
        """Charge the time since the last lap to `stage`."""
        now = time.perf_counter()
        spent = self.milliseconds.get(stage, 0) + (now - self._last) * 1000
        self.milliseconds.pop("total", None)
        self.milliseconds[stage] = round(spent, 2)
        self.milliseconds["total"] = round((now - self._started) * 1000, 2)
        self._last = now

    def event(self, name: str, /, **fields: object) -> None:
        self.events.append({"event": name, **fields})


def listed(choices: Iterable[Choice]) -> str:
    """The names, for a step's detail."""
    names = [choice.name for choice in choices]
    return ", ".join((sorted(names) if isinstance(choices, frozenset) else names)[:10])
