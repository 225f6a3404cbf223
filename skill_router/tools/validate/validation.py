"""Every problem in a library, at once."""

from __future__ import annotations

import os
from itertools import islice

from skill_router.base.errors import Problem, RouterError
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.manifests import load_manifests
from skill_router.core.skills.model import Layout, ManifestFile, Source, WaitLimits
from skill_router.tools.validate.references import (
    References,
    cycle_problems,
    shadow_problems,
)
from skill_router.tools.validate.skill_files import skill_file_problems, unread_file_problems
from skill_router.tools.validate.versions import overlap_problems

_MAX_CYCLES = 200


def library_problems(catalog: Catalog, *, strict: bool = False) -> list[Problem]:
    """Return all problems, by file and line. `strict` adds advice on descriptions."""
    references = References(catalog)
    problems = list(catalog.problems)
    for place in catalog.layout.manifests:
        manifest = load_manifests((place,))  # alone, since merging forgets which file said what
        problems += [_eased(problem, catalog) for problem in references.in_manifest(manifest)]
        problems += references.idle_rules(manifest)
    problems += [
        *references.in_front_matter(),
        *islice(cycle_problems(catalog), _MAX_CYCLES),
        *shadow_problems(catalog),
        *skill_file_problems(catalog, strict=strict),
        *unread_file_problems(catalog),
        *overlap_problems(catalog),
    ]
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.path, problem.line))


def problems_at(paths: list[str], installed: Layout, *, strict: bool = False) -> list[Problem]:
    """Return the problems of some manifests or folders, which may refer to installed skills."""
    paths = [os.path.abspath(path) for path in paths]
    for path in paths:
        if not os.path.exists(path):
            raise RouterError(f"{path}: does not exist. Name a manifest or a folder of skills.")
    sources = {source.folder: source for source in map(source_at, paths)}
    known = {place.path: place for place in installed.manifests}
    given = [_manifest_at(path) for path in paths]
    manifests = {path: known.get(path, ManifestFile(path)) for path in given}
    if known.keys() >= manifests.keys():
        layout = installed
    else:
        others = [source for source in installed.sources if source.folder not in sources]
        layout = installed.replace(
            sources=(*sources.values(), *others), manifests=tuple(manifests.values())
        )
    catalog = Catalog(layout, WaitLimits())
    inside = tuple(os.path.join(folder, "") for folder in sources)
    return [
        problem
        for problem in library_problems(catalog, strict=strict)
        if problem.path in manifests or _is_skill_in(problem.path, inside, catalog)
    ]


def _eased(problem: Problem, catalog: Catalog) -> Problem:
    """Make it a warning if the manifest is shared with another host, which may have the skill."""
    folder = os.path.dirname(problem.path)
    is_shared = all(source.folder != folder for source in catalog.layout.sources)
    return problem.replace(severity="warning") if is_shared else problem


def _is_skill_in(path: str, folders: tuple[str, ...], catalog: Catalog) -> bool:
    """Whether the nearest folder of skills around the path is one of `folders`."""
    path = os.path.join(path, "")  # it may be the folder itself
    further = tuple(os.path.join(source.folder, "") for source in catalog.layout.sources)
    nearest = max((folder for folder in further if path.startswith(folder)), key=len, default="")
    return nearest in folders if nearest else path.startswith(folders)


def source_at(path: str) -> Source:
    """Return the skill, or the folder of skills, that a path on the command line means."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    is_one_skill = os.path.isfile(os.path.join(folder, "SKILL.md"))
    return Source("skill" if is_one_skill else "skills", folder, "user")


def _manifest_at(path: str) -> str:
    if os.path.basename(path).lower() == "skill.md":
        path = os.path.dirname(path)
    return os.path.join(path, "manifest.yaml") if os.path.isdir(path) else path
