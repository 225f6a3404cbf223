"""Where Claude Code finds skills, and which of them its settings hide."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.catalog.listing import plugin_sources
from skill_router.catalog.model import Layout, ManifestFile, Source
from skill_router.hosts.claude.plugins import Plugin, enabled_plugins
from skill_router.hosts.host import (
    object_field,
    texts_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HIDING_OVERRIDES = ("off", "user-invocable-only")


def settings_files(project: str) -> list[str]:
    """Weakest first."""
    in_project = [os.path.join(project, ".claude", f"settings{x}.json") for x in ("", ".local")]
    return [os.path.join(places.claude_dir(), "settings.json"), *in_project]


def project_plugins(project: str) -> list[Plugin]:
    settings = [files.read_json_object(path) for path in settings_files(project)]
    return enabled_plugins(_merged(settings, "enabledPlugins"), project)


def read_layout(project: str) -> Layout:
    settings = [files.read_json_object(path) for path in settings_files(project)]
    enabled = _merged(settings, "enabledPlugins")
    switched_off = [key.partition("@") for key, on in enabled.items() if on is False]
    disabled = tuple(sorted(name for name, _, market in switched_off if market == "skills-dir"))
    roots = [(places.claude_dir(), "user")]
    roots += [(os.path.join(folder, ".claude"), "project") for folder in _project_folders(project)]
    sources = [
        Source(kind, folder, origin, disabled_plugins=disabled if kind == "skills" else None)
        for kind in ("skills", "commands")
        for root, origin in roots
        if os.path.isdir(folder := os.path.join(root, kind))
    ]
    for plugin in enabled_plugins(enabled, project):
        sources += plugin_sources(plugin.root, plugin.name, plugin.entry)
    # The host applies no override to a plugin's skill.
    prefixes = tuple(f"{source.plugin}:" for source in sources if source.plugin)
    overrides = _merged(settings, "skillOverrides")
    overrides = {name: state for name, state in overrides.items() if not name.startswith(prefixes)}
    denied = [rule for file in settings for rule in _deny_rules(file)]
    return Layout(
        sources=tuple(sources),
        manifests=tuple(
            ManifestFile(os.path.join(source.folder, "manifest.yaml"), _boundary(source))
            for source in sources
            if source.kind == "skills"
        ),
        hidden=_hidden(overrides, denied),
        has_skill_tool="Skill" not in denied,
        project=project,
    )


def _project_folders(project: str) -> list[str]:
    """The home folder's .claude is never a project's, wherever CLAUDE_CONFIG_DIR points."""
    folders = []
    home, user_dir = os.path.realpath(places.home()), os.path.realpath(places.claude_dir())
    for folder in places.folders_up_to_git_root(project):
        if os.path.isdir(own := os.path.join(folder, ".claude")):
            if os.path.realpath(folder) == home:
                break
            if os.path.realpath(own) != user_dir:
                folders.append(folder)
    return folders


def _boundary(source: Source) -> str:
    if source.origin == "user":
        return ""
    return places.project_root(os.path.dirname(os.path.dirname(source.folder)))


def _merged(settings: list[dict[str, Any]], key: str) -> dict[str, Any]:
    return {name: value for file in settings for name, value in object_field(file, key).items()}


def _deny_rules(settings: dict[str, Any]) -> list[str]:
    return texts_field(object_field(settings, "permissions"), "deny")


def _hidden(overrides: dict[str, Any], denied: list[str]) -> dict[str, str]:
    hidden = {
        name: f"skillOverrides sets it to {state}"
        for name, state in overrides.items()
        if state in _HIDING_OVERRIDES
    }
    for rule in denied:
        if rule.startswith("Skill("):
            hidden[rule[len("Skill(") :].rstrip(" :*)")] = f"permissions.deny holds {rule}"
    return hidden
