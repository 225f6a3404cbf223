"""What the hook does once the host has its answer: learn, log and index."""

from __future__ import annotations

import time

from skill_router.core.state import log
from skill_router.core.text import gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.skills.library import Library
    from skill_router.core.state.conversation import Conversation
    from skill_router.core.turn import Turn
    from skill_router.hosts.host import Event

_LOCK_WAIT_S = 0.3


def learn(event: Event, library: Library, conversation: Conversation) -> Conversation:
    """Store the conversation's lessons, and return it without them."""
    if not library.settings.learn:
        return conversation.replace(lessons=(), led_to_loads=())  # also those from before
    if conversation.lessons:
        from skill_router.core.evidence.habits.store import store_lessons

        memory = library.memory
        library.memory = None
        key = library.profile.key
        store_lessons(key, conversation.lessons, event.session, _LOCK_WAIT_S, memory)
    return conversation.replace(lessons=())


def finish_index(event: Event, library: Library, was_checked: bool) -> bool:
    """Hand over what was not waited for. True once the conversation's edits are all in hand."""
    catalog = library.opened
    if catalog is None or event.late_project:
        return was_checked
    # For a subagent, the parent's conversation has seen to the edits.
    is_checked = was_checked or catalog.is_checked or bool(event.agent)
    if is_checked and not catalog.is_behind:
        return True
    from skill_router.hook import background

    return background.start_indexing(library.host.name, library.project)


def log_event(event: Event, library: Library, loads: list[dict[str, object]]) -> None:
    """Log the skills that the host loaded, and the folders that did not answer in time."""
    for fields in loads:
        log.log_event({**fields, **_place(event)})
    host = library.host.name
    if project := event.late_project:
        log.missed_deadline(host, event.kind, event.session, project, late=(project,))
    elif library.opened and library.opened.late:
        late = tuple(library.opened.late)
        log.missed_deadline(host, event.kind, event.session, event.project, late=late)


def log_turn(event: Event, library: Library, turn: Turn, started: float) -> None:
    """Log a routed event and keep its trace. `started` is when the process began."""
    place = _place(event)
    total = round((time.monotonic() - started) * 1000, 2)
    trace = turn.trace.replace(
        **place,
        transcript_path=event.transcript_path[:2000],
        milliseconds={**turn.trace.milliseconds, "total": total},
    )
    for fields in turn.events:
        log.log_event({**fields, **place, "id": trace.id})
    is_typed = turn.gated not in (gate.NOTIFICATION, gate.EMPTY)
    log.record_trace(trace, library.settings, keep=is_typed)


def _place(event: Event) -> dict[str, str]:
    """Return the fields of the log that say where an event happened."""
    place = {"session": event.session[:200], "project": event.project}
    if event.agent:
        place["agent"] = event.agent[:200]
    return place
