"""Work that a prompt must not wait for, and its limits: nobody is there to stop it."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
import time

from skill_router.base import places, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Not DETACHED_PROCESS: a venv's python.exe starts the real one, which would then open a console.
_NO_WINDOW_IN_NEW_GROUP = 0x08000000 | 0x00000200
_BOOT = (
    "import importlib, json, sys; sys.path.insert(0, sys.argv[1]); "
    "from skill_router.base import detach; detach.impose_limits(); "
    "importlib.import_module(sys.argv[2]).run_detached(json.load(sys.stdin))"
)
LONGEST_S = 900.0
LONGEST_STALL_S = 60.0
MOST_BYTES = 1 << 30
_CHECK_EVERY_S = 0.2
_last_progress = 0.0


def start(module: str, job: Any, lock_descriptor: int = -1) -> bool:
    """Run `module.run_detached(job)` in a process that outlives this one; False if it cannot.

    The job travels on stdin because command lines are public. The child holds none of our
    streams, since a host waits for as long as anything keeps the hook's stdout open. Except on
    Windows, it keeps the lock behind `lock_descriptor` until it ends. `impose_limits` bounds its
    time and memory.
    """
    package_parent = os.path.dirname(places.PACKAGE)
    command = [sys.executable, "-I", "-c", _BOOT, package_parent, module]
    inherited: list[int] = []
    flags = 0
    if sys.platform == "win32":
        flags = _NO_WINDOW_IN_NEW_GROUP
    elif lock_descriptor >= 0:
        inherited.append(lock_descriptor)
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=inherited,
            start_new_session=True,
            creationflags=flags,
        )
        assert child.stdin is not None
        with child.stdin:
            child.stdin.write(quickjson.dumps(job).encode("ascii"))
    except OSError:
        return False
    return True


def impose_limits(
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
        while time.monotonic() < min(ends, _last_progress + longest_stall_s):
            if _is_larger_than(most_bytes):
                break
            time.sleep(_CHECK_EVERY_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def note_progress() -> None:
    """Show that the job is alive. One that may outlast LONGEST_STALL_S calls this as it goes."""
    global _last_progress
    _last_progress = time.monotonic()


def _is_larger_than(most_bytes: int) -> bool:
    """Whether this process has outgrown the limit, on a system that ignores RLIMIT_DATA."""
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > most_bytes
    if sys.platform == "win32":
        return sys.getallocatedblocks() * 64 > most_bytes  # at the usual size of a Python object
    return False
