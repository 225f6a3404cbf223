"""What commands share at the terminal: warnings, long lists, questions and progress."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Self, TypeVar

from skill_router.base.errors import Problem, RouterError
from skill_router.base.terminal import one_line
from skill_router.tools.output import Styled, bar, say, warn

MANY = 10  # more skills than this get a progress line, and a summary in place of the details
_MANY_FOR_A_LOG = 50
_LOGGED_STEP = 25  # per cent
_CLEAR_LINE = "\r\x1b[K"

Item = TypeVar("Item")


def caution(text: str) -> None:
    warn(Styled("warning: ", "yellow"), text)


def warn_of(problems: Iterable[Problem]) -> None:
    for problem in problems:
        warn(Styled(f"{problem.severity}: ", "yellow"), str(problem))


def show_list(title: str, entries: Sequence[str | list[str]], most: int | None = None) -> None:
    """Print the first `most` entries under a title. An entry may be a line and its details."""
    if entries:
        say("\n", Styled(title, "bold"))
    for entry in entries[:most]:
        lines = [entry] if isinstance(entry, str) else entry
        say("  ", "\n    ".join(line.replace("\n", "\\n") for line in lines))
    if most and len(entries) > most:
        say(Styled(f"  and {len(entries) - most:,} more; --all lists them", "dim"))


def first_names(names: Sequence[str], most: int | None) -> str:
    """Return the first `most` names on one line, and how to see the rest."""
    shown = ", ".join(map(one_line, names[:most]))
    if most and len(names) > most:
        return f"{shown} and {len(names) - most:,} more; --all lists them"
    return shown


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def ask(question: str) -> str:
    """Return the answer in lower case. Raise RouterError if there is no terminal."""
    sys.stdout.flush()
    if not has_terminal():
        raise RouterError("Nothing was changed: there is no terminal to ask on. --yes answers.")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()


def require_yes(answer: str, refusal: str = "Nothing was changed.") -> None:
    if answer not in ("y", "yes"):
        raise RouterError(refusal)


def confirm(question: str, *, yes: bool) -> None:
    """Raise RouterError unless the user agrees, or has agreed with `--yes`."""
    sys.stdout.flush()
    if not yes:
        require_yes(ask(question))


class ProgressLine:
    """A bar on a terminal. Elsewhere, a line at each quarter if `is_logged`."""

    def __init__(self, verb: str, total: int = 0, *, is_logged: bool = False) -> None:
        self._verb = verb
        self._total = total
        self._done = 0
        self._shown = -1  # per cent; below zero, so that a job shows its start
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._is_logged = is_logged

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._is_live and self._shown >= 0:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def advance(self, amount: int) -> None:
        self._done += amount
        self.show(self._done, self._total)

    def show(self, done: int, total: int) -> None:
        percent = min(100, 100 * done // max(total, 1))
        if self._is_live and percent != self._shown:
            line = f"{self._verb} {bar(percent / 100)} {percent}%"
            print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
        elif self._is_logged and percent // _LOGGED_STEP != self._shown // _LOGGED_STEP:
            warn(f"{self._verb}: {percent}%")
        self._shown = percent


def with_progress(verb: str, items: Sequence[Item]) -> Iterator[Item]:
    """Yield the skills in `items`, under a progress line if they are many."""
    total = len(items)
    with ProgressLine(f"{verb} skills", total, is_logged=total > _MANY_FOR_A_LOG) as progress:
        for item in items:
            if total > MANY:
                progress.advance(1)
            yield item
