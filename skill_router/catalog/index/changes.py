"""How a shelf differs from its source."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.index.source_index import SEGMENT_CAPACITY, Shelf
from skill_router.catalog.listing import Listing

# Each segment costs every prompt a little, and so does each excluded document.
_MAX_SEGMENTS = 8
_MIN_LIVE_SHARE = 0.25


class Changes(Record):
    listing: Listing
    to_read: list[str]
    removed: list[str]


def find_changes(shelf: Shelf) -> Changes | None:
    """Stats every skill file. None if the shelf is up to date."""
    listing = shelf.supply.list()
    details = shelf.details()
    to_read = [
        name
        for name, stamp in listing.stamps.items()
        if name not in details or details[name][0] != stamp
    ]
    removed = [name for name in details if name not in listing.stamps]
    table = shelf.table
    if to_read or removed:
        return Changes(listing, to_read + _to_fold(shelf, {*to_read, *removed}), removed)
    if table.signature != shelf.supply.signature or table.watched != listing.watched:
        return Changes(listing, [], []) if details or listing.watched else None
    return None


def _to_fold(shelf: Shelf, leaving: set[str]) -> list[str]:
    """Skills to read again so that their sparse or numerous segments can go."""
    live: dict[int, list[str]] = {}
    for name, slot in shelf.table.slots.items():
        if name not in leaving:
            live.setdefault(slot // SEGMENT_CAPACITY, []).append(name)
    crowded = len(live) >= _MAX_SEGMENTS
    largest = max(live, key=lambda segment: len(live[segment]), default=0)
    return [
        name
        for segment, names in live.items()
        if (crowded and segment != largest)
        or len(names) < shelf.segments[segment].size * _MIN_LIVE_SHARE
        for name in names
    ]
