"""Calls that may never return, such as those that touch a dead network drive."""

from __future__ import annotations

import _thread
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    K = TypeVar("K")
    T = TypeVar("T")

FOR_EVER = float("inf")

_patience_s = FOR_EVER


def set_patience(seconds: float) -> None:
    """Set how long `attempt_each` waits in this process. A person's command waits for ever."""
    global _patience_s
    _patience_s = seconds


def attempt_each(call: Callable[[K], T], keys: Sequence[K]) -> dict[K, T]:
    """Return what `call` gives for each key, leaving out those for which it is slow.

    One thread tries them in turn. Only if it is held up does each of the rest get its own.
    """
    results: dict[K, T] = {}

    def run(some: Sequence[K]) -> None:
        for key in some:
            results[key] = call(key)

    attempt(lambda: run(keys), time.monotonic() + _patience_s)
    if rest := [key for key in keys if key not in results]:
        from threading import Thread

        threads = [Thread(target=run, args=([key],), daemon=True) for key in rest]
        for thread in threads:
            thread.start()
        deadline = time.monotonic() + _patience_s
        for thread in threads:
            thread.join(deadline - time.monotonic())
    return {key: results[key] for key in keys if key in results}


def within(seconds: float, call: Callable[[], T]) -> T:
    """Return what `call` returns, or raise TimeoutError if it takes longer than that.

    A socket's own timeout covers neither name lookup nor a reply that trickles.
    """
    if seconds > 0:
        results = attempt(lambda: [call()], time.monotonic() + seconds)
        if results:
            return results[0]
    raise TimeoutError


def attempt(call: Callable[[], T], deadline: float) -> T | None:
    """Return or raise what `call` does, or return None if it is not done by `deadline` (monotonic).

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
    seconds_left = max(deadline - time.monotonic(), 0)
    running.acquire(timeout=min(seconds_left, _thread.TIMEOUT_MAX))
    if errors:
        raise errors[0]
    return results[0] if results else None
