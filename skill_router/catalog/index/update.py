"""Bring an index up to date: lock, look again, read what changed, publish atomically."""

from __future__ import annotations

import marshal
import os
import time
from collections.abc import Callable, Iterator

from skill_router.base import cache, files
from skill_router.catalog.index.changes import Changes, find_changes
from skill_router.catalog.index.reading import read_entry
from skill_router.catalog.index.segment import Segment, encode_segment, open_segment, seal_of
from skill_router.catalog.index.source_index import (
    SEGMENT_CAPACITY,
    TASK_MARK,
    Detail,
    IndexScope,
    SourceIndex,
    Table,
    open_index,
    other_spellings,
)
from skill_router.catalog.model import Skill
from skill_router.ranking.build import Document, build_postings

Progress = Callable[[str, int, int], None]  # the folder, files read, files to read


def update_index(
    scope: IndexScope, *, lock_wait_s: float, deadline: float, progress: Progress | None = None
) -> SourceIndex:
    """Stops reading at `deadline` (monotonic) and publishes what it has.

    Without the lock, or on a disk that takes no writes, the result lives in memory only.
    """
    from filelock import FileLock

    lock = FileLock(f"{scope.table_path}.lock", mode=0o600)
    try:
        files.make_private_dir(os.path.dirname(scope.table_path))
        lock.acquire(timeout=lock_wait_s)
    except (OSError, NotImplementedError):  # filelock's Timeout is an OSError
        pass
    try:
        index = open_index(scope)
        changes = find_changes(index)
        if changes is None:
            return index
        skills, data = _read(scope, changes, deadline, progress)
        updated = _with_changes(index, changes, skills, data)
        return _publish(updated, data if skills else None) if lock.is_locked else updated
    finally:
        lock.release()


def _read(
    scope: IndexScope, changes: Changes, deadline: float, progress: Progress | None
) -> tuple[list[Skill], bytes]:
    skills: list[Skill] = []
    listing, overlays = changes.listing, scope.overlays or {}

    def documents() -> Iterator[Document]:
        for name in changes.to_read[:SEGMENT_CAPACITY]:
            if time.monotonic() > deadline:
                return
            root = listing.plugin_roots.get(name, "")
            skill, document = read_entry(
                scope.source, name, listing.paths[name], root, overlays.get(name)
            )
            skills.append(skill)
            yield document
            if progress:
                progress(scope.source.folder, len(skills), len(changes.to_read))

    postings = build_postings(documents())
    return skills, encode_segment(skills, postings)


def _with_changes(
    index: SourceIndex, changes: Changes, skills: list[Skill], data: bytes
) -> SourceIndex:
    details = index.details()
    places = {name: index.place_of(name) for name in details}
    for name in changes.removed:
        del details[name], places[name]
    for document, skill in enumerate(skills):
        forms = other_spellings(skill.name, skill.aliases)
        details[skill.name] = (changes.listing.stamps[skill.name], forms, bool(skill.hidden))
        places[skill.name] = (len(index.segments), document)

    in_use = sorted({segment for segment, _ in places.values()})
    stored = [*index.table.parts, ("", (0, 0), ())]
    opened = [*index.segments, Segment(data)]
    ranked = {place for name, place in places.items() if not details[name][2]}
    parts = [
        (*stored[at][:2], tuple(d for d in range(opened[at].size) if (at, d) not in ranked))
        for at in in_use
    ]
    table = Table(
        signature=index.scope.signature if len(skills) == len(changes.to_read) else "",
        watched=changes.listing.watched,
        parts=parts,
        slots={name: in_use.index(at) * SEGMENT_CAPACITY + d for name, (at, d) in places.items()},
        spellings=_spellings(details),
        packed_details=marshal.dumps(details),
    )
    return SourceIndex(index.scope, table, [opened[at] for at in in_use])


def _spellings(details: dict[str, Detail]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, (_, forms, _) in details.items():
        for form in () if name.startswith(TASK_MARK) else forms:
            names.setdefault(form, []).append(name)
    return names


def _publish(index: SourceIndex, new_segment: bytes | None) -> SourceIndex:
    """The table's rename is the one step that readers can see."""
    table_path = index.scope.table_path
    parts, segments = list(index.table.parts), list(index.segments)
    try:
        if new_segment is not None:
            path = f"{table_path}.{os.urandom(6).hex()}.segment"
            files.write_private(path, new_segment)
            parts[-1] = (os.path.basename(path), seal_of(path), parts[-1][2])
            segments[-1] = open_segment(path, parts[-1][1]) or segments[-1]
        table = index.table.replace(parts=parts)
        files.write_private(table_path, cache.pack(table.as_tuple()))
    except OSError:
        _remove_unused(open_index(index.scope))
        return index
    published = SourceIndex(index.scope, table, segments)
    _remove_unused(published)
    return published


def _remove_unused(index: SourceIndex) -> None:
    """Retired segments, and whatever a killed writer left. Safe because we hold the lock."""
    folder, prefix = os.path.split(index.scope.table_path)
    in_use = {file for file, _, _ in index.table.parts}
    for file in os.listdir(folder) if os.path.isdir(folder) else ():
        if file.startswith(prefix) and file.endswith((".segment", ".tmp")) and file not in in_use:
            files.remove_quietly(os.path.join(folder, file))
