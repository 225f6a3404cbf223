"""The plugins in a source: what they declare, who needs one, and how one is cut down."""

import json
import posixpath
import re
from collections.abc import Collection, Mapping
from typing import Any

from skill_router.base import quickjson
from skill_router.base.files import MAX_JSON_BYTES
from skill_router.tools.add.sources.items import PluginNeed, SourceItem, SourcePlugin
from skill_router.tools.add.sources.tree import PLUGIN_FILE, FileContent, Files, Tree, is_within

_MARKETPLACE_FILE = ".claude-plugin/marketplace.json"
_MAX_DECLARATIONS = 1000
_VARIABLE = re.compile(rb"\bCLAUDE_PLUGIN_(?:ROOT|DATA)\b")
_CALL = re.compile(r"(?<![\w:.@-])([A-Za-z][\w-]{0,63}):([A-Za-z][\w-]{0,63}+)(?![:(\[]|\.\w)")
# Without the plugin to compare with, only the word beside it tells a call from `test:unit`.
_SAID_BEFORE = re.compile(
    r"(?<![\w.])skills?[^\w,;]{1,6}((use|invoke|load)\W{1,4})?$", re.IGNORECASE
)
_SAID_AFTER = re.compile(r"[`*\"']{0,3} skill\b", re.IGNORECASE)
EVERY_PART = "*"
_DECLARATIONS = ".claude-plugin/"
# What the host starts by itself, each with the name that the review gives it.
_PROGRAM_FILES = {
    "hooks/hooks.json": "hooks", "monitors/monitors.json": "hooks",
    ".mcp.json": "servers", ".lsp.json": "servers",
}  # fmt: skip
_PROGRAM_KEYS = {
    "hooks": "hooks", "modules": "hooks", "monitors": "hooks", "experimental": "hooks",
    "mcpServers": "servers", "lspServers": "servers",
}  # fmt: skip
_SETTINGS_FILE = "settings.json"  # can put one of its agents in charge of every conversation
_PART_KEYS = ("skills", "commands", "agents")


def find_plugins(tree: Tree) -> list[SourcePlugin]:
    """Return those with a plugin.json, then those that only the source's marketplace describes."""
    declared = _declarations(tree, PLUGIN_FILE)
    marketplaces = {}  # by the root of a declared plugin
    undeclared = []
    for top, marketplace in _declarations(tree, _MARKETPLACE_FILE).items():
        entries = marketplace.get("plugins")
        if not isinstance(entries, list):
            continue
        title = _name(marketplace)
        for entry in entries[:_MAX_DECLARATIONS]:
            if isinstance(entry, dict) and isinstance(entry.get("source"), str):
                root = _paths(entry["source"], top)[0]
                if root in declared:
                    marketplaces[root] = title
                else:
                    undeclared.append(_plugin(tree, root, entry, title, is_declared=False))
    found = []
    for root, fields in declared.items():
        found.append(_plugin(tree, root, fields, marketplaces.get(root, ""), is_declared=True))
    return [plugin for plugin in found + undeclared if plugin.name]


def plugin_of(folder: str, plugins: list[SourcePlugin]) -> SourcePlugin | None:
    """Return the plugin that loads the skill in `folder`."""
    for plugin in plugins:
        places = plugin.skill_places
        if folder == plugin.root or folder in places or posixpath.dirname(folder) in places:
            return plugin
    return None


def with_top_skill_inside(files: Files, name: str) -> Files:
    """Return a plugin's files, with a SKILL.md at its top moved to skills/NAME/ if it needs it.

    In a skills folder, the host loads a SKILL.md at the top as a plain skill, and leaves its plugin
    variables empty. The files beside it are copied along, so that relative paths hold too.
    """
    top = files.get("SKILL.md")
    if not top or not _VARIABLE.search(top.data) or f"skills/{name}/SKILL.md" in files:
        return files
    moved = dict(files)
    del moved["SKILL.md"]
    for path, file in files.items():
        if not path.startswith((_DECLARATIONS, "skills/")):
            moved[f"skills/{name}/{path}"] = file
    return moved


def plugin_needs(
    skill: SourceItem, files: Files, plugins: Mapping[str, SourcePlugin], names: Collection[str]
) -> list[PluginNeed]:
    """Return the skill's use of a variable that only a plugin is given, and each `plugin:part`."""
    needs = []
    if variable := _VARIABLE.search(b"\n".join(file.data for file in files.values())):
        needs.append(PluginNeed(f"uses ${{{variable[0].decode()}}}", skill.plugin))
    texts = [file.text for path, file in files.items() if path.lower().endswith(".md")]
    for text in texts:
        for call in _CALL.finditer(text):
            name, part = call.groups()
            before = text[max(0, call.start() - 24) : call.start()]
            is_said = _SAID_BEFORE.search(before) or _SAID_AFTER.match(text, call.end())
            if name in plugins and part in plugins[name].parts:
                needs.append(PluginNeed(f"calls {call[0]}", plugins[name], part))
            elif is_said or ("-" in part and part in names):
                needs.append(PluginNeed(f"calls {call[0]}", None, part))
    return list(dict.fromkeys(needs))


