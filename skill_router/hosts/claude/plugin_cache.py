"""The sources of all enabled plugins, kept between prompts so that no plugin's JSON is read."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.base.failures import ReadFailures
from skill_router.catalog.model import ManifestFile, Source
from skill_router.hosts.claude.configuration import install_scopes, plugins_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # A source's kind, folder, plugin and root, and the boundary of the manifest in it, if any.
    Row = tuple[str, str, str, str, str]
    # For each plugin, the rows of each of its installs, by the project that it is for.
    Installs = list[dict[str, list[Row]]]


def plugin_layout(enabled: dict[str, Any], project: str) -> tuple[list[Source], list[ManifestFile]]:
    """The sources and manifests of the plugins that are installed and enabled for a project."""
    folder = plugins_dir()
    scopes = install_scopes(project)
    top = places.project_boundary(project)
    inside = os.path.join(top, "")
    sources, manifests = [], []
    for installs in _remembered(folder, [key for key, on in enabled.items() if on is True]):
        rows = next((installs[scope] for scope in scopes if scope in installs), [])
        for kind, path, plugin, root, manifest_boundary in rows:
            # A marketplace inside the project came with the clone, links and all.
            is_projects = f"{root}{os.sep}".startswith(inside) and not root.startswith(folder)
            source = Source(kind, path, "plugin", plugin, root)
            sources.append(source.replace(confined_to=top) if is_projects else source)
            if manifest_boundary:
                manifests.append(ManifestFile(f"{path}{os.sep}manifest.yaml", manifest_boundary))
    return sources, manifests


def _remembered(folder: str, keys: list[str]) -> Installs:
    """One cache entry serves every project that enables the same plugins."""
    key = "\n".join([folder, *keys])
    path = cache.path_for("plugins", key)
    stored: tuple[str, dict[str, int], Installs] | None = cache.read(path)
    if stored:
        stored_key, watched, installs = stored
        if stored_key == key and all(files.stamp(p) == stamp for p, stamp in watched.items()):
            return installs
    with ReadFailures() as failures:
        watched, installs = _read(keys)
    if not failures.causes:
        cache.store(path, (key, watched, installs))
    return installs


def _read(keys: list[str]) -> tuple[dict[str, int], Installs]:
    from skill_router.hosts.claude.plugin_folders import plugin_sources
    from skill_router.hosts.claude.plugins import PluginRecords

    records = PluginRecords()
    installs = []
    for key in keys:
        by_project = {}
        for project, plugin in records.installs(key).items():
            sources = plugin_sources(plugin.root, plugin.name, plugin.entry, records.watched)
            by_project[project] = [_row(source) for source in sources]
        installs.append(by_project)
    return records.watched, installs


def _row(source: Source) -> Row:
    boundary = ""
    # A manifest that comes later changes the stamp of its folder, which is watched.
    if source.kind == "skills" and os.path.lexists(os.path.join(source.folder, "manifest.yaml")):
        boundary = places.project_boundary(source.plugin_root)
    return source.kind, source.folder, source.plugin, source.plugin_root, boundary
