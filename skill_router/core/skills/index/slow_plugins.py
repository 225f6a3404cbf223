"""Find the plugins whose folders hold up the index that all plugins share."""

from __future__ import annotations

from skill_router.base.attempt import attempt_each
from skill_router.core.skills.index.scope import IndexScope
from skill_router.core.skills.index.source_index import read_a_little
from skill_router.core.skills.listing import list_source
from skill_router.core.skills.model import Source


def slow_plugins(scope: IndexScope) -> tuple[str, ...]:
    """Return the names of the plugins that cannot be listed and read in time."""
    answered = attempt_each(_try_source, scope.sources)
    return tuple({source.plugin: None for source in scope.sources if source not in answered})


def _try_source(source: Source) -> None:
    """List the source and open its first skill, which stands for the rest."""
    if paths := list(list_source(source).paths.values()):
        try:
            read_a_little(paths[0])
        except OSError:  # the index reports that
            return
