"""What a project's settings forbid, kept for a time when the project does not answer."""

from __future__ import annotations

from skill_router.base import cache
from skill_router.core.skills.model import Layout

_FORMAT = 3


def store_rules(host: str, layout: Layout) -> None:
    key = f"{_FORMAT} {host} {layout.project}"
    plugins = sorted({source.plugin for source in layout.sources if source.plugin})
    rules = (layout.hidden, layout.denied, layout.closed, layout.has_skill_tool, plugins)
    path, stored = cache.path_for("rules", key), ((key, None), rules, layout.project)
    if cache.read(path) != stored:
        cache.store(path, stored)


def under_stored_rules(host: str, project: str, own: Layout) -> Layout:
    """Return the user's own layout, less what the project forbade when it last answered."""
    stored = cache.read(cache.path_for("rules", f"{_FORMAT} {host} {project}"))
    if stored is None:
        return own
    hidden, denied, closed, has_skill_tool, plugins = stored[1]
    return own.replace(
        sources=tuple([it for it in own.sources if not it.plugin or it.plugin in plugins]),
        hidden=own.hidden | hidden,
        denied=own.denied + denied,
        closed=own.closed + closed,
        has_skill_tool=own.has_skill_tool and has_skill_tool,
    )
