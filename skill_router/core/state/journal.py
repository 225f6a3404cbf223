"""Record a route in the log, and keep the last few traces whole. Never fails.

A "route" line of the log is a trace without the prompt, its words or its candidates, unless DEBUG
is on.
"""

from __future__ import annotations

import os

from skill_router.base import files, places, quickjson
from skill_router.base.redact import redact
from skill_router.core.settings import Settings
from skill_router.core.state.log import FORMAT_VERSION as FORMAT_VERSION
from skill_router.core.state.log import MAX_LOG_BYTES as MAX_LOG_BYTES
from skill_router.core.state.log import log_event as log_event
from skill_router.core.state.log import log_files as log_files
from skill_router.core.trace import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_TRACES = 10  # of prompts, and as many again of the agent's own events
_ID_DIGITS = 15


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
