"""Remove from the cache what nothing will read again."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Callable
from typing import TypeVar

from skill_router.base import cache, files, places
from skill_router.base.attempt import attempt
from skill_router.base.locks import Lock
from skill_router.base.told import begin_sweep
from skill_router.core.skills.index.source_index import read_table, remove_unused

T = TypeVar("T")

_DAY_S = 24 * 3600
# Another release, or this one under another Python, may still be using the folder.
FOREIGN_GRACE_S = 3 * _DAY_S
_UNUSED_S = 60 * _DAY_S
_UNFINISHED_S = 3600
_STAT_WAIT_S = 1.0
# What `cache.path_for` names, with the segments, locks and unfinished writes that go with it.
_CACHE_FILE = re.compile(r"([a-z_-]+-[0-9a-f]{16}|indexing(?=\.lock$))(\..+)?")


def prune_cache(foreign_grace_s: float = FOREIGN_GRACE_S) -> int:
    """Remove what is of a folder that is gone, of another release or long unused; count the files.

    A file that this release cannot read is spared if it was used within `foreign_grace_s`.
    """
    folder = places.cache_dir()
    families: dict[str, list[str]] = {}  # our files, by the table or value that they belong to
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if match := _CACHE_FILE.fullmatch(name):
                families.setdefault(match[1], []).append(os.path.join(folder, name))
    if not families:
        return 0
    now = begin_sweep(os.path.join(folder, "pruned-last"))
    removed = 0
    for head, paths in families.items():
        path = os.path.join(folder, head)
        if head.startswith("index-") or f"{path}.lock" in paths:
            _prune_locked(path, paths, foreign_grace_s, now)
        else:
            _prune_value(path, paths, foreign_grace_s, now)
        removed += sum(not os.path.lexists(file) for file in paths)
    return removed


def _prune_locked(path: str, paths: list[str], foreign_grace_s: float, now: float) -> None:
    """Prune an index or a job's lock. The lock is taken only if there is something to remove."""
    idle_s = min(_idle_s(file, now) for file in paths)
    is_index = os.path.basename(path).startswith("index-")
    table = _read_unnoticed(path, read_table) if is_index else None
    if table is None:
        is_unused = idle_s >= foreign_grace_s
        has_strays = False
    else:
        is_unused = idle_s >= _UNUSED_S or all(map(_is_gone, table.folders))
        has_strays = sum(file.endswith((".segment", ".tmp")) for file in paths) > len(table.parts)
    if not is_unused and not has_strays:
        return
    with Lock(f"{path}.lock") as lock:
        if lock.held and is_unused:
            for file in (*paths, f"{path}.lock"):
                files.remove_quietly(file)
        elif lock.held:
            remove_unused(path)


def _prune_value(path: str, paths: list[str], foreign_grace_s: float, now: float) -> None:
    idle_s = _idle_s(path, now)
    stored = _read_unnoticed(path, cache.read)
    owner = _owner_of(stored)
    longest_idle_s = foreign_grace_s if stored is None else _UNUSED_S
    if idle_s >= longest_idle_s or (owner and _is_gone(owner)):
        files.remove_quietly(path)
    for file in paths:
        if file.endswith(".tmp") and _idle_s(file, now) > _UNFINISHED_S:
            files.remove_quietly(file)


def _read_unnoticed(path: str, read: Callable[[str], T]) -> T | None:
    """Return `read(path)` and put the access time back, or pruning would count as a use."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    value = read(path)
    with contextlib.suppress(OSError):
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return value


def _idle_s(path: str, now: float) -> float:
    """Return the time since the file was read or written; for ever if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return float("inf")
    return max(now - max(status.st_atime, status.st_mtime), 0)


def _is_gone(path: str) -> bool:
    """Whether it is surely gone, and not just out of reach, as on a dead network drive."""

    def is_missing() -> bool:
        try:
            os.stat(path)
        except OSError as error:
            return isinstance(error, (FileNotFoundError, NotADirectoryError))
        return False

    return bool(attempt(is_missing, time.monotonic() + _STAT_WAIT_S))


def _owner_of(stored: object) -> str:
    """The path that a value stored as `cache.remembered` stores it belongs to; "" if there is none.

    A key that is an absolute path is its own owner.
    """
    match stored:
        case (_, _, str(owner)) if owner:
            return owner
        case ((str(key), _), *_) if os.path.isabs(key):
            return key
    return ""
