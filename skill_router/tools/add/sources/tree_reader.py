"""The items of a folder, a repository or an archive."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from skill_router.base import textfile
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.plugin_parts import as_plain_skill
from skill_router.tools.add.sources import layout, outside
from skill_router.tools.add.sources.items import (
    INTERNAL,
    MAX_SOURCE_BYTES,
    ItemFiles,
    SourceItem,
    SourceReader,
    is_internal,
)
from skill_router.tools.add.sources.plugins import find_plugins, plugin_of, with_top_skill_inside
from skill_router.tools.add.sources.source import Origin
from skill_router.tools.add.sources.source_manifest import read_source_manifests
from skill_router.tools.add.sources.tree import (
    FileContent,
    Tree,
    is_skill_name,
    is_within,
    read_folder,
    skipped_link,
)

_TEST_FOLDERS = ("test", "tests")


class TreeReader(SourceReader):
    def __init__(self, origin: Origin, tree: Tree) -> None:
        super().__init__(origin)
        self._tree = tree
        self._top = layout.top_folder(tree, origin.source)
        folders = layout.skill_folders(tree, origin.source.within)
        self._note_links(folders)
        folders = [folder for folder in folders if self._skill_file(folder) in tree.entries]
        real = [f for f in folders if not layout.is_fixture(f, self._top, origin.source.within)]
        self.manifest = read_source_manifests(tree, real)
        self._plugins = find_plugins(tree)
        texts = self._texts(folders)
        self.items = outside.with_homes(tree, self._skills(texts), texts, origin.source.stem)
        self._surroundings = outside.Surroundings(tree, self.items)
        self.items += [
            SourceItem(plugin.name, plugin.root, plugin=plugin, is_plugin=True)
            for plugin in self._plugins
            if plugin.is_declared and is_skill_name(plugin.name)
        ]

    def earlier_forms(self, item: SourceItem) -> Iterator[dict[str, FileContent]]:
        files = read_folder(self._tree, item.folder, self._apart(replace(item, is_home=False)))[0]
        yield files
        yield as_plain_skill(files)
        yield read_folder(self._tree, item.folder)[0]

    def _read(self, item: SourceItem) -> ItemFiles:
        apart = self._apart(item)
        files, warnings = read_folder(self._tree, item.folder, apart)
        if item.is_plugin:
            return ItemFiles(with_top_skill_inside(files, item.name), warnings)
        if item.is_home:  # as a plugin, it would start hooks and list each skill a second time
            files = as_plain_skill(files)
        if item.is_shared:
            files.pop("SKILL.md", None)
        if "SKILL.md" not in files:
            return ItemFiles(files, warnings)
        warnings += _moved_paths(item, apart, files["SKILL.md"].text)
        found = ItemFiles(files, warnings)
        self._surroundings.complete(item, found)
        return found

    def _apart(self, item: SourceItem) -> list[str]:
        """Return the folders inside the item that are not installed with it."""
        skills = self._surroundings.skills
        if item.is_plugin:
            reasons = {INTERNAL}  # the host would load these for everyone
        elif item.is_home:
            reasons = {INTERNAL, layout.FIXTURE}
        else:
            reasons = {INTERNAL, layout.FIXTURE, ""}
        skills = self._surroundings.skills
        apart = [
            folder
            for folder, skill in skills.items()
            if folder != item.folder and is_within(folder, item.folder)
            if skill.withheld in reasons
        ]
        tests = {posixpath.join(item.folder, name) for name in _TEST_FOLDERS if item.is_home}
        return apart + list(tests - skills.keys())

    def _skills(self, texts: dict[str, str]) -> list[SourceItem]:
        source = self.origin.source
        listed = {folder: name for name, folder in self.manifest.folders.items()}
        # To point at a skill's own folder or file is to ask for it by name.
        is_lone = len(texts) == 1 and not self.origin.commit
        asked = self._top if is_lone else source.within or None
        items = []
        for folder, text in texts.items():
            skill = parse_skill(text)
            withheld = layout.why_withheld(folder, texts, self._top, source.within)
            if is_internal(skill) and folder != asked and withheld != layout.NESTED:
                withheld = INTERNAL
            elif folder in listed:
                withheld = ""
            items.append(
                SourceItem(
                    name=listed.get(folder)
                    or layout.name_of(folder, skill.name, self._top, source),
                    folder=folder,
                    description=skill.description,
                    own_name=skill.name,
                    withheld=withheld,
                    plugin=plugin_of(folder, self._plugins),
                )
            )
        originals: dict[tuple[str, str], str] = {}
        return [
            replace(item, is_copy=True)
            if originals.setdefault((item.name, texts[item.folder]), item.folder) != item.folder
            else item
            for item in layout.named_apart(items)
        ]

    def _skill_file(self, folder: str) -> str | None:
        return self._tree.resolve(posixpath.join(folder, "SKILL.md"))

    def _texts(self, folders: list[str]) -> dict[str, str]:
        """Each SKILL.md by its folder; "" for one that `read` will refuse."""
        paths = {folder: self._skill_file(folder) or "" for folder in folders}
        entries = {folder: self._tree.entries[path] for folder, path in paths.items()}
        plain = [f for f, e in entries.items() if e.kind == "file" and e.size <= MAX_SKILL_BYTES]
        if sum(entries[folder].size for folder in plain) > MAX_SOURCE_BYTES:
            raise self.refusal(f"skills of over {MAX_SOURCE_BYTES:,} bytes in all")
        texts = map(textfile.decode, self._tree.read([paths[folder] for folder in plain]))
        return dict.fromkeys(folders, "") | dict(zip(plain, texts, strict=True))

    def _note_links(self, folders: list[str]) -> None:
        """Note each dead link that may be meant as a skill. One in a skill is reported with it."""
        parents = {posixpath.dirname(folder) for folder in folders}
        parents |= {posixpath.join(self._top, place).rstrip("/") for place in layout.USUAL_PLACES}
        parents -= set(folders)
        for path, entry in self._tree.entries.items():
            if entry.kind != "link" or not is_within(path, self.origin.source.within):
                continue
            target = self._tree.resolve(path)
            if target is not None and self._tree.under(target):
                continue
            parent, name = posixpath.split(path)
            if name == "SKILL.md":
                self.skipped[posixpath.basename(parent) or name] = skipped_link(path, entry)
            elif parent in parents:
                self.skipped[name] = skipped_link(path, entry)


def _moved_paths(item: SourceItem, apart: list[str], text: str) -> list[str]:
    """A warning if the skill's text points into the skills that are taken out of its folder."""
    relative = [folder[len(item.folder) :].lstrip("/") for folder in apart]
    named = [path for path in relative if f"{path}/" in text]
    if not named:
        return []
    others = f" and {len(named) - 1} more" if named[1:] else ""
    return [
        f"{item.name} mentions {named[0]}/{others}. A skill inside it is installed beside it, "
        "under its own name, so such paths will not be found."
    ]
