"""Keep the traceback of the last unexpected failure where `doctor` and a bug report can find it."""

from __future__ import annotations

import os

from skill_router import __version__
from skill_router.base import files, places
from skill_router.base.redact import redact


def crash_file() -> str:
    return os.path.join(places.state_dir(), "last-error.txt")


def record(error: BaseException, *, with_message: bool = True) -> str:
    """Returns the file's path, or "" if it cannot be written.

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