def _declarations(tree: Tree, ending: str) -> dict[str, dict[str, Any]]:
    """Return what each such file says, by the folder above it."""
    paths = []
    for path in tree.entries:
        is_named = f"/{path}".endswith(f"/{ending}") and "node_modules" not in path.split("/")
        if is_named and tree.has_file(path, MAX_JSON_BYTES // 8):
            paths.append(path)
    declarations = {}
    for path, file in tree.read(paths[:_MAX_DECLARATIONS]).items():
        if fields := quickjson.object_in(file.data):
            declarations[path.removesuffix(ending).rstrip("/")] = fields
    return declarations


def _plugin(
    tree: Tree, root: str, fields: dict[str, Any], marketplace: str, *, is_declared: bool
) -> SourcePlugin:
    places = {}
    for kind in _PART_KEYS:  # the usual folder, then the declared ones
        places[kind] = _paths(kind, root) + _paths(fields.get(kind), root)[:_MAX_DECLARATIONS]
    if not is_declared and fields.get("skills"):
        del places["skills"][0]  # entries that share a folder each have only their listed skills
    parts = set()
    for place in places["skills"]:
        for folder, name in map(posixpath.split, tree.under(place)):
            if name == "SKILL.md":
                parts.add(posixpath.basename(folder))
    for place in places["commands"] + places["agents"]:
        parts |= {posixpath.basename(path).removesuffix(".md") for path in tree.under(place)}
    skills = tuple(places["skills"])
    agents = tuple(places["agents"])
    return SourcePlugin(
        _name(fields), root, skills, agents, frozenset(parts), is_declared, marketplace
    )


def _name(fields: dict[str, Any]) -> str:
    name = fields.get("name")
    return name if isinstance(name, str) else ""


def programs(files: Files) -> set[tuple[str, str, str]]:
    """Return the kind, the file and the text of each declaration of hooks or servers."""
    lowered = {path.lower(): file for path, file in files.items()}  # as some file systems do
    if not any(path.startswith(_DECLARATIONS) for path in lowered):
        return set()
    declaration = lowered.get(PLUGIN_FILE, FileContent(b""))
    fields = quickjson.object_in(declaration.data)
    found = set()
    kinds = dict(_PROGRAM_FILES)
    if declaration.data and not fields:  # the host may read what we cannot
        kinds[PLUGIN_FILE] = "hooks"
    for key, kind in _PROGRAM_KEYS.items():
        if fields.get(key):
            found.add((kind, PLUGIN_FILE, json.dumps(fields[key], ensure_ascii=False)))
            kinds |= {path.lower(): kind for path in _paths(fields[key])}
    for path in kinds.keys() & lowered.keys():
        value = quickjson.object_in(lowered[path].data) or lowered[path].text
        found.add((kinds[path], path, json.dumps(value, ensure_ascii=False)))
    return found


def as_plain_skill(files: Files) -> Files:
    """Return a skill's files without those that make the host load its folder as a plugin."""
    return {p: file for p, file in files.items() if not p.lower().startswith(_DECLARATIONS)}


def cut_down(files: Files, parts: Collection[str]) -> Files:
    """Return a plugin's files without its hooks, its servers and the parts that are not needed.

    Scripts and other shared files stay, since no reading of a skill can tell which it will open.
    """
    fields = quickjson.object_in(files[PLUGIN_FILE].data)
    unneeded = [] if EVERY_PART in parts else _unneeded(files, _places(files, fields), parts)
    kept = {}
    for path, file in as_plain_skill(files).items():
        is_unneeded = any(is_within(path, place) for place in unneeded)
        if not is_unneeded and path.lower() not in (*_PROGRAM_FILES, _SETTINGS_FILE):
            kept[path] = file
    for key in _PROGRAM_KEYS:
        fields.pop(key, None)
    for key in _PART_KEYS:
        if listed := _paths(fields.get(key)):
            fields[key] = []
        for place in listed:  # the host reports a listed place that is missing
            if any(is_within(path, place) for path in kept):
                fields[key].append(f"./{place}")
    kept[PLUGIN_FILE] = FileContent(json.dumps(fields, indent=2).encode() + b"\n")
    return kept


def _places(files: Files, fields: dict[str, Any]) -> dict[str, str]:
    """Return the name of each skill, command and agent, by its folder or file."""
    places = {}
    for key in _PART_KEYS:
        tops = {key, *_paths(fields.get(key))}
        for path in files:
            folder, name = posixpath.split(path)
            if key == "skills":
                if name == "SKILL.md" and folder and tops & {folder, posixpath.dirname(folder)}:
                    places[folder] = posixpath.basename(folder)
            elif name.endswith(".md") and any(is_within(path, top) for top in tops):
                places[path] = name.removesuffix(".md")
    return places


def _unneeded(files: Files, places: dict[str, str], parts: Collection[str]) -> list[str]:
    """Return the places of the parts that are neither asked for nor named by one that stays."""
    pending = ["SKILL.md"] + [place for place, name in places.items() if name in parts]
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


def _paths(value: object, root: str = "") -> list[str]:
    """Return the path, or the list of paths, that a declaration gives, each joined to `root`."""
    listed = value if isinstance(value, list) else [value]
    paths = []
    for path in listed:
        if isinstance(path, str):
            joined = posixpath.normpath(posixpath.join(root, path))
            paths.append("" if joined == "." else joined)
    return paths
