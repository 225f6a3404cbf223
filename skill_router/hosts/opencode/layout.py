"""Where OpenCode finds skills, what it calls them, and which of them its permissions hide."""

from __future__ import annotations

import os

from skill_router.base import cache, commented_json, files, places
from skill_router.base.textfile import truth_of
from skill_router.core.skills.front_matter import declared_name
from skill_router.core.skills.model import Layout, Source, matches
from skill_router.hosts.folders import layout_of, repository_folders
from skill_router.hosts.host import object_field, texts_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_CHECKED_FILES = 600  # past that, a changed `name` is seen once a skill comes or goes
_FILE_NAMES = ("opencode.json", "opencode.jsonc")


def read_layout(project: str, config_dir: str) -> Layout:
    user_dirs = [config_dir, os.path.join(places.home(), ".opencode")]  # weakest first
    if extra := os.environ.get("OPENCODE_CONFIG_DIR"):
        user_dirs.append(os.path.abspath(extra))
    folders = repository_folders(project)
    configs = _read_configs(folders, user_dirs)
    rules = _permission_rules([config for _, config in configs])
    sources = []
    hidden = {}
    for source in _sources(project, _skill_folders(project, folders, user_dirs, configs)):
        names = _declared_names(source)
        renamed = tuple((folder, name) for folder, name in names.items() if folder != name)
        sources.append(source.replace(renamed=renamed))
        for name in names.values():
            action = _action(name, rules)
            if action != "allow":
                hidden[name] = f"permission.skill says {action}"
    return layout_of(project, sources, hidden).replace(has_skill_tool=True)


def _skill_folders(
    project: str,
    folders: list[str],
    user_dirs: list[str],
    configs: list[tuple[str, dict[str, Any]]],
) -> dict[str, str]:
    """Return each folder in which OpenCode looks for skills, with its origin."""
    shared = [".agents", ".claude"]  # other tools' folders
    if _is_disabled("EXTERNAL_SKILLS"):
        shared = []
    elif _is_disabled("CLAUDE_CODE") or _is_disabled("CLAUDE_CODE_SKILLS"):
        shared = [".agents"]
    own = [(os.path.join(folder, ".opencode"), "project") for folder in folders]
    own += [(folder, "user") for folder in reversed(user_dirs)]
    origins = {}
    for root, origin in own:
        origins[os.path.join(root, "skills")] = origin
        origins[os.path.join(root, "skill")] = origin
    for base in folders:
        for name in shared:
            origins[os.path.join(base, name, "skills")] = "project"
    for name in shared:
        origins[os.path.join(places.home(), name, "skills")] = "user"
    for origin, config in configs:
        for path in texts_field(object_field(config, "skills"), "paths"):
            folder = os.path.normpath(os.path.join(project, os.path.expanduser(path)))
            origins.setdefault(folder, origin)
    return origins


def _is_disabled(feature: str) -> bool:
    return bool(truth_of(os.environ.get(f"OPENCODE_DISABLE_{feature}", "")))


def _sources(project: str, origins: dict[str, str]) -> list[Source]:
    """Return a source for each of the folders that is there, the project's first."""
    boundary = places.project_boundary(project)
    inside = os.path.join(os.path.realpath(boundary), "")
    sources = []
    for folder, origin in sorted(origins.items(), key=lambda item: item[1] != "project"):
        source = Source("tree", folder, origin, is_withheld=_has_no_name)
        if not os.path.lexists(folder):
            continue
        if origin == "user":
            sources.append(source)
        # A cloned project's `skills.paths` could name any folder of the user's.
        elif os.path.join(os.path.realpath(os.path.dirname(folder)), "").startswith(inside):
            sources.append(source.replace(confined_to=boundary))
    return sources


def _has_no_name(folder: str, watched: dict[str, int]) -> bool:
    path = os.path.join(folder, "SKILL.md")
    if not os.path.isfile(path) or declared_name(path):
        return False
    watched[path] = files.stamp(path)
    return True


def _declared_names(source: Source) -> dict[str, str]:
    """Return the `name` in each skill's front matter, which OpenCode goes by, by its folder."""
    names: dict[str, str] | None = cache.read_stamped("names", source.identity)
    if names is not None:
        return names
    from skill_router.core.skills.listing import list_source

    listing = list_source(source)
    names = {name: declared_name(file) or name for name, file in listing.paths.items()}
    stamps = dict(listing.watched)
    for name in list(names)[:_MAX_CHECKED_FILES]:
        stamps[listing.paths[name]] = listing.stamps[name]
    cache.store_stamped("names", source.identity, stamps, names, owner=source.folder)
    return names


def _permission_rules(configs: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Return each pattern of skill names with its action, in the order that OpenCode applies."""
    by_tool: dict[str, dict[str, Any]] = {}
    for config in configs:
        if object_field(config, "tools").get("skill") is False:
            by_tool["skill"] = {"*": "deny"}
        permission = config.get("permission")
        table = permission if isinstance(permission, dict) else {"*": permission}
        for tool, value in table.items():
            if isinstance(value, dict):
                by_tool[tool] = {**by_tool.get(tool, {}), **value}
            elif isinstance(value, str):
                by_tool[tool] = {"*": value}
    rules = []
    for tool, actions in by_tool.items():
        if matches(tool, "skill"):
            rules += [(pattern, str(action)) for pattern, action in actions.items()]
    return rules


def _action(name: str, rules: list[tuple[str, str]]) -> str:
    """Return the action of the last rule that matches. A `?` is a `*` where that hides more."""
    for pattern, action in reversed(rules):
        if action != "allow":
            pattern = pattern.replace("?", "*")
        if matches(pattern, name):
            return action
    return "allow"


def _read_configs(
    project_folders: list[str], user_dirs: list[str]
) -> list[tuple[str, dict[str, Any]]]:
    """Return each document of settings with its origin, "user" or "project", weakest first."""
    own, *others = user_dirs
    in_project = project_folders[::-1]
    in_project += [os.path.join(folder, ".opencode") for folder in project_folders]
    paths = [("user", os.path.join(own, name)) for name in ("config.json", *_FILE_NAMES)]
    paths.append(("user", os.environ.get("OPENCODE_CONFIG", "")))
    for origin, folders in (("project", in_project), ("user", others)):
        for folder in folders:
            paths += [(origin, os.path.join(folder, name)) for name in _FILE_NAMES]
    configs = []
    for origin, path in paths:
        if os.path.isfile(path):
            configs.append((origin, commented_json.read_object(path)))
    if inline := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        configs.append(("user", commented_json.parse_object(inline)))
    if rules := os.environ.get("OPENCODE_PERMISSION"):
        configs.append(("user", {"permission": commented_json.parse_object(rules)}))
    return configs
