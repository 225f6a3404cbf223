"""Processes that share a large build.

`multiprocessing` would fork a caller that may have threads, or import its main script again.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from skill_router.base import places

Job = tuple[Any, ...]  # the arguments of one call

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # a build makes many, and hardly any cycles
_BOOT = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve()"


class Workers:
    """A worker ends when its input does, so none outlives this process by more than one job."""

    def __init__(self, count: int) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        command = [sys.executable, "-I", "-c", _BOOT, os.path.dirname(places.PACKAGE)]
        with contextlib.suppress(OSError):  # fewer workers, or none, cost only time
            for _ in range(count):
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                self._processes.append(process)
                self._idle.put(process)

    def starmap(self, function: Callable[..., Any], jobs: Iterable[Job]) -> Iterator[Any]:
        """Yield the outcomes in the order of the jobs. Only a few of either are held at once."""
        if not self._processes:
            for job in jobs:
                yield function(*job)
            return
        pending: deque[tuple[Job, Future[Any]]] = deque()

        def oldest() -> Any:
            job, future = pending.popleft()
            # What killed a worker is raised here, if it was the job's fault.
            return future.result() or function(*job)

        threads = ThreadPoolExecutor(len(self._processes))
        try:
            for job in jobs:
                pending.append((job, threads.submit(self._ask, function, job)))
                if len(pending) > len(self._processes) + 1:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            with contextlib.suppress(OSError), process:  # closes its pipes, and waits
                pass

    def _ask(self, function: Callable[..., Any], job: Job) -> Any:
        """Return an idle worker's outcome for the job, or None if the worker has died."""
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, job), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            process.kill()
            return None
        finally:
            self._idle.put(process)


def serve() -> None:
    """Answer each job on stdin. This is all that a worker does."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, job = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*job), sys.stdout.buffer)
        sys.stdout.buffer.flush()
