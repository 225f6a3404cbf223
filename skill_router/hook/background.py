"""The hook's detached jobs: indexing, pruning, packing bytecode, and the shadow planner."""

from __future__ import annotations

import os
import time

from skill_router.base import bytecode, cache, files, places
from skill_router.base.attempt import set_patience
from skill_router.base.locks import Lock
from skill_router.core.decision import Circumstances, Relay
from skill_router.core.planner.routing import PLANNED_EVENT
from skill_router.core.settings import Settings
from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.model import WaitLimits
from skill_router.core.state.conversation import Conversation, conversation_from
from skill_router.core.state.log import log_event, record_crash
from skill_router.core.text.pastes import clipped
from skill_router.core.turn import take_turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NICENESS = 10
_PATIENCE_S = 5.0  # with one plugin's folder, after which the others are indexed without it
_PRUNE_AFTER_S = 24 * 3600
_PRUNE_AFTER_NEW_FILES = 60


def _start(job: dict[str, Any], lock_descriptor: int = -1) -> bool:
    from skill_router.base import detach  # most starts of a session need no job

    return detach.start(__name__, job, lock_descriptor)


def start_indexing(host: str, project: str) -> bool:
    """Start indexing. Return False if another process is at it, or the cache takes no writes.

    Each project has a job of its own, so one that hangs holds up no other.
    """
    with Lock(cache.path_for("job", f"{host} {project}") + ".lock") as lock:
        job = {"job": "index", "host": host, "project": project}
        return lock.held and _start(job, lock.descriptor)


def start_pruning() -> None:
    """Prune the cache, if a day has passed or many files have been added since the last time."""
    try:
        count = len(os.listdir(places.cache_dir()))
    except OSError:
        return
    now = time.time()
    last = cache.read(_pruning_record())
    when, count_then = last or (now, 0)
    is_recent = 0 <= now - when < _PRUNE_AFTER_S
    has_grown = count >= count_then + _PRUNE_AFTER_NEW_FILES
    if (has_grown or not is_recent) and _record_pruning():
        _start({"job": "prune"})
    elif not last:
        _record_pruning()


def start_packing() -> None:
    """Have the archive of bytecode written again, if an upgrade or an edit has outdated it."""
    hooks = places.bundled("hooks")
    path = bytecode.archive_path(hooks)
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        folder = hooks
    if bytecode.IS_USABLE and os.access(folder, os.W_OK) and not bytecode.is_archive_current(path):
        _start({"job": "pack"})


def replace_archive() -> None:
    """Remove a damaged archive and have it packed again. Of many hooks, one succeeds at that."""
    try:
        os.remove(bytecode.archive_path(places.bundled("hooks")))
    except OSError:
        return
    start_packing()


def shadow_job(
    prompt: str, library: Library, conversation: Conversation, circumstances: Circumstances
) -> dict[str, Any]:
    """Return what it takes to route the prompt again, once the conversation has moved on.

    It is short enough to fit a pipe, so that the hook does not wait for the reader.
    """
    return {
        "job": "shadow",
        "host": library.host.name,
        "project": library.project,
        "prompt": clipped(prompt, 3000, 1000),
        "last_reply": circumstances.last_reply[-2000:],
        "conversation": conversation.replace(lessons=()).as_dict(),
    }


def start_shadow(job: dict[str, Any], trace_id: str) -> None:
    _start({**job, "id": trace_id})


def shadow_settings(settings: Settings) -> Settings:
    """Return the settings under which a turn shows what the planner alone would do."""
    return settings.replace(llm_mode="strict", clarify_llm=False)


def log_shadow_plan(job: dict[str, Any], library: Library, relay: Relay | None = None) -> None:
    """Route the job's prompt with the planner, and log how that compares with the local result."""
    library.settings = shadow_settings(library.settings)
    circumstances = Circumstances(last_reply=job["last_reply"], relay=relay)
    turn = take_turn(job["prompt"], library, conversation_from(job["conversation"]), circumstances)
    calls = [call.as_dict() for call in turn.trace.llm_calls]
    for fields in turn.events:
        if fields["event"] == PLANNED_EVENT:
            log_event({**fields, "event": "shadow", "id": job.get("id", ""), "llm_calls": calls})


def run_detached(job: dict[str, Any]) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    os.chdir(os.path.abspath(os.sep))  # so as not to keep the user's folder busy
    set_patience(_PATIENCE_S)
    try:
        if job["job"] == "shadow":
            log_shadow_plan(job, _indexed_library(job))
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
        record_crash(error, with_message=False)


def _indexed_library(job: dict[str, Any]) -> Library:
    from skill_router.base import detach

    limits = WaitLimits(
        progress=lambda *_counts: detach.note_progress(),
        # Early enough to publish, so that the next job goes on from here.
        reading_ends=time.monotonic() + detach.LONGEST_S * 2 / 3,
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
