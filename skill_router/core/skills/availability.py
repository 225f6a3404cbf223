"""Whether a choice has anything behind it."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice


def is_available(choice: Choice, catalog: Catalog) -> bool:
    """Whether choosing it could deliver anything."""
    if choice.kind == "task":
        task = catalog.tasks.get(choice.name)
        skills = [catalog.resolve(name) for name, _, _ in task.skills] if task else []
    else:
        skills = [catalog.skill(choice.name)]
    return any(skill and not skill.hidden for skill in skills)
