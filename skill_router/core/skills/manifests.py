"""The manifests in force, merged. Each is parsed once and then read from the cache."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.base.errors import Problem
from skill_router.core.skills.labels import CACHED_FORM
from skill_router.core.skills.model import Category, Manifest, ManifestFile, SkillEntry, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def load_manifests(manifest_files: tuple[ManifestFile, ...]) -> Manifest:
    found = []
    for place in manifest_files:
        if stamp := files.stamp(place.path):
            manifest = _refusal(place) or _load(place.path, stamp)
            found.append(_confined(manifest, place.confined_to))
    return merged(found)


def merged(manifests: Iterable[Manifest]) -> Manifest:
    """Lists add up. Where two manifests disagree the earlier wins, as the host's skills do."""
    result = Manifest({}, {}, {})
    for manifest in manifests:
        result = _merge(result, manifest)
    return result


def skill_file_at(path: str) -> str:
    """A manifest's `path` may name the folder or the file."""
    is_file = path.lower().endswith(".md") and not os.path.isdir(path)
    return path if is_file else os.path.join(path, "SKILL.md")


def _refusal(place: ManifestFile) -> Manifest | None:
    """An empty manifest that says why, if a project's is a link to a file outside the project."""
    if not (place.confined_to and os.path.islink(place.path)):
        return None
    if places.is_inside(os.path.realpath(place.path), place.confined_to):
        return None
    message = "leads outside the project, so it is skipped. Copy the file into the project."
    return Manifest({}, {}, {}, problems=(Problem(place.path, 0, message),))


def _load(path: str, stamp: int) -> Manifest:
    skills, tasks, categories, fallback, problems, muted = cache.remembered(
        "manifest", path, (CACHED_FORM, stamp), lambda: _compile(path)
    )
    return Manifest(
        {row[0]: SkillEntry(*row) for row in skills},
        {row[0]: Task(*row) for row in tasks},
        {row[0]: Category(*row) for row in categories},
        fallback,
        tuple(Problem(*row) for row in problems),
        muted,
    )


def _compile(path: str) -> tuple[Any, ...]:
    from skill_router.core.skills.manifest import read_manifest

    manifest = read_manifest(path)
    return (
        [entry.as_tuple() for entry in manifest.skills.values()],
        [task.as_tuple() for task in manifest.tasks.values()],
        [category.as_tuple() for category in manifest.categories.values()],
        manifest.fallback_task,
        [problem.as_tuple() for problem in manifest.problems],
        manifest.muted,
    )


def _confined(manifest: Manifest, project: str) -> Manifest:
    """Checked on every load, since a link can change while the manifest does not."""
    with_paths = [entry for entry in manifest.skills.values() if entry.path]
    if not project or not with_paths:
        return manifest
    skills, problems = dict(manifest.skills), list(manifest.problems)
    for entry in with_paths:
        if not places.is_inside(os.path.realpath(skill_file_at(entry.path)), project):
            skills[entry.name] = entry.replace(path="")
            message = (
                f"the path of '{entry.name}' leads outside the project. "
                "Move the skill inside, or name it in your own manifest."
            )
            problems.append(Problem(entry.manifest, entry.line, message))
    return manifest.replace(skills=skills, problems=tuple(problems))


def _merge(first: Manifest, second: Manifest) -> Manifest:
    skills, tasks, categories = dict(first.skills), dict(first.tasks), dict(first.categories)
    problems = [*first.problems, *second.problems]
    for name, entry in second.skills.items():
        skills[name] = _merge_entries(skills[name], entry) if name in skills else entry
    for name, task in second.tasks.items():
        if tasks.setdefault(name, task) is not task:
            message = f"task '{name}' is shadowed by the one in {tasks[name].manifest}. Rename one."
            problems.append(Problem(task.manifest, task.line, message, "warning"))
    for name, category in second.categories.items():
        known = categories.get(name, Category(name))
        categories[name] = Category(
            name,
            known.description or category.description,
            known.tasks + category.tasks,
            known.skills + category.skills,
        )
    fallback = first.fallback_task or second.fallback_task
    return Manifest(
        skills, tasks, categories, fallback, tuple(problems), first.muted + second.muted
    )


def _merge_entries(first: SkillEntry, second: SkillEntry) -> SkillEntry:
    return first.replace(
        description=first.description or second.description,
        path=first.path or second.path,
        depends_on=first.depends_on + second.depends_on,
        aliases=first.aliases + second.aliases,
        triggers=first.triggers + second.triggers,
        never_on=first.never_on + second.never_on,
        auto=first.auto and second.auto,
        paths=first.paths + second.paths,
        commands=first.commands + second.commands,
        examples=first.examples + second.examples,
        not_examples=first.not_examples + second.not_examples,
    )
