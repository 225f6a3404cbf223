"""The plugins in a source, and the signs that a skill works only inside one."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from skill_router.base.files import MAX_JSON_BYTES
from skill_router.tools.add.sources.items import SourcePlugin
from skill_router.tools.add.sources.tree import PLUGIN_FILE, FileContent, Tree

_MARKETPLACE_FILE = ".claude-plugin/marketplace.json"
_MAX_DECLARATIONS = 1000
_VARIABLE = re.compile(rb"\bCLAUDE_PLUGIN_(?:ROOT|DATA)\b")
_CALL = re.compile(r"(?<![\w:.@-])([A-Za-z][\w-]{0,63}):([A-Za-z][\w-]{0,63}+)(?![:(\[]|\.\w)")
# Without the plugin to compare with, only the word beside it tells a call from `test:unit`.
_SAID_BEFORE = re.compile(
    r"(?<![\w.])skills?[^\w,;]{1,6}((use|invoke|load)\W{1,4})?$", re.IGNORECASE
)
_SAID_AFTER = re.compile(r"[`*\"']{0,3} skill\b", re.IGNORECASE)


def find_plugins(tree: Tree) -> list[SourcePlugin]:
    """Those with a plugin.json, and those that only the source's marketplace describes."""
    declared = dict(_declarations(tree, PLUGIN_FILE))
    marketplaces = {}  # by the root of a declared plugin
    undeclared = []
    for top, marketplace in _declarations(tree, _MARKETPLACE_FILE):
        entries = marketplace.get("plugins")
        for entry in entries[:_MAX_DECLARATIONS] if isinstance(entries, list) else []:
            if isinstance(entry, dict) and isinstance(entry.get("source"), str):
                root, title = _joined(top, entry["source"]), _name(marketplace)
                if root in declared:
                    marketplaces[root] = title
                else:
                    undeclared.append(_plugin(tree, root, entry, title, is_declared=False))
    found = [
        _plugin(tree, root, fields, marketplaces.get(root, ""), is_declared=True)
        for root, fields in declared.items()
    ]
    return [plugin for plugin in found + undeclared if plugin.name]


def plugin_of(folder: str, plugins: list[SourcePlugin]) -> SourcePlugin | None:
    """The plugin that loads the skill in `folder`."""
    for plugin in plugins:
        places = plugin.skill_places
        if folder == plugin.root or folder in places or posixpath.dirname(folder) in places:
            return plugin
    return None


def plugin_variable(files: Mapping[str, FileContent]) -> str:
    """A variable in the files that only a plugin is given; "" if there is none."""
    for file in files.values():
        if found := _VARIABLE.search(file.data):
            return f"${{{found[0].decode()}}}"
    return ""


def with_top_skill_inside(files: dict[str, FileContent], name: str) -> dict[str, FileContent]:
    """A plugin's files, with a SKILL.md at its top moved to skills/NAME/ if it needs the plugin.

    In a skills folder, the host loads a SKILL.md at the top as a plain skill, and leaves its plugin
    variables empty. The files beside it are copied along, so that relative paths hold too.
    """
    top, inside = files.get("SKILL.md"), f"skills/{name}/"
    if not top or not _VARIABLE.search(top.data) or f"{inside}SKILL.md" in files:
        return files
    own = [path for path in files if not path.startswith((".claude-plugin/", "skills/"))]
    staying = {path: file for path, file in files.items() if path != "SKILL.md"}
    return staying | {inside + path: files[path] for path in own}


def calls_in(files: Mapping[str, FileContent]) -> dict[tuple[str, str], bool]:
    """Each `plugin:part` in the Markdown, and whether the words around it call it a skill."""
    calls: dict[tuple[str, str], bool] = {}
    for path, file in files.items():
        text = file.text if path.lower().endswith(".md") else ""
        for call in _CALL.finditer(text):
            before = text[max(0, call.start() - 24) : call.start()]
            is_said = bool(_SAID_BEFORE.search(before) or _SAID_AFTER.match(text, call.end()))
            calls[call[1], call[2]] = is_said or calls.get((call[1], call[2]), False)
    return calls


def _declarations(tree: Tree, ending: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The folder above each such file, with what the file says."""
    paths = [
        path
        for path, entry in tree.entries.items()
        if f"/{path}".endswith(f"/{ending}")
        and entry.kind == "file"
        and entry.size <= MAX_JSON_BYTES // 8
        and "node_modules" not in path.split("/")
    ][:_MAX_DECLARATIONS]
    for path, data in zip(paths, tree.read(paths), strict=True):
        try:
            fields = json.loads(data)
        except (ValueError, RecursionError):
            continue
        if isinstance(fields, dict):
            yield path.removesuffix(ending).rstrip("/"), fields


def _plugin(
    tree: Tree, root: str, fields: dict[str, Any], marketplace: str, *, is_declared: bool
) -> SourcePlugin:
    places = _places(root, fields, "skills")
    if not is_declared and fields.get("skills"):
        places = places[1:]  # entries that share a folder each have only the skills that they list
    parts = set()
    for place in places:
        for folder, name in map(posixpath.split, tree.under(place)):
            if name == "SKILL.md":
                parts.add(posixpath.basename(folder))
    agents = _places(root, fields, "agents")
    for place in (*_places(root, fields, "commands"), *agents):
        parts |= {posixpath.basename(path).removesuffix(".md") for path in tree.under(place)}
    name = _name(fields)
    return SourcePlugin(name, root, places, agents, frozenset(parts), is_declared, marketplace)


def _places(root: str, fields: dict[str, Any], kind: str) -> tuple[str, ...]:
    """The usual folder for that kind of part, then the declared ones."""
    value = fields.get(kind)
    listed = value[:_MAX_DECLARATIONS] if isinstance(value, list) else [value]
    return tuple(_joined(root, path) for path in (kind, *listed) if isinstance(path, str))


def _joined(root: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(root, path))
    return "" if joined == "." else joined


def _name(fields: dict[str, Any]) -> str:
    name = fields.get("name")
    return name if isinstance(name, str) else ""
