"""What routing decided and why, as records that the hook stores and the commands show."""

from __future__ import annotations

import time

from skill_router.base.record import Record


class Candidate(Record):
    name: str
    kind: str  # "skill" or "task"
    score: float
    words: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()  # in plain words, what else counted for or against it


class Route(Record):
    route_type: str = "none"
    matched: str | None = None
    skills: tuple[str, ...] = ()
    execution_order: tuple[str, ...] = ()
    suggested: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()


class Step(Record):
    """One tier's turn. Only `words` may quote the prompt, so `detail` is safe to log."""

    tier: str  # "reply", "gate", "names", "triggers", "ranker", "planner", "paths"…
    decided: bool
    detail: str
    words: tuple[str, ...] = ()


class Edge(Record):
    """`skill` needs `needs`, as declared at `path` and `line`."""

    skill: str
    needs: str
    path: str
    line: int


class Delivery(Record):
    name: str
    role: str  # "primary", "dependency", "suggested" or "option"
    delivery: str  # "inline", "reference", "loaded" or "withheld"
    reason: str = ""
    characters: int = 0


class LlmCall(Record):
    purpose: str
    provider: str
    model: str
    milliseconds: float
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""  # the kind of failure, if it failed


class Trace(Record):
    id: str
    time: float
    host: str
    prompt: str  # shortened and redacted
    route: Route
    milliseconds: dict[str, float]  # by stage, and "total"
    steps: tuple[Step, ...] = ()
    edges: tuple[Edge, ...] = ()
    deliveries: tuple[Delivery, ...] = ()
    llm_calls: tuple[LlmCall, ...] = ()
    characters: int = 0
    session: str = ""
    project: str = ""
    transcript_path: str = ""
    # What was routed: a "prompt", a subagent's "task", a "plan", a "file", a "command" or an
    # "action". For all but the first, the field `prompt` holds that text.
    source: str = "prompt"
    agent: str = ""  # the subagent that it was for; for a task, the id of the call that starts it


class Recorder:
    """Collects what one decision adds to its trace and to the log."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.llm_calls: list[LlmCall] = []
        self.events: list[dict[str, object]] = []
        self.notices: list[str] = []
        self.milliseconds: dict[str, float] = {}
        self._started = time.perf_counter()
        self._last = self._started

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
