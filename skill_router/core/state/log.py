"""Append to the local log, and keep the last crash. Never fails: a prompt matters more.

The log is JSON Lines, and every line has `version`, `time` and `event`.
"""

from __future__ import annotations

import os
import time

from skill_router import __version__
from skill_router.base import files, places, quickjson
from skill_router.base.locks import Lock
from skill_router.base.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT_VERSION = 1
MAX_LOG_BYTES = 2 << 20  # for each of the log and its predecessor
MISSED_DEADLINE = "deadline_missed"


def log_files() -> tuple[str, str]:
    """Older first."""
    folder = places.state_dir()
    return os.path.join(folder, "log.1.jsonl"), os.path.join(folder, "log.jsonl")


def log_event(fields: dict[str, Any]) -> None:
    older, path = log_files()
    line = quickjson.dumps({"version": FORMAT_VERSION, "time": round(time.time(), 3), **fields})
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | files.BINARY | files.NO_WAIT
    try:
        files.make_private_dir(os.path.dirname(path))
        # One appending write, so that concurrent hooks never interleave within a line.
        with open(os.open(path, flags, 0o600), "ab", buffering=0) as log:
            log.write(f"{line}\n".encode())
            size = log.tell()
        if size > MAX_LOG_BYTES:
            with Lock(f"{path}.lock") as lock:
                if lock.held and os.path.getsize(path) > MAX_LOG_BYTES:
                    os.replace(path, older)
    except OSError:
        pass


def missed_deadline(
    host: str, kind: str, session: str, project: str, late: tuple[str, ...] = ()
) -> None:
    """An event of this `kind` ran out of time, or was answered without the `late` folders."""
    where = {"host": host, "session": session[:200], "project": project}
    log_event({"event": MISSED_DEADLINE, "kind": kind, **where, "late": late})


def crash_file() -> str:
    return os.path.join(places.state_dir(), "last-error.txt")


def record_crash(error: BaseException, *, with_message: bool = True) -> str:
    """Keep a failure's traceback for `doctor`. Return its path, or "" if it cannot be written.

    The hook leaves the exception's message out, since that can quote the prompt.
    """
    import traceback

    frames = "".join(traceback.format_tb(error.__traceback__))
    message = f": {redact(str(error)[:2000])}" if with_message else ""
    text = f"skill-router {__version__}\n{frames}{type(error).__name__}{message}\n"
    try:
        files.write_private(crash_file(), text.encode("utf-8", "backslashreplace"))
    except OSError:
        return ""
    return crash_file()
