"""A plugin cut down to the parts that were asked for, with nothing that the host would start."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Collection, Mapping
from typing import Any

from skill_router.tools.add.sources.tree import PLUGIN_FILE, FileContent, is_within

EVERY_PART = "*"
_DECLARATIONS = ".claude-plugin/"
_PROGRAM_FILES = ("hooks/hooks.json", ".mcp.json", ".lsp.json", "monitors/monitors.json")
_PROGRAM_KEYS = ("hooks", "modules", "mcpServers", "lspServers", "monitors", "experimental")
_SETTINGS_FILE = "settings.json"  # can put one of its agents in charge of every conversation
_PART_KEYS = ("skills", "commands", "agents")


def programs(files: Mapping[str, bytes]) -> set[tuple[str, bytes]]:
    """Return each declaration of hooks or servers that the host would act on, with its place."""
    lowered = {path.lower(): data for path, data in files.items()}  # as some file systems do
    if not any(path.startswith(_DECLARATIONS) for path in lowered):
        return set()
    declaration = lowered.get(PLUGIN_FILE, b"")
    fields = _fields(declaration)
    if declaration and not fields:  # the host may read what we cannot
        return {(PLUGIN_FILE, declaration)}
    found = {(key, json.dumps(fields[key]).encode()) for key in _PROGRAM_KEYS if fields.get(key)}
    named = [path.lower() for key in _PROGRAM_KEYS for path in _paths(fields.get(key))]
    return found | {(path, lowered[path]) for path in (*_PROGRAM_FILES, *named) if path in lowered}


def data_of(files: Mapping[str, FileContent]) -> dict[str, bytes]:
    return {path: file.data for path, file in files.items()}


def as_plain_skill(files: Mapping[str, FileContent]) -> dict[str, FileContent]:
    """Return a skill's files without those that make the host load its folder as a plugin."""
    return {p: file for p, file in files.items() if not p.lower().startswith(_DECLARATIONS)}


def cut_down(files: Mapping[str, FileContent], parts: Collection[str]) -> dict[str, FileContent]:
    """Return a plugin's files without its hooks, its servers and the parts that are not needed.

    Scripts and other shared files stay, since no reading of a skill can tell which it will open.
    """
    fields = _fields(files[PLUGIN_FILE].data)
    unneeded = [] if EVERY_PART in parts else _unneeded(files, _places(files, fields), parts)
    kept = {
        path: file
        for path, file in as_plain_skill(files).items()
        if path.lower() not in (*_PROGRAM_FILES, _SETTINGS_FILE)
        and not any(is_within(path, place) for place in unneeded)
    }
    declared = {key: value for key, value in fields.items() if key not in _PROGRAM_KEYS}
    for key in _PART_KEYS:
        if listed := _paths(fields.get(key)):  # the host reports a listed place that is missing
            present = [place for place in listed if any(is_within(p, place) for p in kept)]
            declared[key] = [f"./{place}" for place in present]
    kept[PLUGIN_FILE] = FileContent(json.dumps(declared, indent=2).encode() + b"\n", False)
    return kept


def _places(files: Mapping[str, FileContent], fields: dict[str, Any]) -> dict[str, str]:
    """Return the name of each skill, command and agent, by its folder or file."""
    places = {}
    for key in _PART_KEYS:
        homes = [key, *_paths(fields.get(key))]
        for path in files:
            folder, name = posixpath.split(path)
            if key == "skills":
                if name == "SKILL.md" and folder and {folder, posixpath.dirname(folder)} & {*homes}:
                    places[folder] = posixpath.basename(folder)
            elif name.endswith(".md") and any(is_within(path, home) for home in homes):
                places[path] = name.removesuffix(".md")
    return places


def _unneeded(
    files: Mapping[str, FileContent], places: dict[str, str], parts: Collection[str]
) -> list[str]:
    """Return the places of the parts that are neither asked for nor named by one that stays."""
    pending = ["SKILL.md", *(place for place, name in places.items() if name in parts)]
    left = {place: name for place, name in places.items() if place not in pending}
    while pending:
        reached = pending.pop()
        text = b"\n".join(file.data for path, file in files.items() if is_within(path, reached))
        for place, name in list(left.items()):
            # A skill is named in a call or a path. An agent is often named in plain prose.
            before = rb"(?<![\w-])" if place.endswith(".md") else rb"[:/`]"
            if re.search(before + re.escape(name.encode()) + rb"(?![\w-])", text):
                pending.append(place)
                del left[place]
    return list(left)


def _fields(data: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _paths(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    paths = [posixpath.normpath(path) for path in listed if isinstance(path, str)]
    return ["" if path == "." else path for path in paths]
