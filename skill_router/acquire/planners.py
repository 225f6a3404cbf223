"""The rules of add, update, restore and remove. Each returns a plan and writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from skill_router.acquire import merge
from skill_router.acquire.contents import SourceContents
from skill_router.acquire.fetch import Fetcher
from skill_router.acquire.plan import InstallPlan, SkillChange
from skill_router.acquire.record import InstalledSkill
from skill_router.acquire.source import InstallSource
from skill_router.acquire.target import InstallTarget, is_occupied, user_target
from skill_router.base.errors import RouterError


def plan_add(
    target: InstallTarget, contents: SourceContents, wanted: Sequence[str], *, force: bool
) -> InstallPlan:
    plan = InstallPlan(target)
    names = contents.choose(wanted) if wanted else contents.everything()
    obstacles = {name: why for name in names if (why := _obstacle(plan, contents, name, force))}
    if obstacles and (wanted or len(obstacles) == len(names)):
        raise RouterError("\n".join(obstacles.values()))
    plan.notes += obstacles.values()
    if not wanted:
        plan.notes += [
            f"{folder} is left out: its name is taken." for folder in contents.duplicates
        ]
    taken = _take(
        plan, contents, [name for name in names if name not in obstacles], force, mend=True
    )
    merge.bring_entries(plan, contents, taken, readd=True)
    return plan


def plan_update(
    target: InstallTarget, fetcher: Fetcher, names: Sequence[str], *, force: bool
) -> InstallPlan:
    plan = InstallPlan(target)
    groups: dict[InstallSource, list[str]] = {}
    for name, skill in plan.record.skills.items():
        if (name in names or not names) and _is_ours(plan, name):
            groups.setdefault(skill.origin.source, []).append(name)
    for source, members in groups.items():
        try:
            contents = fetcher.open(source)
        except RouterError as error:
            plan.problems.append(str(error))
            continue
        for name in members:
            if name not in contents.folders:
                plan.notes.append(f"{name} is no longer in {contents.origin}. It stays as it is.")
        members = [name for name in members if name in contents.folders]
        taken = _take(plan, contents, members, force, mend=False)
        merge.bring_entries(plan, contents, taken, readd=False)
    return plan


def plan_restore(
    target: InstallTarget, fetcher: Fetcher, names: Sequence[str], *, force: bool
) -> InstallPlan:
    plan = InstallPlan(target)
    sources: dict[SourceContents, None] = {}
    for name, skill in plan.record.skills.items():
        if (names and name not in names) or not _is_ours(plan, name):
            continue
        local = plan.survey(name)
        if local.edited and not force:
            plan.problems.append(_edited(name, local.edited, "goes back to the recorded files"))
        elif local.edited or local.deleted:
            try:
                contents = _as_recorded(fetcher, name, skill)
            except RouterError as error:
                plan.problems += [] if str(error) in plan.problems else [str(error)]
                continue
            action = "update" if local.contents else "add"
            skill = replace(skill, executable=_describe(contents, name).executable)
            plan.steps.append(SkillChange(action, name, skill, local, contents.files(name)))
            sources[contents] = None
    for contents in sources:
        merge.restore_entries(plan, contents)
    return plan


def plan_remove(target: InstallTarget, names: Sequence[str], *, force: bool) -> InstallPlan:
    plan = InstallPlan(target)
    for name in filter(plan.record.skills.__contains__, dict.fromkeys(names)):
        step = SkillChange("remove", name, plan.record.skills[name], plan.survey(name))
        if step.overwritten and not force:
            raise RouterError(_edited(name, step.overwritten, "removes it all the same"))
        if plan.is_foreign(name):
            plan.notes.append(f"{target.path_of(name)} has been replaced, so it is only forgotten.")
        plan.steps.append(step)
        del plan.record.skills[name]
    merge.withdraw_entries(plan)
    return plan


def _take(
    plan: InstallPlan, contents: SourceContents, names: list[str], force: bool, *, mend: bool
) -> set[str]:
    """Plan the named skills after what they need. Returns those that end up as in the source."""
    taken: set[str] = set()
    asked, seen = set(names), {step.name for step in plan.steps}
    # A stack, since a chain of dependencies can be longer than Python's recursion allows.
    pending: list[tuple[str, str] | SkillChange] = [(name, "") for name in reversed(names)]
    while pending:
        item = pending.pop()
        if isinstance(item, SkillChange):
            _schedule(plan, item)
            taken.add(item.name)
        elif item[0] not in seen:
            name, needed_by = item[0], "" if item[0] in asked else item[1]
            seen.add(name)
            if step := _consider(plan, contents, name, needed_by, force, mend):
                pending += [step, *((needed, name) for needed in reversed(contents.needs(name)))]
    return taken


def _consider(
    plan: InstallPlan, contents: SourceContents, name: str, needed_by: str, force: bool, mend: bool
) -> SkillChange | None:
    """A step without files leaves the folder as it is."""
    is_there = is_occupied(plan.target.path_of(name))
    if needed_by and is_there:
        if _obstacle(plan, contents, name, force=False):
            plan.notes.append(f"{needed_by} needs {name}; the one that you have is kept.")
        return None
    try:
        skill = _describe(contents, name)
    except RouterError as error:
        if mend:
            raise
        plan.problems.append(str(error))
        return None
    before, local = plan.record.skills.get(name), plan.survey(name)
    action = "update" if is_there or local.contents else "add"
    step = SkillChange(action, name, skill, local, contents.files(name), needed_by)
    deleted = () if mend or action == "add" else local.deleted
    edits = [*step.overwritten, *(path for path in deleted if path in skill.hashes)]
    is_same = before and (before.hashes, before.executable) == (skill.hashes, skill.executable)
    if edits and not force:
        if not is_same:
            plan.problems.append(_edited(name, edits, "overwrites them with the source's version"))
            return None
        plan.notes.append(f"{name} has no new version. Your edits to it are kept.")
    elif not is_same or edits or local.deleted:
        plan.notes += [
            f"{path} is a submodule, and is left out." for path in contents.submodules(name)
        ]
        return step
    return replace(step, files={})


def _schedule(plan: InstallPlan, step: SkillChange) -> None:
    before = plan.record.skills.get(step.name)
    if step.files:
        plan.steps.append(step)
    elif before and _pin(before.origin.source) != _pin(step.skill.origin.source):
        plan.repinned = True
        plan.notes.append(f"{step.name} is unchanged; the record will name {step.skill.origin}.")
    plan.record.skills[step.name] = step.skill
    if step.files and plan.target.project and is_occupied(user_target().path_of(step.name)):
        plan.notes.append(f"You have a {step.name} of your own, which wins over the project's.")


def _pin(source: InstallSource) -> tuple[str, str, str]:
    return source.location, source.ref, source.checksum


def _describe(contents: SourceContents, name: str) -> InstalledSkill:
    files = contents.files(name)
    hashes = {path: file.sha256 for path, file in files.items()}
    executable = tuple(sorted(path for path, file in files.items() if file.executable))
    return InstalledSkill(contents.origin, contents.folders[name], hashes, executable)


def _as_recorded(fetcher: Fetcher, name: str, skill: InstalledSkill) -> SourceContents:
    origin = skill.origin
    commits = ["", origin.commit] if origin.source.kind == "folder" else [origin.commit]
    for commit in commits:
        contents = fetcher.open(origin.source, commit)
        if name in contents.folders and _describe(contents, name).hashes == skill.hashes:
            return contents
    raise RouterError(
        f"{name} in {origin} does not have the recorded hashes, so it was not restored. "
        f"'skill-router update {name}' shows what is there now, and asks."
    )


def _obstacle(plan: InstallPlan, contents: SourceContents, name: str, force: bool) -> str:
    if plan.is_foreign(name):
        return _foreign(plan, name)
    before = plan.record.skills.get(name)
    if before and before.origin.source.location != contents.origin.source.location and not force:
        return f"{name} is already installed from {before.origin}. --force replaces it."
    return ""


def _is_ours(plan: InstallPlan, name: str) -> bool:
    if plan.is_foreign(name):
        plan.problems.append(_foreign(plan, name))
    return not plan.is_foreign(name)


def _foreign(plan: InstallPlan, name: str) -> str:
    place = plan.target.path_of(name)
    return f"{place} was not installed by add, so it is kept. Move it away to install another."


def _edited(name: str, paths: Sequence[str], effect: str) -> str:
    return f"{name} has local edits ({', '.join(paths)}), so it is kept. --force {effect}."
