"""How much of the index's upkeep a caller waits for."""

from __future__ import annotations

import time

from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.catalog.index.changes import Changes, find_changes
from skill_router.catalog.index.source_index import Shelf, Supply, open_shelf
from skill_router.catalog.listing import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.catalog.index.update import Progress

SMALL_LIBRARY = 150  # skills; up to here every prompt checks every file and waits for the index
_READS_IN_A_LARGE_LIBRARY = 3
_PUBLISHING_S = 0.15  # what a builder may still need after its deadline
_FOR_EVER = float("inf")
_PATIENT_LOCK_WAIT_S = 300.0


class Patience(Record):
    files_to_check: float = _FOR_EVER  # for edits; skills that come or go are always noticed
    deadline: float = _FOR_EVER  # monotonic
    progress: Progress | None = None


class Stock(Record):
    """A shelf, and what is known about the ways in which it is behind."""

    shelf: Shelf
    checked: bool = True
    behind: Changes | None = None

    @property
    def size(self) -> int:
        return len(self.behind.listing.paths if self.behind else self.shelf.table.slots)

    @property
    def listing(self) -> Listing | None:
        return self.behind.listing if self.behind else None


def refresh(supplies: list[Supply], patience: Patience, skills_elsewhere: int = 0) -> list[Stock]:
    stocks = []
    allowance = patience.files_to_check
    for shelf in map(open_shelf, supplies):
        size = len(shelf.table.slots)
        if size <= allowance or not shelf.has_same_members():
            allowance -= size if size <= allowance else 0
            stocks.append(Stock(shelf, behind=find_changes(shelf)))
        else:
            stocks.append(Stock(shelf, checked=False))
    if patience.deadline == _FOR_EVER:
        return [_update_patiently(stock, patience) if stock.behind else stock for stock in stocks]

    is_small = max(skills_elsewhere, sum(stock.size for stock in stocks)) <= SMALL_LIBRARY
    reads = SMALL_LIBRARY if is_small else _READS_IN_A_LARGE_LIBRARY
    for position, stock in enumerate(stocks):
        if stock.behind is None:
            continue
        # Tasks have no file to read, and a manifest edit should not wait for a detached process.
        to_read = sum(bool(stock.behind.listing.paths[name]) for name in stock.behind.to_read)
        if to_read <= reads and time.monotonic() < patience.deadline:
            reads -= to_read
            stocks[position] = _update_by_deadline(stock, patience.deadline, wait=is_small)
    return stocks


def _update_patiently(stock: Stock, patience: Patience) -> Stock:
    from skill_router.catalog.index.update import update_shelf

    shelf = update_shelf(
        stock.shelf.supply,
        lock_wait_s=_PATIENT_LOCK_WAIT_S,
        deadline=_FOR_EVER,
        progress=patience.progress,
    )
    return _as_stock(shelf)


def _update_by_deadline(stock: Stock, deadline: float, *, wait: bool) -> Stock:
    supply = stock.shelf.supply
    # Hooks queue here first, so that of many cold starts only one pays to import the builder.
    wait_s = deadline + _PUBLISHING_S - time.monotonic() if wait else 0
    with Lock(f"{supply.table_path}.queue", wait_s) as queue:
        shelf = open_shelf(supply)
        behind = stock.behind if shelf.table == stock.shelf.table else find_changes(shelf)
        if behind is None or queue.busy or time.monotonic() > deadline:
            return Stock(shelf, behind=behind)
        from skill_router.catalog.index.update import update_shelf

        return _as_stock(update_shelf(supply, lock_wait_s=0, deadline=deadline))


def _as_stock(shelf: Shelf) -> Stock:
    return Stock(shelf, behind=None if shelf.table.signature else find_changes(shelf))
