"""A source's items, under the names that they get in one skills folder."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from skill_router.base.errors import RouterError, did_you_mean
from skill_router.core.skills.index.source_index import spelling
from skill_router.tools.add.apply.record import InstalledSkill, Key, Recorded
from skill_router.tools.add.sources.items import SourceItem, SourcePlugin, SourceReader
from skill_router.tools.add.sources.plugins import (
    EVERY_PART,
    as_plain_skill,
    cut_down,
    programs,
)
from skill_router.tools.add.sources.tree import FileContent, is_within

# An item that has lost its name to another is known by its path, and cannot be installed so.
_BY_PATH = "./"


class SourceContents:
    def __init__(
        self,
        reader: SourceReader,
        fixed: Mapping[str, SourceItem] | None = None,
        parts: Mapping[SourceItem, tuple[str, ...]] | None = None,
    ) -> None:
        """`fixed` holds the names that are settled. A plugin among them takes its skills along.

        An item in `parts` comes with only those parts, and without its hooks and servers.
        """
        self.parts = dict(parts or {})
        self.reader = reader
        self.origin = reader.origin
        self.plugins = {item.plugin: item for item in reader.items if item.is_plugin}
        self.fixed = dict(fixed or {})
        self.items = dict(self.fixed)
        self._names = {item: name for name, item in self.fixed.items()}
        self._whole = {item.plugin: name for name, item in self.fixed.items() if item.is_plugin}
        taken = {name.casefold() for name in self.fixed}
        for item in reader.items:
            if item not in self._names:
                name = item.name
                if name.casefold() in taken:
                    name = f"{name}-plugin" if item.is_plugin else _BY_PATH + item.folder
                taken.add(name.casefold())
                self.items.setdefault(name, item)
                self._names[item] = name

    @classmethod
    def as_recorded(cls, reader: SourceReader, skills: Recorded) -> SourceContents:
        """With the names that the record gives, so that a skill is followed by its folder."""
        fixed = {}
        parts = {}
        for name, skill in skills.items():
            is_from_here = skill.origin.source.is_same_place(reader.origin.source)
            if is_from_here and (item := _recorded_item(reader, name, skill)):
                fixed[name] = item
                if skill.parts:
                    parts[item] = skill.parts
        return cls(reader, fixed, parts)

    def with_names(self, names: Mapping[str, SourceItem]) -> SourceContents:
        return SourceContents(self.reader, self.fixed | dict(names), self.parts)

    def files_of(self, item: SourceItem) -> dict[str, FileContent]:
        files = self.reader.read(item).files
        if item not in self.parts:
            return files
        return cut_down(files, self.parts[item]) if item.is_plugin else as_plain_skill(files)

    def leave_out_programs(self, item: SourceItem) -> None:
        """Have a skill whose folder is also a plugin's top come without that plugin's hooks."""
        if not item.is_plugin and programs(self.files_of(item)):
            self.parts[item] = (EVERY_PART,)

    def entry_for(self, name: str) -> InstalledSkill:
        """Return an item's entry in the record, as yet without its files."""
        item = self.items[name]
        return InstalledSkill(
            origin=self.origin,
            path=item.folder,
            hashes={},
            is_plugin=item.is_plugin,
            is_shared=item.is_shared,
            renamed_from="" if name == item.name else item.name,
            parts=self.parts.get(item, ()),
        )

    def name_of(self, item: SourceItem) -> str:
        """The name of the folder that it goes into: its own, or its plugin's."""
        return self._whole[item.plugin] if self.is_in_plugin(item) else self._names[item]

    def has_name(self, item: SourceItem) -> bool:
        return not self.name_of(item).startswith(_BY_PATH)

    def is_whole(self, plugin: SourcePlugin | None) -> bool:
        return plugin in self._whole

    def is_in_plugin(self, item: SourceItem) -> bool:
        """Whether it comes as a part of a plugin that is installed whole."""
        return item.plugin in self._whole and not item.is_plugin and not item.withheld

    def skills_of(self, item: SourceItem) -> list[SourceItem]:
        """Return the item itself, or the skills that come with a plugin."""
        if not item.is_plugin:
            return [item]
        parts = self.parts.get(item, (EVERY_PART,))
        return [
            other
            for other in self.reader.items
            if other.plugin == item.plugin and other.is_skill and not other.withheld
            if EVERY_PART in parts or part_name(other) in parts
        ]

    def skills(self) -> list[SourceItem]:
        """Those that the source's address points at, withheld ones included, by name."""
        within = self.origin.source.within
        found = [i for i in self.reader.items if i.is_skill and is_within(i.folder, within)]
        return sorted(found, key=lambda item: item.name)

    def everything(self) -> list[SourceItem]:
        """As `skills`, for a command that cannot go on without any."""
        for name, folder in self.reader.manifest.folders.items():
            if folder is None and not self.origin.source.within:
                raise self._outside(name)
        if skills := self.skills():
            return skills
        within = self.origin.source.within
        place = f" under {within}" if within else ""
        why = " ".join(self.reader.skipped.values()) or "A skill is a folder with a SKILL.md in it."
        raise RouterError(f"{self.origin}: holds no skill{place}. {why}")

    def choose(self, wanted: Sequence[str]) -> list[SourceItem]:
        """The items that the words mean. Each is a name, a path in the source, a glob or a task."""
        return list(dict.fromkeys(item for word in wanted for item in self._matching(word)))

    def resolve(self, word: str) -> SourceItem | None:
        return self.items.get(word) or self._other_names.get(spelling(word))

    @cached_property
    def entries(self) -> dict[Key, Any]:
        """The source's manifest, with each skill under the name that it is installed as."""

        def rename(word: str) -> str:
            item = self.resolve(word)
            if item and item.plugin and self.is_in_plugin(item):
                return f"{item.plugin.name}:{part_name(item)}"
            return self.name_of(item) if item and self.has_name(item) else word

        return self.reader.manifest.renamed(rename)

    def dependencies(self, item: SourceItem) -> list[SourceItem]:
        """Return the items that it declares, in its front matter or the manifest, or calls into."""
        words = []
        needed: list[SourceItem] = []
        for skill in self.skills_of(item):
            entry = self.reader.manifest.entries.get(("skills", skill.name), {})
            words += entry.get("depends_on", ())
            words += [word for word, _ in self.reader.read(skill).skill.dependencies]
            needed += filter(self.reader.can_read, self.reader.read(skill).neighbours)
        return [found for found in map(self.resolve, words) if found] + needed

    def _matching(self, word: str) -> Iterable[SourceItem]:
        by_path = self._at_path(word)
        if by_path and "/" in word:
            return by_path[:1]
        if item := self.resolve(word):
            return [item]
        if word in self.reader.skipped:
            raise RouterError(f"{self.origin}: {self.reader.skipped[word]}")
        if word in self.reader.manifest.folders:
            raise self._outside(word)
        if task := self.reader.manifest.entries.get(("tasks", word)):
            return filter(None, map(self.resolve, task["skills"]))
        public = [item for item in self.skills() if not item.withheld and not item.is_copy]
        if found := by_path or [item for item in public if fnmatchcase(item.name, word)]:
            return found
        hint = did_you_mean(word, list(self.items)) or " See its skills with --list."
        raise RouterError(f"{self.origin}: has no skill '{word}'.{hint}")

    def _at_path(self, word: str) -> list[SourceItem]:
        """The skills whose folder's path ends so, the shortest first."""
        path = word.removeprefix(_BY_PATH).removesuffix("SKILL.md").strip("/")
        found = [item for item in self.skills() if f"/{item.folder}".endswith(f"/{path}")]
        return sorted(found, key=lambda item: len(item.folder))

    @cached_property
    def _other_names(self) -> dict[str, SourceItem]:
        names: dict[str, SourceItem] = {}
        for item in reversed(self.reader.items):
            entry = self.reader.manifest.entries.get(("skills", item.name), {})
            others = [*entry.get("aliases", []), item.own_name]
            if item.plugin and not item.is_plugin:
                others.append(f"{item.plugin.name}:{item.folder.rpartition('/')[2]}")
            names |= {spelling(other): item for other in others if other}
        names |= {spelling(item.name): item for item in reversed(self.reader.items)}
        return names | {spelling(name): item for name, item in self.items.items()}

    def _outside(self, name: str) -> RouterError:
        reason = f"'{name}': its manifest gives a path that leads outside the source"
        return self.reader.refusal(reason)


