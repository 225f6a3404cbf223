"""Where Claude Code finds skills, and which of them its settings hide."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.core.skills.model import Layout, ManifestFile, Source
from skill_router.hosts.claude.configuration import (
    Configuration,
    main_checkout,
    managed_dir,
    read_configuration,
)
from skill_router.hosts.claude.paths import claude_dir, command_line, user_skills_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hosts.claude.plugins import Plugin

_HIDING_OVERRIDES = ("off", "user-invocable-only")
_DENYING_OPTIONS = ("--disallowed", "--settings", "--disable-slash-commands")


def read_layout(project: str) -> Layout:
    configuration = read_configuration(project)
    enabled = configuration.table("enabledPlugins")
    sources = _folder_sources(project, configuration, _disabled_folder_plugins(enabled))
    manifests = _manifests(sources)
    slow_plugins: list[str] = []
    if True in enabled.values():
        from skill_router.hosts.claude.plugin_cache import plugin_layout

        of_plugins, their_manifests, slow_plugins = plugin_layout(enabled, project)
        sources += of_plugins
        manifests += their_manifests
    denied = configuration.denied_skills
    hidden = _overridden(configuration, sources)
    hidden.update({pattern: rule for pattern, rule in denied if "*" not in pattern})
    layout = Layout(
        sources=tuple(sources),
        manifests=tuple(manifests),
        hidden=hidden,
        has_skill_tool=configuration.has_skill_tool,
        project=project,
        denied=denied,
        slow_plugins=tuple(slow_plugins),
        takes_project_skills=configuration.allows_own_skills,
        closed=configuration.closed_files(project),
    )
    if os.path.isdir(os.path.join(user_skills_dir(), "synced")):
        from skill_router.hosts.claude.synced import with_synced_skills

        return with_synced_skills(layout, configuration)
    return layout


def under_command_line(layout: Layout) -> Layout:
    """Return the layout, less what the client's options deny. Only Linux shows them for free."""
    words = command_line()
    if not any(word.startswith(_DENYING_OPTIONS) for word in words):
        return layout
    from skill_router.hosts.claude.options import with_denials

    return with_denials(layout, words)


def project_plugins(project: str) -> list[Plugin]:
    """The plugins that are installed and enabled for a project."""
    from skill_router.hosts.claude.plugins import enabled_plugins

    return enabled_plugins(read_configuration(project).table("enabledPlugins"), project)


def _folder_sources(
    project: str, configuration: Configuration, disabled: tuple[str, ...]
) -> list[Source]:
    """The managed, the user's and the project's folders. A skill beats any command."""
    managed = os.path.join(managed_dir(), ".claude")
    found = [("skills", os.path.join(managed, "skills"), "managed")]
    if configuration.allows_own_skills:
        bases = _project_folders(project)
        main = main_checkout(project)
        for kind in ("skills", "commands"):
            if kind == "commands":
                found.append((kind, os.path.join(managed, kind), "managed"))
            found.append((kind, os.path.join(claude_dir(), kind), "user"))
            found += [(kind, path, "project") for path in _in_project(project, bases, main, kind)]
    return [
        _source(kind, folder, origin, disabled)
        for kind, folder, origin in found
        if not _is_absent(folder)
    ]


def _source(kind: str, folder: str, origin: str, disabled: tuple[str, ...]) -> Source:
    if kind != "skills" or origin == "managed":
        return Source(kind, folder, origin)
    return Source(
        kind,
        folder,
        origin,
        disabled_plugins=disabled,
        is_withheld=_links_to_a_users_skill if origin == "project" else None,
        inner_sources=_plugin_in_folder,
    )


def _project_folders(project: str) -> list[str]:
    """The home folder's .claude is never a project's, wherever CLAUDE_CONFIG_DIR points."""
    folders = []
    for folder in places.folders_up_to_git_root(project):
        if os.path.isdir(own := os.path.join(folder, ".claude")):
            if places.is_same(folder, places.home()):
                break
            if not places.is_same(own, claude_dir()):
                folders.append(folder)
    return folders


def _in_project(project: str, bases: list[str], main: str, kind: str) -> list[str]:
    """A worktree with no such folder at its top uses the main checkout's."""
    folders = [os.path.join(base, ".claude", kind) for base in bases]
    if main and not places.is_same(main, places.home()):
        at_top = os.path.join(places.project_root(project), ".claude", kind)
        if _is_absent(at_top):
            folders.append(os.path.join(main, ".claude", kind))
    return folders


def _manifests(sources: list[Source]) -> list[ManifestFile]:
    """The user's comes first, since that is where commands write."""
    found = []
    for source in sorted(sources, key=lambda source: source.origin == "managed"):
        if source.kind == "skills":
            base = os.path.dirname(os.path.dirname(source.folder))
            boundary = places.project_boundary(base) if source.origin == "project" else ""
            found.append(ManifestFile(os.path.join(source.folder, "manifest.yaml"), boundary))
    return found


def _overridden(configuration: Configuration, sources: list[Source]) -> dict[str, str]:
    """The host applies no override to a plugin's skill."""
    prefixes = tuple(f"{source.plugin}:" for source in sources if source.plugin)
    return {
        name: f"skillOverrides sets it to {state}"
        for name, state in configuration.table("skillOverrides").items()
        if state in _HIDING_OVERRIDES and not name.startswith(prefixes)
    }


def _disabled_folder_plugins(enabled: dict[str, object]) -> tuple[str, ...]:
    suffix = "@skills-dir"
    keys = [key for key, on in enabled.items() if on is False and key.endswith(suffix)]
    return tuple(sorted(key.removesuffix(suffix) for key in keys))


def _plugin_in_folder(source: Source, folder: str, watched: dict[str, int]) -> list[Source]:
    """A folder among the skills that holds a plugin.json loads as a plugin, with no install."""
    if not os.access(f"{folder}{os.sep}.claude-plugin{os.sep}plugin.json", os.F_OK):
        return []
    from skill_router.hosts.claude.plugins import uninstalled_plugin_sources

    return uninstalled_plugin_sources(source, folder, watched)


def _links_to_a_users_skill(folder: str, _watched: dict[str, int]) -> bool:
    """The host lists a file once, so a project cannot bring back a denied skill by a new name."""
    path = f"{folder}{os.sep}SKILL.md"
    if not (os.path.islink(folder) or os.path.islink(path)):
        return False
    name = os.path.basename(os.path.dirname(os.path.realpath(path)))
    return places.is_same(path, os.path.join(user_skills_dir(), name, "SKILL.md"))


def _is_absent(folder: str) -> bool:
    """Asks only the parent, so that a folder that hangs or fails is left to the listing."""
    parent, name = os.path.split(folder)
    try:
        return name not in map(str.lower, os.listdir(parent))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:
        return False
