"""Reading that cannot hang, and writing that cannot leave half a file."""

from __future__ import annotations

import os
import stat
import sys
import time

from skill_router.base import quickjson
from skill_router.base.errors import RouterError, note_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import AbstractContextManager
    from typing import Any

    Guard = Callable[[], AbstractContextManager[None]] | None

if sys.platform == "win32":
    BINARY, NO_WAIT = os.O_BINARY, 0
else:
    BINARY, NO_WAIT = 0, os.O_NONBLOCK  # without which opening a named pipe waits for its other end
MAX_JSON_BYTES = 8 << 20
_PAGE = 4096
_IN_USE_ERRORS = (5, 32)  # of Windows: access denied, and a sharing violation
_USER_FILE_WAIT_S = 2.0
_PRIVATE_FILE_WAIT_S = 0.1  # a prompt may be waiting


class UnreadableFile(RouterError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def stamp(path: str) -> int:
    """A number that changes whenever the file does; 0 if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return 0
    # ctime catches an edit that keeps the size and restores the modification time.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)) or 1


def read_bytes(path: str, limit: int) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY | BINARY | NO_WAIT)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableFile(path, "is not a regular file. Replace it with one.")
            if status.st_size > limit:
                raise UnreadableFile(path, f"is over the limit of {limit:,} bytes. Shorten it.")
            data = os.read(descriptor, status.st_size + 1)
            if len(data) == status.st_size:
                return data
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return data + file.readall()
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        note_failure(path, error)
        cause = getattr(error, "strerror", error)
        remedy = "Check the path and its permissions."
        raise UnreadableFile(path, f"cannot be read ({cause}). {remedy}") from error


def read_or_nothing(path: str, limit: int = MAX_JSON_BYTES) -> bytes:
    """Return a file that we only consult. One that cannot be read says nothing."""
    try:
        return read_bytes(path, limit)
    except UnreadableFile:
        return b""


def read_json_object(path: str) -> dict[str, Any]:
    """Return the object in a file that we only consult, or an empty one."""
    return quickjson.object_in(read_or_nothing(path))


def write_private(path: str, data: bytes) -> None:
    """Atomically write cache or state. Not synced: losing either to a power cut is harmless."""
    make_private_dir(os.path.dirname(path))
    _replace(path, data, 0o600, sync=False)


def rewrite_private_text(path: str, data: bytes) -> None:
    """As `write_private`, for short text that changes often and may end in spaces.

    Renaming a file over another makes ext4 start writing it to the disk, at ten times the price of
    overwriting. One page is written in one step, so that a kill leaves the old text or the new.
    A reader at that very moment may get some of each, and should read again.
    """
    if len(data) <= _PAGE and sys.platform != "win32":
        data = data.ljust(_PAGE)
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_NOFOLLOW | NO_WAIT)
            try:
                status = os.fstat(descriptor)
                is_private = status.st_nlink == 1 and not status.st_mode & 0o077
                if is_private and status.st_size == _PAGE and os.write(descriptor, data) == _PAGE:
                    return
            finally:
                os.close(descriptor)
        except OSError:
            pass  # it is not there yet, or must be replaced
    write_private(path, data)


def write_user_file(
    path: str, data: bytes, new_file_mode: int = 0o644, guard: Guard = None
) -> None:
    """Atomically write a file that the user owns, keeping its mode, and a symlink a symlink.

    The rename happens inside `guard`. To change what a file holds, use `user_files`.
    """
    target = os.path.realpath(path)
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        mode = stat.S_IMODE(os.stat(target).st_mode) if os.path.exists(target) else new_file_mode
        _replace(target, data, mode, sync=True, guard=guard)
    except OSError as error:
        fault = f"{path}: cannot be written ({error.strerror}), so it is unchanged."
        raise RouterError(f"{fault} {remedy_for(error)}") from error


def remedy_for(error: OSError) -> str:
    if getattr(error, "winerror", 0) in _IN_USE_ERRORS:
        return "Close any program that has it open, and check that it is not read-only."
    return "Check the path, its permissions and the free disk space."


def rename(old: str, new: str, guard: Guard = None, wait_s: float = _USER_FILE_WAIT_S) -> None:
    """Rename over `new`, inside `guard`. Windows refuses while a program has either one open.

    That is mostly a virus scanner, an indexer or another hook, which soon lets go.
    """
    deadline = time.monotonic() + wait_s
    while True:
        try:
            if guard is None:
                return os.replace(old, new)
            with guard():
                return os.replace(old, new)
        except OSError as error:
            if getattr(error, "winerror", 0) not in _IN_USE_ERRORS or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def make_private_dir(path: str) -> None:
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent != path:
            make_private_dir(parent)
        os.makedirs(path, 0o700, exist_ok=True)


def remove_quietly(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass


def _replace(path: str, data: bytes, mode: int, *, sync: bool, guard: Guard = None) -> None:
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(descriptor)
        if mode != 0o600:
            os.chmod(temporary, mode)
        rename(temporary, path, guard, _USER_FILE_WAIT_S if sync else _PRIVATE_FILE_WAIT_S)
    except BaseException:
        remove_quietly(temporary)
        raise
