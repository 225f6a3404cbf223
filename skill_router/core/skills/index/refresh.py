"""Open each index and see whether it is behind, within the time that a caller has."""

from __future__ import annotations

from skill_router.base.attempt import FOR_EVER, attempt
from skill_router.core.skills.index.source_index import (
    EMPTY_TABLE,
    IndexScope,
    SourceIndex,
    open_index,
)
from skill_router.core.skills.index.state import OWN_ORIGINS, IndexState, look_at
from skill_router.core.skills.model import WaitLimits

_MOST_CHECKED_BY_A_DEADLINE = 5000


def refresh(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    """The state of each scope's index, after as much upkeep as the limits allow."""
    # A project's folders come last, so that a bad one holds up nothing that projects share.
    in_order = sorted(scopes, key=lambda scope: scope.origin == "project")
    if limits.deadline == FOR_EVER:
        from skill_router.core.skills.index.catching_up import refresh_patiently

        states = refresh_patiently(in_order, limits)
    else:
        states = _look_in_time(in_order, limits)
        if any(state.behind for state in states):
            from skill_router.core.skills.index.catching_up import update_in_time

            states = update_in_time(states, limits)
    by_scope = {id(scope): state for scope, state in zip(in_order, states, strict=True)}
    return [by_scope[id(scope)] for scope in scopes]


def _look_in_time(scopes: list[IndexScope], limits: WaitLimits) -> list[IndexState]:
    allowance = min(limits.files_to_check, _MOST_CHECKED_BY_A_DEADLINE)
    states = []
    for index in map(open_index, scopes):
        if index.scope.origin not in OWN_ORIGINS:
            deadline = limits.share(1 / 3)
        else:
            deadline = limits.share(2 / 3 if len(scopes) > 1 else 1)
        state = _look_by_deadline(index, allowance, deadline)
        if state.late or state.behind:
            from skill_router.core.skills.index.catching_up import without_slow_plugins

            others, slow = without_slow_plugins(index.scope)
            if slow:
                state = _look_by_deadline(open_index(others), allowance, limits.share(1 / 3))
                state = state.replace(slow_plugins=slow)
        states.append(state)
        if index.size <= allowance:
            allowance -= index.size
    return states


def _look_by_deadline(index: SourceIndex, allowance: float, deadline: float) -> IndexState:
    checks_no_file = index.size > allowance or not index.size
    if checks_no_file and _needs_no_guard(index) and index.has_same_members():
        return IndexState(index, checked=not index.size)
    state = attempt(lambda: look_at(index, allowance), deadline)
    if state:
        return state
    # Every candidate's file is consulted, so a slow folder's skills would hold up the others.
    # The user's own are kept all the same, since a busy machine is the likelier cause.
    if index.scope.origin not in OWN_ORIGINS:
        index = SourceIndex(index.scope, EMPTY_TABLE, [])
    return IndexState(index, checked=False, late=True)


def _needs_no_guard(index: SourceIndex) -> bool:
    """Whether it watches no more than a folder whose manifest is about to be read unguarded."""
    table = index.table
    source = index.scope.sources[0]
    is_plain = not table.unreadable and table.watched.keys() <= {source.folder}
    return is_plain and source.origin in OWN_ORIGINS and source.kind in ("skills", "manifest")
