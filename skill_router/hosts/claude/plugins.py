"""Claude Code's installed plugins, from its records of installs and marketplaces."""

from __future__ import annotations

import os

from skill_router.base import files
from skill_router.base.record import Record
from skill_router.hosts.claude.configuration import install_scopes, plugins_dir
from skill_router.hosts.host import object_field, text_field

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
        key = f"{self.name}-{self.marketplace}"
        folder = "".join(c if c.isascii() and (c.isalnum() or c == "_") else "-" for c in key)
        return os.path.join(plugins_dir(), "data", folder)


def enabled_plugins(enabled: dict[str, Any], project: str) -> list[Plugin]:
    """For each enabled plugin, this project's own install, else the user's."""
    records = PluginRecords()
    here = install_scopes(project)
    found = []
    for key in (key for key, on in enabled.items() if on is True):
        installs = records.installs(key, {})
        found += [installs[place] for place in here if place in installs][:1]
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
        records = object_field(installed, "plugins").get(key)
        found: dict[str, Plugin] = {}
        for record in records if isinstance(records, list) else [records]:
            if isinstance(record, dict) and text_field(record, "installPath"):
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
            alone = {"relativeSource": "./", **entry} if entry.get("strict") is False else entry
            entry = self._offer(location, name, watched) or alone
            # A marketplace in a local folder is run from there, not from the copy in the cache.
            if is_local and isinstance(entry.get("source"), str):
                root = os.path.normpath(os.path.join(location, entry["source"]))
        return Plugin(name, marketplace, root, entry, text_field(record, "projectPath"))

    def _offer(self, location: str, name: str, watched: dict[str, int]) -> dict[str, Any]:
        listing = self._read(os.path.join(location, ".claude-plugin", "marketplace.json"), watched)
        entries = listing.get("plugins")
        for entry in entries if isinstance(entries, list) else []:
            if isinstance(entry, dict) and entry.get("name") == name:
                return entry
        return {}

    def _read(self, path: str, watched: dict[str, int]) -> dict[str, Any]:
        if path not in self._documents:
            self._documents[path] = (files.stamp(path), files.read_json_object(path))
        watched[path], document = self._documents[path]
        return document
