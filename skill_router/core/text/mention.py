"""A place where a prompt names a skill or a task, and what it means by that."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.skills.model import Choice

ASKED, REFUSED, MENTIONED = "asked", "refused", "mentioned"


class Mention(Record):
    meanings: tuple[Choice, ...]  # several when the name is ambiguous
    start: int  # positions among the prompt's tokens
    end: int
    text: str
    stance: str = ASKED
    is_near: bool = False  # a misspelling or a part of the name
    is_alias: bool = False
    # The tokens that speak of the skill, and so say nothing about what else is wanted.
    about: range = range(0)

    @property
    def negated(self) -> bool:
        return self.stance == REFUSED
