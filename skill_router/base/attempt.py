"""Calls that may never return, such as those that touch a dead network drive."""

from __future__ import annotations

import _thread
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

FOR_EVER = float("inf")


def attempt(call: Callable[[], T], deadline: float) -> T | None:
    """What `call` returns or raises; None if it has done neither by `deadline` (monotonic).

    A system call cannot be interrupted, so a late one is left behind in its thread.
    """
    if deadline == FOR_EVER:
        return call()
    results: list[T] = []
    errors: list[BaseException] = []
    running = _thread.allocate_lock()
    running.acquire()

    def run() -> None:
        try:
            results.append(call())
        except BaseException as error:
            errors.append(error)
        running.release()

    try:
        _thread.start_new_thread(run, ())
    except RuntimeError:  # no thread to be had
        return call()
    running.acquire(timeout=max(deadline - time.monotonic(), 0))
    if errors:
        raise errors[0]
    return results[0] if results else None
