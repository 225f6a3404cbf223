"""One line of `doctor`'s report."""

from __future__ import annotations

from skill_router.base.record import Record


class Finding(Record):
    check: str
    status: str  # "ok", "warning" or "error"
    message: str
    fix: str = ""  # a command line
    choices: tuple[str, ...] = ()  # what the user could do instead, each with its price
