"""Answer one host event, and store what it changes."""

from __future__ import annotations

import os
import time

from skill_router.base import quickjson, textfile
from skill_router.catalog.index.refresh import SMALL_LIBRARY, WaitLimits
from skill_router.hook import background
from skill_router.hook.memory import remember
from skill_router.hook.message import user_message
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, load_host
from skill_router.hosts.host import Event, Host
from skill_router.library import Library
from skill_router.prompt import gate
from skill_router.routing.decision import Recorder
from skill_router.settings import read_settings
from skill_router.state import journal
from skill_router.state.conversation import (
    Conversation,
    conversation_path,
    load_conversation,
    lock_conversation,
    new_conversation,
    prune_conversations,
    save_conversation,
)
from skill_router.turn import Turn, note_host_load, take_turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skill_router.hook.watchdog import Watchdog

# How many files an event checks for edits. A new conversation that the host did not announce
# checks what it can afford, and leaves the rest to a detached process.
_FILES_ON_FIRST_PROMPT = 600
_FILES_ON_SESSION_START = 50_000


def answer(data: bytes, host_name: str, watchdog: Watchdog, write: Callable[[str], None]) -> None:
    if host_name and host_name not in HOST_NAMES:
        return
    host = load_host(host_name or DEFAULT_HOST)
    event = _read_event(data, host)
    settings, problems = read_settings()
    if event is None or settings.disable:
        return
    if settings.llm_mode in ("assist", "strict"):
        watchdog.deadline += settings.timeout_s + settings.clarify_timeout_s * settings.clarify_llm
    # Whatever made this prompt too slow, a process without a deadline may get past it.
    watchdog.on_expiry = lambda: background.start_indexing(host.name, event.project)

    path = conversation_path(host.name, event.session)
    with lock_conversation(path, watchdog.waiting_ends - time.monotonic()):
        before = load_conversation(path) if event.session else new_conversation()
        library = Library(host, settings, event.project, _limits(event, before, watchdog))
        if event.kind == "prompt":
            turn = take_turn(event.text, library, before)
            if output := host.format_output(turn.context, user_message(turn, settings, problems)):
                write(quickjson.dumps(output) + "\n")
            after = turn.conversation
        else:
            after = _after_event(event, library, before)
        after = remember(library, event, before, after)
        after = after.replace(checked=_finish_index(library, after.checked))
        if event.session and after != before:
            save_conversation(path, after)
    if event.kind == "prompt":
        _record(turn, event, library, watchdog)
    if not before.checked:
        prune_conversations(at_once=event.kind == "start")


def _read_event(data: bytes, host: Host) -> Event | None:
    try:
        payload = quickjson.loads(textfile.decode(data))
    except ValueError:
        return None
    event = host.read_event(payload) if isinstance(payload, dict) else None
    if event is None:
        return None
    try:
        is_usable = os.path.isdir(event.project)
        return event.replace(project=os.path.abspath(event.project if is_usable else os.getcwd()))
    except OSError:  # the working directory was deleted; the user's own skills still apply
        return event.replace(project=os.path.abspath(os.sep))


def _limits(event: Event, conversation: Conversation, watchdog: Watchdog) -> WaitLimits:
    files_to_check = SMALL_LIBRARY if conversation.checked else _FILES_ON_FIRST_PROMPT
    if event.kind in ("start", "reset"):
        files_to_check = _FILES_ON_SESSION_START
    return WaitLimits(files_to_check, watchdog.waiting_ends)


def _after_event(event: Event, library: Library, conversation: Conversation) -> Conversation:
    if event.kind in ("start", "reset"):
        _ = library.catalog  # so that the first prompt finds the index ready
        return new_conversation() if event.kind == "reset" else conversation
    recorder = Recorder()
    by = event.kind.removesuffix("_loaded")
    conversation = note_host_load(event.text, by, library, conversation, recorder)
    for fields in recorder.events:
        journal.log_event({**fields, **_whereabouts(event)})
    return conversation


def _whereabouts(event: Event) -> dict[str, str]:
    return {"session": event.session[:200], "project": event.project}


def _finish_index(library: Library, was_checked: bool) -> bool:
    """Hand over what was not waited for. True once this conversation's edits are all in hand."""
    catalog = library.opened
    if catalog is None:
        return was_checked
    is_checked = was_checked or catalog.is_checked
    if catalog.is_behind or not is_checked:
        started = background.start_indexing(library.host.name, library.project)
        return started or (is_checked and not catalog.is_behind)
    return True


def _record(turn: Turn, event: Event, library: Library, watchdog: Watchdog) -> None:
    total = round((time.monotonic() - watchdog.started) * 1000, 2)
    trace = turn.trace.replace(
        session=event.session[:200],
        transcript_path=event.transcript_path[:2000],
        milliseconds={**turn.trace.milliseconds, "total": total},
    )
    for fields in turn.events:
        journal.log_event({**fields, **_whereabouts(event), "id": trace.id})
    is_typed = turn.gated not in (gate.NOTIFICATION, gate.EMPTY)
    journal.record_trace(trace, library.settings, keep=is_typed)
    if library.settings.llm_mode == "shadow" and any(s.tier == "names" for s in trace.steps):
        background.start_shadow(event.text, library, trace)
