"""A source's own manifests, as plain values that are ready to be written into the user's."""

import posixpath
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from skill_router.core.skills.entries import Category, SkillEntry, Task
from skill_router.core.skills.manifest import MAX_MANIFEST_BYTES, read_manifest
from skill_router.tools.add.sources.tree import Tree, ancestry, destination

MAX_MANIFESTS = 20
# What a source may suggest. Pins and required skills are for the user alone to set.
_RULES = ("triggers", "never_on", "paths", "commands", "examples", "not_examples")
SECTIONS = {
    "skills": ("depends_on", "aliases", *_RULES),
    "tasks": ("triggers", "skills"),
    "categories": ("tasks", "skills"),
}


class Key(NamedTuple):
    """The place of an entry in a manifest."""

    section: str
    name: str

    def __str__(self) -> str:
        noun = {"skills": "skill", "tasks": "task", "categories": "category"}[self.section]
        return f"{noun} '{self.name}'"


@dataclass
class SourceManifest:
    entries: dict[Key, Any] = field(default_factory=dict)  # never with a `path`
    folders: dict[str, str | None] = field(default_factory=dict)  # None: outside the source
    faults: list[str] = field(default_factory=list)

    def listed(self, skill: str, key: str) -> list[str]:
        return list(self.entries.get(Key("skills", skill), {}).get(key, []))


def read_source_manifests(tree: Tree, skill_folders: list[str]) -> SourceManifest:
    """Merge those in any folder above a skill. Where they differ, the nearer to the first wins."""
    paths = []
    for skill_folder in skill_folders:
        for parent in ancestry(posixpath.dirname(skill_folder)):
            path = posixpath.join(parent, "manifest.yaml")
            if tree.has_file(path, MAX_MANIFEST_BYTES):
                paths.append(path)
    merged = SourceManifest()
    for path, file in tree.read(list(dict.fromkeys(paths))[:MAX_MANIFESTS]).items():
        with tempfile.TemporaryDirectory(prefix="skill-router-") as scratch:
            copy = Path(scratch, "source", "manifest.yaml")
            copy.parent.mkdir()
            copy.write_bytes(file.data)
            manifest = read_manifest(str(copy))
        for name, entry in manifest.skills.items():
            if entry.path:
                relative = posixpath.relpath(Path(entry.path).as_posix(), copy.parent.as_posix())
                folder = destination(path, relative.removesuffix("SKILL.md"))
                merged.folders.setdefault(name, folder)
        for section, keys in SECTIONS.items():
            for name, held in getattr(manifest, section).items():
                if section != "tasks" or held.skills:
                    merged.entries.setdefault(Key(section, name), _plain(held, keys))
        # Other tools have a manifest.yaml too.
        if manifest.problems and (b"skills" in file.data or b"tasks" in file.data):
            first = manifest.problems[0]
            merged.faults.append(f"{path}:{first.line}: {first.message}")
    return merged


def _plain(entry: SkillEntry | Task | Category, keys: tuple[str, ...]) -> dict[str, Any]:
    """Return the entry as it would be written, without the lines that the reader adds to names."""
    value: dict[str, Any] = {"description": entry.description} if entry.description else {}
    for key in keys:
        value[key] = list(getattr(entry, key))
        if key in ("depends_on", "skills", "tasks"):
            value[key] = [name for name, _, _ in value[key]]
    if isinstance(entry, SkillEntry) and not entry.auto:
        value["auto"] = False
    return value
