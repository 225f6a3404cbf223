"""Make the watchlist from the catalogue."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.base.errors import ReadFailures
from skill_router.core.evidence.actions.learning import trail_path
from skill_router.core.evidence.actions.steps import FAINT, GOOD, IN_FRAMEWORK
from skill_router.core.evidence.actions.trail import cue_of
from skill_router.core.settings import load_settings
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import SMALL_LIBRARY, WaitLimits
from skill_router.core.skills.project.profile import read_project
from skill_router.hook.watchlist import cache_key, firm_key, store_watchlist
from skill_router.hosts.claude.paths import project_skills_dir, user_skills_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hook.watchlist import Rule, Watchlist
    from skill_router.hosts.host import Host

_MOST_RIVALS = 20


def build_watchlist(host: Host, project: str, folders: list[str], waiting_ends: float) -> Watchlist:
    """Return the watchlist, and store it with the stamps that tell when it is old."""
    with ReadFailures() as failures:
        catalog, stamps = _open_catalog(host, project, folders, waiting_ends)
    firm_stamps = dict(stamps)
    # The user's own rules stand by themselves too, so that no `!glob` of a project cancels them.
    rules = _manifest_rules(catalog.without_project()) + _manifest_rules(catalog)
    rules = list(dict.fromkeys(rules))
    for name in catalog.names_with_paths():
        skill = catalog.skill(name)
        if skill and catalog.is_automatic(skill.name):
            stamps[skill.path] = skill.stamp
            rules.append((skill.name, "front matter", _globs(skill.paths), (project,)))
    profile = read_project(project)
    calls = _calls(catalog, {rule[0] for rule in rules}, profile.stacks)
    built = (rules, calls, trail_path(profile.key) if load_settings().learn else "")
    # A manifest that was slow or could not be read may answer the next time, unchanged.
    manifests = {manifest.path for manifest in catalog.layout.manifests}
    if not catalog.late and manifests.isdisjoint(failures.causes):
        key = cache_key(host, project, folders)
        store_watchlist(firm_key(key), project, firm_stamps, (_firm_rules(catalog), {}, ""))
        store_watchlist(key, project, stamps, built)
    return built


def _calls(catalog: Catalog, bound: set[str], stacks: tuple[str, ...]) -> dict[str, str]:
    """Return the lines that give each action's skills. What is `bound` has said when it is due."""
    claims: dict[str, dict[str, int]] = {}
    for claimed, strengths in catalog.claims().items():
        action, _, framework = claimed.partition(IN_FRAMEWORK)
        if not framework or framework in stacks:
            claims.setdefault(action, {}).update(strengths)
    calls: dict[str, str] = {}
    for action, strengths in claims.items():
        best = max(strengths.values())
        if best == FAINT and len(strengths) > 1:
            continue
        names = sorted(strengths, key=strengths.__getitem__, reverse=True)
        strong = []
        weak = []
        for name in filter(str.isprintable, names[:_MOST_RIVALS]):
            if strengths[name] >= min(best, GOOD) and name not in bound:
                strong.append(name)
            else:
                weak.append(name)
        cue = cue_of(action)
        line = "\t".join([cue, *strong, "", *weak])
        calls[cue[0]] = calls.get(cue[0], "\n") + line + "\n"
    return calls


def _firm_rules(catalog: Catalog) -> list[Rule]:
    rules = _manifest_rules(catalog.without_project(), only_required=True)
    rules += _manifest_rules(catalog, only_required=True)
    rules += [(name, "always", (), ()) for name in catalog.pinned()]
    return list(dict.fromkeys(rules))


def _open_catalog(
    host: Host, project: str, folders: list[str], waiting_ends: float
) -> tuple[Catalog, dict[str, int]]:
    """Return the catalogue, and the stamps of what it rests on.

    Files are stamped before they are read, so that an edit in between is seen the next time.
    """
    # The settings, and the folders in which a first skill or manifest would appear.
    paths = [places.config_file(), *host.hook_files(project), user_skills_dir()]
    for base in (project, places.project_boundary(project)):
        paths += host.skill_folders(base)
        paths += [os.path.join(base, ".agents", "skills"), project_skills_dir(base)]
    stamps = {path: files.stamp(path) for path in paths}
    layout = host.layout_with(project, folders)
    for manifest in layout.manifests:
        stamps[manifest.path] = files.stamp(manifest.path)
    for source in layout.sources:
        if not source.plugin:
            stamps[source.folder] = files.stamp(source.folder)
    catalog = Catalog(layout, WaitLimits(SMALL_LIBRARY, waiting_ends))
    return catalog, stamps | catalog.index_stamps()


def _manifest_rules(catalog: Catalog, *, only_required: bool = False) -> list[Rule]:
    root = places.project_root(catalog.layout.project)
    rules: list[Rule] = []
    for name, entry in catalog.manifest.skills.items():
        if only_required and not entry.required:
            continue
        skill = catalog.resolve(name) if entry.paths or entry.commands else None
        if skill is None or not (entry.auto and catalog.is_automatic(skill.name)):
            continue
        if entry.commands:
            rules.append((skill.name, "commands", entry.commands, ()))
        if entry.paths:
            # In a monorepo, a package with a manifest of its own is a project too.
            package = os.path.dirname(os.path.dirname(os.path.dirname(entry.manifest)))
            is_package = package.startswith(root + os.sep) and package != places.home()
            roots = (root, package) if is_package else (root,)
            rules.append((skill.name, "paths", _globs(entry.paths), roots))
    return rules


def _globs(written: tuple[str, ...]) -> tuple[str, ...]:
    from skill_router.base import globs

    patterns: list[str] = []
    for text in written:
        patterns += globs.expand(text)
    return tuple(patterns)
