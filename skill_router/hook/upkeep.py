"""What the hook does once the host has its answer: learn, log, index and tidy."""

from __future__ import annotations

import time

from skill_router.base import cache
from skill_router.core.state import log
from skill_router.core.state.conversation import prune_conversations
from skill_router.core.text import gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.skills.library import Library
    from skill_router.core.skills.model import Layout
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


def prepare_conversation(
    event: Event, library: Library, folders: list[str], waiting_ends: float
) -> None:
    """Do the chores of a new conversation, so that its tool events have none."""
    prune_conversations(at_once=event.kind == "start")
    if event.kind == "start":
        from skill_router.hook import background

        background.start_pruning()
        background.start_packing()
    if library.opened is None or event.late_project:
        return
    _store_rules(library.host.name, library.opened.layout)
    if library.opened.is_behind:
        return
    from skill_router.hook import watchlist

    key = watchlist.cache_key(library.host, library.project, folders)
    if watchlist.read_watchlist(key) is None:
        from skill_router.hook.watchlist_build import build_watchlist

        build_watchlist(library.host, library.project, folders, waiting_ends)


def _store_rules(host: str, layout: Layout) -> None:
    """Keep what a project's settings forbid, for a time when the project does not answer."""
    key = f"{host} {layout.project}"
    plugins = sorted({source.plugin for source in layout.sources if source.plugin})
    rules = (layout.hidden, layout.denied, layout.closed, layout.has_skill_tool, plugins)
    if cache.read_stamped("rules", key) != rules:
        cache.store_stamped("rules", key, {}, rules, owner=layout.project)


def under_stored_rules(host: str, project: str, own: Layout) -> Layout:
    """Return the user's own layout, less what the project forbade when it last answered."""
    stored = cache.read_stamped("rules", f"{host} {project}")
    if stored is None:
        return own
    hidden, denied, closed, has_skill_tool, plugins = stored
    sources = [source for source in own.sources if not source.plugin or source.plugin in plugins]
    return own.replace(
        sources=tuple(sources),
        hidden=own.hidden | hidden,
        denied=own.denied + denied,
        closed=own.closed + closed,
        has_skill_tool=own.has_skill_tool and has_skill_tool,
    )
