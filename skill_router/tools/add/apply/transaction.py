"""Replace several folders and files as one change.

Everything is written to a staging folder first, then renamed into place, so each path is whole at
every moment and a full disk stops the change before it starts. A journal lets the next command
undo a change that was killed between two renames. It lives with the user's state, not in the
project, where anyone could commit one.
"""

from __future__ import annotations

import ctypes
import errno
import hashlib
import json
import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.terminal import warn
from skill_router.tools.add.plan.target import InstallTarget, is_plain_folder
from skill_router.tools.add.sources.tree import FileContent, walk
from skill_router.tools.interaction import with_progress

JOURNAL_VERSION = 1
LOCK_WAIT_S = 300
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2
STAGING_NAME = ".skill-router-staging"


@dataclass(frozen=True)
class NewFolder:
    """What a skill's folder is to hold. With nothing, it goes."""

    path: str
    written: Mapping[str, FileContent]
    carried_over: Sequence[str] = ()


class _Move(NamedTuple):
    is_folder: bool
    live: str
    staged: str
    before: str  # fingerprints, "" for absent
    after: str


class ChangedMeanwhile(RouterError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path}: another program keeps changing it, so nothing was changed. Run this again."
        )


@contextmanager
def locked(target: InstallTarget) -> Iterator[None]:
    """Exclusive use of the target, with any interrupted change undone."""
    path = _state_file(target, "lock")
    files.make_private_dir(os.path.dirname(path))
    lock = FileLock(path, mode=0o600)
    try:
        try:
            lock.acquire(timeout=2)
        except Timeout:
            warn(f"Waiting for another skill-router to finish with {target.folder}")
            lock.acquire(timeout=LOCK_WAIT_S)
    except Timeout:
        raise RouterError(f"{target.folder}: is still being changed. Try again later.") from None
    try:
        if _settle(target):
            warn(f"An interrupted change to {target.folder} was undone.")
        yield
    finally:
        lock.release()


@contextmanager
def _stopping_gently() -> Iterator[None]:
    """A plain `kill` or a closed terminal then acts as Ctrl-C does, and the change is undone."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@_stopping_gently()
def commit(
    target: InstallTarget,
    folders: list[NewFolder],
    documents: dict[str, bytes | None],
    expected: Mapping[str, str],
) -> None:
    """Change the paths in the order given; None deletes a document. Call it inside `locked`.

    `expected` has each path's fingerprint from when it was read. Only other copies of this program
    respect the lock, so each path is looked at again just before it is replaced.
    """
    is_abandoned = False
    try:
        moves = _stage(target, folders, documents, expected)
        journal = {"version": JOURNAL_VERSION, "moves": moves}
        files.write_private(_state_file(target, "json"), json.dumps(journal).encode())
        for move in moves:
            if fingerprint(move.live) != move.before:
                is_abandoned = True
                raise ChangedMeanwhile(move.live)
            if move.is_folder:
                swap(move.staged, move.live)
            else:
                put(move.staged if move.after else None, move.live)
    except OSError as error:
        raise RouterError(
            f"{target.folder}: cannot be written ({error.strerror or error}), so nothing was "
            "changed. Check its permissions and the free disk space."
        ) from error
    finally:
        _settle(target, abandon=is_abandoned)


def _stage(
    target: InstallTarget,
    folders: list[NewFolder],
    documents: dict[str, bytes | None],
    expected: Mapping[str, str],
) -> list[_Move]:
    os.makedirs(target.folder, exist_ok=True)
    staging = _staging_folder(target)
    os.mkdir(staging)
    moves: dict[str, _Move] = {}
    for folder in with_progress("Preparing", folders):
        moves[folder.path] = _stage_folder(folder, os.path.join(staging, str(len(moves))))
    for path, data in documents.items():
        moves[path] = _stage_file(path, data, os.path.join(staging, str(len(moves))))
    for path, move in moves.items():
        if move.before != expected[path]:
            raise ChangedMeanwhile(path)
    return [move for move in moves.values() if move.before != move.after]


def _settle(target: InstallTarget, *, abandon: bool = False) -> bool:
    """Undo the journal's change unless it is complete, and clear up. True if it was undone."""
    path = _state_file(target, "json")
    journal = files.read_json_object(path)
    rows = journal["moves"] if journal.get("version") == JOURNAL_VERSION else []
    moves = [_Move._make(row) for row in rows]
    unfinished = bool(moves) and (abandon or fingerprint(moves[-1].live) == moves[-1].before)
    if unfinished:
        for move in reversed(moves):
            _undo(move)
    files.remove_quietly(path)
    if os.path.isdir(target.folder):
        files.remove_quietly(_staging_folder(target))  # if it is a link
        shutil.rmtree(_staging_folder(target), ignore_errors=True)
    return unfinished


