"""What the hook does once for each conversation, so that its later events need not."""

from __future__ import annotations

import os
import time

from skill_router.base import cache, files, places
from skill_router.base.told import begin_sweep
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Layout
from skill_router.hook import watchlist
from skill_router.hosts.host import Event

_KEPT_FOR_S = 14 * 24 * 3600
_MAX_KEPT = 2000
_PRUNE_EVERY_S = 3600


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


def prune_conversations(*, at_once: bool) -> None:
    """Forget those idle for two weeks, and the oldest of too many. At worst a skill comes twice."""
    folder = os.path.join(places.state_dir(), "conversations")
    marker = os.path.join(places.state_dir(), "pruned")
    try:
        idle_s = time.time() - os.stat(marker).st_mtime if os.path.exists(marker) else -1
        if not at_once and 0 <= idle_s < _PRUNE_EVERY_S:
            return
        now = begin_sweep(marker)
        used: dict[str, float] = {}
        entries = list(os.scandir(folder))
        for entry in entries:
            owner = entry.name.partition(".")[0]
            used[owner] = max(used.get(owner, 0), entry.stat().st_mtime)
    except OSError:
        return
    newest = sorted(used.values())[-_MAX_KEPT:]
    oldest_kept = max(now - _KEPT_FOR_S, min(newest, default=0))
    for entry in entries:
        if used[entry.name.partition(".")[0]] < oldest_kept:
            files.remove_quietly(entry.path)
