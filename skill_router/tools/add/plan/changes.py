"""From the chosen items of a source to the changes that bring them, and what they need, in."""

import fnmatch
import os
from collections.abc import Sequence
from dataclasses import replace

from skill_router.base.errors import RouterError
from skill_router.base.program import in_turn, typed
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.add.plan.record import InstalledSkill, Recorded
from skill_router.tools.add.plan.target import user_target
from skill_router.tools.add.sources.items import SourceItem, SourcePlugin
from skill_router.tools.add.sources.plugins import EVERY_PART, programs
from skill_router.tools.add.sources.tree import is_skill_name
from skill_router.tools.add.used_paths import missing_programs


def take(plan: InstallPlan, contents: SourceContents, names: list[str]) -> set[str]:
    """Plan the named items after what they need, and return those that end up as in the source.

    Unlike `update`, `add` puts back deleted files, and stops at a skill that it cannot read.
    """
    contents.reader.read_ahead([contents.items[name] for name in names])
    taken: set[str] = set()
    recorded = dict(plan.record.skills)
    asked = set(names)
    seen = {change.name for change in plan.changes}
    # A stack, since a chain of dependencies can be longer than Python's recursion allows.
    pending: list[tuple[str, str] | SkillChange] = [(name, "") for name in reversed(names)]
    while pending:
        entry = pending.pop()
        if isinstance(entry, SkillChange):
            _schedule(plan, contents, entry)
            taken.add(entry.name)
            continue
        name, needed_by = entry
        if name in seen:
            continue
        seen.add(name)
        if name in asked:
            needed_by = ""
        try:
            change = _change_for(plan, contents, name, needed_by)
            if change and not plan.holds_back(change):
                needs = [(needed, name) for needed in reversed(_needs(contents, name))]
                pending += [change, *needs]
        except RouterError as error:
            if not plan.is_update:
                raise
            plan.problems.append(str(error))
    _check_programs(plan, taken, recorded)
    return taken


def _check_programs(plan: InstallPlan, taken: set[str], recorded: Recorded) -> None:
    """Warn of each missing script, and take a skill whose hook is missing out of the plan."""
    for change in [change for change in plan.changes if change.name in taken]:
        missing = missing_from(plan, change)
        lost_hooks = [message for message, is_hook in missing.items() if is_hook]
        if plan.options.force or not lost_hooks:
            plan.warnings += missing.keys()
            continue
        # A guard that is missing lets everything through, and nobody sees it fail.
        plan.problems.append(f"{lost_hooks[0]} It is left out; --force installs it all the same.")
        plan.changes.remove(change)
        taken.remove(change.name)
        del plan.record.skills[change.name]
        if change.name in recorded:
            plan.record.skills[change.name] = recorded[change.name]


def missing_from(plan: InstallPlan, change: SkillChange) -> dict[str, bool]:
    """Return a message for each skill that will lack programs, and whether a hook is among them."""
    messages = {}
    pattern = "skills/*/SKILL.md" if change.skill.is_plugin else "SKILL.md"
    for path in fnmatch.filter(change.files, pattern):
        folder = os.path.dirname(os.path.join(plan.target.path_of(change.name), path))
        text = change.files[path].text
        missing = missing_programs(text, folder, plan.target.project, plan.will_exist)
        if not missing:
            continue
        first = max(missing, key=lambda used: used.is_hook)
        verb = "has a hook that runs" if first.is_hook else "runs"
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        inside = first.in_skills_folder
        if not (inside and plan.will_exist(plan.target.path_of(inside))):
            remedy = "See whether its author has a setup step, which add never runs."
        elif first.start == "home":
            remedy = f"It works only from ~/{first.path.removesuffix(inside)}."
        else:
            remedy = "It works only from a project's skills folder: add it with --project."
        subject = f"{os.path.basename(folder)} {verb} {first.written}{more}"
        messages[f"{subject}, which will be missing. {remedy}"] = first.is_hook
    return messages


def edits_message(name: str, paths: Sequence[str], effect: str) -> str:
    return f"{name} has local edits ({', '.join(paths)}), so it is kept. --force {effect}."


def _needs(contents: SourceContents, name: str) -> list[str]:
    item = contents.items[name]
    needed = contents.dependencies(item)
    needed += [p for p in contents.needed_plugins(item) if p.plugin in contents.plugin_names]
    return contents.names_of(needed)


def _change_for(
    plan: InstallPlan, contents: SourceContents, name: str, needed_by: str
) -> SkillChange | None:
    """Return the change that makes one folder as it is in the source, unless it is to stay."""
    if not is_skill_name(name):
        raise contents.reader.refusal(f"the skill '{name}': its name cannot be a folder's")
    is_there = plan.target.is_occupied(name)
    item = contents.items[name]
    if needed_by and plan.obstacle(name, contents.origin.source, force=False):
        plan.notes.append(f"{needed_by} needs {name}; the one that you have is kept.")
        return None
    if needed_by and is_there and not item.shares_files:  # that holds the caller's scripts
        return None
    # A skill whose folder is also a plugin's top comes without that plugin's hooks.
    keeps_programs = is_there or plan.options.plugin or item.is_plugin
    if not keeps_programs and programs(contents.files_of(item)):
        contents.parts[item] = (EVERY_PART,)
    files = contents.files_of(item)
    local = plan.survey(name)
    action = "update" if is_there or local.contents else "add"
    skill = InstalledSkill(
        origin=contents.origin,
        path=item.folder,
        is_plugin=item.is_plugin,
        is_shared=item.is_shared,
        renamed_from="" if name == item.name else item.name,
        parts=contents.parts.get(item, ()),
    )
    change = SkillChange(action, name, skill.with_files(files), local, files, needed_by)
    return _respecting_edits(plan, change)


