"""A source's items, under the names that they get in one skills folder."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from skill_router.base.errors import RouterError, did_you_mean
from skill_router.core.skills.index.source_index import spelling
from skill_router.tools.add.plan.record import InstalledSkill, Recorded
from skill_router.tools.add.sources.items import SourceItem, SourceReader
from skill_router.tools.add.sources.plugins import EVERY_PART, as_plain_skill, cut_down
from skill_router.tools.add.sources.source_manifest import Key
from skill_router.tools.add.sources.tree import Files, is_within

# An item that has lost its name to another is known by its path, and cannot be installed so.
_BY_PATH = "./"


class SourceContents:
    def __init__(self, reader: SourceReader, recorded: Recorded) -> None:
        """Start with the names that the record gives, so that a skill is followed by its folder."""
        self.reader = reader
        self.origin = reader.origin
        self.plugins = {item.plugin: item for item in reader.items if item.is_plugin}
        self.fixed: dict[str, SourceItem] = {}  # the names that are settled
        # An item in here comes with only those parts, and without its hooks and servers.
        self.parts: dict[SourceItem, tuple[str, ...]] = {}
        for name, skill in recorded.items():
            if not skill.origin.source.is_same_place(reader.origin.source):
                continue
            if item := _recorded_item(reader, name, skill):
                self.fixed[name] = item
                if skill.parts:
                    self.parts[item] = skill.parts
        self.fix_names({})

    def fix_names(self, names: Mapping[str, SourceItem]) -> None:
        """Settle these names, and hand out the rest again. A plugin takes its skills along."""
        self.fixed |= names
        self.items = dict(self.fixed)
        # The plugins that get a folder, each with its name.
        self.plugin_names = {
            item.plugin: name for name, item in self.fixed.items() if item.is_plugin
        }
        self._names = {item: name for name, item in self.fixed.items()}
        self._spellings: dict[str, SourceItem] = {}  # made when first needed
        taken = {name.casefold() for name in self.fixed}
        for item in self.reader.items:
            if item not in self._names:
                name = item.name
                if name.casefold() in taken:
                    name = f"{name}-plugin" if item.is_plugin else _BY_PATH + item.folder
                taken.add(name.casefold())
                self.items.setdefault(name, item)
                self._names[item] = name

    def name_of(self, item: SourceItem) -> str:
        """Return the name of the folder that it goes into: its own, or its plugin's."""
        return self.plugin_names[item.plugin] if self._is_in_plugin(item) else self._names[item]

    def has_name(self, item: SourceItem) -> bool:
        return not self.name_of(item).startswith(_BY_PATH)

    def names_of(self, items: Iterable[SourceItem]) -> list[str]:
        """Return each folder's name once, passing over the items that have none."""
        return list(dict.fromkeys(self.name_of(item) for item in items if self.has_name(item)))

    def files_of(self, item: SourceItem) -> Files:
        files = self.reader.read(item).files
        if item not in self.parts:
            return files
        return cut_down(files, self.parts[item]) if item.is_plugin else as_plain_skill(files)

    def can_read(self, item: SourceItem) -> bool:
        return all(map(self.reader.can_read, (item, *self.skills_of(item))))

    def skills_of(self, *items: SourceItem) -> list[SourceItem]:
        """Return the items, with each plugin replaced by the skills that come with it."""
        skills = []
        for item in items:
            if not item.is_plugin:
                skills.append(item)
                continue
            parts = self.parts.get(item, (EVERY_PART,))
            for other in self.reader.items:
                is_member = other.plugin == item.plugin and other.is_skill and not other.withheld
                if is_member and (EVERY_PART in parts or other.part in parts):
                    skills.append(other)
        return skills

    def skills(self) -> list[SourceItem]:
        """Return those that the source's address points at, withheld ones included, by name."""
        within = self.origin.source.within
        found = [i for i in self.reader.items if i.is_skill and is_within(i.folder, within)]
        return sorted(found, key=lambda item: item.name)

    def everything(self) -> list[SourceItem]:
        """Return `skills()`, for a command that cannot go on without any."""
        within = self.origin.source.within
        for name, folder in self.reader.manifest.folders.items():
            if folder is None and not within:
                raise self._outside(name)
        if skills := self.skills():
            return skills
        place = f" under {within}" if within else ""
        why = " ".join(self.reader.skipped.values()) or "A skill is a folder with a SKILL.md in it."
        raise RouterError(f"{self.origin}: holds no skill{place}. {why}")

    def choose(self, words: list[str]) -> list[SourceItem]:
        """Return the items that the words mean. Each is a name, a path, a glob or a task."""
        chosen: list[SourceItem] = []
        for word in words:
            chosen += self._matching(word)
        return list(dict.fromkeys(chosen))

    def resolve(self, word: str) -> SourceItem | None:
        """Return the item that has this name or alias, however it is spelt."""
        if word in self.items:
            return self.items[word]
        if not self._spellings:
            for item in reversed(self.reader.items):
                others = [*self.reader.manifest.listed(item.name, "aliases"), item.own_name]
                if item.plugin and not item.is_plugin:
                    others.append(f"{item.plugin.name}:{item.folder.rpartition('/')[2]}")
                self._spellings |= {spelling(other): item for other in others if other}
            self._spellings |= {spelling(item.name): item for item in reversed(self.reader.items)}
            self._spellings |= {spelling(name): item for name, item in self.items.items()}
        return self._spellings.get(spelling(word))

    def entries(self) -> dict[Key, Any]:
        """Return the source's manifest, with each skill under the name that it is installed as."""

        def rename(word: str) -> str:
            item = self.resolve(word)
            if item and item.plugin and self._is_in_plugin(item):
                return f"{item.plugin.name}:{item.part}"
            return self.name_of(item) if item and self.has_name(item) else word

        entries = {}
        for key, value in self.reader.manifest.entries.items():
            if key.section == "skills":
                key = Key("skills", rename(key.name))
            entries[key] = dict(value)
            for field in value.keys() & {"depends_on", "skills"}:
                entries[key][field] = list(map(rename, value[field]))
        return entries

    def dependencies(self, item: SourceItem) -> list[SourceItem]:
        """Return the items that it declares, in its front matter or the manifest, or calls into."""
        words = []
        called: list[SourceItem] = []
        for skill in self.skills_of(item):
            found = self.reader.read(skill)
            words += self.reader.manifest.listed(skill.name, "depends_on")
            words += [word for word, _ in found.skill.dependencies]
            called += filter(self.reader.can_read, found.neighbours)
        return [declared for declared in map(self.resolve, words) if declared] + called

    def needed_plugins(self, item: SourceItem) -> list[SourceItem]:
        if item.withheld:
            return []
        plugins = []
        for skill in self.skills_of(item):
            for need in self.reader.read(skill).needs:
                if need.plugin in self.plugins:
                    plugins.append(self.plugins[need.plugin])
        return plugins

    def _is_in_plugin(self, item: SourceItem) -> bool:
        return item.plugin in self.plugin_names and not item.is_plugin and not item.withheld

    def _matching(self, word: str) -> Iterable[SourceItem]:
        path = word.removeprefix(_BY_PATH).removesuffix("SKILL.md").strip("/")
        by_path = [item for item in self.skills() if f"/{item.folder}".endswith(f"/{path}")]
        by_path.sort(key=lambda item: len(item.folder))
        if by_path and "/" in word:
            return by_path[:1]
        if item := self.resolve(word):
            return [item]
        if word in self.reader.skipped:
            raise RouterError(f"{self.origin}: {self.reader.skipped[word]}")
        if word in self.reader.manifest.folders:
            raise self._outside(word)
        if task := self.reader.manifest.entries.get(Key("tasks", word)):
            return filter(None, map(self.resolve, task["skills"]))
        by_glob = [i for i in self.skills() if not i.why_left and fnmatchcase(i.name, word)]
        if found := by_path or by_glob:
            return found
        hint = did_you_mean(word, list(self.items)) or " See its skills with --list."
        raise RouterError(f"{self.origin}: has no skill '{word}'.{hint}")

    def _outside(self, name: str) -> RouterError:
        reason = f"'{name}': its manifest gives a path that leads outside the source"
        return self.reader.refusal(reason)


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
        is_same = "/" in item.folder or item.name in (source_name, item.folder)
        if is_same and item.folder == skill.path:
            return item
    if "/" in skill.path and not skill.is_plugin:  # a namesake may be another skill
        return _below_top(reader, items, skill.path)
    return namesake if skill.renamed_from or skill.is_plugin else None


def _below_top(reader: SourceReader, items: list[SourceItem], path: str) -> SourceItem | None:
    """Return the item at that path under an archive's top folder, which often has its version."""
    if reader.origin.source.kind == "archive":
        for item in items:
            if item.folder.partition("/")[2] == path.partition("/")[2]:
                return item
    return None
