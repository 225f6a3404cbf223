"""The hook's detached jobs: finishing the index, and the planner in shadow mode."""

from __future__ import annotations

import os

from skill_router.base import detach, places
from skill_router.base.locks import Lock
from skill_router.library import Library, open_library
from skill_router.prompt.tokens import clipped
from skill_router.trace import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NICENESS = 10


def start_indexing(host: str, project: str) -> bool:
    """False if another process is at it, or the cache takes no writes."""
    with Lock(os.path.join(places.cache_dir(), "indexing.lock")) as lock:
        job = {"job": "index", "host": host, "project": project}
        return lock.held and detach.start(__name__, job, lock.descriptor)


def start_shadow(prompt: str, library: Library, trace: Trace) -> None:
    job = {"job": "shadow", "host": library.host.name, "project": library.project, "id": trace.id}
    # Short enough to fit the pipe, so that the hook does not wait for the reader.
    detach.start(__name__, {**job, "prompt": clipped(prompt, 3000, 1000)})


def run_detached(job: dict[str, Any]) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    os.chdir(os.path.abspath(os.sep))  # so as not to keep the user's folder busy
    try:
        library = open_library(job["project"], host=job["host"])
        if job["job"] == "shadow":
            _log_shadow_plan(job["prompt"], library, job["id"])
    except Exception as error:
        from skill_router.state import crash

        crash.record(error, with_message=False)


def _log_shadow_plan(prompt: str, library: Library, trace_id: str) -> None:
    from skill_router.routing.local import route_locally
    from skill_router.routing.planner import plan
    from skill_router.routing.router import SHORTLIST_DEPTH
    from skill_router.state import journal
    from skill_router.turn import new_request

    request = new_request(prompt, library)
    local = route_locally(request, SHORTLIST_DEPTH)
    planned = plan(request, local).decision
    ours, theirs = (
        [choice.name for choice in (d.chosen or d.options or d.suggested)] if d else []
        for d in (local.decision, planned)
    )
    journal.log_event(
        {
            "event": "shadow",
            "id": trace_id,
            "local": ours,
            "planned": theirs if planned else None,
            "agreed": ours[:1] == theirs[:1] if planned else None,
            "llm_calls": [call.as_dict() for call in request.recorder.llm_calls],
        }
    )