def _respecting_edits(plan: InstallPlan, change: SkillChange) -> SkillChange | None:
    """Return the change, or None if edits stop it. One without files leaves the folder alone."""
    name = change.name
    skill = change.skill
    edits = change.overwritten
    if plan.is_update and change.action == "update":
        edits += [path for path in change.local.deleted if path in skill.hashes]
    before = plan.record.skills.get(name)
    is_same = before and (before.hashes, before.executable) == (skill.hashes, skill.executable)
    if edits and not plan.options.force:
        if not is_same:
            effect = "overwrites them with the source's version"
            plan.problems.append(edits_message(name, edits, effect))
            return None
        plan.notes.append(f"{name} has no new version. Your edits to it are kept.")
    elif not is_same or edits or change.local.deleted:
        return change
    return replace(change, files={})


def _schedule(plan: InstallPlan, contents: SourceContents, change: SkillChange) -> None:
    name = change.name
    item = contents.items[name]
    before = plan.record.skills.get(name)
    plan.record.skills[name] = change.skill
    if not change.files:
        if before and before.origin.source.pin != change.skill.origin.source.pin:
            plan.repinned = True
            plan.notes.append(f"{name} is unchanged; the record will name {change.skill.origin}.")
        return
    plan.changes.append(change)
    found = contents.reader.read(item)
    plan.notes += found.notes
    plan.warnings += found.warnings
    _warn_of_unmet_needs(plan, contents, item)
    if change.skill.parts and programs(found.files):
        command = plan.target.add_command(contents.origin.source, [name])
        plan.notes.append(
            f"{name} comes without its hooks and servers. To have them, run: {command} --plugin"
        )
    if item.is_plugin and change.action == "add":
        _explain_plugin(plan, contents, name)
    if plan.target.project and user_target(plan.target.host).is_occupied(name):
        plan.warnings.append(f"You have a {name} of your own, and the host will use only one.")


def _warn_of_unmet_needs(plan: InstallPlan, contents: SourceContents, item: SourceItem) -> None:
    """Say what will not work for lack of a plugin, and what to do instead."""
    for skill in contents.skills_of(item):
        unmet: dict[SourcePlugin | None, list[str]] = {}
        for need in contents.reader.read(skill).needs:
            if not (need.plugin in contents.plugin_names and (need.called or item.is_plugin)):
                unmet.setdefault(need.plugin, []).append(need.use)
        for plugin, uses in unmet.items():
            plan.warnings.append(
                f"{skill.name} {' and '.join(uses)}, which will not work without its plugin. "
                + _remedy(plan, contents, skill, plugin)
            )


def _remedy(
    plan: InstallPlan, contents: SourceContents, skill: SourceItem, plugin: SourcePlugin | None
) -> str:
    source = contents.origin.source
    agent = plan.target.agent
    if not agent.loads_plugins:
        return f"{agent.title} does not load Claude Code's plugins; use it in Claude Code instead."
    if plugin is None:
        return (
            "That plugin is not in this source. Unless you have it, add the plugin's own "
            "repository or top folder, or install it with /plugin install."
        )
    whole = contents.plugins.get(plugin)
    if whole and not skill.withheld and contents.can_read(whole):
        command = plan.target.add_command(source, [contents.name_of(whole)])
        return f"To install the plugin instead, run: {command}"
    if plugin.marketplace:
        add = typed("claude", "plugin", "marketplace", "add", source.location)
        install = typed("claude", "plugin", "install", f"{plugin.name}@{plugin.marketplace}")
        return f"To install the plugin instead, run: {in_turn(add, install)}"
    return f"To use the plugin {plugin.name} instead, clone it and run claude --plugin-dir FOLDER."


def _explain_plugin(plan: InstallPlan, contents: SourceContents, name: str) -> None:
    item = contents.items[name]
    title = plan.target.agent.title
    members = contents.skills_of(item)
    reason = ""
    for skill in members:
        for need in contents.reader.read(skill).needs:
            if need.plugin == item.plugin and not reason:
                reason = f", because {skill.name} {need.use}"
    extent = "in part" if item in contents.parts else "whole"
    plan.notes.append(
        f"{name} is installed {extent}, as a plugin{reason}. Its skills are called "
        f"{item.name}:NAME, and {title} loads them at its next start. "
        "--no-plugin installs them singly."
    )
    if plan.target.project:
        plan.notes.append(f"{title} loads a project's plugin once you trust the folder.")
    if twice := [other for other, skill in contents.fixed.items() if skill in members]:
        plan.warnings.append(
            f"The plugin {name} also holds skills that you have singly. To drop those, run: "
            + plan.target.command("remove", twice)
        )
