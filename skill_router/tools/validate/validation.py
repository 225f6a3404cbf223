"""Every problem in a library, at once."""

import os
from itertools import islice

from skill_router.base.errors import Problem, RouterError
from skill_router.base.places import is_within
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.manifests import load_manifests
from skill_router.core.skills.model import Layout, ManifestFile, Source, WaitLimits
from skill_router.tools.validate.references import References, cycle_problems, shadow_problems
from skill_router.tools.validate.skill_files import skill_file_problems, unread_file_problems
from skill_router.tools.validate.versions import overlap_problems

_MAX_CYCLES = 200


def library_problems(catalog: Catalog, *, strict: bool = False) -> list[Problem]:
    """Return all problems, by file and line. `strict` adds advice on descriptions."""
    references = References(catalog)
    problems = list(catalog.problems)
    folders = {source.folder for source in catalog.layout.sources}
    for place in catalog.layout.manifests:
        manifest = load_manifests((place,))  # alone, since merging forgets which file said what
        for problem in references.in_manifest(manifest):
            # A manifest that lies elsewhere is shared with another host, which may have the skill.
            if os.path.dirname(problem.path) not in folders:
                problem = problem.replace(severity="warning")
            problems.append(problem)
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
    known = {place.path: place for place in installed.manifests}
    sources = {}
    manifests = {}
    for path in map(os.path.abspath, paths):
        if not os.path.exists(path):
            raise RouterError(f"{path}: does not exist. Name a manifest or a folder of skills.")
        source = source_at(path)
        sources[source.folder] = source
        if os.path.isdir(path) or os.path.basename(path).lower() == "skill.md":
            path = os.path.join(source.folder, "manifest.yaml")
        manifests[path] = known.get(path, ManifestFile(path))
    if known.keys() >= manifests.keys():
        layout = installed
    else:
        others = [source for source in installed.sources if source.folder not in sources]
        layout = installed.replace(
            sources=(*sources.values(), *others), manifests=tuple(manifests.values())
        )
    problems = []
    for problem in library_problems(Catalog(layout, WaitLimits()), strict=strict):
        if problem.path in manifests or _is_in(problem.path, list(sources), layout):
            problems.append(problem)
    return problems


def _is_in(path: str, folders: list[str], layout: Layout) -> bool:
    """Tell whether the nearest folder of skills around the path is one of `folders`."""
    around = [source.folder for source in layout.sources if is_within(path, source.folder)]
    if around:
        return max(around, key=len) in folders
    return any(is_within(path, folder) for folder in folders)


def source_at(path: str) -> Source:
    """Return the skill, or the folder of skills, that a path on the command line means."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    is_one_skill = os.path.isfile(os.path.join(folder, "SKILL.md"))
    return Source("skill" if is_one_skill else "skills", folder, "user")
