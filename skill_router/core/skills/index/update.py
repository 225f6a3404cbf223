"""Bring an index up to date: lock, look again, read what changed, publish atomically."""

from __future__ import annotations

import io
import os
from typing import IO

from skill_router.base import cache, files
from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.core.skills.index.batches import SkillToRead
from skill_router.core.skills.index.changes import Changes, find_changes
from skill_router.core.skills.index.segment import Segment, open_segment, seal_of
from skill_router.core.skills.index.segment_writer import processes_for, write_segment
from skill_router.core.skills.index.source_index import (
    SEGMENT_CAPACITY,
    Part,
    SourceIndex,
    Table,
    latest_plugins_path,
    open_index,
    remove_unused,
)
from skill_router.core.skills.index.state import IndexState
from skill_router.core.skills.model import WaitLimits

_MOST_BUILT_IN_MEMORY = 200  # skills


class _NewSegment(Record):
    part: Part
    segment: Segment
    names: list[str]
    unreadable: dict[str, str]


def update_index(
    state: IndexState, limits: WaitLimits, lock_wait_s: float = 0, *, folds: bool = True
) -> IndexState:
    """Return the state with its changes made, as far as `reading_ends` and one segment allow.

    Without the lock, or on a disk that takes no writes, the result lives in memory only.
    """
    index = state.index
    changes = state.behind
    with Lock(f"{index.scope.table_path}.lock", lock_wait_s) as lock:
        latest = open_index(index.scope)
        if latest.table != index.table and (latest.segments or _is_stored(index)):
            index = latest
            changes = find_changes(latest)
        if changes:
            names = changes.to_read + changes.to_fold if folds else changes.to_read
            new = None
            if names:
                new = _build(index, changes, names[:SEGMENT_CAPACITY], limits, to_disk=lock.held)
            index = _with_changes(index, changes, new)
            if lock.held:
                index = _publish(index)
    behind = None if index.table.signature else find_changes(index)
    return IndexState(index, state.checked, behind)


def _is_stored(index: SourceIndex) -> bool:
    return all(part.file for part in index.table.parts)


def _build(
    index: SourceIndex, changes: Changes, names: list[str], limits: WaitLimits, *, to_disk: bool
) -> _NewSegment:
    """Read the named skills into a segment: in a file if that is possible, or else in memory."""
    scope = index.scope
    listing = changes.listing
    overlays = scope.overlays() if scope.overlays else {}

    def to_read(name: str) -> SkillToRead:
        path = listing.paths[name]
        root = listing.plugin_roots.get(name, "")
        return SkillToRead(scope.source_of(name, path), name, path, root, overlays.get(name))

    def on_read(count: int) -> None:
        if limits.progress:
            limits.progress(scope.label, count, len(names))

    def write(output: IO[bytes], scratch: IO[bytes]) -> tuple[list[str], dict[str, str]]:
        skills = map(to_read, names)
        processes = processes_for(len(names)) if limits.parallel and not overlays else 1
        deadline = limits.reading_ends
        return write_segment(output, scratch, skills, listing.stamps, deadline, on_read, processes)

    if to_disk:
        path = _new_segment_path(index)
        try:
            with (
                open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as output,
                _scratch_file(path, len(names)) as scratch,
            ):
                read, unreadable = write(output, scratch)
            part = Part(os.path.basename(path), seal_of(path), frozenset())
            if segment := open_segment(path, part.seal):
                return _NewSegment(part, segment, read, unreadable)
        except OSError:
            files.remove_quietly(path)
    memory = io.BytesIO()
    read, unreadable = write(memory, io.BytesIO())
    return _NewSegment(Part("", (0, 0), frozenset()), Segment(memory.getvalue()), read, unreadable)


def _new_segment_path(index: SourceIndex) -> str:
    return f"{index.scope.table_path}.{os.urandom(6).hex()}.segment"


def _scratch_file(beside: str, skills: int) -> IO[bytes]:
    """Open one in the cache: the system's folder for temporary files may be held in memory."""
    if skills <= _MOST_BUILT_IN_MEMORY:
        return io.BytesIO()
    import tempfile

    return tempfile.TemporaryFile(dir=os.path.dirname(beside))


def _with_changes(index: SourceIndex, changes: Changes, new: _NewSegment | None) -> SourceIndex:
    """Return the index with the new segment, and with what is replaced or gone marked dead."""
    read = set(new.names) if new else set()
    leaving = read | changes.removed
    parts = []
    segments = []
    for part, segment in zip(index.table.parts, index.segments, strict=True):
        names = segment.roster().names
        dead = part.dead | {document for document, name in enumerate(names) if name in leaving}
        if len(dead) < segment.size:
            parts.append(part.replace(dead=dead))
            segments.append(segment)
    unreadable = dict(changes.unreadable)
    for name in changes.to_read:  # what failed before, and was not reached, is still to be retried
        path = changes.listing.paths[name]
        if name not in read and path in index.table.unreadable:
            unreadable[path] = index.table.unreadable[path]
    if new and new.names:
        parts.append(new.part)
        segments.append(new.segment)
        unreadable |= new.unreadable
    table = Table(
        signature=index.scope.signature if read.issuperset(changes.to_read) else "",
        watched=changes.listing.watched,
        unreadable=unreadable,
        problems=changes.listing.problems,
        folders=tuple(source.folder for source in index.scope.sources),
        parts=tuple(parts),
    )
    return SourceIndex(index.scope, table, segments)


def _publish(index: SourceIndex) -> SourceIndex:
    """Store the table. Its rename is the one step that readers can see."""
    table_path = index.scope.table_path
    if _is_stored(index):
        try:
            parts = [_own(index, part) for part in index.table.parts]
            table = index.table.replace(parts=tuple(parts))
            files.write_private(table_path, table.packed())
            index = SourceIndex(index.scope, table, index.segments)
            if index.scope.origin == "plugin":
                files.write_private(latest_plugins_path(), cache.pack(table_path))
        except OSError:
            pass
    remove_unused(table_path)
    return index


def _own(index: SourceIndex, part: Part) -> Part:
    """Return the part, linked under this index's name if it is another's, which may remove it."""
    folder, prefix = os.path.split(index.scope.table_path)
    if part.file.startswith(prefix):
        return part
    borrowed = os.path.join(folder, part.file)
    path = _new_segment_path(index)
    try:
        os.link(borrowed, path)
    except OSError:  # a file system without hard links
        import shutil

        shutil.copy(borrowed, path)
    return part.replace(file=os.path.basename(path), seal=seal_of(path))
