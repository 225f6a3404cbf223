"""The index of one scope, as last published. Reading it takes no lock.

An index is a small table that lists immutable segments. An edit adds a segment and replaces the
table, and the old document stays behind, marked dead, until its segment is folded away. The table
holds nothing for an ordinary skill, so opening an index costs the same at any size.
"""

from __future__ import annotations

import os

from skill_router.base import cache, files
from skill_router.base.errors import Problem
from skill_router.base.failures import ReadFailures, note_failure
from skill_router.base.record import Record
from skill_router.core.evidence.words.postings import FORMAT
from skill_router.core.skills.index.scope import IndexScope, Overlay
from skill_router.core.skills.index.segment import IndexedSkill, Seal, Segment, open_segment
from skill_router.core.text.words import split_words

__all__ = ["Overlay"]

TASK_MARK = "/"  # starts a task's name in an index; no folder's name can hold it
SEGMENT_CAPACITY = 50_000
MAX_SMALL_SEGMENTS = 8  # each costs every prompt a little

Place = tuple[int, int]  # a segment's position in its index, and a document


class Part(Record):
    """What a table says of one segment."""

    file: str  # "" if it could not be written
    seal: Seal
    dead: frozenset[int]  # documents of skills that were since edited or removed


class Table(Record):
    signature: str  # "" while the index is known to be behind its scope
    watched: dict[str, int]  # while none of these stamps changes, no skill has come or gone
    unreadable: dict[str, str]  # paths that the system refused, with the cause
    problems: tuple[Problem, ...]  # what the listing skipped
    folders: tuple[str, ...]  # once all are gone, the index is pruned
    parts: tuple[Part, ...]

    def packed(self) -> bytes:
        parts, problems = list(map(vars, self.parts)), list(map(vars, self.problems))
        return cache.pack({**vars(self), "parts": parts, "problems": problems})


EMPTY_TABLE = Table(signature="", watched={}, unreadable={}, problems=(), folders=(), parts=())


class SourceIndex(Record):
    scope: IndexScope
    table: Table
    segments: list[Segment]

    @property
    def size(self) -> int:
        dead = sum(len(part.dead) for part in self.table.parts)
        return sum(segment.size for segment in self.segments) - dead

    @property
    def is_crowded(self) -> bool:
        """Whether it has so many segments that they should be folded into one."""
        return sum(it.size < SEGMENT_CAPACITY for it in self.segments) > MAX_SMALL_SEGMENTS

    def under(self, label: str) -> dict[Place, IndexedSkill]:
        """The skills that have that label."""
        found = {}
        for position, segment in enumerate(self.segments):
            for document, indexed in segment.under(label):
                if document not in self.table.parts[position].dead:
                    found[position, document] = indexed
        return found

    def named(self, name: str) -> IndexedSkill | None:
        for position, segment in enumerate(self.segments):
            for document, indexed in segment.under(name):
                if indexed.skill.name == name and document not in self.table.parts[position].dead:
                    return indexed
        return None

    def places_of(self, name: str) -> list[Place]:
        return [place for place, it in self.under(name).items() if it.skill.name == name]

    def members(self) -> dict[str, tuple[Place, int, str]]:
        """Every skill's place, stamp and text's digest. Takes time in proportion to the index."""
        members = {}
        for position, segment in enumerate(self.segments):
            roster, dead = segment.roster(), self.table.parts[position].dead
            for document, name in enumerate(roster.names):
                if document not in dead:
                    place = (position, document)
                    members[name] = (place, roster.stamps[document], roster.texts[document])
        return members

    def has_same_members(self) -> bool:
        """Cheap at any size: true if no skill has come or gone. Says nothing about edits."""
        table = self.table
        return (
            table.signature == self.scope.signature
            and all(files.stamp(path) == stamp for path, stamp in table.watched.items())
            and len(self.still_unreadable()) == len(table.unreadable)
        )

    def still_unreadable(self) -> dict[str, str]:
        """Tries again each path that failed, since an error can pass and leave no other sign."""
        with ReadFailures() as failures:
            for path in self.table.unreadable:
                try:
                    read_a_little(path)
                except OSError as error:
                    note_failure(path, error)
        return failures.causes


def open_index(scope: IndexScope) -> SourceIndex:
    """An empty index if there is none on disk, or it is old or damaged."""
    index = _open(scope, scope.table_path)
    if index is None and scope.origin == "plugin":
        # Another set of plugins has most of these skills, and only the difference need be read.
        latest = cache.read(latest_plugins_path())
        index = _open(scope, latest) if latest else None
    return index or SourceIndex(scope, EMPTY_TABLE, [])


def read_table(path: str) -> Table | None:
    fields = cache.read(path)
    if fields is None:
        return None
    fields["parts"] = tuple(Part(**part) for part in fields["parts"])
    fields["problems"] = tuple(Problem(**problem) for problem in fields["problems"])
    return Table(**fields)


def remove_unused(table_path: str) -> None:
    """Remove retired segments, and whatever a killed writer left. The caller holds the lock."""
    folder, prefix = os.path.split(table_path)
    table = read_table(table_path)
    in_use = {part.file for part in table.parts} if table else set()
    for file in os.listdir(folder) if os.path.isdir(folder) else ():
        if file.startswith(prefix) and file.endswith((".segment", ".tmp")) and file not in in_use:
            files.remove_quietly(os.path.join(folder, file))


def latest_plugins_path() -> str:
    """Of the file that names the plugins' table that was published last."""
    return cache.path_for("latest", FORMAT)


def spelling(name: str) -> str:
    """The form in which names are compared: "RDS Postgres" and "rds_postgres" are one."""
    return "-".join(split_words(name))


def other_spellings(name: str, aliases: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The spellings that differ from the name. A plugin's skill also answers to its bare name."""
    forms = map(spelling, (name, name.rpartition(":")[2], *aliases))
    return tuple(dict.fromkeys(form for form in forms if form and form != name))


def _open(scope: IndexScope, path: str) -> SourceIndex | None:
    folder = os.path.dirname(path)
    # Twice, because a writer may retire a segment between our reading the table and opening it.
    for _ in range(2):
        table = read_table(path)
        if table is None:
            break
        opened = [open_segment(os.path.join(folder, part.file), part.seal) for part in table.parts]
        if None not in opened:
            return SourceIndex(scope, table, [segment for segment in opened if segment])
    return None


def read_a_little(path: str) -> None:
    """Try a folder or a file. Raises OSError if it cannot be read."""
    if os.path.isdir(path):
        os.listdir(path)
        return
    descriptor = os.open(path, os.O_RDONLY | files.NO_WAIT)
    try:
        os.read(descriptor, 1)
    finally:
        os.close(descriptor)
