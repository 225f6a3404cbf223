"""The index of one scope, as last published. Reading it takes no lock.

An index is a small table that lists immutable segments. An edit adds a segment and replaces the
table, and the old document stays behind, marked dead, until its segment is folded away. The table
holds nothing for an ordinary skill, so opening an index costs the same at any size.
"""

from __future__ import annotations

import os

from skill_router.base import cache, files
from skill_router.base.errors import Problem, ReadFailures, note_failure
from skill_router.base.record import Record
from skill_router.core.evidence.words.postings import FORMAT
from skill_router.core.skills.index.segment import IndexedSkill, Seal, Segment, open_segment
from skill_router.core.skills.model import Source
from skill_router.core.text.words import split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


TASK_MARK = "/"  # starts a task's name in an index; no folder's name can hold it
SPELLING = " "  # starts a spelling among the labels of a manifest
SEGMENT_CAPACITY = 50_000
MAX_SMALL_SEGMENTS = 8  # each costs every prompt a little

Place = tuple[int, int]  # a segment's position in its index, and a document
# The skill file, if any, and the description and keywords that a manifest adds.
Overlay = tuple[str, str, tuple[str, ...]]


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
        parts = [vars(part) for part in self.parts]
        problems = [vars(problem) for problem in self.problems]
        return cache.pack({**vars(self), "parts": parts, "problems": problems})


EMPTY_TABLE = Table(signature="", watched={}, unreadable={}, problems=(), folders=(), parts=())


class SourceIndex:
    def __init__(self, scope: IndexScope, table: Table, segments: list[Segment]) -> None:
        self.scope = scope
        self.table = table
        self.segments = segments
        self.size = 0  # of its living skills
        for part, segment in zip(table.parts, segments, strict=True):
            self.size += segment.size - len(part.dead)
        self._named: dict[str, IndexedSkill | None] = {}

    @property
    def is_crowded(self) -> bool:
        """Whether it has so many segments that they should be folded into one."""
        small = [segment for segment in self.segments if segment.size < SEGMENT_CAPACITY]
        return len(small) > MAX_SMALL_SEGMENTS

    def under(self, label: str) -> dict[Place, IndexedSkill]:
        """The skills that have that label."""
        found = {}
        for position, segment in enumerate(self.segments):
            for document, indexed in segment.under(label):
                if document not in self.table.parts[position].dead:
                    found[position, document] = indexed
        return found

    def named(self, name: str) -> IndexedSkill | None:
        if name not in self._named:
            self._named[name] = None
            for indexed in self.under(name).values():
                if indexed.skill.name == name:
                    self._named[name] = indexed
                    break
        return self._named[name]

    def places_of(self, name: str) -> list[Place]:
        return [place for place, found in self.under(name).items() if found.skill.name == name]

    def members(self) -> dict[str, tuple[Place, int, str]]:
        """Every skill's place, stamp and text's digest. Takes time in proportion to the index."""
        members = {}
        for position, segment in enumerate(self.segments):
            roster = segment.roster()
            dead = self.table.parts[position].dead
            for document, name in enumerate(roster.names):
                if document not in dead:
                    place = (position, document)
                    members[name] = (place, roster.stamps[document], roster.texts[document])
        return members

    def has_same_members(self) -> bool:
        """Whether no skill has come or gone. It is cheap at any size, and blind to edits."""
        table = self.table
        if table.signature != self.scope.signature:
            return False
        for path, stamp in table.watched.items():
            if files.stamp(path) != stamp:
                return False
        return not table.unreadable or len(self.still_unreadable()) == len(table.unreadable)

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


class IndexScope(Record):
    key: str  # the same in every project that shares the index
    signature: str  # changes with anything, other than the files, that the index depends on
    sources: tuple[Source, ...]
    overlays: Callable[[], dict[str, Overlay]] | None = None  # only for a manifest

    @property
    def table_path(self) -> str:
        return cache.path_for("index", f"{FORMAT} {self.key}")

    @property
    def origin(self) -> str:
        return self.sources[0].origin

    @property
    def label(self) -> str:
        """For messages."""
        return "plugins" if len(self.sources) > 1 else self.sources[0].folder

    def without(self, plugins: tuple[str, ...]) -> IndexScope:
        """Return the scope of the other plugins, of which there must be one."""
        return _host_scope(tuple(source for source in self.sources if source.plugin not in plugins))

    def source_of(self, name: str, path: str) -> Source:
        for source in self.sources:
            if path.startswith(source.folder) and name.startswith(f"{source.plugin}:"):
                return source
        return self.sources[0]

    def precedence(self, name: str) -> tuple[int, str]:
        """Sorts names as the host meets them: plugin by plugin, and a plain skill before any."""
        plugin, colon, _ = name.partition(":")
        if not colon:
            return -1, name
        plugins = [source.plugin for source in self.sources]
        return plugins.index(plugin) if plugin in plugins else len(plugins), name


def host_scopes(sources: tuple[Source, ...]) -> list[IndexScope]:
    """In the order of the sources. Plugins share one, since every index costs a prompt time."""
    groups: list[list[Source]] = []
    for source in sources:
        if groups and source.origin == groups[-1][0].origin == "plugin":
            groups[-1].append(source)
        else:
            groups.append([source])
    return [_host_scope(tuple(group)) for group in groups]


def _host_scope(sources: tuple[Source, ...]) -> IndexScope:
    first = sources[0]
    if first.origin == "plugin":
        # Not by folder, which changes with each version of a plugin.
        key = " ".join(["plugins", *(source.plugin for source in sources)])
    else:
        key = f"{first.kind} {first.plugin} {first.folder} {first.renamed}"
    described = " ".join(source.identity for source in sources)
    return IndexScope(key, cache.digest(described), sources)
