"""What the reader of each format gives: one row for each case, not yet checked."""

from __future__ import annotations

from typing import Any

from skill_router.base.record import Record

KEYS = ("prompt", "expect", "reject", "also_ok")


class CaseRow(Record):
    line: int
    fields: Any  # a dict, if the row is sound
    fault: str = ""  # why it cannot be used
    warning: str = ""  # why it may not mean what its author meant


class RowError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line
