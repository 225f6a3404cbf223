"""The rules of add, update, restore and remove. Each returns a plan and writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from skill_router.acquire import merge
from skill_router.acquire.fetch import Fetcher
from skill_router.acquire.ledger import Installed
from skill_router.acquire.offer import Offer
from skill_router.acquire.plan import Plan, Step
from skill_router.acquire.source import Source
from skill_router.acquire.target import Target, is_occupied, user_target
from skill_router.base.errors import RouterError


def plan_add(target: Target, offer: Offer, wanted: Sequence[str], *, force: bool) -> Plan:
    plan = Plan(target)
    names = offer.choose(wanted) if wanted else offer.everything()
    obstacles = {name: why for name in names if (why := _obstacle(plan, offer, name, force))}
    if obstacles and (wanted or len(obstacles) == len(names)):
        raise RouterError("\n".join(obstacles.values()))
    plan.notes += obstacles.values()
    if not wanted:
        plan.notes += [f"{folder} is left out: its name is taken." for folder in offer.duplicates]
    taken = _take(plan, offer, [name for name in names if name not in obstacles], force, mend=True)
    merge.bring_entries(plan, offer, taken, readd=True)
    return plan


def plan_update(target: Target, fetcher: Fetcher, names: Sequence[str], *, force: bool) -> Plan:
    plan = Plan(target)
    groups: dict[Source, list[str]] = {}
    for name, skill in plan.ledger.skills.items():
        if (name in names or not names) and _is_ours(plan, name):
            groups.setdefault(skill.origin.source, []).append(name)
    for source, members in groups.items():
        try:
            offer = fetcher.open(source)
        except RouterError as error:
            plan.problems.append(str(error))
            continue
        for name in members:
            if name not in offer.folders:
                plan.notes.append(f"{name} is no longer in {offer.origin}. It stays as it is.")
        members = [name for name in members if name in offer.folders]
        taken = _take(plan, offer, members, force, mend=False)
        merge.bring_entries(plan, offer, taken, readd=False)
    return plan


def plan_restore(target: Target, fetcher: Fetcher, names: Sequence[str], *, force: bool) -> Plan:
    plan = Plan(target)
    offers: dict[Offer, None] = {}
    for name, skill in plan.ledger.skills.items():
        if (names and name not in names) or not _is_ours(plan, name):
            continue
        local = plan.survey(name)
        if local.edited and not force:
            plan.problems.append(_edited(name, local.edited, "goes back to the recorded files"))
        elif local.edited or local.deleted:
            try:
                offer = _as_recorded(fetcher, name, skill)
            except RouterError as error:
                plan.problems += [] if str(error) in plan.problems else [str(error)]
                continue
            action = "update" if local.contents else "add"
            skill = replace(skill, executable=_describe(offer, name).executable)
            plan.steps.append(Step(action, name, skill, local, offer.files(name)))
            offers[offer] = None
    for offer in offers:
        merge.restore_entries(plan, offer)
    return plan


def plan_remove(target: Target, names: Sequence[str], *, force: bool) -> Plan:
    plan = Plan(target)
    for name in filter(plan.ledger.skills.__contains__, dict.fromkeys(names)):
        step = Step("remove", name, plan.ledger.skills[name], plan.survey(name))
        if step.overwritten and not force:
            raise RouterError(_edited(name, step.overwritten, "removes it all the same"))
        if plan.is_foreign(name):
            plan.notes.append(f"{target.path_of(name)} has been replaced, so it is only forgotten.")
        plan.steps.append(step)
        del plan.ledger.skills[name]
    merge.withdraw_entries(plan)
    return plan


def _take(plan: Plan, offer: Offer, names: list[str], force: bool, *, mend: bool) -> set[str]:
    """Plan the named skills after what they need. Returns those that end up as in the offer."""
    taken: set[str] = set()
    asked, seen = set(names), {step.name for step in plan.steps}
    # A stack, since a chain of dependencies can be longer than Python's recursion allows.
    pending: list[tuple[str, str] | Step] = [(name, "") for name in reversed(names)]
    while pending:
        item = pending.pop()
        if isinstance(item, Step):
            _schedule(plan, item)
            taken.add(item.name)
        elif item[0] not in seen:
            name, needed_by = item[0], "" if item[0] in asked else item[1]
            seen.add(name)
            if step := _consider(plan, offer, name, needed_by, force, mend):
                pending += [step, *((needed, name) for needed in reversed(offer.needs(name)))]
    return taken


def _consider(
    plan: Plan, offer: Offer, name: str, needed_by: str, force: bool, mend: bool
) -> Step | None:
    """A step without files leaves the folder as it is."""
    is_there = is_occupied(plan.target.path_of(name))
    if needed_by and is_there:
        if _obstacle(plan, offer, name, force=False):
            plan.notes.append(f"{needed_by} needs {name}; the one that you have is kept.")
        return None
    try:
        skill = _describe(offer, name)
    except RouterError as error:
        if mend:
            raise
        plan.problems.append(str(error))
        return None
    before, local = plan.ledger.skills.get(name), plan.survey(name)
    action = "update" if is_there or local.contents else "add"
    step = Step(action, name, skill, local, offer.files(name), needed_by)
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
            f"{path} is a submodule, and is left out." for path in offer.submodules(name)
        ]
        return step
    return replace(step, files={})


def _schedule(plan: Plan, step: Step) -> None:
    before = plan.ledger.skills.get(step.name)
    if step.files:
        plan.steps.append(step)
    elif before and _pin(before.origin.source) != _pin(step.skill.origin.source):
        plan.repinned = True
        plan.notes.append(f"{step.name} is unchanged; the record will name {step.skill.origin}.")
    plan.ledger.skills[step.name] = step.skill
    if step.files and plan.target.project and is_occupied(user_target().path_of(step.name)):
        plan.notes.append(f"You have a {step.name} of your own, which wins over the project's.")


def _pin(source: Source) -> tuple[str, str, str]:
    return source.location, source.ref, source.checksum


def _describe(offer: Offer, name: str) -> Installed:
    files = offer.files(name)
    hashes = {path: file.sha256 for path, file in files.items()}
    executable = tuple(sorted(path for path, file in files.items() if file.executable))
    return Installed(offer.origin, offer.folders[name], hashes, executable)


def _as_recorded(fetcher: Fetcher, name: str, skill: Installed) -> Offer:
    origin = skill.origin
    commits = ["", origin.commit] if origin.source.kind == "folder" else [origin.commit]
    for commit in commits:
        offer = fetcher.open(origin.source, commit)
        if name in offer.folders and _describe(offer, name).hashes == skill.hashes:
            return offer
    raise RouterError(
        f"{name} in {origin} does not have the recorded hashes, so it was not restored. "
        f"'skill-router update {name}' shows what is there now, and asks."
    )


def _obstacle(plan: Plan, offer: Offer, name: str, force: bool) -> str:
    if plan.is_foreign(name):
        return _foreign(plan, name)
    before = plan.ledger.skills.get(name)
    if before and before.origin.source.location != offer.origin.source.location and not force:
        return f"{name} is already installed from {before.origin}. --force replaces it."
    return ""


def _is_ours(plan: Plan, name: str) -> bool:
    if plan.is_foreign(name):
        plan.problems.append(_foreign(plan, name))
    return not plan.is_foreign(name)


def _foreign(plan: Plan, name: str) -> str:
    place = plan.target.path_of(name)
    return f"{place} was not installed by add, so it is kept. Move it away to install another."


def _edited(name: str, paths: Sequence[str], effect: str) -> str:
    return f"{name} has local edits ({', '.join(paths)}), so it is kept. --force {effect}."
