"""The rules of add, update, restore and remove. Each fills in a plan and writes nothing."""

import os
from itertools import chain

from skill_router.base.errors import RouterError
from skill_router.base.files import UnreadableFile
from skill_router.core.skills.skill_file import read_skill
from skill_router.tools.add.plan import installed, merge
from skill_router.tools.add.plan.changes import edits_message, missing_from, take
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.add.plan.record import InstalledSkill
from skill_router.tools.add.plan.selection import select
from skill_router.tools.add.sources.fetch import Fetcher
from skill_router.tools.add.sources.items import SourceReader
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.tree import Files
from skill_router.tools.add.used_paths import missing_programs


def plan_add(source: InstallSource, plan: InstallPlan, fetcher: Fetcher, words: list[str]) -> None:
    force = plan.options.force
    contents = SourceContents(fetcher.open(source), plan.record.skills)
    recorded = dict(contents.fixed)
    names = select(plan, contents, words)
    obstacles = {}
    for name in names:
        holder = recorded.get(name)
        if holder and holder != contents.items[name] and not force:
            obstacle = f"{name} is already installed from {holder.folder}. --force replaces it."
            obstacles[name] = obstacle
        elif obstacle := plan.obstacle(name, contents.origin.source, force=force):
            obstacles[name] = obstacle
    if obstacles and (words or len(obstacles) == len(names)):
        raise RouterError("\n".join(obstacles.values()))
    plan.warnings += obstacles.values()
    _bring(plan, contents, [name for name in names if name not in obstacles])


def plan_update(plan: InstallPlan, fetcher: Fetcher, names: list[str]) -> None:
    plan.is_update = True
    seen = dict(plan.record.seen)
    groups: dict[InstallSource, list[str]] = {}
    for name in _recorded(plan, names):
        groups.setdefault(plan.record.skills[name].origin.source, []).append(name)
    for source, members in groups.items():
        try:
            contents = SourceContents(fetcher.open(source), plan.record.skills)
        except RouterError as error:
            plan.problems.append(str(error))
            continue
        present = []
        for name in members:
            item = contents.items.get(name)
            if item and item.is_plugin == plan.record.skills[name].is_plugin:
                present.append(name)
            elif name in contents.reader.skipped:
                plan.problems.append(f"{contents.origin}: {contents.reader.skipped[name]}")
            else:
                plan.notes.append(f"{name} is no longer in {contents.origin}. It stays as it is.")
        _bring(plan, contents, present)
        _note_new_skills(plan, contents, seen.get(source.location))


def _bring(plan: InstallPlan, contents: SourceContents, names: list[str]) -> None:
    """Plan the items and their manifest entries, and record which skills the source has now."""
    taken = take(plan, contents, names)
    merge.bring_entries(plan, contents, taken)
    published = {item.name for item in contents.reader.items if item.is_skill and not item.withheld}
    plan.record.seen[contents.origin.source.location] = sorted(published)


def _note_new_skills(plan: InstallPlan, contents: SourceContents, seen: list[str] | None) -> None:
    """Name the skills that the source has gained since it had those in `seen`."""
    source = contents.origin.source
    new = []
    for item in contents.skills():
        is_known = item.name in (seen or ()) or contents.name_of(item) in plan.record.skills
        if not (is_known or item.why_left):
            new.append(contents.name_of(item))
    if not new:
        return
    plan.available.setdefault(source.location, []).extend(new)
    # A record of the first release does not say which skills were passed over then.
    heading = "New in" if seen is not None else "Not installed, and possibly new, in"
    command = plan.target.add_command(source, new if len(new) <= 3 else ["NAME"])
    plan.notes.append(f"{heading} {source.location}: {', '.join(new)}. To install: {command}")


def plan_restore(plan: InstallPlan, fetcher: Fetcher, names: list[str]) -> None:
    readers = []
    for name in _recorded(plan, names):
        skill = plan.record.skills[name]
        local = plan.survey(name)
        if local.edited and not plan.options.force:
            effect = "goes back to the recorded files"
            plan.problems.append(edits_message(name, local.edited, effect))
        elif local.edited or local.deleted:
            try:
                reader, files = _as_recorded(fetcher, name, skill)
            except RouterError as error:
                if str(error) not in plan.problems:
                    plan.problems.append(str(error))
                continue
            action = "update" if local.contents else "add"
            change = SkillChange(action, name, skill.with_files(files), local, files)
            # A project's record holds what someone else agreed to.
            if not (plan.target.project and plan.holds_back(change)):
                plan.changes.append(change)
                readers.append(reader)
    for change in plan.changes:
        plan.warnings += missing_from(plan, change).keys()
    for reader in dict.fromkeys(readers):
        merge.restore_entries(plan, SourceContents(reader, plan.record.skills))


def plan_remove(plan: InstallPlan, _fetcher: Fetcher, names: list[str]) -> None:
    plan.dependants = installed.dependants(plan.target, names)
    for name in [name for name in names if name in plan.record.skills]:
        change = SkillChange("remove", name, plan.record.skills[name], plan.survey(name))
        if change.overwritten and not plan.options.force:
            raise RouterError(edits_message(name, change.overwritten, "removes it all the same"))
        if plan.foreign_obstacle(name):
            path = plan.target.path_of(name)
            plan.notes.append(f"{path} has been replaced, so it is only forgotten.")
        plan.changes.append(change)
        del plan.record.skills[name]
    _note_callers(plan)
    merge.withdraw_entries(plan)


def _note_callers(plan: InstallPlan) -> None:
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
            if used.is_hook and not plan.options.force:
                raise RouterError(
                    f"{name} has a hook that runs {used.written}, so {used.holder} is kept. "
                    "Remove both, or give --force."
                )
            if name not in plan.dependants.setdefault(used.holder, []):
                plan.dependants[used.holder].append(name)


def _recorded(plan: InstallPlan, names: list[str]) -> list[str]:
    """Return the named skills, or all, without those that the user has replaced with their own."""
    found = []
    for name in plan.record.skills:
        if names and name not in names:
            continue
        if obstacle := plan.foreign_obstacle(name):
            plan.problems.append(obstacle)
        else:
            found.append(name)
    return found


def _as_recorded(fetcher: Fetcher, name: str, skill: InstalledSkill) -> tuple[SourceReader, Files]:
    origin = skill.origin
    commits = ["", origin.commit] if origin.source.kind == "folder" else [origin.commit]
    for commit in commits:
        reader = fetcher.open(origin.source, commit)
        contents = SourceContents(reader, {name: skill})
        if item := contents.items.get(name):
            for files in chain([contents.files_of(item)], reader.earlier_forms(item)):
                if skill.with_files(files).hashes == skill.hashes:
                    return reader, files
    raise RouterError(
        f"{name} in {origin} does not have the recorded hashes, so it was not restored. "
        f"'skill-router update {name}' shows what is there now, and asks."
    )
