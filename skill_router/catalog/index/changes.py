"""How an index differs from its source."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.index.source_index import SEGMENT_CAPACITY, SourceIndex
from skill_router.catalog.listing import Listing

# Each segment costs every prompt a little, and so does each excluded document.
_MAX_SEGMENTS = 8
_MIN_LIVE_SHARE = 0.25


class Changes(Record):
    listing: Listing
    to_read: list[str]
    removed: list[str]


def find_changes(index: SourceIndex) -> Changes | None:
    """Stats every skill file. None if the index is up to date."""
    listing = index.scope.list()
    details = index.details()
    to_read = [
        name
        for name, stamp in listing.stamps.items()
        if name not in details or details[name][0] != stamp
    ]
    removed = [name for name in details if name not in listing.stamps]
    table = index.table
    if to_read or removed:
        return Changes(listing, to_read + _to_fold(index, {*to_read, *removed}), removed)
    if table.signature != index.scope.signature or table.watched != listing.watched:
        return Changes(listing, [], []) if details or listing.watched else None
    return None


def _to_fold(index: SourceIndex, leaving: set[str]) -> list[str]:
    """Skills to read again so that their sparse or numerous segments can go."""
    live: dict[int, list[str]] = {}
    for name, slot in index.table.slots.items():
        if name not in leaving:
            live.setdefault(slot // SEGMENT_CAPACITY, []).append(name)
    crowded = len(live) >= _MAX_SEGMENTS
    largest = max(live, key=lambda segment: len(live[segment]), default=0)
    return [
        name
        for segment, names in live.items()
        if (crowded and segment != largest)
        or len(names) < index.segments[segment].size * _MIN_LIVE_SHARE
        for name in names
    ]