def _undo(move: _Move) -> None:
    """A path that someone has changed since is theirs, and stays."""
    backup = f"{move.staged}.old"
    if move.is_folder:
        if os.path.lexists(backup):  # killed half way through a swap
            os.rename(backup, move.staged if os.path.lexists(move.live) else move.live)
        if (fingerprint(move.live), fingerprint(move.staged)) == (move.after, move.before):
            swap(move.staged, move.live)
    elif fingerprint(move.live) == move.after and fingerprint(backup) == move.before:
        put(backup if move.before else None, move.live)


def _stage_folder(folder: NewFolder, staged: str) -> _Move:
    for path, file in folder.written.items():
        _write(os.path.join(staged, path), file.data, 0o755 if file.executable else 0o644)
    for path in folder.carried_over:
        original, copy = os.path.join(folder.path, path), os.path.join(staged, path)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if stat.S_ISDIR(os.lstat(original).st_mode):
            os.mkdir(copy)
        else:
            shutil.copy2(original, copy, follow_symlinks=False)
    return _Move(True, folder.path, staged, fingerprint(folder.path), fingerprint(staged))


def _stage_file(path: str, data: bytes | None, staged: str) -> _Move:
    live = os.path.realpath(path)  # so that a link stays a link
    if data is not None:
        _write(staged, data, 0o644)
    if os.path.exists(live):
        shutil.copy2(live, f"{staged}.old")
        if data is not None:
            shutil.copymode(live, staged)
    return _Move(False, live, staged, fingerprint(live), fingerprint(staged))


def _write(path: str, data: bytes, mode: int) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb", opener=partial(os.open, mode=mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def fingerprint(path: str) -> str:
    """A value that survives a rename, but no edit; "" for nothing. A file's is its SHA-256."""
    if not os.path.exists(path):
        return ""
    if os.path.isfile(path):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    if not is_plain_folder(path):
        return "other"
    listing = [(name, s.st_ino, s.st_size, s.st_mtime_ns) for name, s in walk(path)]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


def _staging_folder(target: InstallTarget) -> str:
    """Beside the skills, where no host looks; among them if a rename from there would fail."""
    folder = os.path.realpath(target.folder)
    parent = os.path.dirname(folder)
    if os.path.ismount(folder) or not os.access(parent, os.W_OK):
        return os.path.join(folder, STAGING_NAME)
    return os.path.join(parent, f"{STAGING_NAME}-{os.path.basename(folder)}")


def _state_file(target: InstallTarget, suffix: str) -> str:
    name = hashlib.sha256(os.fsencode(os.path.realpath(target.folder))).hexdigest()[:16]
    return os.path.join(places.state_dir(), "installs", f"{name}.{suffix}")


def put(staged: str | None, live: str) -> None:
    if staged is None:
        Path(live).unlink(missing_ok=True)
        return
    try:
        files.rename(staged, live)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        files.write_user_file(live, Path(staged).read_bytes())


def swap(staged: str, live: str) -> None:
    """Exchange two folders, either of which may be absent."""
    if not os.path.lexists(live):
        files.rename(staged, live)
    elif not os.path.lexists(staged):
        files.rename(live, staged)
    elif not _exchange(staged, live):
        files.rename(live, f"{staged}.old")
        files.rename(staged, live)
        files.rename(f"{staged}.old", staged)


def _exchange(one: str, other: str) -> bool:
    """Swap in one step, so that the skill is never missing. False where the system cannot."""
    if sys.platform == "win32":
        return False
    libc = ctypes.CDLL(None)
    first, second = os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(first, second, _RENAME_EXCHANGE)
