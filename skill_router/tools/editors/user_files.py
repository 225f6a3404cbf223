"""Change a file of the user's that another program may be writing at the same time."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from skill_router.base import files
from skill_router.base.errors import RouterError

_ATTEMPTS = 10
_T = TypeVar("_T")


class FileChanged(RouterError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path}: another program keeps changing it, so it was left alone. "
            "Close that program and run this again."
        )


def edit(
    path: str, change: Callable[[bytes], bytes], limit: int, new_file_mode: int = 0o644
) -> bool:
    """Replace a file's bytes with `change` of them, and return whether they differ.

    A missing file counts as empty. `change` is called again if the file changes meanwhile.
    """

    def attempt() -> bool:
        old = read(path, limit)
        new = change(old or b"")
        if new == (old or b""):
            return False
        replace(path, old, new, new_file_mode)
        return True

    return starting_over(attempt)


def starting_over(attempt: Callable[[], _T]) -> _T:
    """Return the result of `attempt`, which is repeated a few times if it raises FileChanged."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except FileChanged:
            continue
    return attempt()


def read(path: str, limit: int) -> bytes | None:
    """Return the file's bytes, or None if there is no file."""
    return files.read_bytes(path, limit) if os.path.exists(path) else None


def replace(path: str, old: bytes | None, new: bytes, new_file_mode: int = 0o644) -> None:
    """Write `new`, or raise FileChanged if the file no longer holds `old` (None: no file)."""
    files.write_user_file(path, new, new_file_mode, guard=lambda: _holding(path, old))


def delete(path: str, old: bytes) -> None:
    """Delete the file, or raise FileChanged if it no longer holds `old`."""
    with _holding(path, old):
        os.unlink(os.path.realpath(path))


@contextmanager
def _holding(path: str, old: bytes | None) -> Iterator[None]:
    """Check the file just before the block replaces it, and the replaced file just after."""
    if read(path, files.MAX_JSON_BYTES) != old:
        raise FileChanged(path)
    if old is None or sys.platform == "win32":  # which cannot replace an open file
        yield
        return
    with open(path, "rb") as replaced:
        mode = os.fstat(replaced.fileno()).st_mode & 0o777
        yield
        last = replaced.read()
    if last != old:
        files.write_user_file(path, last, mode)
        raise FileChanged(path)
