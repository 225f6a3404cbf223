"""Bring up to date the indexes that are behind, by a deadline or for as long as it takes."""

from __future__ import annotations

import time

from skill_router.base.attempt import FOR_EVER, attempt, attempt_each
from skill_router.base.locks import Lock
from skill_router.core.skills.index.source_index import (
    IndexScope,
    open_index,
    read_a_little,
)
from skill_router.core.skills.index.state import OWN_ORIGINS, IndexState, look_at
from skill_router.core.skills.model import SMALL_LIBRARY, Source, WaitLimits

_READS_IN_A_LARGE_INDEX = 3
_PUBLISHING_S = 0.15  # what a builder may still need after its deadline
_PATIENT_LOCK_WAIT_S = 300.0


def refresh_patiently(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    """Update the indexes that nobody else is building, and then wait for the others."""
    states = []
    for scope in scopes:
        if limits.reading_ends != FOR_EVER:  # a detached job, which no plugin may hold up
            scope, _ = without_slow_plugins(scope)
        state = look_at(open_index(scope), limits.files_to_check)
        if state.behind:
            with Lock(f"{scope.table_path}.lock") as lock:
                is_being_built = lock.busy
            if not is_being_built:
                state = _update_patiently(state, limits)
        states.append(state)
    return [_update_patiently(state, limits) for state in states]


def without_slow_plugins(scope: IndexScope) -> tuple[IndexScope, tuple[str, ...]]:
    """Return the scope less its slow plugins, and their names. It stays whole if all are slow."""
    plugins = {source.plugin for source in scope.sources}
    if len(plugins) < 2:
        return scope, ()
    from skill_router.core.skills.listing import list_source

    def try_source(source: Source) -> None:
        """List the source and open its first skill, which stands for the rest."""
        if paths := list(list_source(source).paths.values()):
            try:
                read_a_little(paths[0])
            except OSError:  # the index reports that
                return

    answered = attempt_each(try_source, scope.sources)
    slow = tuple({source.plugin: None for source in scope.sources if source not in answered})
    if len(slow) == len(plugins):
        return scope, ()
    return scope.without(slow), slow


def _update_patiently(state: IndexState, limits: WaitLimits) -> IndexState:
    while state.behind and time.monotonic() < limits.reading_ends:  # a segment each time
        from skill_router.core.skills.index.update import update_index

        state = update_index(state, limits, _PATIENT_LOCK_WAIT_S)
    return state


def update_in_time(states: list[IndexState], limits: WaitLimits) -> list[IndexState]:
    """Make the updates that are small enough for a prompt to wait for."""
    updated = []
    reads_left = SMALL_LIBRARY
    for state in states:
        changes = state.behind
        if changes and time.monotonic() < limits.deadline:
            # Tasks have no file to read, and a manifest edit should not wait for a detached job.
            reads = sum(1 for name in changes.to_read if changes.listing.paths[name])
            is_small = state.size <= SMALL_LIBRARY
            only_folds = not (changes.to_read or changes.removed) and state.index.is_crowded
            if is_small and reads <= reads_left:
                reads_left -= reads
                state = _update_by_deadline(state, limits, is_small=True)
            elif reads <= _READS_IN_A_LARGE_INDEX and not only_folds:
                state = _update_by_deadline(state, limits, is_small=False)
        updated.append(state)
    return updated


def _update_by_deadline(state: IndexState, limits: WaitLimits, *, is_small: bool) -> IndexState:
    scope = state.index.scope
    deadline = limits.deadline if scope.origin in OWN_ORIGINS else limits.share(3 / 4)

    def update() -> IndexState:
        # Hooks queue here first, so that of many cold starts only one pays to import the builder.
        wait_s = deadline - time.monotonic() if is_small else 0
        with Lock(f"{scope.table_path}.queue", wait_s) as queue:
            current = state
            latest = open_index(scope)
            if latest.table != state.index.table:
                current = look_at(latest, SMALL_LIBRARY)
            if current.behind is None or queue.busy or time.monotonic() > deadline:
                return current
            from skill_router.core.skills.index.update import update_index

            allowed = WaitLimits(reading_ends=deadline, parallel=False)
            return update_index(current, allowed, folds=is_small)

    updated = attempt(update, deadline + _PUBLISHING_S)
    if updated is None:
        return state.replace(late=True)
    return updated.replace(slow_plugins=state.slow_plugins)
