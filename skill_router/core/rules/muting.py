"""What muting keeps out of the automatic tiers. The catalogue itself hides it from the ranker."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def is_muted(choice: Choice, catalog: Catalog) -> bool:
    """A task is muted by its own name, or if all of its skills are."""
    if not catalog.manifest.muted:
        return False
    if catalog.mute_causes(choice.name):
        return True
    members = members_of(choice, catalog)
    return bool(members) and all(map(catalog.mute_causes, members))


def is_muted_against(name: str, path: str, owner: str, catalog: Catalog) -> bool:
    """Whether the user muted a skill that only a project's file says `owner` needs."""
    if not catalog.mute_causes(name) or not catalog.is_projects_word(path, owner):
        return False
    return bool(catalog.without_project().mute_causes(name))


def all_muted(catalog: Catalog) -> frozenset[Choice]:
    """Visits every name, so it is for the planner and for commands."""
    if not catalog.manifest.muted:
        return frozenset()
    tasks = [Choice(name, "task") for name in catalog.tasks]
    skills = [Choice(name) for name in catalog.names() if catalog.muting.causes(name)]
    copies = [Choice(copy) for skill in skills for copy in catalog.copies(skill.name)]
    return frozenset([*copies, *(task for task in tasks if is_muted(task, catalog))])


def muted_members(
    choices: Iterable[Choice], asked: frozenset[Choice], catalog: Catalog
) -> frozenset[str]:
    """Return the muted skills of these tasks, but for what the prompt asks for by name."""
    if not catalog.manifest.muted:
        return frozenset()
    members = {name for choice in choices for name in members_of(choice, catalog)}
    for choice in asked:
        members -= {choice.name, *members_of(choice, catalog)}
    return frozenset(filter(catalog.mute_causes, members))


def members_of(choice: Choice, catalog: Catalog) -> list[str]:
    """Return the installed skills of a task, and nothing for a skill."""
    task = catalog.tasks.get(choice.name) if choice.kind == "task" else None
    skills = [catalog.resolve(name, near=choice.name) for name, _, _ in task.skills] if task else []
    return [skill.name for skill in skills if skill]
