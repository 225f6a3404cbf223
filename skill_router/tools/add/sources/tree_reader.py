"""The items of a folder, a repository or an archive."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace

from skill_router.base import textfile
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.sources import layout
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
    Tree,
    is_skill_name,
    is_within,
    read_folder,
    skipped_link,
)

_OUTER_PATH = re.compile(r"(?<![\w.])(?<!\.\./)\.\./[\w./-]{0,300}\w")
_PAPERWORK = re.compile(r"/(README|LICENSE|CHANGELOG|CONTRIBUTING)[^/]*$")
_MAX_OUTER_PATHS = 100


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
        self.items = self._skills(folders)
        self.items += [
            SourceItem(plugin.name, plugin.root, plugin=plugin, is_plugin=True)
            for plugin in self._plugins
            if plugin.is_declared and is_skill_name(plugin.name)
        ]

    def read_whole(self, item: SourceItem) -> ItemFiles:
        return ItemFiles(read_folder(self._tree, item.folder)[0])

    def _read(self, item: SourceItem) -> ItemFiles:
        inner = [
            other
            for other in self.items
            if other.folder != item.folder
            and is_within(other.folder, item.folder)
            and not other.is_plugin
        ]
        if item.is_plugin:  # the host would load these for everyone
            apart = [other.folder for other in inner if other.withheld == INTERNAL]
        else:
            apart = [other.folder for other in inner if other.withheld != layout.NESTED]
        files, warnings = read_folder(self._tree, item.folder, apart)
        if item.is_plugin:
            return ItemFiles(with_top_skill_inside(files, item.name), tuple(warnings))
        text = files["SKILL.md"].data.decode("utf-8", "replace") if "SKILL.md" in files else ""
        warnings += _moved_paths(item, apart, text)
        in_plugin, elsewhere = self._outer_paths(item, text)
        if elsewhere:
            warnings.append(
                f"{item.name} refers to {', '.join(elsewhere[:3])}, outside its own folder, "
                "which is not installed. Ask its author to link to it from inside the skill."
            )
        return ItemFiles(files, tuple(warnings), tuple(in_plugin))

    def _outer_paths(self, item: SourceItem, text: str) -> tuple[list[str], list[str]]:
        """The ../ paths to files of the source that will not be there: its plugin's, and others."""
        in_plugin: list[str] = []
        elsewhere: list[str] = []
        for path in list(dict.fromkeys(_OUTER_PATH.findall(text)))[:_MAX_OUTER_PATHS]:
            target = self._tree.resolve(posixpath.join(item.folder, path))
            if not target or target not in self._tree.entries or is_within(target, item.folder):
                continue
            neighbour = posixpath.join(posixpath.dirname(item.folder), path.split("/")[1])
            if f"{neighbour}/SKILL.md" in self._tree.entries or _PAPERWORK.search(path):
                continue
            is_plugins = item.plugin and is_within(target, item.plugin.root)
            (in_plugin if is_plugins else elsewhere).append(path)
        return in_plugin, elsewhere

    def _skills(self, folders: list[str]) -> list[SourceItem]:
        source, texts = self.origin.source, self._texts(folders)
        listed = {folder: name for name, folder in self.manifest.folders.items()}
        # To point at a skill's own folder or file is to ask for it by name.
        is_lone = len(folders) == 1 and not self.origin.commit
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
