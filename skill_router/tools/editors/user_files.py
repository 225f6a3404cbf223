"""Change a file of the user's that another program may be writing at the same time."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import ParamSpec, TypeVar

from skill_router.base import files
from skill_router.base.errors import RouterError

_ATTEMPTS = 10
_P = ParamSpec("_P")
_T = TypeVar("_T")


class FileChanged(RouterError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path}: another program keeps changing it, so it was left alone. "
            "Close that program and run this again."
        )


def retried(attempt: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make a function start over, a few times, if it raises FileChanged."""

    def run(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        for _ in range(_ATTEMPTS - 1):
            with suppress(FileChanged):
                return attempt(*args, **kwargs)
        return attempt(*args, **kwargs)

    return run


@retried
def edit(
    path: str, change: Callable[[bytes], bytes], limit: int, new_file_mode: int = 0o644
) -> bool:
    """Replace a file's bytes with `change` of them, and return whether they differ.

    A missing file counts as empty. `change` is called again if the file changes meanwhile.
    """
    old = read(path, limit)
    new = change(old or b"")
    if new == (old or b""):
        return False
    replace(path, old, new, new_file_mode)
    return True


def write_text(path: str, text: str) -> None:
    edit(path, lambda _: text.encode(), files.MAX_JSON_BYTES)


def read_text(path: str) -> str:
    """Return the file's text, or "" if it cannot be read."""
    return files.read_or_nothing(path).decode("utf-8", "replace")


def read(path: str, limit: int = files.MAX_JSON_BYTES) -> bytes | None:
    """Return the file's bytes, or None if there is no file."""
    return files.read_bytes(path, limit) if os.path.exists(path) else None


def replace(path: str, old: bytes | None, new: bytes, new_file_mode: int = 0o644) -> None:
    """Write `new`, or raise FileChanged if the file no longer holds `old` (None: no file)."""
    files.write_user_file(path, new, new_file_mode, guard=lambda: _holding(path, old))


def delete(path: str, old: bytes) -> None:
    """Delete the file, or raise FileChanged if it no longer holds `old`."""
    with _holding(path, old):
        os.unlink(os.path.realpath(path))


def remove_empty_folders(*folders: str | os.PathLike[str]) -> None:
    """Remove the folders in turn, and stop at the first that cannot be."""
    with suppress(OSError):
        for folder in folders:
            os.rmdir(folder)


@contextmanager
def _holding(path: str, old: bytes | None) -> Iterator[None]:
    """Check the file just before the block replaces it, and the replaced file just after."""
    if read(path) != old:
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
