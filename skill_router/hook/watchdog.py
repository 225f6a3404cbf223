"""The hook's hard deadline."""

from __future__ import annotations

import _thread
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LOCAL_DEADLINE_S = 1.6  # two seconds, less a busy machine's time to start the interpreter
_LONGEST_DEADLINE_S = 14.0  # the host gives up at 15
_ANSWERING_S = 0.4
_LAST_WORDS_S = 0.3


def _allowed_seconds() -> float:
    """Not a setting: the deadline must hold before any file is read."""
    try:
        seconds = float(os.environ.get("SKILL_ROUTER_DEADLINE_S", ""))
    except ValueError:
        return LOCAL_DEADLINE_S
    return seconds if LOCAL_DEADLINE_S < seconds <= _LONGEST_DEADLINE_S else LOCAL_DEADLINE_S


class Watchdog:
    """Ends the process silently at its deadline, even from inside a blocked read."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.deadline = self.started + _allowed_seconds()
        # When to stop waiting for locks and reading skills, and answer with what there is.
        self.waiting_ends = self.deadline - _ANSWERING_S
        self.on_expiry: Callable[[], object] = lambda: None
        # Held while the output is written, so that it is not cut off half way.
        self.writing = _thread.allocate_lock()
        try:
            _thread.start_new_thread(self._watch, ())
        except RuntimeError:
            pass  # no thread to be had; the host's own timeout remains

    def _watch(self) -> None:
        while (left := self.deadline - time.monotonic()) > 0:
            time.sleep(min(left, 60))
        self.writing.acquire(timeout=0.2)
        try:
            # In a thread of its own, since whatever blocks the hook may block this too.
            _thread.start_new_thread(self._expire, ())
            time.sleep(_LAST_WORDS_S)
        finally:
            os._exit(0)

    def _expire(self) -> None:
        try:
            self.on_expiry()
        finally:
            os._exit(0)
