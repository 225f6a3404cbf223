"""What goes wrong, in words that a user can act on, and which reads the system has refused."""

from __future__ import annotations

from skill_router.base.record import Record

SAVE_AS_UTF8 = "Save it as UTF-8."
_watchers: list[ReadFailures] = []


class RouterError(Exception):
    """A failure whose message names the file, the cause and the remedy. Commands exit 1."""


class UsageError(RouterError):
    """The command line itself is wrong. Commands exit 2."""


class Problem(Record):
    """A fault in a user's file that costs only the faulty part."""

    path: str
    line: int
    message: str
    severity: str = "error"  # or "warning"

    @property
    def needs_telling(self) -> bool:
        """Whether the hook mentions it. Of the warnings, only misread text does unseen harm."""
        return self.severity == "error" or self.message.endswith(SAVE_AS_UTF8)

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}"


def did_you_mean(word: str, known: list[str]) -> str:
    """A sentence to append to a message about an unknown word, or nothing."""
    import difflib

    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower()[:100], by_lower, n=1, cutoff=0.7)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""


class ReadFailures:
    """`with ReadFailures() as failures:` collects each path that fails meanwhile, and the cause.

    Most readers turn such an error into a default, which a cache cannot tell from a result. The
    error may pass while the file, and so its stamp, stays the same.
    """

    def __init__(self) -> None:
        self.causes: dict[str, str] = {}

    def __enter__(self) -> ReadFailures:
        _watchers.append(self)
        return self

    def __exit__(self, *_exception: object) -> None:
        _watchers.remove(self)


def note_failure(path: str, error: Exception) -> None:
    """Tell the watchers. That a path is missing or malformed is a fact, not a failure."""
    is_fact = isinstance(error, (FileNotFoundError, NotADirectoryError, IsADirectoryError))
    if isinstance(error, OSError) and not is_fact:
        for watcher in tuple(_watchers):
            watcher.causes[path] = error.strerror or str(error)
