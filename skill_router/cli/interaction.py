"""Ask before a change, and show how far a long job has come."""

from __future__ import annotations

import os
import sys

from skill_router.base.errors import RouterError
from skill_router.base.terminal import bar, warn

_LOGGED_STEP = 25  # per cent


def confirm(question: str, *, yes: bool) -> None:
    """Raise RouterError unless the user agrees, or has with `--yes`."""
    sys.stdout.flush()
    if yes:
        return
    if sys.stdin is None or not sys.stdin.isatty():
        raise RouterError("Nothing was changed: there is no terminal to ask on. --yes answers.")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise RouterError("Nothing was changed.")


class ProgressLine:
    """A bar on a terminal. Elsewhere, a line at each quarter if `is_logged`."""

    def __init__(self, verb: str, total: int = 0, *, is_logged: bool = False) -> None:
        self._verb = verb
        self._total = total
        self._done = 0
        self._shown = -1 if is_logged else 0  # so that a long job shows its start
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._is_logged = is_logged

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._is_live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def advance(self, amount: int) -> None:
        self._done += amount
        self.show(self._done, self._total)

    def show(self, done: int, total: int) -> None:
        percent = min(100, 100 * done // max(total, 1))
        if self._is_live and percent != self._shown:
            line = f"\r\x1b[K{self._verb} {bar(percent / 100)} {percent}%"
            print(line, end="", file=sys.stderr, flush=True)
        elif self._is_logged and percent // _LOGGED_STEP > self._shown // _LOGGED_STEP:
            warn(f"{self._verb}: {percent}%")
        self._shown = percent
