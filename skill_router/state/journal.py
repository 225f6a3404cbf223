"""Write the local log and the last few traces. Never fails: a prompt matters more than its record.

The log is JSON Lines. Every line has `version`, `time` and `event`; a "route" line is a trace
without the prompt, its words or its candidates, unless DEBUG is on.
"""

from __future__ import annotations

import os
import time

from skill_router.base import files, places, quickjson
from skill_router.base.locks import Lock
from skill_router.base.redact import redact
from skill_router.settings import Settings
from skill_router.trace import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT_VERSION = 1
MAX_LOG_BYTES = 2 << 20  # for each of the log and its predecessor
KEPT_TRACES = 10


def log_files() -> tuple[str, str]:
    """Older first."""
    folder = places.state_dir()
    return os.path.join(folder, "log.1.jsonl"), os.path.join(folder, "log.jsonl")


def traces_dir() -> str:
    return os.path.join(places.state_dir(), "traces")


def record_trace(trace: Trace, settings: Settings, *, keep: bool = True) -> None:
    """`keep` gives it one of the few places that `explain --last` reads."""
    # A matched word may be part of a secret that the kept prompt no longer shows.
    said = trace.prompt.lower()
    full = _with_words(trace.as_dict(), said if "[removed]" in said else None)
    bare = {**_with_words(trace.as_dict(), ""), "prompt": ""}
    logged = full if settings.debug else {**bare, "route": {**bare["route"], "candidates": []}}
    log_event({"event": "route", **logged})
    if keep:
        _keep_trace(trace.id, full if settings.trace_prompts else bare)


def log_event(fields: dict[str, Any]) -> None:
    older, path = log_files()
    line = quickjson.dumps({"version": FORMAT_VERSION, "time": round(time.time(), 3), **fields})
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | files.BINARY | getattr(os, "O_NONBLOCK", 0)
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


def _with_words(trace: dict[str, Any], found_in: str | None) -> dict[str, Any]:
    """Keep only the matched words that occur in `found_in`, or with None all that are no key."""
    for holder in (*trace["steps"], *trace["route"]["candidates"]):
        holder["words"] = [
            word
            for word in holder["words"]
            if (len(word) < 16 or redact(word) == word) and (found_in is None or word in found_in)
        ]
    return trace


def _keep_trace(trace_id: str, trace: dict[str, Any]) -> None:
    folder = traces_dir()
    text = quickjson.dumps({"version": FORMAT_VERSION, **trace})
    try:
        files.write_private(os.path.join(folder, f"{trace_id}.json"), text.encode())
        for name in sorted(os.listdir(folder))[:-KEPT_TRACES]:
            files.remove_quietly(os.path.join(folder, name))
    except OSError:
        pass
