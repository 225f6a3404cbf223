"""Skills below the start folder, which Claude Code adds once the agent touches a file near them."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.core.skills.model import Layout, ManifestFile, Source
from skill_router.hosts.claude.paths import project_skills_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

_GIT_TIMEOUT_S = 1.0


def folders_with_skills(
    project: str, file: str, known: Collection[str] = (), cwd: str = ""
) -> list[str]:
    """Return the folders whose `.claude/skills` join when `file` is read, written or edited.

    They lie between the start folder `project` and the file, and git does not ignore them. Those
    in `known` are left out. `cwd` tells whether the conversation has entered a worktree, whose top
    folder then stands for the start folder and adds nothing.
    """
    top = os.path.abspath(project)
    nearest = os.path.dirname(os.path.abspath(os.path.join(project, file)))
    if not places.is_within(nearest, top):
        return []
    found = []
    # Spelt as the project is, since Windows gives one folder in any letter case.
    for folder in places.paths_up_to(top + nearest[len(top) :], top):
        if os.path.isdir(project_skills_dir(folder)):
            is_worktree = os.path.dirname(folder).endswith(os.path.join(".claude", "worktrees"))
            if is_worktree and places.is_within(cwd, folder):
                break
            if folder not in known and not _is_ignored(folder, project):
                found.append(folder)
    return found


def with_nested_skills(layout: Layout, folders: Sequence[str]) -> Layout:
    """Return the layout with the skills of `folders`. One whose name is taken is `sub:name`."""
    added = {}
    for folder in folders:
        if os.path.isdir(project_skills_dir(folder)):
            added[folder] = Source("skills", project_skills_dir(folder), "project")
    if not added or not layout.takes_project_skills:
        return layout
    top = places.project_boundary(layout.project)
    sources = list(layout.sources)
    manifests = list(layout.manifests)
    for folder, source in added.items():
        rivals = [other for other in (*layout.sources, *added.values()) if other is not source]
        scope = os.path.relpath(folder, layout.project).replace(os.sep, "/")
        renamed = [(name, f"{scope}:{name}") for name in _names_taken(source.folder, rivals)]
        sources.append(source.replace(confined_to=top, renamed=tuple(renamed)))
        manifests.append(ManifestFile(os.path.join(source.folder, "manifest.yaml"), top))
    return layout.replace(sources=tuple(sources), manifests=tuple(manifests))


def _names_taken(folder: str, rivals: list[Source]) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []  # the listing reports it
    taken = []
    for name in names:
        for rival in rivals:
            if rival.plugin:
                continue
            path = os.path.join(rival.folder, name)
            is_command = rival.kind == "commands" and os.path.isfile(f"{path}.md")
            if is_command or os.path.isfile(os.path.join(path, "SKILL.md")):
                taken.append(name)
                break
    return taken


def _is_ignored(folder: str, project: str) -> bool:
    """Ask git, as the host does, so that a package in node_modules brings no skills."""
    import subprocess

    from skill_router.base.program import locate

    # A repository's own settings could name a program for git to run as its file monitor.
    arguments = ["-c", "core.fsmonitor=false", "check-ignore", "-q", "--", folder]
    try:
        done = subprocess.run(
            [locate("git", project), *arguments],
            cwd=project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return True  # the next file asks again
    except (OSError, ValueError):
        return False
    return done.returncode == 0
