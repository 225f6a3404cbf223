"""The skills that are in place, as the router and the records see them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from skill_router.base.errors import RouterError, did_you_mean
from skill_router.core.skills.library import open_library
from skill_router.hosts import HOST_NAMES
from skill_router.tools.add.plan.record import Recorded, read_record
from skill_router.tools.add.plan.target import InstallTarget, recorded_targets, user_target
from skill_router.tools.add.sources.source import InstallSource, parse_source
from skill_router.tools.add.sources.tree import is_within
from skill_router.tools.output import warn


def refresh_index(host: str) -> None:
    """Index the new skills now, since in a large library the hook would not wait for that."""
    try:
        open_library(host=host)
    except (OSError, RouterError) as error:
        warn(f"The index was not refreshed ({error}). Run 'skill-router index'.")


def locate(words: Sequence[str], host: str, project_only: bool) -> dict[InstallTarget, list[str]]:
    """Return the installed skills that each word means: a name, a glob or a source.

    A word is looked up in the user's own record, and failing that in the project's.
    """
    recorded = {t: read_record(t).skills for t in recorded_targets(host, project_only)}
    if not words:
        return {target: [] for target in recorded}
    found: dict[InstallTarget, list[str]] = {}
    for word in words:
        matches = [(target, [word]) for target, skills in recorded.items() if word in skills]
        matches += [(target, _matching(word, skills)) for target, skills in recorded.items()]
        for target, names in matches:
            if names:
                found[target] = list(dict.fromkeys(found.get(target, []) + names))
                break
        else:
            place = " in this project" if project_only else ""
            raise RouterError(
                f"'{word}' was not installed{place} by add, so it is left alone."
                + _hint(word, host, list(recorded.values()))
            )
    return found


def dependants(target: InstallTarget, names: Sequence[str]) -> dict[str, list[str]]:
    """Return for each name the skills and tasks that would be left without it."""
    catalog = open_library(host=target.host).catalog
    folders = {os.path.realpath(target.path_of(name)) + os.sep: name for name in names}

    def leaves_with(path: str) -> str:
        real = os.path.realpath(path)
        for folder, name in folders.items():
            if real.startswith(folder):
                return name
        return ""

    staying = [s for s in catalog.skills() if s.depends_on and not leaves_with(s.path)]
    declared = [(skill.name, skill.name, skill.depends_on) for skill in staying]
    declared += [(f"the task {name}", "", task.skills) for name, task in catalog.tasks.items()]
    found: dict[str, list[str]] = {}
    for label, near, needs in declared:
        for word in dict.fromkeys(word for word, _, _ in needs):
            skill = catalog.resolve(word, near)
            if skill and (name := leaves_with(skill.path)):
                found.setdefault(name, []).append(label)
    return found


def _matching(word: str, skills: Recorded) -> list[str]:
    if names := [name for name in skills if fnmatchcase(name, word)]:
        return names
    try:
        source = parse_source(word)
    except RouterError:  # perhaps a folder or an archive that is no longer there
        source = InstallSource("folder", os.path.abspath(os.path.expanduser(word)))
    for name, skill in skills.items():
        origin = skill.origin.source
        if source.page:  # REF/FOLDER, where the record knows the ref
            ref = origin.ref or source.page.partition("/")[0]
            is_inside = is_within(f"{ref}/{skill.path}", source.page)
        else:
            is_inside = is_within(skill.path, source.within)
        is_named = source.skill in ("", name, skill.path.rpartition("/")[2])
        if word and origin.is_same_place(source) and is_inside and is_named:
            names.append(name)
    return names


def _hint(word: str, host: str, records: list[Recorded]) -> str:
    inner = f"/{word.rpartition(':')[2]}/SKILL.md"
    known = []
    for skills in records:
        for name, recorded in skills.items():
            if recorded.is_plugin and any(path.endswith(inner) for path in recorded.hashes):
                return f" It is part of the plugin {name}, so name that."
            known.append(name)
    for other in HOST_NAMES:
        with suppress(RouterError):
            if other != host and _matching(word, read_record(user_target(other)).skills):
                return f" It is installed for another host: add --host {other}."
    for skill in open_library(host=host).catalog.skills():
        plugin, _, part = skill.name.partition(":")
        if skill.origin == "plugin" and word in (skill.name, plugin, part):
            return (
                f" It comes with the plugin {plugin}. To take that out, use /plugin uninstall "
                f"{plugin}. To keep only this from being routed: skill-router mute {skill.name}"
            )
    return did_you_mean(word, known) or " Edit or delete your own skills by hand."
