"""How much of the index's upkeep a caller waits for."""

from __future__ import annotations

import time

from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.catalog.index.changes import Changes, find_changes
from skill_router.catalog.index.source_index import IndexScope, SourceIndex, open_index
from skill_router.catalog.listing import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.catalog.index.update import Progress

SMALL_LIBRARY = 150  # skills; up to here every prompt checks every file and waits for the index
_READS_IN_A_LARGE_LIBRARY = 3
_PUBLISHING_S = 0.15  # what a builder may still need after its deadline
_FOR_EVER = float("inf")
_PATIENT_LOCK_WAIT_S = 300.0


class WaitLimits(Record):
    files_to_check: float = _FOR_EVER  # for edits; skills that come or go are always noticed
    deadline: float = _FOR_EVER  # monotonic
    progress: Progress | None = None


class IndexState(Record):
    """An index, and what is known about the ways in which it is behind."""

    index: SourceIndex
    checked: bool = True
    behind: Changes | None = None

    @property
    def size(self) -> int:
        return len(self.behind.listing.paths if self.behind else self.index.table.slots)

    @property
    def listing(self) -> Listing | None:
        return self.behind.listing if self.behind else None


def refresh(
    scopes: list[IndexScope], limits: WaitLimits, skills_elsewhere: int = 0
) -> list[IndexState]:
    states = []
    allowance = limits.files_to_check
    for index in map(open_index, scopes):
        size = len(index.table.slots)
        if size <= allowance or not index.has_same_members():
            allowance -= size if size <= allowance else 0
            states.append(IndexState(index, behind=find_changes(index)))
        else:
            states.append(IndexState(index, checked=False))
    if limits.deadline == _FOR_EVER:
        return [_update_patiently(state, limits) if state.behind else state for state in states]

    is_small = max(skills_elsewhere, sum(state.size for state in states)) <= SMALL_LIBRARY
    reads = SMALL_LIBRARY if is_small else _READS_IN_A_LARGE_LIBRARY
    for position, state in enumerate(states):
        if state.behind is None:
            continue
        # Tasks have no file to read, and a manifest edit should not wait for a detached process.
        to_read = sum(bool(state.behind.listing.paths[name]) for name in state.behind.to_read)
        if to_read <= reads and time.monotonic() < limits.deadline:
            reads -= to_read
            states[position] = _update_by_deadline(state, limits.deadline, wait=is_small)
    return states


def _update_patiently(state: IndexState, limits: WaitLimits) -> IndexState:
    from skill_router.catalog.index.update import update_index

    index = update_index(
        state.index.scope,
        lock_wait_s=_PATIENT_LOCK_WAIT_S,
        deadline=_FOR_EVER,
        progress=limits.progress,
    )
    return _as_state(index)


def _update_by_deadline(state: IndexState, deadline: float, *, wait: bool) -> IndexState:
    scope = state.index.scope
    # Hooks queue here first, so that of many cold starts only one pays to import the builder.
    wait_s = deadline + _PUBLISHING_S - time.monotonic() if wait else 0
    with Lock(f"{scope.table_path}.queue", wait_s) as queue:
        index = open_index(scope)
        behind = state.behind if index.table == state.index.table else find_changes(index)
        if behind is None or queue.busy or time.monotonic() > deadline:
            return IndexState(index, behind=behind)
        from skill_router.catalog.index.update import update_index

        return _as_state(update_index(scope, lock_wait_s=0, deadline=deadline))


def _as_state(index: SourceIndex) -> IndexState:
    return IndexState(index, behind=None if index.table.signature else find_changes(index))
