"""The hook's detached jobs: indexing, pruning, packing bytecode, and the shadow planner."""

from __future__ import annotations

import os
import time

from skill_router.base import bytecode, cache, detach, files, places
from skill_router.base.attempt import set_patience
from skill_router.base.locks import Lock
from skill_router.core.skills.index.refresh import WaitLimits
from skill_router.core.skills.library import Library, open_library
from skill_router.core.text.pastes import clipped
from skill_router.core.trace import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NICENESS = 10
_PATIENCE_S = 5.0  # with one plugin's folder, after which the others are indexed without it
_PRUNE_AFTER_S = 24 * 3600
_PRUNE_AFTER_NEW_FILES = 60


def start_indexing(host: str, project: str) -> bool:
    """False if another process is at it for this project, or the cache takes no writes.

    Each project has a job of its own, so one that hangs holds up no other.
    """
    with Lock(cache.path_for("job", f"{host} {project}") + ".lock") as lock:
        job = {"job": "index", "host": host, "project": project}
        return lock.held and detach.start(__name__, job, lock.descriptor)


def start_pruning() -> None:
    """Prune the cache, if a day has passed or many files have been added since the last time."""
    try:
        count = len(os.listdir(places.cache_dir()))
    except OSError:
        return
    now, last = time.time(), cache.read(_pruning_record())
    when, count_then = last or (now, 0)
    is_due = not 0 <= now - when < _PRUNE_AFTER_S
    is_due = is_due or count >= count_then + _PRUNE_AFTER_NEW_FILES
    if is_due and _record_pruning():
        detach.start(__name__, {"job": "prune"})
    elif not last:
        _record_pruning()


def start_packing() -> None:
    """Have the archive of bytecode written again, if an upgrade or an edit has outdated it."""
    hooks = places.bundled("hooks")
    path = bytecode.archive_path(hooks)
    folder = os.path.dirname(path) if os.path.isdir(os.path.dirname(path)) else hooks
    if bytecode.IS_USABLE and os.access(folder, os.W_OK) and not bytecode.is_archive_current(path):
        detach.start(__name__, {"job": "pack"})


def replace_archive() -> None:
    """Remove a damaged archive and have it packed again. Of many hooks, one succeeds at that."""
    try:
        os.remove(bytecode.archive_path(places.bundled("hooks")))
    except OSError:
        return
    start_packing()


def start_shadow(prompt: str, library: Library, trace: Trace) -> None:
    job = {"job": "shadow", "host": library.host.name, "project": library.project, "id": trace.id}
    # Short enough to fit the pipe, so that the hook does not wait for the reader.
    detach.start(__name__, {**job, "prompt": clipped(prompt, 3000, 1000)})


def run_detached(job: dict[str, Any]) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    os.chdir(os.path.abspath(os.sep))  # so as not to keep the user's folder busy
    set_patience(_PATIENCE_S)
    try:
        if job["job"] == "shadow":
            _log_shadow_plan(job["prompt"], _indexed_library(job), job["id"])
            return
        if job["job"] == "pack":
            from skill_router.hook.packing import pack_bytecode

            pack_bytecode()
            return
        if job["job"] == "index":
            _indexed_library(job).catalog.shards()  # which caches what the next prompt needs
        from skill_router.core.skills.index.pruning import prune_cache

        prune_cache()
        _record_pruning()
    except Exception as error:
        from skill_router.core.state import crash

        crash.record(error, with_message=False)


def _indexed_library(job: dict[str, Any]) -> Library:
    from skill_router.base import job_limits

    limits = WaitLimits(
        progress=lambda *_counts: job_limits.note_progress(),
        # Early enough to publish, so that the next job goes on from here.
        reading_ends=time.monotonic() + job_limits.LONGEST_S * 2 / 3,
        parallel=False,
    )
    return open_library(job["project"], host=job["host"], limits=limits)


def _pruning_record() -> str:
    return cache.path_for("pruned", "")


def _record_pruning() -> bool:
    try:
        count = len(os.listdir(places.cache_dir()))
        files.write_private(_pruning_record(), cache.pack((time.time(), count)))
    except OSError:
        return False
    return True


def _log_shadow_plan(prompt: str, library: Library, trace_id: str) -> None:
    from skill_router.core.local import route_locally
    from skill_router.core.planner.plan import plan
    from skill_router.core.router import SHORTLIST_DEPTH
    from skill_router.core.state import journal
    from skill_router.core.turn import new_request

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
