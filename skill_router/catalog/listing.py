"""Which skill files a source holds now, under the names that the host gives them."""

from __future__ import annotations

import os

from skill_router.base import files, textfile
from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.catalog.front_matter import MAX_SKILL_BYTES, split_front_matter
from skill_router.catalog.model import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_DEPTH = 5
_MAX_WATCHED = 2000


class Listing(Record):
    paths: dict[str, str]
    stamps: dict[str, int]
    # While none of these paths changes, no skill has come or gone. They are stamped before they
    # are read, so a change during the listing is seen by the next one.
    watched: dict[str, int]
    plugin_roots: dict[str, str]
    problems: tuple[Problem, ...] = ()  # what was skipped, and why


def list_source(source: Source) -> Listing:
    listing = Listing({}, {}, {}, {})
    _add_source(listing, source)
    return listing


def plugin_sources(root: str, name: str, entry: dict[str, Any] | None = None) -> list[Source]:
    """The folders of one plugin. `entry` is its marketplace entry, if it has one."""
    entry = entry or {}
    declared = files.read_json_object(os.path.join(root, ".claude-plugin", "plugin.json"))
    plugin = declared["name"] if isinstance(declared.get("name"), str) else name
    skills = _paths(declared.get("skills")) + _paths(entry.get("skills"))
    # Entries that share the marketplace's own folder each get only the skills that they list.
    is_shared = entry.get("relativeSource", entry.get("source")) in (".", "./")
    if not (is_shared and _paths(entry.get("skills"))):
        has_usual_folder = os.path.isdir(os.path.join(root, "skills"))
        skills = ["skills", *skills] if has_usual_folder or skills else ["."]
    commands = _paths(declared.get("commands")) + _paths(entry.get("commands")) or ["commands"]
    found = []
    for kind, paths in (("skills", skills), ("commands", commands)):
        for path in dict.fromkeys(os.path.normpath(os.path.join(root, path)) for path in paths):
            if kind == "skills" and os.path.exists(os.path.join(path, "SKILL.md")):
                found.append(Source("skill", path, "plugin", plugin, root))
            elif os.path.exists(path) and (path != os.path.normpath(root) or skills != ["."]):
                found.append(Source(kind, path, "plugin", plugin, root))
    return found


def declared_name(path: str) -> str:
    return _value_in(split_front_matter(_read(path))[0], "name")


def _value_in(text: str, key: str) -> str:
    """Without the YAML reader, which a prompt cannot afford to import. The outermost key wins."""
    lines = [line for line in text.split("\n") if line.lstrip().startswith(f"{key}:")]
    line = min(lines, key=lambda line: line.index(key), default="")
    return line.partition(":")[2].partition(" #")[0].strip().strip("\"'")


def _read(path: str) -> str:
    try:
        return textfile.read_text(path, MAX_SKILL_BYTES)
    except files.UnreadableFile:
        return ""


def _paths(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [path for path in listed if isinstance(path, str)]


def _add_source(listing: Listing, source: Source) -> None:
    prefix = f"{source.plugin}:" if source.plugin else ""
    listing.watched[source.folder] = files.stamp(source.folder)
    if source.kind == "skill":
        path = os.path.join(source.folder, "SKILL.md")
        listing.watched[path] = files.stamp(path)
        name = declared_name(path) or os.path.basename(source.folder)
        _add(listing, source, prefix + name, path)
    elif source.kind == "commands" and source.folder.endswith(".md"):
        _add(listing, source, prefix + os.path.basename(source.folder)[:-3], source.folder)
    elif source.kind == "commands":
        _add_commands(listing, source, source.folder, prefix, _MAX_DEPTH)
    elif source.kind == "tree":
        _add_tree(listing, source, source.folder, _MAX_DEPTH)
    else:
        for name in _children(source.folder):
            _add_folder(listing, source, prefix, name)


def _add_folder(listing: Listing, source: Source, prefix: str, name: str) -> None:
    """It may be a skill, one still being written, a whole plugin, or a skill and a plugin."""
    folder = f"{source.folder}{os.sep}{name}"
    path = f"{folder}{os.sep}SKILL.md"
    is_skill = _add(listing, source, prefix + name, path)
    if not is_skill:
        if name.startswith(".") or os.path.isfile(folder):
            return
        listing.watched[path] = 0
        listing.watched[folder] = files.stamp(folder)
    declaration = f"{folder}{os.sep}.claude-plugin{os.sep}plugin.json"
    if source.disabled_plugins is not None and os.access(declaration, os.F_OK):
        listing.watched[declaration] = files.stamp(declaration)
        for inner in plugin_sources(folder, name):
            is_same_skill = inner.kind == "skill" and inner.folder == os.path.normpath(folder)
            if inner.plugin not in source.disabled_plugins and not is_same_skill:
                _add_source(listing, inner)


def _add_commands(listing: Listing, source: Source, folder: str, prefix: str, depth: int) -> None:
    for name in _children(folder):
        path = os.path.join(folder, name)
        if not os.path.isdir(path):
            if name.endswith(".md"):
                _add(listing, source, prefix + name[:-3], path)
        elif depth:
            listing.watched[path] = files.stamp(path)
            if not _add(listing, source, prefix + name, os.path.join(path, "SKILL.md")):
                _add_commands(listing, source, path, f"{prefix}{name}:", depth - 1)


def _add_tree(listing: Listing, source: Source, folder: str, depth: int) -> None:
    """For hosts that let skills be grouped in folders."""
    for name in _children(folder):
        inner = f"{folder}{os.sep}{name}"
        path = f"{inner}{os.sep}SKILL.md"
        if name.startswith(".") or _is_explicit_only(listing, inner):
            continue
        if not _add(listing, source, name, path) and depth and os.path.isdir(inner):
            listing.watched[inner] = files.stamp(inner)
            if len(listing.watched) < _MAX_WATCHED:  # links can make a tree endless
                _add_tree(listing, source, inner, depth - 1)


def _is_explicit_only(listing: Listing, folder: str) -> bool:
    """Codex's way of hiding a skill from the model."""
    path = f"{folder}{os.sep}agents{os.sep}openai.yaml"
    if not os.access(path, os.F_OK):
        return False
    listing.watched[path] = files.stamp(path)
    return _value_in(_read(path), "allow_implicit_invocation").lower() == "false"


def _add(listing: Listing, source: Source, name: str, path: str) -> bool:
    stamp = files.stamp(path)
    if stamp and name not in listing.paths:
        listing.paths[name] = path
        listing.stamps[name] = stamp
        if source.plugin_root:
            listing.plugin_roots[name] = source.plugin_root
    return bool(stamp)


def _children(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
