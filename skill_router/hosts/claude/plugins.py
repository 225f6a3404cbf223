"""Where Claude Code's enabled plugins keep their skills."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.base.files import read_json_object
from skill_router.base.record import Record
from skill_router.hosts.host import object_field, text_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plugin(Record):
    name: str
    marketplace: str
    root: str
    entry: dict[str, Any]  # what its marketplace says of it

    @property
    def data_dir(self) -> str:
        key = f"{self.name}-{self.marketplace}"
        folder = "".join(c if c.isascii() and (c.isalnum() or c == "_") else "-" for c in key)
        return os.path.join(places.claude_dir(), "plugins", "data", folder)


def enabled_plugins(enabled: dict[str, Any], project: str) -> list[Plugin]:
    keys = [key for key, on in enabled.items() if on is True]
    if not keys:
        return []
    folder = os.path.join(places.claude_dir(), "plugins")
    installed = object_field(
        read_json_object(os.path.join(folder, "installed_plugins.json")), "plugins"
    )
    marketplaces = read_json_object(os.path.join(folder, "known_marketplaces.json"))
    offers: dict[str, dict[str, Any]] = {}
    found = []
    for key in keys:
        name, _, marketplace = key.partition("@")
        install = _install_for(installed.get(key), project)
        if install is None:
            continue
        known = object_field(marketplaces, marketplace)
        usual_location = os.path.join(folder, "marketplaces", marketplace)
        location = text_field(known, "installLocation") or usual_location
        root = install["installPath"]
        is_local = object_field(known, "source").get("source") == "directory"
        entry = object_field(install, "entryDeclarations")
        if is_local or not known or "entryDeclarations" not in install:
            if marketplace not in offers:
                offers[marketplace] = _offers(location)
            # With no marketplace to say where the plugin lay, its list of skills is taken as whole.
            alone = {"relativeSource": "./", **entry} if entry.get("strict") is False else entry
            entry = offers[marketplace].get(name, alone)
            # A marketplace in a local folder is run from there, not from the copy in the cache.
            if is_local and isinstance(entry.get("source"), str):
                root = os.path.normpath(os.path.join(location, entry["source"]))
        found.append(Plugin(name, marketplace, root, entry))
    return found


def _install_for(installs: object, project: str) -> dict[str, Any] | None:
    """This project's own install, else the user's."""
    usable = [
        install
        for install in (installs if isinstance(installs, list) else [installs])
        if isinstance(install, dict) and isinstance(install.get("installPath"), str)
    ]
    here = (project, places.project_root(project))
    own = [install for install in usable if install.get("projectPath") in here]
    shared = [install for install in usable if not install.get("projectPath")]
    return next(iter(own + shared), None)


def _offers(location: str) -> dict[str, Any]:
    path = os.path.join(location, ".claude-plugin", "marketplace.json")
    entries = read_json_object(path).get("plugins")
    listed = entries if isinstance(entries, list) else []
    return {str(entry.get("name")): entry for entry in listed if isinstance(entry, dict)}
