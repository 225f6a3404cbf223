"""Bring up to date the indexes that are behind, by a deadline or for as long as it takes."""

from __future__ import annotations

import time

from skill_router.base.attempt import FOR_EVER, attempt, attempt_each
from skill_router.base.locks import Lock
from skill_router.core.skills.index.source_index import (
    IndexScope,
    SourceIndex,
    open_index,
    read_a_little,
)
from skill_router.core.skills.index.state import OWN_ORIGINS, IndexState, look_at
from skill_router.core.skills.model import SMALL_LIBRARY, Source, WaitLimits

_READS_IN_A_LARGE_INDEX = 3
_PUBLISHING_S = 0.15  # what a builder may still need after its deadline
_PATIENT_LOCK_WAIT_S = 300.0


def refresh_patiently(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    """First the indexes that nobody else is building, then the wait for the others."""
    states = []
    for scope in scopes:
        if limits.reading_ends != FOR_EVER:  # a detached job, which no plugin may hold up
            scope, _ = without_slow_plugins(scope)
        state = look_at(open_index(scope), limits.files_to_check)
        if state.behind and not _is_being_built(scope):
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
    return (scope, ()) if len(slow) == len(plugins) else (scope.without(slow), slow)


def _is_being_built(scope: IndexScope) -> bool:
    with Lock(f"{scope.table_path}.lock") as lock:
        return lock.busy


def _update_patiently(state: IndexState, limits: WaitLimits) -> IndexState:
    while state.behind and time.monotonic() < limits.reading_ends:  # a segment each time
        from skill_router.core.skills.index.update import UpdateLimits, update_index

        allowed = UpdateLimits(
            lock_wait_s=_PATIENT_LOCK_WAIT_S,
            deadline=limits.reading_ends,
            progress=limits.progress,
            parallel=limits.parallel,
        )
        state = _after_update(state, update_index(state.index, state.behind, allowed))
    return state


def update_in_time(states: list[IndexState], limits: WaitLimits) -> list[IndexState]:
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
                state = _update_one_in_time(state, limits, is_small=True)
            elif reads <= _READS_IN_A_LARGE_INDEX and not only_folds:
                state = _update_one_in_time(state, limits, is_small=False)
        updated.append(state)
    return updated


def _update_one_in_time(state: IndexState, limits: WaitLimits, *, is_small: bool) -> IndexState:
    is_own = state.index.scope.origin in OWN_ORIGINS
    deadline = limits.deadline if is_own else limits.share(3 / 4)
    updated = attempt(
        lambda: _update_by_deadline(state, deadline, is_small=is_small), deadline + _PUBLISHING_S
    )
    if updated is None:
        return state.replace(late=True)
    return updated.replace(slow_plugins=state.slow_plugins)


def _update_by_deadline(state: IndexState, deadline: float, *, is_small: bool) -> IndexState:
    scope = state.index.scope
    # Hooks queue here first, so that of many cold starts only one pays to import the builder.
    wait_s = deadline - time.monotonic() if is_small else 0
    with Lock(f"{scope.table_path}.queue", wait_s) as queue:
        latest = open_index(scope)
        if latest.table != state.index.table:
            state = look_at(latest, SMALL_LIBRARY)
        if state.behind is None or queue.busy or time.monotonic() > deadline:
            return state
        from skill_router.core.skills.index.update import UpdateLimits, update_index

        allowed = UpdateLimits(lock_wait_s=0, deadline=deadline, folds=is_small)
        return _after_update(state, update_index(state.index, state.behind, allowed))


def _after_update(before: IndexState, index: SourceIndex) -> IndexState:
    from skill_router.core.skills.index.changes import find_changes

    is_complete = bool(index.table.signature)
    return IndexState(index, before.checked, None if is_complete else find_changes(index))
