"""Muting: which skills and tasks come only when they are named. All of it is decided here."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice


def is_muted(choice: Choice, catalog: Catalog) -> bool:
    """Whether a manifest mutes its name or, for a task, all of its skills."""
    if not catalog.manifest.muted:
        return False
    if catalog.mute_causes(choice.name):
        return True
    members = catalog.members_of(choice)
    return bool(members) and all(map(catalog.mute_causes, members))


def is_muted_against(name: str, path: str, owner: str, catalog: Catalog) -> bool:
    """Whether the user muted a skill that only a project's file says `owner` needs."""
    if not catalog.mute_causes(name) or not catalog.is_projects_word(path, owner):
        return False
    return bool(catalog.without_project().mute_causes(name))


def all_muted(catalog: Catalog) -> frozenset[Choice]:
    """Return every muted skill and task. It visits all names, so it is only for the planner."""
    muted: set[Choice] = set()
    for name in catalog.names():
        if catalog.muting.causes(name):
            muted.update(map(Choice, catalog.copies(name)))
    for name in catalog.tasks:
        task = Choice(name, "task")
        if is_muted(task, catalog):
            muted.add(task)
    return frozenset(muted)


def muted_members(
    choices: list[Choice], asked: frozenset[Choice], catalog: Catalog
) -> frozenset[str]:
    """Return the muted skills of these tasks, but for what the prompt asks for by name."""
    muted: set[str] = set()
    for choice in choices:
        members = catalog.members_of(choice)
        deciding = catalog
        # A project may mute a part of the user's task, but not all of it.
        if members and all(map(catalog.mute_causes, members)) and catalog.is_users(choice):
            deciding = catalog.without_project()
        muted.update(filter(deciding.mute_causes, members))
    for choice in asked:
        muted -= {choice.name, *catalog.members_of(choice)}
    return frozenset(muted)
