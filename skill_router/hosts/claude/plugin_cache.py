"""The sources of all enabled plugins, kept between prompts so that no plugin's JSON is read."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.base.attempt import attempt_each
from skill_router.base.errors import ReadFailures
from skill_router.core.skills.model import ManifestFile, Source
from skill_router.hosts.claude.configuration import install_scopes, plugins_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skill_router.hosts.claude.plugins import PluginRecords

    # A source's kind, folder, plugin and root, and the boundary of the manifest in it, if any.
    Row = tuple[str, str, str, str, str]
    # The stamps that a plugin's rows rest on, and the rows of each install, by its project.
    Installs = tuple[dict[str, int], dict[str, list[Row]]]


def plugin_layout(
    enabled: dict[str, Any], project: str
) -> tuple[list[Source], list[ManifestFile], list[str]]:
    """Return the sources and manifests of a project's plugins, and the plugins that were slow."""
    folder = plugins_dir()
    scopes = install_scopes(project)
    top = places.project_boundary(project)
    inside = os.path.join(top, "")
    sources = []
    manifests = []
    keys = [key for key, on in enabled.items() if on is True]
    found = _remembered(folder, keys)
    for _, installs in found.values():
        rows = []
        for scope in scopes:
            if scope in installs:
                rows = installs[scope]
                break
        for kind, path, plugin, root, manifest_boundary in rows:
            source = Source(kind, path, "plugin", plugin, root)
            # A marketplace inside the project came with the clone, links and all.
            if f"{root}{os.sep}".startswith(inside) and not root.startswith(folder):
                source = source.replace(confined_to=top)
            sources.append(source)
            if manifest_boundary:
                manifests.append(ManifestFile(f"{path}{os.sep}manifest.yaml", manifest_boundary))
    return sources, manifests, [key.partition("@")[0] for key in keys if key not in found]


def _remembered(folder: str, keys: list[str]) -> dict[str, Installs]:
    """Return the installs of each plugin that answers in time.

    One cache entry serves every project that enables the same plugins.
    """
    path = cache.path_for("plugins", "\n".join(["each", folder, *keys]))
    stored: dict[str, Installs] = cache.read(path) or {}
    stamps: dict[str, int] = {}  # plugins share the host's records

    def is_unchanged(key: str) -> bool:
        if key not in stored:
            return False
        watched, _ = stored[key]
        for file, stamp in watched.items():
            if file not in stamps:
                stamps[file] = files.stamp(file)
            if stamps[file] != stamp:
                return False
        return True

    unchanged = attempt_each(is_unchanged, keys)
    current = {key: stored[key] for key in unchanged if unchanged[key]}
    if changed := [key for key in unchanged if key not in current]:
        from skill_router.hosts.claude.plugins import PluginRecords

        records = PluginRecords()
        with ReadFailures() as failures:
            current |= attempt_each(lambda key: _read(records, key), changed)
        if not failures.causes:
            cache.store(path, stored | current)
    return {key: current[key] for key in keys if key in current}


def _read(records: PluginRecords, key: str) -> Installs:
    from skill_router.hosts.claude.plugins import plugin_sources

    watched: dict[str, int] = {}
    by_project = {}
    for project, plugin in records.installs(key, watched).items():
        sources = plugin_sources(plugin.root, plugin.name, plugin.entry, watched)
        by_project[project] = [_row(source) for source in sources]
    return watched, by_project


def _row(source: Source) -> Row:
    boundary = ""
    # A manifest that comes later changes the stamp of its folder, which is watched.
    if source.kind == "skills" and os.path.lexists(os.path.join(source.folder, "manifest.yaml")):
        boundary = places.project_boundary(source.plugin_root)
    return source.kind, source.folder, source.plugin, source.plugin_root, boundary
