"""The index of one source, as last published. Reading it takes no lock.

Each source has an index of its own, so that projects share the index of the user's skills. An index
is a small table that points into immutable segments. An edit adds a segment and replaces the
table, and the old document stays behind, excluded, until its segment is folded away.
"""

from __future__ import annotations

import marshal
import os

from skill_router.base import cache, files
from skill_router.base.record import Record
from skill_router.catalog.index.segment import Segment, open_segment
from skill_router.catalog.listing import Listing, list_source
from skill_router.catalog.model import Skill, Source
from skill_router.language.words import split_words
from skill_router.ranking.postings import FORMAT

TASK_MARK = "/"  # starts a task's name in an index; no folder's name can hold it
SEGMENT_CAPACITY = 50_000

# The skill file, if any, and the description and keywords that a manifest adds.
Overlay = tuple[str, str, tuple[str, ...]]
# What an update needs of each indexed skill: its stamp, its other spellings, and if it is hidden.
Detail = tuple[int, tuple[str, ...], bool]


class IndexScope(Record):
    """What an index covers: a host's folder, or the overlays of a manifest."""

    source: Source
    overlays: dict[str, Overlay] | None = None

    @property
    def table_path(self) -> str:
        source = self.source
        return cache.path_for("index", f"{FORMAT} {source.kind} {source.plugin} {source.folder}")

    @property
    def signature(self) -> str:
        return cache.digest(repr((self.source.disabled_plugins, self.overlays)))

    def list(self) -> Listing:
        if self.overlays is None:
            return list_source(self.source)
        listing = Listing({}, {}, {}, {})
        for name, overlay in self.overlays.items():
            stamp = files.stamp(overlay[0]) if overlay[0] else 1
            if stamp:
                listing.paths[name] = overlay[0]
                listing.stamps[name] = stamp ^ int(cache.digest(repr(overlay)), 16)
            else:
                listing.watched[overlay[0]] = 0
        return listing


class Table(Record):
    signature: str  # "" while the index is known to be behind its source
    watched: dict[str, int]
    parts: list[tuple[str, tuple[int, int], tuple[int, ...]]]  # file, seal, excluded documents
    slots: dict[str, int]  # segment * SEGMENT_CAPACITY + document
    spellings: dict[str, list[str]]  # only those that differ from the name itself
    packed_details: bytes  # most prompts have no need to unpack them


class SourceIndex(Record):
    scope: IndexScope
    table: Table
    segments: list[Segment]

    def details(self) -> dict[str, Detail]:
        details: dict[str, Detail] = marshal.loads(self.table.packed_details)
        return details

    def place_of(self, name: str) -> tuple[int, int]:
        return divmod(self.table.slots[name], SEGMENT_CAPACITY)

    def skill(self, name: str) -> Skill:
        segment, document = self.place_of(name)
        return self.segments[segment].skill(document)

    def has_same_members(self) -> bool:
        """Cheap at any size: true if no skill has come or gone. Says nothing about edits."""
        return self.table.signature == self.scope.signature and all(
            files.stamp(path) == stamp for path, stamp in self.table.watched.items()
        )


def open_index(scope: IndexScope) -> SourceIndex:
    """An empty index if there is none on disk, or it is old or damaged."""
    path = scope.table_path
    # Twice, because a writer may retire a segment between our reading the table and opening it.
    for _ in range(2):
        row = cache.read(path)
        if row is None:
            break
        table = Table(*row)
        folder = os.path.dirname(path)
        opened = [open_segment(os.path.join(folder, file), seal) for file, seal, _ in table.parts]
        if None not in opened:
            return SourceIndex(scope, table, [segment for segment in opened if segment])
    return SourceIndex(scope, Table("", {}, [], {}, {}, marshal.dumps({})), [])


def spelling(name: str) -> str:
    """The form in which names are compared: "RDS Postgres" and "rds_postgres" are one."""
    return "-".join(split_words(name))


def other_spellings(name: str, aliases: tuple[str, ...] = ()) -> tuple[str, ...]:
    """A plugin's skill also answers to its bare name."""
    forms = map(spelling, (name, name.rpartition(":")[2], *aliases))
    return tuple(dict.fromkeys(form for form in forms if form and form != name))
