"""Which of a source's entries go into the user's manifest, and which come out again."""

from __future__ import annotations

from typing import Any

from skill_router.tools.add.apply.record import SECTIONS, Key
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.entries import describe, digest
from skill_router.tools.add.plan.plan import InstallPlan


def bring_entries(
    plan: InstallPlan, contents: SourceContents, taken: set[str], *, readd: bool
) -> None:
    """Entries of the `taken` skills, and each task whose skills are all there.

    Without `readd`, an entry that the user has deleted stays deleted.
    """
    location = contents.origin.source.location
    plan.warnings += [f"In the source, {fault}" for fault in contents.reader.manifest.faults]
    entries = contents.entries
    offered = {key: entries[key] for key in entries if key[0] != "skills" or key[1] in taken}
    earlier = _written_earlier(plan, location, taken)
    _note_missing(plan, offered)
    if not taken or not (earlier or _fitted(plan, offered, set())):
        return
    manifest = plan.open_manifest()
    for key in [] if readd else list(earlier):
        if key not in manifest.present:
            earlier.remove(key)
            offered.pop(key, None)
    _replace_entries(plan, earlier, _fitted(plan, offered, manifest.foreign_tasks()), location)


def _written_earlier(plan: InstallPlan, location: str, taken: set[str]) -> list[Key]:
    """The entries of ours for the taken skills, and for this source's tasks and categories."""
    return [
        key
        for key, owned in plan.record.entries.items()
        if (key[1] in taken if key[0] == "skills" else owned.location == location)
    ]


def _replace_entries(
    plan: InstallPlan, earlier: list[Key], wanted: dict[Key, Any], location: str
) -> None:
    manifest = plan.open_manifest()
    for key in earlier:
        if key not in wanted:
            manifest.drop(key)
    for key, value in wanted.items():
        if not manifest.put(key, value, location):
            plan.notes.append(
                f"Your manifest has its own entry for {describe(key)}, which is kept. "
                f"The source's is {_in_brief(value)}."
            )


def restore_entries(plan: InstallPlan, contents: SourceContents) -> None:
    """Put back the recorded entries that are missing, exactly as they were."""
    recorded = {key: value for key, value in contents.entries.items() if key in plan.record.entries}
    if recorded:
        manifest = plan.open_manifest()
        for key, value in _fitted(plan, recorded, manifest.foreign_tasks()).items():
            owned = manifest.owned[key]
            if key not in manifest.present and digest(value) == owned.sha256:
                manifest.put(key, value, owned.location)


def withdraw_entries(plan: InstallPlan) -> None:
    """After a removal, cut our entries down to the skills that are left."""
    if not plan.record.entries:
        return
    manifest = plan.open_manifest()
    removed = {change.name for change in plan.changes}
    ours = {key: manifest.present[key] for key in manifest.owned if manifest.is_ours(key)}
    wanted = _fitted(plan, ours, manifest.foreign_tasks())
    for key, owned in list(manifest.owned.items()):
        if (key[0] == "skills" and key[1] in removed) or (key in ours and key not in wanted):
            manifest.drop(key)
        elif key in wanted:
            manifest.put(key, wanted[key], owned.location)
    for name in sorted(removed):
        if ("skills", name) in manifest.present:
            plan.notes.append(f"Your own entry for {name} in {manifest.path} is kept.")


def _fitted(plan: InstallPlan, entries: dict[Key, Any], other_tasks: set[str]) -> dict[Key, Any]:
    """The entries cut down so that they name nothing that is missing."""
    kept: dict[Key, Any] = {}
    for key in sorted(entries, key=lambda key: SECTIONS.index(key[0])):
        value = dict(entries[key])
        if key[0] == "skills":
            value["depends_on"] = list(filter(plan.has_skill, _names(value, "depends_on")))
            is_wanted = any(item != [] for item in value.values())
        elif key[0] == "tasks":
            is_wanted = all(map(plan.has_skill, _names(value, "skills")))
        else:
            tasks = other_tasks | {name for section, name in kept if section == "tasks"}
            value["tasks"] = [name for name in _names(value, "tasks") if name in tasks]
            value["skills"] = list(filter(plan.has_skill, _names(value, "skills")))
            is_wanted = bool(value["skills"] or value["tasks"])
        if is_wanted:
            kept[key] = {field: item for field, item in value.items() if item != []}
    return kept


def _note_missing(plan: InstallPlan, offered: dict[Key, Any]) -> None:
    for (_, name), value in offered.items():
        for needed in _names(value, "depends_on"):
            if not plan.has_skill(needed):
                plan.warnings.append(
                    f"{name} depends on {needed}, which is not installed and not in the source. "
                    f"Add it, then run 'skill-router update {name}'."
                )


def _names(value: dict[str, Any], field: str) -> list[str]:
    names = value.get(field)
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def _in_brief(value: dict[str, Any]) -> str:
    return "; ".join(
        f"{field}: {', '.join(item) if isinstance(item, list) else item}"
        for field, item in value.items()
    )
