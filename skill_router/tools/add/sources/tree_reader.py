"""The items of a folder, a repository or an archive: which are meant for users, and their names."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from skill_router.core.skills.front_matter import MAX_SKILL_BYTES
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.sources import outside, plugins
from skill_router.tools.add.sources.items import (
    INTERNAL,
    MAX_SOURCE_BYTES,
    ItemFiles,
    SourceItem,
    SourceReader,
    is_internal,
)
from skill_router.tools.add.sources.source import Origin
from skill_router.tools.add.sources.source_manifest import read_source_manifests
from skill_router.tools.add.sources.tree import (
    Files,
    Tree,
    ancestry,
    is_skill_name,
    is_within,
    read_folder,
    skipped_link,
)

USUAL_PLACES = ("skills", "", ".claude/skills")
FIXTURE = "a test fixture"
NESTED = "part of another skill"
_TESTS = frozenset(("test", "tests", "spec", "specs", "e2e", "evals", "mocks"))
_TEST_DATA = ("fixture", "fixtures", "testdata")
# What a skill keeps for its own use, even if there is a SKILL.md in it.
_RESOURCES = frozenset(("assets", "example", "examples", "references", "template", "templates"))


class TreeReader(SourceReader):
    def __init__(self, origin: Origin, tree: Tree) -> None:
        super().__init__(origin)
        self._tree = tree
        self._within = origin.source.within
        tops = {path.partition("/")[0] for path in tree.entries}
        is_one_folder = len(tops) == 1 and tops.isdisjoint(tree.entries)
        # The folder that wraps a whole archive, such as repo-main.
        self._top = tops.pop() if is_one_folder and origin.source.kind == "archive" else ""
        folders = self._skill_folders()
        self._note_links(folders)
        texts = self._texts(folders)
        real = [folder for folder in texts if not self._is_fixture(folder)]
        self.manifest = read_source_manifests(tree, real)
        self._plugins = plugins.find_plugins(tree)
        skills = self._skills(texts)
        self.items = outside.with_shared_folders(tree, skills, texts, origin.source.stem)
        self._outside = outside.OutsideFiles(tree, self.items, self._plugins)
        for plugin in self._plugins:
            if plugin.is_declared and is_skill_name(plugin.name):
                item = SourceItem(plugin.name, plugin.root, plugin=plugin, is_plugin=True)
                self.items.append(item)

    def earlier_forms(self, item: SourceItem) -> Iterator[Files]:
        excluded = self._excluded(replace(item, shares_files=False))
        files, _ = read_folder(self._tree, item.folder, excluded)
        yield files
        yield plugins.as_plain_skill(files)
        yield read_folder(self._tree, item.folder)[0]

    def _read(self, item: SourceItem) -> ItemFiles:
        excluded = self._excluded(item)
        files, warnings = read_folder(self._tree, item.folder, excluded)
        if item.is_plugin:
            return ItemFiles(plugins.with_top_skill_inside(files, item.name), warnings)
        if item.shares_files:  # as a plugin, it would start hooks and list each skill a second time
            files = plugins.as_plain_skill(files)
        if item.is_shared:
            files.pop("SKILL.md", None)
        if "SKILL.md" not in files:
            return ItemFiles(files, warnings)
        text = files["SKILL.md"].text
        inner = [folder[len(item.folder) :].lstrip("/") for folder in excluded]
        moved = [folder for folder in inner if f"{folder}/" in text]
        if moved and not item.shares_files:
            more = f" and {len(moved) - 1} more" if len(moved) > 1 else ""
            warnings.append(
                f"{item.name} mentions {moved[0]}/{more}. A skill inside it is installed beside "
                "it, under its own name, so such paths will not be found."
            )
        found = ItemFiles(files, warnings)
        self._outside.complete(item, found)
        return found

    def _excluded(self, item: SourceItem) -> list[str]:
        """Return the folders inside the item that are not installed with it."""
        if item.is_plugin:
            reasons = {INTERNAL}  # the host would load these for everyone
        elif item.shares_files:
            reasons = {INTERNAL, FIXTURE}
        else:
            reasons = {INTERNAL, FIXTURE, ""}
        skills = self._outside.skills
        excluded = []
        for folder, skill in skills.items():
            is_inside = folder != item.folder and is_within(folder, item.folder)
            if is_inside and skill.withheld in reasons:
                excluded.append(folder)
        if item.shares_files:
            tests = {posixpath.join(item.folder, name) for name in outside.TEST_FOLDERS}
            excluded += tests - skills.keys()
        return excluded

    def _skill_folders(self) -> list[str]:
        """Return every folder with a SKILL.md; best first, for when two want one name."""
        ranks = {}
        for folder, name in map(posixpath.split, self._tree.entries):
            if name == "SKILL.md" and "node_modules" not in folder.split("/"):
                parent = posixpath.dirname(folder)
                usual = USUAL_PLACES.index(parent) if parent in USUAL_PLACES else len(USUAL_PLACES)
                is_elsewhere = not is_within(folder, self._within)
                ranks[folder] = (is_elsewhere, usual, folder.count("/"), folder)
        return sorted(ranks, key=lambda folder: ranks[folder])

    def _texts(self, folders: list[str]) -> dict[str, str]:
        """Return each SKILL.md by its folder; "" for one that `read` will refuse."""
        texts = {}
        paths = {}
        for folder in folders:
            path = self._tree.resolve(posixpath.join(folder, "SKILL.md")) or ""
            if path in self._tree.entries:
                texts[folder] = ""
            if self._tree.has_file(path, MAX_SKILL_BYTES):
                paths[folder] = path
        if sum(self._tree.entries[path].size for path in paths.values()) > MAX_SOURCE_BYTES:
            raise self.refusal(f"skills of over {MAX_SOURCE_BYTES:,} bytes in all")
        files = self._tree.read(paths.values())
        return texts | {folder: files[path].text for folder, path in paths.items()}

    def _skills(self, texts: dict[str, str]) -> list[SourceItem]:
        listed = {folder: name for name, folder in self.manifest.folders.items()}
        # To point at a skill's own folder or file is to ask for it by name.
        asked = self._within or None
        if len(texts) == 1 and not self.origin.commit:
            asked = self._top
        items = []
        for folder, text in texts.items():
            skill = parse_skill(text)
            withheld = self._why_withheld(folder, texts)
            if is_internal(skill) and folder != asked and withheld != NESTED:
                withheld = INTERNAL
            elif folder in listed:
                withheld = ""
            name = listed.get(folder) or self._name_of(folder, skill.name)
            plugin = plugins.plugin_of(folder, self._plugins)
            items.append(SourceItem(name, folder, skill.description, skill.name, withheld, plugin))
        originals: dict[tuple[str, str], str] = {}
        skills = []
        for item in _with_distinct_names(items):
            original = originals.setdefault((item.name, texts[item.folder]), item.folder)
            skills.append(replace(item, is_copy=original != item.folder))
        return skills

    def _name_of(self, folder: str, own_name: str) -> str:
        """Return the folder's name, unless it is the whole source's, which is an accident."""
        if folder != self._top:
            return posixpath.basename(folder)
        if is_skill_name(own_name) and " " not in own_name:
            return own_name
        return folder or self.origin.source.stem

    def _why_withheld(self, folder: str, folders: Collection[str]) -> str:
        """Return why its place marks a skill as not for users; "" if it is for them."""
        if folder == self._within:
            return ""
        if self._is_fixture(folder):
            return FIXTURE
        if folder.split("/")[-2:-1] == ["skills"]:
            return ""
        is_resource = _RESOURCES.intersection(self._folders_down_to(folder))
        for parent in ancestry(folder)[1:]:
            # A SKILL.md at the top often only introduces the skills around it.
            if parent in folders and (is_resource or parent not in (self._top, self._within)):
                return NESTED
        return ""

    def _is_fixture(self, folder: str) -> bool:
        for above, name in pairwise(["", *self._folders_down_to(folder)[:-1]]):
            word = name.strip("_.").replace("-", "").replace("_", "")
            # In skills/test/unit, "test" is a subject.
            if word.endswith(_TEST_DATA) or (word in _TESTS and above != "skills"):
                return True
        return False

    def _folders_down_to(self, folder: str) -> list[str]:
        """Return the folders on the way to it, from the one that the source's address names."""
        start = self._within if self._within and is_within(folder, self._within) else self._top
        return folder[len(start) :].strip("/").lower().split("/")

    def _note_links(self, folders: list[str]) -> None:
        """Note each dead link that may be meant as a skill. One in a skill is reported with it."""
        parents = {posixpath.dirname(folder) for folder in folders}
        parents |= {posixpath.join(self._top, place).rstrip("/") for place in USUAL_PLACES}
        parents -= set(folders)
        for path, entry in self._tree.entries.items():
            if entry.kind != "link" or not is_within(path, self._within):
                continue
            target = self._tree.resolve(path)
            if target is not None and self._tree.under(target):
                continue
            parent, name = posixpath.split(path)
            if name == "SKILL.md":
                self.skipped[posixpath.basename(parent) or name] = skipped_link(path, entry)
            elif parent in parents:
                self.skipped[name] = skipped_link(path, entry)


def _with_distinct_names(items: list[SourceItem]) -> list[SourceItem]:
    """Give each its front matter's name where folders share a name and their front matter differs.

    The result is in the order in which names are handed out.
    """
    # A fixture of the same name is no reason to rename a published skill.
    own_names: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for item in items:
        own_names[item.name.casefold(), bool(item.withheld)].add(_own_name(item))
    kept = []
    renamed = []
    for item in items:
        name = item.name.casefold()
        has_rival = len(own_names[name, bool(item.withheld)]) > 1
        is_shadowed = item.withheld and own_names[name, False]
        if _own_name(item) != item.name and (has_rival or is_shadowed):
            renamed.append(replace(item, name=_own_name(item)))
        else:
            kept.append(item)
    return sorted(kept + renamed, key=lambda item: bool(item.withheld))


def _own_name(item: SourceItem) -> str:
    name = "-".join(item.own_name.lower().split()) if " " in item.own_name else item.own_name
    return name if is_skill_name(name) else item.name
