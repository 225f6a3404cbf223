"""Bring an index up to date: lock, look again, read what changed, publish atomically."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from typing import IO

from skill_router.base import cache, files
from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.core.skills.index.batches import SkillToRead
from skill_router.core.skills.index.changes import Changes, find_changes
from skill_router.core.skills.index.segment import Segment, open_segment, seal_of
from skill_router.core.skills.index.segment_writer import SegmentWriter, processes_for
from skill_router.core.skills.index.source_index import (
    SEGMENT_CAPACITY,
    Part,
    SourceIndex,
    Table,
    latest_plugins_path,
    open_index,
    remove_unused,
)

Progress = Callable[[str, int, int], None]  # the folder, files read, files to read

_MOST_BUILT_IN_MEMORY = 200  # skills


class UpdateLimits(Record):
    lock_wait_s: float
    deadline: float  # monotonic; reading stops here, and what has been read is published
    progress: Progress | None = None
    parallel: bool = False
    folds: bool = True


class _NewSegment(Record):
    part: Part
    segment: Segment
    names: list[str]
    unreadable: dict[str, str]


def update_index(index: SourceIndex, changes: Changes, limits: UpdateLimits) -> SourceIndex:
    """The index with the changes made, as far as the limits and one segment allow.

    Without the lock, or on a disk that takes no writes, the result lives in memory only.
    """
    with Lock(f"{index.scope.table_path}.lock", limits.lock_wait_s) as lock:
        latest = open_index(index.scope)
        if latest.table != index.table and (latest.segments or _is_stored(index)):
            found = find_changes(latest)
            if found is None:
                return latest
            index = latest
            changes = found
        names = changes.to_read + changes.to_fold if limits.folds else changes.to_read
        new = None
        if names:
            new = _build(index, changes, names[:SEGMENT_CAPACITY], limits, to_disk=lock.held)
        updated = _with_changes(index, changes, new)
        return _publish(updated) if lock.held else updated


def _is_stored(index: SourceIndex) -> bool:
    return all(part.file for part in index.table.parts)


def _build(
    index: SourceIndex, changes: Changes, names: list[str], limits: UpdateLimits, *, to_disk: bool
) -> _NewSegment:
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

    def write(output: IO[bytes], scratch: IO[bytes]) -> SegmentWriter:
        writer = SegmentWriter(output, scratch, listing.stamps)
        processes = processes_for(len(names)) if limits.parallel and not overlays else 1
        writer.write(map(to_read, names), limits.deadline, on_read, processes)
        return writer

    if to_disk:
        path = _new_segment_path(index)
        try:
            with _create(path) as output, _scratch_file(path, len(names)) as scratch:
                writer = write(output, scratch)
            part = Part(os.path.basename(path), seal_of(path), frozenset())
            if segment := open_segment(path, part.seal):
                return _NewSegment(part, segment, writer.roster.names, writer.unreadable)
        except OSError:
            files.remove_quietly(path)
    memory = io.BytesIO()
    writer = write(memory, io.BytesIO())
    part = Part("", (0, 0), frozenset())
    return _NewSegment(part, Segment(memory.getvalue()), writer.roster.names, writer.unreadable)


def _new_segment_path(index: SourceIndex) -> str:
    return f"{index.scope.table_path}.{os.urandom(6).hex()}.segment"


def _create(path: str) -> IO[bytes]:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def _scratch_file(beside: str, skills: int) -> IO[bytes]:
    """In the cache, because the system's folder for temporary files may be held in memory."""
    if skills <= _MOST_BUILT_IN_MEMORY:
        return io.BytesIO()
    import tempfile

    return tempfile.TemporaryFile(dir=os.path.dirname(beside))


def _with_changes(index: SourceIndex, changes: Changes, new: _NewSegment | None) -> SourceIndex:
    read = set(new.names if new else ())
    leaving = read | changes.removed
    parts = []
    segments = []
    for part, segment in zip(index.table.parts, index.segments, strict=True):
        names = segment.roster().names
        dead = part.dead | {document for document, name in enumerate(names) if name in leaving}
        if len(dead) < segment.size:
            parts.append(part.replace(dead=dead))
            segments.append(segment)
    if new and new.names:
        parts.append(new.part)
        segments.append(new.segment)
    table = Table(
        signature=index.scope.signature if read.issuperset(changes.to_read) else "",
        watched=changes.listing.watched,
        unreadable=_still_to_retry(index, changes, read) | (new.unreadable if new else {}),
        problems=changes.listing.problems,
        folders=tuple(source.folder for source in index.scope.sources),
        parts=tuple(parts),
    )
    return SourceIndex(index.scope, table, segments)


def _still_to_retry(index: SourceIndex, changes: Changes, read: set[str]) -> dict[str, str]:
    """The paths that fail, and those that failed before and were not reached this time."""
    earlier = index.table.unreadable
    unreached = (changes.listing.paths[name] for name in changes.to_read if name not in read)
    return changes.unreadable | {path: earlier[path] for path in unreached if path in earlier}


def _publish(index: SourceIndex) -> SourceIndex:
    """The table's rename is the one step that readers can see."""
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
    """The part, linked under this index's name if it is another's, which may remove it."""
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
