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
    user_dirs = _user_dirs(config_dir)
    folders = repository_folders(project)
    configs = _read_configs(folders, user_dirs)
    rules = _permission_rules([config for _, config in configs])
    sources = []
    hidden = {}
    for source in _sources(project, folders, user_dirs, configs):
        names = _declared_names(source)
        renamed = tuple((folder, name) for folder, name in names.items() if folder != name)
        sources.append(source.replace(renamed=renamed))
        for name in names.values():
            if (action := _action(name, rules)) != "allow":
                hidden[name] = f"permission.skill says {action}"
    return layout_of(project, sources, hidden).replace(has_skill_tool=True)


def _sources(
    project: str,
    folders: list[str],
    user_dirs: list[str],
    configs: list[tuple[str, dict[str, Any]]],
) -> list[Source]:
    shared = _shared_folder_names()
    own = [(os.path.join(folder, ".opencode"), "project") for folder in folders]
    own += [(folder, "user") for folder in reversed(user_dirs)]
    origins: dict[str, str] = {}
    for root, origin in own:
        origins |= {os.path.join(root, name): origin for name in ("skills", "skill")}
    for base in folders:
        origins |= {os.path.join(base, name, "skills"): "project" for name in shared}
    origins |= {os.path.join(places.home(), name, "skills"): "user" for name in shared}
    for origin, config in configs:
        for path in texts_field(object_field(config, "skills"), "paths"):
            folder = os.path.normpath(os.path.join(project, os.path.expanduser(path)))
            origins.setdefault(folder, origin)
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


def _shared_folder_names() -> list[str]:
    """The folders of other tools that OpenCode reads too."""

    def is_off(name: str) -> bool:
        return bool(truth_of(os.environ.get(f"OPENCODE_DISABLE_{name}", "")))

    if is_off("EXTERNAL_SKILLS"):
        return []
    if is_off("CLAUDE_CODE") or is_off("CLAUDE_CODE_SKILLS"):
        return [".agents"]
    return [".agents", ".claude"]


def _has_no_name(folder: str, watched: dict[str, int]) -> bool:
    path = os.path.join(folder, "SKILL.md")
    if not os.path.isfile(path) or declared_name(path):
        return False
    watched[path] = files.stamp(path)
    return True


def _declared_names(source: Source) -> dict[str, str]:
    """Each skill folder's name, and the `name` in its front matter, which OpenCode goes by."""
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
    """Each pattern of skill names with its action, in the order in which OpenCode applies them."""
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
    return [
        (pattern, str(action))
        for tool, rules in by_tool.items()
        if matches(tool, "skill")
        for pattern, action in rules.items()
    ]


def _action(name: str, rules: list[tuple[str, str]]) -> str:
    """The last rule that matches decides. A `?` is taken for a `*` where that hides more."""
    for pattern, action in reversed(rules):
        if matches(pattern if action == "allow" else pattern.replace("?", "*"), name):
            return action
    return "allow"


def _user_dirs(config_dir: str) -> list[str]:
    """The user's folders of settings and skills, weakest first."""
    folders = [config_dir, os.path.join(places.home(), ".opencode")]
    if extra := os.environ.get("OPENCODE_CONFIG_DIR"):
        folders.append(os.path.abspath(extra))
    return folders


def _read_configs(
    project_folders: list[str], user_dirs: list[str]
) -> list[tuple[str, dict[str, Any]]]:
    """Each document of settings with its origin, "user" or "project". Weakest first."""
    own, *others = user_dirs
    in_project = project_folders[::-1]
    in_project += [os.path.join(folder, ".opencode") for folder in project_folders]
    paths = [("user", os.path.join(own, name)) for name in ("config.json", *_FILE_NAMES)]
    paths.append(("user", os.environ.get("OPENCODE_CONFIG", "")))
    for origin, folders in (("project", in_project), ("user", others)):
        for folder in folders:
            paths += [(origin, os.path.join(folder, name)) for name in _FILE_NAMES]
    paths = [(origin, path) for origin, path in paths if os.path.isfile(path)]
    configs = [(origin, commented_json.read_object(path)) for origin, path in paths]
    if inline := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        configs.append(("user", commented_json.parse_object(inline)))
    if rules := os.environ.get("OPENCODE_PERMISSION"):
        configs.append(("user", {"permission": commented_json.parse_object(rules)}))
    return configs
