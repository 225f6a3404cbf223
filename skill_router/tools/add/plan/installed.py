"""The skills that are in place, as the router and the records see them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from skill_router.base.errors import RouterError, did_you_mean
from skill_router.base.terminal import warn
from skill_router.core.skills.library import open_library
from skill_router.hosts import HOST_NAMES
from skill_router.tools.add.apply.record import InstalledSkill, Recorded, read_record
from skill_router.tools.add.plan.target import InstallTarget, recorded_targets, user_target
from skill_router.tools.add.sources.source import InstallSource, parse_source
from skill_router.tools.add.sources.tree import is_within


def refresh_index(host: str) -> None:
    """Index the new skills now, since in a large library the hook would not wait for that."""
    try:
        open_library(host=host)
    except (OSError, RouterError) as error:
        warn(f"The index was not refreshed ({error}). Run 'skill-router index'.")


def locate(words: Sequence[str], host: str, project_only: bool) -> dict[InstallTarget, list[str]]:
    """The installed skills that each word means: a name, a glob or a source.

    A word is looked up in the user's own record, and failing that in the project's.
    """
    recorded = {t: read_record(t).skills for t in recorded_targets(host, project_only)}
    found: dict[InstallTarget, list[str]] = {} if words else {target: [] for target in recorded}
    for word in words:
        matches = [(t, [word]) for t, skills in recorded.items() if word in skills]
        matches += [(t, names) for t, skills in recorded.items() if (names := _meant(word, skills))]
        if not matches:
            place = " in this project" if project_only else ""
            raise RouterError(
                f"'{word}' was not installed{place} by add, so it is left alone."
                + _hint(word, host, list(recorded.values()))
            )
        target, names = matches[0]
        found[target] = list(dict.fromkeys([*found.get(target, []), *names]))
    return found


def dependants(target: InstallTarget, names: Sequence[str]) -> dict[str, list[str]]:
    """For each name, the skills and tasks that would be left without it."""
    catalog = open_library(host=target.host).catalog
    folders = {os.path.realpath(target.path_of(name)) + os.sep: name for name in names}

    def leaves_with(path: str) -> str:
        real = os.path.realpath(path)
        return next((name for folder, name in folders.items() if real.startswith(folder)), "")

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


def _meant(word: str, skills: Recorded) -> list[str]:
    if names := [name for name in skills if fnmatchcase(name, word)]:
        return names
    try:
        source = parse_source(word)
    except RouterError:  # perhaps a folder or an archive that is no longer there
        source = InstallSource("folder", os.path.abspath(os.path.expanduser(word)))
    return [name for name, skill in skills.items() if word and _is_from(source, name, skill)]


def _is_from(source: InstallSource, name: str, skill: InstalledSkill) -> bool:
    origin = skill.origin.source
    if source.page:  # REF/FOLDER, where the record knows the ref
        ref = origin.ref or source.page.partition("/")[0]
        is_inside = is_within(f"{ref}/{skill.path}", source.page)
    else:
        is_inside = is_within(skill.path, source.within)
    is_named = source.skill in ("", name, skill.path.rpartition("/")[2])
    return origin.is_same_place(source) and is_inside and is_named


def _hint(word: str, host: str, records: list[Recorded]) -> str:
    inner = f"/{word.rpartition(':')[2]}/SKILL.md"
    for skills in records:
        for name, skill in skills.items():
            if skill.is_plugin and any(path.endswith(inner) for path in skill.hashes):
                return f" It is part of the plugin {name}, so name that."
    for other in HOST_NAMES:
        try:
            if other != host and _meant(word, read_record(user_target(other)).skills):
                return f" It is installed for another host: add --host {other}."
        except RouterError:
            continue
    known = [name for skills in records for name in skills]
    by_hand = " Edit or delete your own skills by hand."
    return _in_hosts_plugin(word, host) or did_you_mean(word, known) or by_hand


def _in_hosts_plugin(word: str, host: str) -> str:
    for skill in open_library(host=host).catalog.skills():
        plugin, _, part = skill.name.partition(":")
        if skill.origin == "plugin" and word in (skill.name, plugin, part):
            return (
                f" It comes with the plugin {plugin}. To take that out, use /plugin uninstall "
                f"{plugin}. To keep only this from being routed: skill-router mute {skill.name}"
            )
    return ""
