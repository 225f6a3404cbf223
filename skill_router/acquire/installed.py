"""The skills that are in place, as the router and the records see them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from skill_router.acquire.record import read_record
from skill_router.acquire.target import InstallTarget, recorded_targets
from skill_router.base.errors import RouterError, did_you_mean
from skill_router.base.terminal import warn
from skill_router.library import open_library


def refresh_index() -> None:
    """In a large library the hook would not wait for this."""
    try:
        open_library()
    except (OSError, RouterError) as error:
        warn(f"The index was not refreshed ({error}). Run 'skill-router index'.")


def locate(names: Sequence[str], project_only: bool) -> dict[InstallTarget, list[str]]:
    """Where `add` installed each name. The user's own skills come before the project's."""
    recorded = {target: read_record(target).skills for target in recorded_targets(project_only)}
    found: dict[InstallTarget, list[str]] = {} if names else {target: [] for target in recorded}
    for name in names:
        target = next((target for target, skills in recorded.items() if name in skills), None)
        if target is None:
            hint = did_you_mean(name, [known for skills in recorded.values() for known in skills])
            place = " in this project" if project_only else ""
            raise RouterError(
                f"'{name}' was not installed{place} by add, so it is left alone."
                + (hint or " Edit or delete your own skills by hand.")
            )
        found.setdefault(target, []).append(name)
    return found


def dependants(target: InstallTarget, names: Sequence[str]) -> dict[str, list[str]]:
    """For each name, the skills and tasks that would be left without it."""
    catalog = open_library().catalog
    declared = [(skill.name, skill.name, skill.depends_on) for skill in catalog.skills()]
    declared += [(f"the task {name}", "", task.skills) for name, task in catalog.tasks.items()]
    leaving = {os.path.realpath(target.path_of(name)): name for name in names}
    found: dict[str, list[str]] = {}
    for label, near, needs in declared:
        for word in dict.fromkeys(word for word, _, _ in needs) if label not in names else ():
            skill = catalog.resolve(word, near)
            if skill and (name := leaving.get(os.path.realpath(os.path.dirname(skill.path)))):
                found.setdefault(name, []).append(label)
    return found
