"""Replace several folders and files as one change.

Everything is written to a staging folder first, then renamed into place, so each path is whole at
every moment and a full disk stops the change before it starts. A journal lets the next command
undo a change that was killed between two renames. It lives with the user's state, not in the
project, where anyone could commit one.
"""

import ctypes
import errno
import hashlib
import json
import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.add.plan.target import InstallTarget, fingerprint, is_plain_folder
from skill_router.tools.interaction import with_progress
from skill_router.tools.output import warn

JOURNAL_VERSION = 1
LOCK_WAIT_S = 300
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2
STAGING_NAME = ".skill-router-staging"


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
    """Take the target for this process alone, and undo any interrupted change."""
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
        if _undo_unfinished(target):
            warn(f"An interrupted change to {target.folder} was undone.")
        yield
    finally:
        lock.release()


@contextmanager
def _signals_as_ctrl_c() -> Iterator[None]:
    """Make a plain `kill` or a closed terminal act as Ctrl-C does, so the change is undone."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@_signals_as_ctrl_c()
def commit(plan: InstallPlan) -> None:
    """Carry out a plan, or raise ChangedMeanwhile with nothing changed. Call it inside `locked`.

    Only other copies of this program respect the lock, so each path is looked at again just before
    it is replaced.
    """
    target = plan.target
    documents = plan.documents()
    is_abandoned = False
    try:
        os.makedirs(target.folder, exist_ok=True)
        staging = _staging_folder(target)
        os.mkdir(staging)
        moves: list[_Move] = []
        changes = [c for c in plan.changes if c.files or is_plain_folder(target.path_of(c.name))]
        for change in with_progress("Preparing", changes):
            staged = os.path.join(staging, str(len(moves)))
            moves.append(_stage_folder(target.path_of(change.name), change, staged))
        for path, sha256, data in documents:
            staged = os.path.join(staging, str(len(moves)))
            moves.append(_stage_file(path, sha256, data, staged))
        moves = [move for move in moves if move.before != move.after]
        journal = {"version": JOURNAL_VERSION, "moves": moves}
        files.write_private(_state_file(target, "json"), json.dumps(journal).encode())
        for move in moves:
            if fingerprint(move.live) != move.before:
                is_abandoned = True
                raise ChangedMeanwhile(move.live)
            if move.is_folder:
                swap(move.staged, move.live)
            else:
                put(move.staged, move.live, move.after)
    except OSError as error:
        raise RouterError(
            f"{target.folder}: cannot be written ({error.strerror or error}), so nothing was "
            "changed. Check its permissions and the free disk space."
        ) from error
    finally:
        _undo_unfinished(target, abandon=is_abandoned)


def _undo_unfinished(target: InstallTarget, *, abandon: bool = False) -> bool:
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
    """Put back what was there. A path that someone has changed since is theirs, and stays."""
    backup = f"{move.staged}.old"
    if move.is_folder:
        if os.path.lexists(backup):  # killed half way through a swap
            gap = move.staged if os.path.lexists(move.live) else move.live
            os.rename(backup, gap)
        if fingerprint(move.live) == move.after and fingerprint(move.staged) == move.before:
            swap(move.staged, move.live)
    elif fingerprint(move.live) == move.after and fingerprint(backup) == move.before:
        put(backup, move.live, move.before)


def _stage_folder(live: str, change: SkillChange, staged: str) -> _Move:
    """Write what the folder is to hold, with the user's own files. With nothing, it goes."""
    for path, file in change.files.items():
        mode = 0o755 if file.executable else 0o644
        _write(os.path.join(staged, path), file.data, mode)
    for path in change.kept:
        original = os.path.join(live, path)
        copy = os.path.join(staged, path)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if stat.S_ISDIR(os.lstat(original).st_mode):
            os.mkdir(copy)
        else:
            shutil.copy2(original, copy, follow_symlinks=False)
    if fingerprint(live) != change.local.fingerprint:
        raise ChangedMeanwhile(live)
    return _Move(True, live, staged, change.local.fingerprint, fingerprint(staged))


def _stage_file(path: str, before: str, data: bytes | None, staged: str) -> _Move:
    """Write what the file is to hold, and a copy to go back to. With None, it goes."""
    live = os.path.realpath(path)  # so that a link stays a link
    if data is not None:
        _write(staged, data, 0o644)
    if os.path.exists(live):
        shutil.copy2(live, f"{staged}.old")
        if data is not None:
            shutil.copymode(live, staged)
    if fingerprint(live) != before:
        raise ChangedMeanwhile(path)
    return _Move(False, live, staged, before, fingerprint(staged))


def _write(path: str, data: bytes, mode: int) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb", opener=partial(os.open, mode=mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _staging_folder(target: InstallTarget) -> str:
    """Return a place beside the skills, where no host looks; among them if renames need it."""
    folder = os.path.realpath(target.folder)
    parent = os.path.dirname(folder)
    if os.path.ismount(folder) or not os.access(parent, os.W_OK):
        return os.path.join(folder, STAGING_NAME)
    return os.path.join(parent, f"{STAGING_NAME}-{os.path.basename(folder)}")


def _state_file(target: InstallTarget, suffix: str) -> str:
    name = hashlib.sha256(os.fsencode(os.path.realpath(target.folder))).hexdigest()[:16]
    return os.path.join(places.state_dir(), "installs", f"{name}.{suffix}")


def put(staged: str, live: str, sha256: str) -> None:
    """Replace a file with the staged one, or delete it if that one's `sha256` is empty."""
    if not sha256:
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
    first = os.fsencode(one)
    second = os.fsencode(other)
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(first, second, _RENAME_EXCHANGE)
