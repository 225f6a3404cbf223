"""Claude Code's settings files, and what they say about skills."""

from __future__ import annotations

import os
import sys

from skill_router.base import files, places
from skill_router.base.record import Record
from skill_router.core.skills.model import ClosedFiles, matches
from skill_router.hosts.claude.paths import claude_dir
from skill_router.hosts.host import object_field, texts_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MANAGED_DIRS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
# Its switches for the clouds that have their own logins and their own names for models.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
    "CLAUDE_CODE_USE_MANTLE": "Amazon Bedrock's Mantle",
}


class Configuration(Record):
    """The settings in force in one folder. Each list holds the weakest file first."""

    ordinary: list[dict[str, Any]]  # the user's and the project's
    managed: list[dict[str, Any]]  # an administrator's

    def value(self, key: str) -> Any:
        """What the strongest file that has `key` says; None if none has."""
        return _strongest(self.ordinary + self.managed, key)

    def table(self, key: str) -> dict[str, Any]:
        """An object such as `enabledPlugins`, merged entry by entry."""
        merged: dict[str, Any] = {}
        for document in self.ordinary + self.managed:
            merged.update(object_field(document, key))
        return merged

    @property
    def deny_rules(self) -> list[str]:
        return [rule for document in self._with_permissions() for rule in _denied_in(document)]

    def closed_files(self, project: str) -> tuple[ClosedFiles, ...]:
        """What the `Read` rules forbid. Only in the user's file does `/` start at its folder."""
        if not any(rule.startswith("Read") for rule in self.deny_rules):
            return ()
        from skill_router.hosts.claude.read_rules import closed_by

        closed = []
        for document in self._with_permissions():
            base = claude_dir() if document is self.ordinary[0] else project
            closed += closed_by(_denied_in(document), project, base)
        return tuple(closed)

    def _with_permissions(self) -> list[dict[str, Any]]:
        """The files whose permission rules count."""
        if _strongest(self.managed, "allowManagedPermissionRulesOnly") is True:
            return self.managed
        return self.ordinary + self.managed

    @property
    def allows_own_skills(self) -> bool:
        """An administrator can restrict skills to managed ones and those of plugins."""
        locked = _strongest(self.managed, "strictPluginOnlyCustomization")
        return "skills" not in locked if isinstance(locked, list) else locked is not True

    @property
    def has_skill_tool(self) -> bool:
        return not any(matches(rule.removesuffix("(*)"), "Skill") for rule in self.deny_rules)

    @property
    def denied_skills(self) -> tuple[tuple[str, str], ...]:
        """Each pattern of names that a rule denies, and the reason to show for it."""
        return tuple(
            (pattern, f"permissions.deny holds {rule}")
            for rule in self.deny_rules
            if (pattern := _denied_pattern(rule))
        )


def read_configuration(project: str) -> Configuration:
    return Configuration(
        ordinary=[files.read_json_object(path) for path in settings_files(project)],
        managed=[files.read_json_object(path) for path in _managed_files()],
    )


def settings_files(project: str) -> list[str]:
    """The user's file, the project's, and then the local ones: weakest first."""
    paths = [
        os.path.join(claude_dir(), "settings.json"),
        os.path.join(project, ".claude", "settings.json"),
        os.path.join(project, ".claude", "settings.local.json"),
    ]
    # The host keeps a repository's personal settings at its top, and shares them among worktrees.
    top = places.project_root(project)
    top = _main_checkout_of(top) or top
    if top not in (project, places.home()):
        paths.append(os.path.join(top, ".claude", "settings.local.json"))
    return paths


def managed_dir() -> str:
    return _MANAGED_DIRS.get(sys.platform, "/etc/claude-code")


def plugins_dir() -> str:
    moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    if moved:
        return os.path.abspath(os.path.expanduser(moved))
    return os.path.join(claude_dir(), "plugins")


def install_scopes(project: str) -> list[str]:
    """The folders for which a plugin may be installed to count here, best first; "" is the user."""
    top = places.project_root(project)
    return [project, top, main_checkout(project) or top, ""]


def account_file() -> str:
    """Where the host notes which folders are trusted and which account is signed in."""
    is_moved = bool(os.environ.get("CLAUDE_CONFIG_DIR"))
    return os.path.join(claude_dir() if is_moved else places.home(), ".claude.json")


def main_checkout(project: str) -> str:
    """The top of the repository's main checkout if `project` is in a linked worktree, else ""."""
    return _main_checkout_of(places.project_root(project))


def _main_checkout_of(top: str) -> str:
    marker = os.path.join(top, ".git")
    if not os.path.isfile(marker):
        return ""
    own_dir = _path_in(marker, top)
    common = own_dir and _path_in(os.path.join(own_dir, "commondir"), own_dir)
    if os.path.basename(common) != ".git":
        return ""
    # Only git writes the way back, so an unpacked archive cannot claim another project's skills.
    way_back = _path_in(os.path.join(own_dir, "gitdir"), own_dir)
    is_genuine = os.path.dirname(os.path.dirname(own_dir)) == common and (
        os.path.realpath(way_back) == os.path.realpath(marker)
    )
    return os.path.dirname(common) if is_genuine else ""


def _path_in(file: str, base: str) -> str:
    """The path that one of git's one-line files holds; "" if there is none."""
    try:
        line = os.fsdecode(files.read_bytes(file, 8192)).removeprefix("gitdir:").strip()
    except (files.UnreadableFile, UnicodeError):
        return ""
    return "" if "\0" in line else os.path.normpath(os.path.join(base, line))


def _managed_files() -> list[str]:
    folder = managed_dir()
    paths = []
    if os.path.isdir(folder):
        drop_ins = os.path.join(folder, "managed-settings.d")
        try:
            names = sorted(os.listdir(drop_ins))
        except OSError:
            names = []
        paths.append(os.path.join(folder, "managed-settings.json"))
        for name in names:
            if name.endswith(".json") and not name.startswith("."):
                paths.append(os.path.join(drop_ins, name))
    # The host's copy of the policy that an organisation serves to it.
    return [*paths, os.path.join(claude_dir(), "remote-settings.json")]


def _denied_in(document: dict[str, Any]) -> list[str]:
    return texts_field(object_field(document, "permissions"), "deny")


def _strongest(documents: list[dict[str, Any]], key: str) -> Any:
    return next((document[key] for document in reversed(documents) if key in document), None)


def _denied_pattern(rule: str) -> str:
    """The names that a rule denies, with `*` for any text; "" if it denies none."""
    if not (rule.startswith("Skill(") and rule.endswith(")")):
        return ""
    content = rule[len("Skill(") : -1]
    if content == "*":
        return content
    if content.startswith("skill:") and content != "skill:*":  # a rule on the tool's parameter
        return content.removeprefix("skill:")
    content = content.removeprefix("/")
    if content.endswith((":*", " *")):  # a plain prefix: Skill(a:*) denies "ab" as well as "a:b"
        return content[:-2] + "*"
    return "" if "*" in content else content


def cloud_in_use() -> str:
    """Return the name of the cloud through which the client reaches its models, or ""."""
    from skill_router.base.textfile import truth_of

    for variable, name in _CLOUDS.items():
        if truth_of(os.environ.get(variable, "")):
            return name
    return ""
