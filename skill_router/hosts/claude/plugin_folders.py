"""The folders in which one Claude Code plugin keeps its skills and commands."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.core.skills.model import Source
from skill_router.hosts.claude.configuration import account_file, main_checkout
from skill_router.hosts.host import object_field, text_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def plugin_sources(
    root: str, name: str, entry: dict[str, Any], watched: dict[str, int]
) -> list[Source]:
    """The sources of the plugin at `root`, whose marketplace says `entry` of it.

    Each path that the answer rests on is stamped in `watched`, before it is read.
    """
    declaration = os.path.join(root, ".claude-plugin", "plugin.json")
    watched.update({root: files.stamp(root), declaration: files.stamp(declaration)})
    declared = files.read_json_object(declaration)
    plugin = text_field(declared, "name") or name
    commands = _paths(declared, "commands") + _paths(entry, "commands") or ["commands"]
    wanted = [("skills", path) for path in _skill_paths(root, declared, entry)]
    wanted += [("commands", path) for path in commands]
    top = os.path.normpath(root)
    found = []
    for kind, relative in wanted:
        path = os.path.normpath(os.path.join(top, relative))
        if not os.path.join(path, "").startswith(os.path.join(top, "")):
            return []  # the host refuses a whole plugin that reaches out of its folder
        if path != top and (kind == "skills" or os.path.dirname(path) != top):
            watched[path] = files.stamp(path)
        if kind == "skills" and os.path.exists(os.path.join(path, "SKILL.md")):
            found.append(Source("skill", path, "plugin", plugin, root))
        elif relative and os.path.exists(path):
            found.append(Source(kind, path, "plugin", plugin, root))
    return list(dict.fromkeys(found))


def uninstalled_plugin_sources(outer: Source, folder: str, watched: dict[str, int]) -> list[Source]:
    """The sources of a plugin that lies in the skills folder `outer`."""
    if outer.origin == "project" and not _is_trusted(outer.folder):
        watched[account_file()] = files.stamp(account_file())
        return []
    found = []
    for source in plugin_sources(folder, os.path.basename(folder), {}, watched):
        is_outer_skill = source.kind == "skill" and source.folder == os.path.normpath(folder)
        if source.plugin not in (outer.disabled_plugins or ()) and not is_outer_skill:
            found.append(source)
    return found


def _skill_paths(root: str, declared: dict[str, Any], entry: dict[str, Any]) -> list[str]:
    """The empty path stands for a plugin that may be one skill, with its SKILL.md at the top."""
    paths = _paths(declared, "skills") + _paths(entry, "skills")
    # Entries that share the marketplace's own folder each get only the skills that they list.
    is_shared = entry.get("relativeSource", entry.get("source")) in (".", "./")
    if is_shared and _paths(entry, "skills"):
        return paths
    return ["skills", *paths] if paths or os.path.isdir(os.path.join(root, "skills")) else [""]


def _paths(document: dict[str, Any], key: str) -> list[str]:
    value = document.get(key)
    listed = value if isinstance(value, list) else [value]
    return [path for path in listed if isinstance(path, str)]


def _is_trusted(folder: str) -> bool:
    """Whether the user has told the host to trust the project that holds `folder`."""
    projects = object_field(files.read_json_object(account_file()), "projects")
    holders = [*places.folders_up_to_git_root(folder), main_checkout(folder)]
    return any(
        object_field(projects, holder.replace(os.sep, "/")).get("hasTrustDialogAccepted") is True
        for holder in holders
    )
