"""Claude Code's plugins: its records of installs and marketplaces, and each one's folders."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.base.record import Record
from skill_router.core.skills.model import Source
from skill_router.hosts.claude.configuration import (
    account_file,
    install_scopes,
    main_checkout,
    plugins_dir,
)
from skill_router.hosts.host import object_field, objects_field, text_field, texts_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plugin(Record):
    name: str
    marketplace: str
    root: str
    entry: dict[str, Any]  # what its marketplace says of it
    project: str = ""  # the one that it is installed for; "" if it is for all

    @property
    def data_dir(self) -> str:
        folder = ""
        for char in f"{self.name}-{self.marketplace}":
            is_plain = char.isascii() and (char.isalnum() or char == "_")
            folder += char if is_plain else "-"
        return os.path.join(plugins_dir(), "data", folder)


def enabled_plugins(enabled: dict[str, Any], project: str) -> list[Plugin]:
    """Return each enabled plugin's install for this project, or else the user's."""
    records = PluginRecords()
    here = install_scopes(project)
    found = []
    for key, is_on in enabled.items():
        if is_on is not True:
            continue
        installs = records.installs(key, {})
        for place in here:
            if place in installs:
                found.append(installs[place])
                break
    return found


class PluginRecords:
    """Reads each file once, and stamps it first."""

    def __init__(self) -> None:
        self._folder = plugins_dir()
        self._documents: dict[str, tuple[int, dict[str, Any]]] = {}

    def installs(self, key: str, watched: dict[str, int]) -> dict[str, Plugin]:
        """Return the installs of `name@marketplace`, by the project that each is for.

        The files that the answer rests on are added to `watched`.
        """
        installed = self._read(os.path.join(self._folder, "installed_plugins.json"), watched)
        plugins = object_field(installed, "plugins")
        found: dict[str, Plugin] = {}
        for record in objects_field(plugins, key) or [object_field(plugins, key)]:
            if text_field(record, "installPath"):
                plugin = self._plugin(key, record, watched)
                found.setdefault(plugin.project, plugin)
        return found

    def _plugin(self, key: str, record: dict[str, Any], watched: dict[str, int]) -> Plugin:
        name, _, marketplace = key.partition("@")
        marketplaces = self._read(os.path.join(self._folder, "known_marketplaces.json"), watched)
        known = object_field(marketplaces, marketplace)
        usual_location = os.path.join(self._folder, "marketplaces", marketplace)
        location = text_field(known, "installLocation") or usual_location
        root = record["installPath"]
        is_local = object_field(known, "source").get("source") == "directory"
        entry = object_field(record, "entryDeclarations")
        if is_local or not known or "entryDeclarations" not in record:
            # With no marketplace to say where the plugin lay, its list of skills is taken as whole.
            if entry.get("strict") is False:
                entry = {"relativeSource": "./", **entry}
            path = os.path.join(location, ".claude-plugin", "marketplace.json")
            for offer in objects_field(self._read(path, watched), "plugins"):
                if offer.get("name") == name:
                    entry = offer
                    break
            # A marketplace in a local folder is run from there, not from the copy in the cache.
            if is_local and isinstance(entry.get("source"), str):
                root = os.path.normpath(os.path.join(location, entry["source"]))
        return Plugin(name, marketplace, root, entry, text_field(record, "projectPath"))

    def _read(self, path: str, watched: dict[str, int]) -> dict[str, Any]:
        if path not in self._documents:
            self._documents[path] = (files.stamp(path), files.read_json_object(path))
        watched[path], document = self._documents[path]
        return document


def plugin_sources(
    root: str, name: str, entry: dict[str, Any], watched: dict[str, int]
) -> list[Source]:
    """Return the sources of the plugin at `root`, whose marketplace says `entry` of it.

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
    """Return the sources of a plugin that lies in the skills folder `outer`."""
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
    """Return where a plugin's skills lie. "" stands for one that may itself be a skill."""
    paths = _paths(declared, "skills") + _paths(entry, "skills")
    # Entries that share the marketplace's own folder each get only the skills that they list.
    is_shared = entry.get("relativeSource", entry.get("source")) in (".", "./")
    if is_shared and _paths(entry, "skills"):
        return paths
    if paths or os.path.isdir(os.path.join(root, "skills")):
        return ["skills", *paths]
    return [""]


def _paths(document: dict[str, Any], key: str) -> list[str]:
    value = document.get(key)
    return [value] if isinstance(value, str) else texts_field(document, key)


def _is_trusted(folder: str) -> bool:
    """Whether the user has told the host to trust the project that holds `folder`."""
    projects = object_field(files.read_json_object(account_file()), "projects")
    for holder in (*places.folders_up_to_git_root(folder), main_checkout(folder)):
        record = object_field(projects, holder.replace(os.sep, "/"))
        if record.get("hasTrustDialogAccepted") is True:
            return True
    return False
