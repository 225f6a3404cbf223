"""How much of the index's upkeep a caller waits for."""

from __future__ import annotations

import time

from skill_router.base.attempt import FOR_EVER, attempt, attempt_each
from skill_router.base.locks import Lock
from skill_router.core.skills.index.source_index import (
    EMPTY_TABLE,
    IndexScope,
    SourceIndex,
    open_index,
    read_a_little,
)
from skill_router.core.skills.index.state import IndexState
from skill_router.core.skills.model import SMALL_LIBRARY, Source, WaitLimits

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass

_MOST_CHECKED_BY_A_DEADLINE = 5000
_READS_IN_A_LARGE_INDEX = 3
_PUBLISHING_S = 0.15  # what a builder may still need after its deadline
_PATIENT_LOCK_WAIT_S = 300.0
_OWN_ORIGINS = ("user", "managed", "starter", "manifest")


def refresh(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    """The state of each scope's index, after as much upkeep as the limits allow."""
    # A project's folders come last, so that a bad one holds up nothing that projects share.
    in_order = sorted(scopes, key=lambda scope: scope.origin == "project")
    if limits.deadline == FOR_EVER:
        states = _refresh_patiently(in_order, limits)
    else:
        states = _update_in_time(_look_in_time(in_order, limits), limits)
    by_scope = {id(scope): state for scope, state in zip(in_order, states, strict=True)}
    return [by_scope[id(scope)] for scope in scopes]


def _look(index: SourceIndex, files_to_check: float) -> IndexState:
    is_affordable = index.size <= files_to_check
    if not is_affordable and index.has_same_members():
        return IndexState(index, checked=False)
    from skill_router.core.skills.index.changes import find_arrivals, find_changes

    if is_affordable:
        return IndexState(index, behind=find_changes(index))
    return IndexState(index, checked=False, behind=find_arrivals(index))


def _refresh_patiently(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    """First the indexes that nobody else is building, then the wait for the others."""
    states = []
    for scope in scopes:
        if limits.reading_ends != FOR_EVER:  # a detached job, which no plugin may hold up
            scope, _ = _without_slow_plugins(scope)
        state = _look(open_index(scope), limits.files_to_check)
        if state.behind and not _is_being_built(scope):
            state = _update_patiently(state, limits)
        states.append(state)
    return [_update_patiently(state, limits) for state in states]


def _without_slow_plugins(scope: IndexScope) -> tuple[IndexScope, tuple[str, ...]]:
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


def _look_in_time(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    allowance = min(limits.files_to_check, _MOST_CHECKED_BY_A_DEADLINE)
    states = []
    for index in map(open_index, scopes):
        if index.scope.origin not in _OWN_ORIGINS:
            deadline = limits.share(1 / 3)
        else:
            deadline = limits.share(2 / 3 if len(scopes) > 1 else 1)
        state = _look_by_deadline(index, allowance, deadline)
        if state.late or state.behind:
            others, slow = _without_slow_plugins(index.scope)
            if slow:
                state = _look_by_deadline(open_index(others), allowance, limits.share(1 / 3))
                state = state.replace(slow_plugins=slow)
        states.append(state)
        if index.size <= allowance:
            allowance -= index.size
    return states


def _look_by_deadline(index: SourceIndex, allowance: float, deadline: float) -> IndexState:
    if index.size > allowance and _needs_no_guard(index) and index.has_same_members():
        return IndexState(index, checked=False)
    state = attempt(lambda: _look(index, allowance), deadline)
    if state:
        return state
    # Every candidate's file is consulted, so a slow folder's skills would hold up the others.
    # The user's own are kept all the same, since a busy machine is the likelier cause.
    if index.scope.origin not in _OWN_ORIGINS:
        index = SourceIndex(index.scope, EMPTY_TABLE, [])
    return IndexState(index, checked=False, late=True)


def _needs_no_guard(index: SourceIndex) -> bool:
    """Whether it watches no more than a folder whose manifest is about to be read unguarded."""
    table = index.table
    source = index.scope.sources[0]
    is_plain = not table.unreadable and table.watched.keys() <= {source.folder}
    return is_plain and source.origin in _OWN_ORIGINS and source.kind in ("skills", "manifest")


def _update_in_time(states: list[IndexState], limits: WaitLimits) -> list[IndexState]:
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
    is_own = state.index.scope.origin in _OWN_ORIGINS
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
            state = _look(latest, SMALL_LIBRARY)
        if state.behind is None or queue.busy or time.monotonic() > deadline:
            return state
        from skill_router.core.skills.index.update import UpdateLimits, update_index

        allowed = UpdateLimits(lock_wait_s=0, deadline=deadline, folds=is_small)
        return _after_update(state, update_index(state.index, state.behind, allowed))


def _after_update(before: IndexState, index: SourceIndex) -> IndexState:
    from skill_router.core.skills.index.changes import find_changes

    is_complete = bool(index.table.signature)
    return IndexState(index, before.checked, None if is_complete else find_changes(index))
