"""Short-lived locks for the warm path, where importing filelock would cost five interpreter starts.

The system releases a lock when its holder dies, so none is ever stale.
"""

from __future__ import annotations

import os
import sys
import time

from skill_router.base.files import make_private_dir


class Lock:
    """`with Lock(path, wait_s) as lock:` always enters; `lock.held` says whether it was had."""

    def __init__(self, path: str, wait_s: float = 0.0) -> None:
        self._path = path
        self._wait_s = wait_s
        self.descriptor = -1
        self.held = False
        self.busy = False  # someone else has it, as opposed to a disk that takes no locks

    def __enter__(self) -> Lock:
        deadline = time.monotonic() + self._wait_s
        try:
            make_private_dir(os.path.dirname(self._path))
            self.descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
            while not _try_lock(self.descriptor):
                if time.monotonic() >= deadline:
                    self.busy = True
                    return self
                time.sleep(0.01)
            self.held = True
        except OSError:
            pass
        return self

    def __exit__(self, *_exception: object) -> None:
        # Closing, not unlocking: a child that was handed the descriptor goes on holding the lock.
        if self.descriptor >= 0:
            os.close(self.descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
