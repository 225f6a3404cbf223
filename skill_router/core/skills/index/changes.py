"""How an index differs from what it covers."""

from __future__ import annotations

import os
from zlib import crc32

from skill_router.base import cache, files
from skill_router.base.errors import Problem, ReadFailures
from skill_router.base.record import Record
from skill_router.core.skills.index.source_index import (
    MAX_SMALL_SEGMENTS,
    SEGMENT_CAPACITY,
    Overlay,
    Place,
    SourceIndex,
)
from skill_router.core.skills.listing import Listing, backed_up_names, list_source
from skill_router.core.skills.model import Source

_MIN_LIVE_SHARE = 0.25  # each dead document costs every prompt a little
_Members = dict[str, tuple[Place, int, str]]  # see `SourceIndex.members`


class Changes(Record):
    listing: Listing  # holds at least the skills to read and to fold
    to_read: list[str]
    removed: frozenset[str]
    to_fold: list[str]  # unchanged, but to be read again so that their segments can go
    unreadable: dict[str, str]


def find_changes(index: SourceIndex) -> Changes | None:
    """Return what has changed, or None if nothing has. This stats every skill file."""
    scope = index.scope
    with ReadFailures() as failures:
        if scope.overlays:
            listing = _list_overlays(scope.overlays())
        elif scope.origin == "plugin":
            listing = _list_plugins(scope.sources)
        else:
            listing = list_source(scope.sources[0])
    return _compare(index, index.members(), listing, failures.causes, set())


def find_arrivals(index: SourceIndex) -> Changes | None:
    """Like `find_changes`, but blind to edits where that spares a stat of every known skill."""
    source = index.scope.sources[0]
    table = index.table
    is_one_folder = len(index.scope.sources) == 1 and source.kind == "skills" and not source.plugin
    if not is_one_folder or table.signature != index.scope.signature:
        return find_changes(index)
    members = index.members()
    try:
        present = set(os.listdir(source.folder))
    except OSError:
        return find_changes(index)
    arrived = present - members.keys()
    # What was alone may now stand beside the skill that it is a backup of.
    known = {name for name in present - arrived if arrived.isdisjoint(backed_up_names(name))}
    # A folder in which something is watched may be more than a plain skill.
    for path in (*table.watched, *table.unreadable):
        known.discard(path[len(source.folder) + 1 :].partition(os.sep)[0])
    with ReadFailures() as failures:
        listing = list_source(source, known)
    return _compare(index, members, listing, failures.causes, known)


def _compare(
    index: SourceIndex,
    members: _Members,
    listing: Listing,
    failures: dict[str, str],
    unlisted: set[str],
) -> Changes | None:
    table = index.table
    unreadable = index.still_unreadable() | failures
    recovered = table.unreadable.keys() - unreadable.keys()
    to_read = []
    for name, stamp in listing.stamps.items():
        if name not in members or members[name][1] != stamp or listing.paths[name] in recovered:
            to_read.append(name)
    removed = _really_gone(index, members.keys() - listing.stamps.keys() - unlisted, failures)
    if to_read or removed or index.is_crowded:
        to_fold = [] if unlisted else _to_fold(index, members, listing.stamps.keys() - to_read)
        return Changes(listing, to_read, removed, to_fold, unreadable)
    as_found = (index.scope.signature, listing.watched, unreadable, listing.problems)
    is_same = as_found == (table.signature, table.watched, table.unreadable, table.problems)
    if is_same or not (members or listing.watched):
        return None
    return Changes(listing, [], removed, [], unreadable)


def _really_gone(index: SourceIndex, missing: set[str], failures: dict[str, str]) -> frozenset[str]:
    """Return the missing skills, less those that still lie in a folder that failed to be listed."""
    gone = set(missing)
    if failures:
        folders = tuple(os.path.join(path, "") for path in failures)
        for name in missing:
            found = index.named(name)
            if found and found.skill.path.startswith(folders) and files.stamp(found.skill.path):
                gone.remove(name)
    return frozenset(gone)


def _to_fold(index: SourceIndex, members: _Members, staying: set[str]) -> list[str]:
    """Return the skills of sparse segments and, if segments are many, of all but the large ones."""
    live: dict[int, list[str]] = {}
    for name, ((position, _), _, _) in members.items():
        if name in staying:
            live.setdefault(position, []).append(name)
    largest = max(live, key=lambda position: len(live[position]), default=0)
    # Counting the segment that this update adds.
    is_crowded = index.is_crowded or len(live) >= MAX_SMALL_SEGMENTS
    folded = []
    for position, names in live.items():
        size = index.segments[position].size
        is_small = position != largest and size < SEGMENT_CAPACITY
        if (is_crowded and is_small) or len(names) < size * _MIN_LIVE_SHARE:
            folded += names
    return folded


def _list_plugins(sources: tuple[Source, ...]) -> Listing:
    """List the sources as one. Of two skills with one name, the earlier wins."""
    merged = Listing({}, {}, {}, {})
    problems: list[Problem] = []
    for listing in map(list_source, sources):
        for name, path in listing.paths.items():
            if name not in merged.paths:
                merged.paths[name] = path
                # A plugin can move, and take its files' stamps with it.
                merged.stamps[name] = listing.stamps[name] ^ crc32(os.fsencode(path))
                merged.plugin_roots[name] = listing.plugin_roots.get(name, "")
        merged.watched.update(listing.watched)
        problems += listing.problems
    return merged.replace(problems=tuple(problems))


def _list_overlays(overlays: dict[str, Overlay]) -> Listing:
    listing = Listing({}, {}, {}, {})
    for name, overlay in overlays.items():
        path = overlay[0]
        stamp = files.stamp(path) if path else 1
        if stamp:
            listing.paths[name] = path
            listing.stamps[name] = stamp ^ int(cache.digest(repr(overlay)), 16)
        else:
            listing.watched[path] = 0
    return listing
