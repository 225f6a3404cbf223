"""Reads that the system refused, noted so that their outcome is not cached as the truth.

Most readers turn such an error into a default or a message, which a cache cannot tell from a
result. The error may pass while the file, and so its stamp, stays the same.
"""

from __future__ import annotations

_watchers: list[ReadFailures] = []


class ReadFailures:
    """`with ReadFailures() as failures:` collects each path that fails meanwhile, and the cause."""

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
