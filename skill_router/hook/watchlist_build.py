"""Make the watchlist from the catalogue."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.base.failures import ReadFailures
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.refresh import SMALL_LIBRARY, WaitLimits
from skill_router.hook import watchlist
from skill_router.hosts.claude.paths import project_skills_dir, user_skills_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hook.watchlist import Rule
    from skill_router.hosts.host import Host


def build_rules(host: Host, project: str, folders: list[str], waiting_ends: float) -> list[Rule]:
    """Return the rules in force, and store them with the stamps that tell when they are old."""
    with ReadFailures() as failures:
        catalog, stamps = _open_catalog(host, project, folders, waiting_ends)
    firm_stamps = dict(stamps)
    # The user's own rules stand by themselves too, so that no `!glob` of a project cancels them.
    rules = _manifest_rules(catalog.without_project()) + _manifest_rules(catalog)
    rules = list(dict.fromkeys(rules))
    for skill in filter(None, map(catalog.skill, catalog.names_with_paths())):
        if catalog.is_automatic(skill.name):
            stamps[skill.path] = skill.stamp
            rules.append((skill.name, "front matter", _globs(skill.paths), (project,)))
    # A manifest that was slow or could not be read may answer the next time, unchanged.
    manifests = {manifest.path for manifest in catalog.layout.manifests}
    if not catalog.late and manifests.isdisjoint(failures.causes):
        key = watchlist.cache_key(host, project, folders)
        watchlist.store_rules(watchlist.firm_key(key), project, firm_stamps, _firm_rules(catalog))
        watchlist.store_rules(key, project, stamps, rules)
    return rules


def _firm_rules(catalog: Catalog) -> list[Rule]:
    rules = _manifest_rules(catalog.without_project(), only_required=True)
    rules += _manifest_rules(catalog, only_required=True)
    rules += [(name, "always", (), ()) for name in catalog.pinned()]
    return list(dict.fromkeys(rules))


def _open_catalog(
    host: Host, project: str, folders: list[str], waiting_ends: float
) -> tuple[Catalog, dict[str, int]]:
    """Files are stamped before they are read, so that an edit in between is seen the next time."""
    stamps = _stamps(_usual_places(host, project))
    layout = host.layout_with(project, folders)
    stamps |= _stamps([manifest.path for manifest in layout.manifests])
    stamps |= _stamps([source.folder for source in layout.sources if not source.plugin])
    catalog = Catalog(layout, WaitLimits(SMALL_LIBRARY, waiting_ends))
    return catalog, stamps | catalog.index_stamps()


def _usual_places(host: Host, project: str) -> list[str]:
    """The host's settings, and the folders in which a first skill or manifest would appear."""
    paths = [*host.hook_files(project), user_skills_dir()]
    for base in (project, places.project_boundary(project)):
        paths += [*host.skill_folders(base), os.path.join(base, ".agents", "skills")]
        paths.append(project_skills_dir(base))
    return paths


def _stamps(paths: list[str]) -> dict[str, int]:
    return {path: files.stamp(path) for path in paths}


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

    return tuple(pattern for text in written for pattern in globs.expand(text))
