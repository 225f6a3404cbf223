"""Append to the local log, and keep the last few traces and the last crash. Never fails.

The log is JSON Lines, and every line has `version`, `time` and `event`. A "route" line is a trace
without the prompt, its words or its candidates, unless DEBUG is on.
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

    from skill_router.core.settings import Settings
    from skill_router.core.trace import Trace

FORMAT_VERSION = 1
MAX_LOG_BYTES = 2 << 20  # for each of the log and its predecessor
MISSED_DEADLINE = "deadline_missed"
KEPT_TRACES = 10  # of prompts, and as many again of the agent's own events
_ID_DIGITS = 15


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


def traces_dir(*, of_prompts: bool = True) -> str:
    """The agent's own events have another folder, so that they never push a prompt out."""
    return os.path.join(places.state_dir(), "traces" if of_prompts else "event-traces")


def record_trace(trace: Trace, settings: Settings, *, keep: bool = True) -> None:
    """`keep` gives it one of the few places that `explain --last` reads."""
    # A matched word may be part of a secret that the kept prompt no longer shows.
    said = trace.prompt.lower()
    full = _with_words(trace.as_dict(), said if "[removed]" in said else None)
    logged = full
    if not settings.debug:
        logged = _bare({**full, "route": {**full["route"], "candidates": []}})
    log_event({"event": "route", **logged})
    if keep:
        folder = traces_dir(of_prompts=trace.source == "prompt")
        _keep_trace(folder, trace.id, full if settings.trace_prompts else _bare(full))


def _bare(trace: dict[str, Any]) -> dict[str, Any]:
    """Return a copy that quotes nothing of the prompt."""
    route = {**trace["route"], "candidates": list(map(dict, trace["route"]["candidates"]))}
    copy = {**trace, "prompt": "", "route": route, "steps": list(map(dict, trace["steps"]))}
    return _with_words(copy, "")


def _with_words(trace: dict[str, Any], found_in: str | None) -> dict[str, Any]:
    """Keep only the matched words that occur in `found_in`, or with None all that are no key."""
    for holder in (*trace["steps"], *trace["route"]["candidates"]):
        holder["words"] = [
            word
            for word in holder["words"]
            if (len(word) < 16 or redact(word) == word) and (found_in is None or word in found_in)
        ]
    for candidate in trace["route"]["candidates"]:
        candidate["evidence"] = [_without_quote(line, found_in) for line in candidate["evidence"]]
    return trace


def _without_quote(evidence: str, found_in: str | None) -> str:
    """Evidence quotes the prompt only at its end, as in "you used it 6 times after 'ship it'"."""
    start, _, quote = evidence.partition(" after '")
    return evidence if quote and found_in is None and redact(quote) == quote else start


def _keep_trace(folder: str, trace_id: str, trace: dict[str, Any]) -> None:
    text = quickjson.dumps({"version": FORMAT_VERSION, **trace})
    try:
        files.make_private_dir(folder)
        name = _name_after(os.listdir(folder), trace_id)
        files.write_private(os.path.join(folder, name), text.encode())
        for name in sorted(os.listdir(folder))[:-KEPT_TRACES]:
            files.remove_quietly(os.path.join(folder, name))
    except OSError:
        pass


def _name_after(names: list[str], trace_id: str) -> str:
    """A file name that sorts last. The id does so itself, unless the clock was put back."""
    starts = [name[:_ID_DIGITS] for name in names]
    newest = max((start for start in starts if not start.strip("0123456789abcdef")), default="")
    if trace_id > newest:
        return f"{trace_id}.json"
    return f"{int(newest, 16) + 1:0{_ID_DIGITS}x}-{trace_id}.json"
