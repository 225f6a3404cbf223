"""OpenCode's settings, as far as they concern skills."""

from __future__ import annotations

import os

from skill_router.base import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_NAMES = ("opencode.json", "opencode.jsonc")


def config_dir() -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.join(places.home(), ".config")
    return os.path.join(os.path.abspath(base), "opencode")


def user_dirs() -> list[str]:
    """The user's folders of settings and skills, weakest first."""
    folders = [config_dir(), os.path.join(places.home(), ".opencode")]
    if extra := os.environ.get("OPENCODE_CONFIG_DIR"):
        folders.append(os.path.abspath(extra))
    return folders


def read_configs(project_folders: list[str]) -> list[tuple[str, dict[str, Any]]]:
    """Each document of settings with its origin, "user" or "project". Weakest first."""
    from skill_router.base import commented_json

    own, *others = user_dirs()
    in_project = project_folders[::-1]
    in_project += [os.path.join(folder, ".opencode") for folder in project_folders]
    paths = [("user", os.path.join(own, name)) for name in ("config.json", *_FILE_NAMES)]
    paths.append(("user", os.environ.get("OPENCODE_CONFIG", "")))
    for origin, folders in (("project", in_project), ("user", others)):
        paths += [(origin, os.path.join(f, name)) for f in folders for name in _FILE_NAMES]
    configs = [(o, commented_json.read_object(path)) for o, path in paths if os.path.isfile(path)]
    if inline := os.environ.get("OPENCODE_CONFIG_CONTENT"):
        configs.append(("user", commented_json.parse_object(inline)))
    if rules := os.environ.get("OPENCODE_PERMISSION"):
        configs.append(("user", {"permission": commented_json.parse_object(rules)}))
    return configs
