"""The limits of a detached job, which nobody is waiting for and so nobody would stop."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time

LONGEST_S = 900.0
LONGEST_STALL_S = 60.0
MOST_BYTES = 1 << 30
_CHECK_EVERY_S = 0.2

_last_progress = [0.0]


def impose(
    longest_s: float = LONGEST_S,
    longest_stall_s: float = LONGEST_STALL_S,
    most_bytes: int = MOST_BYTES,
) -> None:
    """End this process if it runs too long, goes too long without progress, or grows too large."""
    ends = time.monotonic() + longest_s
    note_progress()
    if sys.platform != "win32":
        import resource

        # The system enforces these even while a call that holds the interpreter's lock runs away.
        for kind, most in (
            (resource.RLIMIT_DATA, most_bytes),
            (resource.RLIMIT_CPU, int(longest_s) + 1),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError, OSError):  # it is lower already
                resource.setrlimit(kind, (most, most))

    def watch() -> None:
        while time.monotonic() < min(ends, _last_progress[0] + longest_stall_s):
            if _is_larger_than(most_bytes):
                break
            time.sleep(_CHECK_EVERY_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def note_progress() -> None:
    """A job that may take longer than LONGEST_STALL_S calls this as it goes."""
    _last_progress[0] = time.monotonic()


def _is_larger_than(most_bytes: int) -> bool:
    """For the systems that do not enforce RLIMIT_DATA."""
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > most_bytes
    if sys.platform == "win32":
        return sys.getallocatedblocks() * 64 > most_bytes  # at the usual size of a Python object
    return False
