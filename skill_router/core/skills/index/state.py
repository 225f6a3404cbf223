"""An index together with what is known about the ways in which it is behind."""

from __future__ import annotations

from skill_router.base import cache, files
from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.core.skills.index.segment import IndexedSkill
from skill_router.core.skills.index.source_index import SourceIndex, other_spellings
from skill_router.core.skills.model import Layout, Skill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skill_router.core.skills.index.changes import Changes

OWN_ORIGINS = ("user", "managed", "starter", "manifest")


class IndexState(Record):
    index: SourceIndex
    checked: bool = True  # every file was looked at for edits
    behind: Changes | None = None
    late: bool = False  # its folder did not answer in time
    slow_plugins: tuple[str, ...] = ()  # left out of the scope, so that the others could answer

    @property
    def size(self) -> int:
        """Roughly, while the index is behind."""
        return max(self.index.size, len(self.behind.listing.paths) if self.behind else 0)

    @property
    def is_left_out(self) -> bool:
        return self.late and not self.size

    @property
    def version(self) -> tuple[str, ...] | None:
        """Changes whenever the skills do. None for a state that no other process will see."""
        parts = self.index.table.parts
        if self.behind or self.late or not all(part.file for part in parts):
            return None
        # Documents die and never revive, so their number tells one table from the next.
        return tuple(f"{part.file} {len(part.dead)}" for part in parts)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.behind.listing.problems if self.behind else self.index.table.problems

    def under(self, label: str) -> list[IndexedSkill]:
        return list(self.index.under(label).values())

    def current(self, name: str) -> Skill | None:
        """The skill as its file has it now, read again only if the file has changed."""
        path = self.path_of(name)
        stamp = files.stamp(path) if path else 0
        if not path or not stamp:
            return None
        indexed = self.index.named(name)
        if indexed and (indexed.skill.path, indexed.skill.stamp) == (path, stamp):
            return indexed.skill
        from skill_router.core.skills.index.batches import read_entry

        root = indexed.skill.plugin_root if indexed else ""
        if self.behind:
            root = self.behind.listing.plugin_roots.get(name, root)
        return read_entry(self.index.scope.source_of(name, path), name, path, root)[0]

    def path_of(self, name: str) -> str | None:
        """Of the skill's file; None if no skill here has that name."""
        if self.behind:
            if name in self.behind.listing.paths:
                return self.behind.listing.paths[name]
            if name in self.behind.removed:
                return None
        indexed = self.index.named(name)
        return indexed.skill.path if indexed else None

    def names(self) -> set[str]:
        names = set(self.index.members())
        if self.behind:
            return (names - self.behind.removed) | self.behind.listing.paths.keys()
        return names


def unindexed_spellings(states: list[IndexState]) -> dict[str, list[str]]:
    """The names behind each spelling, for the skills that the indexes have yet to read."""
    names: dict[str, list[str]] = {}
    for changes in filter(None, [state.behind for state in states]):
        for name in changes.to_read:
            for form in (name, *other_spellings(name)):
                names.setdefault(form, []).append(name)
    return names


def remembered_for(
    kind: str,
    layout: Layout,
    states: list[IndexState],
    manifest_version: object,
    compute: Callable[[], Any],
) -> Any:
    """`compute()`, cached for as long as the indexes, the manifests and the host's rules stay."""
    versions = [state.version for state in states]
    if None in versions or manifest_version is None or not any(versions):
        return compute()
    scopes = [state.index.scope for state in states]
    key = repr(([scope.key for scope in scopes], layout.hidden, layout.denied))
    # Projects with no skills of their own share the result.
    owner = layout.project if any(scope.origin == "project" for scope in scopes) else ""
    return cache.remembered(kind, key, (versions, manifest_version), compute, owner)


def look_at(index: SourceIndex, files_to_check: float) -> IndexState:
    """Return the index's state, as far as a check of that many files can tell."""
    is_affordable = index.size <= files_to_check
    if not is_affordable and index.has_same_members():
        return IndexState(index, checked=False)
    from skill_router.core.skills.index.changes import find_arrivals, find_changes

    if is_affordable:
        return IndexState(index, behind=find_changes(index))
    return IndexState(index, checked=False, behind=find_arrivals(index))
