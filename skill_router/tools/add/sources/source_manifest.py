"""A source's own manifests, as plain values that are ready to be written into the user's."""

from __future__ import annotations

import posixpath
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_router.core.skills.manifest import MAX_MANIFEST_BYTES, read_manifest
from skill_router.core.skills.model import Declared, Manifest
from skill_router.tools.add.apply.record import Key
from skill_router.tools.add.sources.tree import Tree, destination

MAX_MANIFESTS = 20


@dataclass
class SourceManifest:
    entries: dict[Key, Any] = field(default_factory=dict)  # never with a `path`
    folders: dict[str, str | None] = field(default_factory=dict)  # None: outside the source
    faults: list[str] = field(default_factory=list)

    def renamed(self, rename: Callable[[str], str]) -> dict[Key, Any]:
        """The entries, with each mention of a skill under the name that it is installed as."""
        entries = {}
        for key, value in self.entries.items():
            mentions = {
                f: list(map(rename, value[f])) for f in ("depends_on", "skills") if f in value
            }
            section, name = key
            entries[section, rename(name) if section == "skills" else name] = value | mentions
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
                merged.folders.setdefault(
                    name, destination(path, relative.removesuffix("SKILL.md"))
                )
        for key, value in _values(manifest).items():
            merged.entries.setdefault(
                key, {name: item for name, item in value.items() if item != ""}
            )
        # Other tools have a manifest.yaml too.
        if manifest.problems and (b"skills" in data or b"tasks" in data):
            first = manifest.problems[0]
            merged.faults.append(f"{path}:{first.line}: {first.message}")
    return merged


def _manifest_paths(tree: Tree, skill_folders: list[str]) -> list[str]:
    paths: dict[str, None] = {}
    for folder in skill_folders:
        parts = folder.split("/")
        for depth in reversed(range(len(parts))):
            paths["/".join([*parts[:depth], "manifest.yaml"])] = None
    found = [(path, tree.entries[path]) for path in paths if path in tree.entries]
    return [p for p, entry in found if entry.kind == "file" and entry.size <= MAX_MANIFEST_BYTES]


def _values(manifest: Manifest) -> dict[Key, dict[str, Any]]:
    values: dict[Key, dict[str, Any]] = {}
    for name, entry in manifest.skills.items():
        values["skills", name] = {
            "description": entry.description,
            "depends_on": _names(entry.depends_on),
            "aliases": list(entry.aliases),
            "triggers": list(entry.triggers),
            "never_on": list(entry.never_on),
            "paths": list(entry.paths),
            "commands": list(entry.commands),
            "examples": list(entry.examples),
            "not_examples": list(entry.not_examples),
            **({} if entry.auto else {"auto": False}),
        }
    for name, task in manifest.tasks.items():
        if task.skills:
            values["tasks", name] = {
                "description": task.description,
                "triggers": list(task.triggers),
                "skills": _names(task.skills),
            }
    for name, category in manifest.categories.items():
        values["categories", name] = {
            "description": category.description,
            "tasks": _names(category.tasks),
            "skills": _names(category.skills),
        }
    return values


def _names(declared: tuple[Declared, ...]) -> list[str]:
    return [name for name, _, _ in declared]
