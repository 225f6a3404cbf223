"""A source's own manifests, as plain values that are ready to be written into the user's."""

from __future__ import annotations

import posixpath
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_router.core.skills.entries import Category, SkillEntry, Task
from skill_router.core.skills.manifest import MAX_MANIFEST_BYTES, read_manifest
from skill_router.tools.add.apply.record import Key
from skill_router.tools.add.sources.tree import Tree, ancestry, destination

MAX_MANIFESTS = 20
# What a source may suggest. Pins and required skills are for the user alone to set.
_RULES = ("triggers", "never_on", "paths", "commands", "examples", "not_examples")
_LISTS = {
    "skills": ("depends_on", "aliases", *_RULES),
    "tasks": ("triggers", "skills"),
    "categories": ("tasks", "skills"),
}


@dataclass
class SourceManifest:
    entries: dict[Key, Any] = field(default_factory=dict)  # never with a `path`
    folders: dict[str, str | None] = field(default_factory=dict)  # None: outside the source
    faults: list[str] = field(default_factory=list)

    def renamed(self, rename: Callable[[str], str]) -> dict[Key, Any]:
        """The entries, with each mention of a skill under the name that it is installed as."""
        entries = {}
        for (section, name), value in self.entries.items():
            mentions = value.keys() & {"depends_on", "skills"}
            renamed = value | {key: list(map(rename, value[key])) for key in mentions}
            entries[section, rename(name) if section == "skills" else name] = renamed
        return entries


def read_source_manifests(tree: Tree, skill_folders: list[str]) -> SourceManifest:
    """Those in any folder above a skill. Where they disagree, the nearer to the first wins."""
    merged = SourceManifest()
    for path in _manifest_paths(tree, skill_folders)[:MAX_MANIFESTS]:
        (data,) = tree.read([path])
        with tempfile.TemporaryDirectory(prefix="skill-router-") as scratch:
            copy = Path(scratch, "source", "manifest.yaml")
            copy.parent.mkdir()
            copy.write_bytes(data)
            manifest = read_manifest(str(copy))
        for name, entry in manifest.skills.items():
            if entry.path:
                relative = posixpath.relpath(Path(entry.path).as_posix(), copy.parent.as_posix())
                folder = destination(path, relative.removesuffix("SKILL.md"))
                merged.folders.setdefault(name, folder)
        for section, keys in _LISTS.items():
            for name, held in getattr(manifest, section).items():
                if section != "tasks" or held.skills:
                    merged.entries.setdefault((section, name), _plain(held, keys))
        # Other tools have a manifest.yaml too.
        if manifest.problems and (b"skills" in data or b"tasks" in data):
            first = manifest.problems[0]
            merged.faults.append(f"{path}:{first.line}: {first.message}")
    return merged


def _manifest_paths(tree: Tree, skill_folders: list[str]) -> list[str]:
    above = [parent for folder in skill_folders for parent in ancestry(posixpath.dirname(folder))]
    paths = dict.fromkeys(posixpath.join(parent, "manifest.yaml") for parent in above)
    found = [(path, tree.entries[path]) for path in paths if path in tree.entries]
    return [p for p, entry in found if entry.kind == "file" and entry.size <= MAX_MANIFEST_BYTES]


def _plain(entry: SkillEntry | Task | Category, keys: tuple[str, ...]) -> dict[str, Any]:
    """Return the entry as it would be written, without the lines that the reader adds to names."""
    value: dict[str, Any] = {"description": entry.description} if entry.description else {}
    for key in keys:
        value[key] = [item if isinstance(item, str) else item[0] for item in getattr(entry, key)]
    if isinstance(entry, SkillEntry) and not entry.auto:
        value["auto"] = False
    return value
