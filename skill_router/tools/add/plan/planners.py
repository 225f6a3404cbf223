"""The rules of add, update, restore and remove. Each returns a plan and writes nothing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from skill_router.base.errors import RouterError
from skill_router.base.files import UnreadableFile
from skill_router.core.skills.skill_file import read_skill
from skill_router.tools.add.apply.record import InstalledSkill
from skill_router.tools.add.plan import merge
from skill_router.tools.add.plan.changes import (
    Mode,
    brings_programs,
    describe,
    edited,
    held_back,
    missing_from,
    take,
)
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.add.plan.selection import (
    AddSelection,
    note_new_skills,
    remember_skills,
    select,
)
from skill_router.tools.add.plan.target import InstallTarget
from skill_router.tools.add.sources.fetch import Fetcher
from skill_router.tools.add.sources.items import SourceReader
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.tree import FileContent
from skill_router.tools.add.used_paths import missing_programs


def plan_add(
    target: InstallTarget,
    reader: SourceReader,
    selection: AddSelection,
    *,
    force: bool,
    allows_programs: bool,
) -> InstallPlan:
    plan = InstallPlan(target)
    recorded = SourceContents.as_recorded(reader, plan.record.skills)
    contents, names = select(plan, recorded, selection)
    obstacles = {}
    for name in names:
        holder = recorded.fixed.get(name, contents.items[name])
        if holder != contents.items[name] and not force:
            obstacles[name] = (
                f"{name} is already installed from {holder.folder}. --force replaces it."
            )
        elif obstacle := plan.obstacle(name, reader.origin.source, force=force):
            obstacles[name] = obstacle
    if obstacles and (selection.words or len(obstacles) == len(names)):
        raise RouterError("\n".join(obstacles.values()))
    plan.warnings += obstacles.values()
    free = [name for name in names if name not in obstacles]
    mode = Mode(
        force, is_add=True, allows_programs=allows_programs, whole_plugins=selection.whole_plugins
    )
    taken = take(plan, contents, free, mode)
    merge.bring_entries(plan, contents, taken, readd=True)
    remember_skills(plan, contents)
    return plan


def plan_update(
    target: InstallTarget,
    fetcher: Fetcher,
    names: Sequence[str],
    *,
    force: bool,
    allows_programs: bool,
) -> InstallPlan:
    plan = InstallPlan(target)
    groups: dict[InstallSource, list[str]] = {}
    for name in _recorded(plan, names):
        groups.setdefault(plan.record.skills[name].origin.source, []).append(name)
    for source, members in groups.items():
        try:
            contents = SourceContents.as_recorded(fetcher.open(source), plan.record.skills)
        except RouterError as error:
            plan.problems.append(str(error))
            continue
        present = [name for name in members if _is_still_there(plan, contents, name)]
        taken = take(
            plan, contents, present, Mode(force, is_add=False, allows_programs=allows_programs)
        )
        merge.bring_entries(plan, contents, taken, readd=False)
        note_new_skills(plan, contents)
        remember_skills(plan, contents)
    return plan


def plan_restore(
    target: InstallTarget,
    fetcher: Fetcher,
    names: Sequence[str],
    *,
    force: bool,
    allows_programs: bool,
) -> InstallPlan:
    plan = InstallPlan(target)
    readers: dict[SourceReader, None] = {}
    for name in _recorded(plan, names):
        skill, local = plan.record.skills[name], plan.survey(name)
        if local.edited and not force:
            plan.problems.append(edited(name, local.edited, "goes back to the recorded files"))
        elif local.edited or local.deleted:
            try:
                reader, files = _as_recorded(fetcher, name, skill)
            except RouterError as error:
                plan.problems += [] if str(error) in plan.problems else [str(error)]
                continue
            action = "update" if local.contents else "add"
            skill = replace(skill, executable=describe(skill, files).executable)
            change = SkillChange(action, name, skill, local, files)
            # A project's record holds what someone else agreed to.
            if target.project and brings_programs(change) and not allows_programs:
                plan.problems.append(held_back(name))
                continue
            plan.changes.append(change)
            readers[reader] = None
    for change in plan.changes:
        plan.warnings += [message for message, _ in missing_from(plan, change)]
    for reader in readers:
        merge.restore_entries(plan, SourceContents.as_recorded(reader, plan.record.skills))
    return plan


def plan_remove(target: InstallTarget, names: Sequence[str], *, force: bool) -> InstallPlan:
    plan = InstallPlan(target)
    for name in filter(plan.record.skills.__contains__, dict.fromkeys(names)):
        change = SkillChange("remove", name, plan.record.skills[name], plan.survey(name))
        if change.overwritten and not force:
            raise RouterError(edited(name, change.overwritten, "removes it all the same"))
        if plan.is_foreign(name):
            plan.notes.append(f"{target.path_of(name)} has been replaced, so it is only forgotten.")
        plan.changes.append(change)
        del plan.record.skills[name]
    _note_callers(plan, force=force)
    merge.withdraw_entries(plan)
    return plan


def _note_callers(plan: InstallPlan, *, force: bool) -> None:
    """Name the staying skills that run a file which goes. One whose hook does stops the removal."""
    project = plan.target.project
    for name in plan.record.skills:
        folder = plan.target.path_of(name)
        try:
            text = read_skill(os.path.join(folder, "SKILL.md")).text
        except UnreadableFile:
            continue
        already = missing_programs(text, folder, project)
        for used in missing_programs(text, folder, project, plan.will_exist):
            if used in already:
                continue
            holder = used.in_skills_folder.partition("/")[0]
            if used.is_hook and not force:
                raise RouterError(
                    f"{name} has a hook that runs {used.written}, so {holder} is kept. Remove "
                    "both, or give --force."
                )
            plan.dependants.setdefault(holder, []).append(name)


def _recorded(plan: InstallPlan, names: Sequence[str]) -> list[str]:
    """The named skills, or all, without those that the user has replaced with their own."""
    found = []
    for name in plan.record.skills:
        if names and name not in names:
            continue
        if plan.is_foreign(name):
            plan.problems.append(plan.foreign(name))
        else:
            found.append(name)
    return found


def _is_still_there(plan: InstallPlan, contents: SourceContents, name: str) -> bool:
    item = contents.items.get(name)
    if item and item.is_plugin == plan.record.skills[name].is_plugin:
        return True
    if name in contents.reader.skipped:
        plan.problems.append(f"{contents.origin}: {contents.reader.skipped[name]}")
    else:
        plan.notes.append(f"{name} is no longer in {contents.origin}. It stays as it is.")
    return False


def _as_recorded(
    fetcher: Fetcher, name: str, skill: InstalledSkill
) -> tuple[SourceReader, dict[str, FileContent]]:
    origin = skill.origin
    commits = ["", origin.commit] if origin.source.kind == "folder" else [origin.commit]
    for commit in commits:
        reader = fetcher.open(origin.source, commit)
        contents = SourceContents.as_recorded(reader, {name: skill})
        if item := contents.items.get(name):
            files = contents.files_of(item)
            for form in chain([files], reader.earlier_forms(item)):
                if describe(skill, form).hashes == skill.hashes:
                    return reader, form
    raise RouterError(
        f"{name} in {origin} does not have the recorded hashes, so it was not restored. "
        f"'skill-router update {name}' shows what is there now, and asks."
    )