def part_name(skill: SourceItem) -> str:
    """Return what follows the colon when a plugin's skill is called."""
    return skill.folder.rpartition("/")[2] or skill.name


def _recorded_item(reader: SourceReader, name: str, skill: InstalledSkill) -> SourceItem | None:
    """Return the item that was installed as `skill`: by its folder, or else by its name there."""
    kind = (skill.is_plugin, skill.is_shared)
    items = [item for item in reader.items if (item.is_plugin, item.is_shared) == kind]
    source_name = skill.renamed_from or name
    namesake = next((item for item in items if item.name == source_name), None)
    if skill.is_shared:
        return namesake
    for item in items:
        # The top of a source is no identity: a file of the same name may now hold another skill.
        if item.folder == skill.path and (item.name == source_name or not _is_top(item)):
            return item
    if "/" in skill.path and not skill.is_plugin:  # a namesake may be another skill
        return _below_top(reader, items, skill.path)
    return namesake if skill.renamed_from or skill.is_plugin else None


def _is_top(item: SourceItem) -> bool:
    return "/" not in item.folder and item.name != item.folder


def _below_top(reader: SourceReader, items: list[SourceItem], path: str) -> SourceItem | None:
    """Return the item at that path under an archive's top folder, which often has its version."""
    if reader.origin.source.kind != "archive":
        return None
    inner = path.partition("/")[2]
    return next((item for item in items if item.folder.partition("/")[2] == inner), None)
