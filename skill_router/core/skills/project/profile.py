"""One project's profile, surveyed once and then read from the cache."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.base.record import Record


class Project(Record):
    key: str = ""  # the same for every worktree of a repository
    name: str = ""
    stacks: tuple[str, ...] = ()


def cached_project(folder: str) -> Project | None:
    """Return the stored profile, or None if the project has not been surveyed as it is now."""
    fields = cache.read_stamped("project", folder)
    return Project(**fields) if fields else None


def read_project(folder: str) -> Project:
    if project := cached_project(folder):
        return project
    from skill_router.core.skills.project.survey import survey

    root = places.project_root(folder)
    stacks, watched = survey(folder)
    if not stacks and root != folder:
        stacks, more = survey(root)
        watched.update(more)
    key = project_key(folder)
    project = Project(key, os.path.basename(key), tuple(sorted(stacks)))
    cache.store_stamped("project", folder, watched, vars(project), owner=folder)
    return project


def project_key(folder: str) -> str:
    """The top of the repository's main checkout, or without a repository the folder itself."""
    return os.path.realpath(_main_checkout(places.project_root(folder)))


def _main_checkout(root: str) -> str:
    link = os.fsdecode(files.read_or_nothing(os.path.join(root, ".git"), 4096))
    common, marker, _ = link.removeprefix("gitdir:").strip().rpartition("/worktrees/")
    return os.path.join(root, common).removesuffix("/.git") if marker else root
