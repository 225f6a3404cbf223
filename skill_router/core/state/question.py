"""The open question, and what a reply can mean for it."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.skills.model import Choice

LIFETIME_S = 600
MAX_ATTEMPTS = 3


class Question(Record):
    options: tuple[Choice, ...]
    asked_at: float
    attempts: int = 0  # unclear replies so far
    confirming: int | None = None  # the option that a "yes" would pick
    refused: tuple[str, ...] = ()  # what the request turned down still holds for the answer
    vetoed: tuple[str, ...] = ()

    def is_open(self, now: float) -> bool:
        return abs(now - self.asked_at) < LIFETIME_S

    @property
    def shown(self) -> tuple[Choice, ...]:
        return self.options if self.confirming is None else (self.options[self.confirming],)


class Verdict(Record):
    # "select" or "confirm" the option at `index`; "dismiss" the question; "reroute" the reply as
    # a new request; "describe" the options; or "unclear"
    action: str
    why: str
    index: int = 0
