"""Which of a source's entries go into the user's manifest, and which come out again."""

from typing import Any

from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.entries import digest
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.sources.source_manifest import SECTIONS, Key


def bring_entries(plan: InstallPlan, contents: SourceContents, taken: set[str]) -> None:
    """Write the entries of the `taken` skills, and each task whose skills are all there.

    In an update, an entry that the user has deleted stays deleted.
    """
    location = contents.origin.source.location
    offered = _offered(plan, contents, taken)
    earlier = []  # what we wrote for these skills, and this source's tasks and categories
    for key, owned in plan.record.entries.items():
        is_affected = key.name in taken if key.section == "skills" else owned.location == location
        if is_affected:
            earlier.append(key)
    if not taken or not (earlier or _pruned(plan, offered, set())):
        return
    manifest = plan.open_manifest()
    deleted = set(earlier) - manifest.present.keys() if plan.is_update else set()
    for key in deleted:
        offered.pop(key, None)
    wanted = _pruned(plan, offered, manifest.foreign_tasks())
    for key in earlier:
        if key not in wanted and key not in deleted:
            manifest.drop(key)
    for key, value in wanted.items():
        if not manifest.put(key, value, location):
            plan.notes.append(
                f"Your manifest has its own entry for {key}, which is kept. "
                f"The source's is {_in_brief(value)}."
            )


def _offered(plan: InstallPlan, contents: SourceContents, taken: set[str]) -> dict[Key, Any]:
    """Return the source's entries but those of other skills, and warn of what is wrong in them."""
    plan.warnings += [f"In the source, {fault}" for fault in contents.reader.manifest.faults]
    offered = {}
    for key, value in contents.entries().items():
        if key.section == "skills" and key.name not in taken:
            continue
        offered[key] = value
        for needed in _names(value, "depends_on"):
            if not plan.has_skill(needed):
                plan.warnings.append(
                    f"{key.name} depends on {needed}, which is not installed and not in the "
                    f"source. Add it, then run 'skill-router update {key.name}'."
                )
    return offered


def restore_entries(plan: InstallPlan, contents: SourceContents) -> None:
    """Put back the recorded entries that are missing, exactly as they were."""
    recorded = {k: value for k, value in contents.entries().items() if k in plan.record.entries}
    if recorded:
        manifest = plan.open_manifest()
        for key, value in _pruned(plan, recorded, manifest.foreign_tasks()).items():
            owned = manifest.owned[key]
            if key not in manifest.present and digest(value) == owned.sha256:
                manifest.put(key, value, owned.location)


def withdraw_entries(plan: InstallPlan) -> None:
    """Cut our entries down to the skills that a removal leaves."""
    if not plan.record.entries:
        return
    manifest = plan.open_manifest()
    removed = {Key("skills", change.name) for change in plan.changes}
    ours = {key: manifest.present[key] for key in manifest.owned if manifest.is_ours(key)}
    wanted = _pruned(plan, ours, manifest.foreign_tasks())
    for key, owned in list(manifest.owned.items()):
        if key in removed or (key in ours and key not in wanted):
            manifest.drop(key)
        elif key in wanted:
            manifest.put(key, wanted[key], owned.location)
    for key in sorted(removed & manifest.present.keys()):
        plan.notes.append(f"Your own entry for {key.name} in {manifest.path} is kept.")


def _pruned(plan: InstallPlan, entries: dict[Key, Any], other_tasks: set[str]) -> dict[Key, Any]:
    """Return the entries, cut down so that they name nothing that is missing."""
    kept: dict[Key, Any] = {}
    for key in sorted(entries, key=lambda key: list(SECTIONS).index(key.section)):
        value = dict(entries[key])
        if key.section == "skills":
            value["depends_on"] = list(filter(plan.has_skill, _names(value, "depends_on")))
            is_wanted = any(item != [] for item in value.values())
        elif key.section == "tasks":
            is_wanted = all(map(plan.has_skill, _names(value, "skills")))
        else:
            tasks = other_tasks | {name for section, name in kept if section == "tasks"}
            value["tasks"] = [name for name in _names(value, "tasks") if name in tasks]
            value["skills"] = list(filter(plan.has_skill, _names(value, "skills")))
            is_wanted = bool(value["skills"] or value["tasks"])
        if is_wanted:
            kept[key] = {field: item for field, item in value.items() if item != []}
    return kept


def _names(value: dict[str, Any], field: str) -> list[str]:
    names = value.get(field)
    if not isinstance(names, list):
        return []
    return [name for name in names if isinstance(name, str)]


def _in_brief(value: dict[str, Any]) -> str:
    fields = []
    for field, item in value.items():
        text = ", ".join(item) if isinstance(item, list) else item
        fields.append(f"{field}: {text}")
    return "; ".join(fields)
