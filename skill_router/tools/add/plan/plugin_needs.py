"""Which plugins must be installed whole for the chosen skills to work, and what breaks if not."""

from __future__ import annotations

from collections.abc import Sequence

from skill_router.base.program import in_turn, typed
from skill_router.tools.add.plan.contents import SourceContents, part_name
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.sources.items import SourceItem, SourcePlugin


def with_needed_plugins(contents: SourceContents, chosen: Sequence[SourceItem]) -> SourceContents:
    """The contents, with each plugin made whole that is chosen or that a chosen skill needs."""
    pending = list(chosen) if contents.plugins else []
    seen = set()
    while pending:
        item = pending.pop()
        if item in seen or not _is_readable(contents, item):
            continue
        seen.add(item)
        if item.is_plugin and not contents.is_whole(item.plugin):
            contents = contents.with_names({_folder_name(contents, item): item})
        pending += contents.dependencies(item) + needed_plugins(contents, item)
    return contents


def needed_parts(contents: SourceContents, chosen: Sequence[SourceItem]) -> set[tuple[str, str]]:
    """Return the plugin and the name of each part that is chosen, depended on or called."""
    parts = set()
    pending = [skill for item in chosen for skill in contents.skills_of(item)]
    seen = set()
    while pending:
        skill = pending.pop()
        if skill in seen or skill.is_plugin or not _is_readable(contents, skill):
            continue
        seen.add(skill)
        if skill.plugin:
            parts.add((skill.plugin.name, part_name(skill)))
        pending += contents.dependencies(skill)
        for need in contents.reader.read(skill).needs:
            if need.plugin and need.called:
                parts.add((need.plugin.name, need.called))
                if called := contents.resolve(f"{need.plugin.name}:{need.called}"):
                    pending.append(called)
    return parts


def needed_plugins(contents: SourceContents, item: SourceItem) -> list[SourceItem]:
    skills = [skill for skill in contents.skills_of(item) if not skill.withheld]
    needs = [need for skill in skills for need in contents.reader.read(skill).needs]
    return [contents.plugins[need.plugin] for need in needs if need.plugin in contents.plugins]


def breakage(plan: InstallPlan, contents: SourceContents, item: SourceItem) -> list[str]:
    """Warnings that say what will not work once the item is installed, and what to do instead."""
    warnings = []
    for skill in contents.skills_of(item):
        unmet: dict[SourcePlugin | None, list[str]] = {}
        for need in contents.reader.read(skill).needs:
            if not (contents.is_whole(need.plugin) and (need.called or item.is_plugin)):
                unmet.setdefault(need.plugin, []).append(need.use)
        for plugin, uses in unmet.items():
            warnings.append(
                f"{skill.name} {' and '.join(uses)}, which will not work without its plugin. "
                + _remedy(plan, contents, skill, plugin)
            )
    return warnings


def explain_plugin(plan: InstallPlan, contents: SourceContents, name: str) -> None:
    item = contents.items[name]
    title = plan.target.agent.title
    members = contents.skills_of(item)
    reasons = (
        f", because {skill.name} {need.use}"
        for skill in members
        for need in contents.reader.read(skill).needs
        if need.plugin == item.plugin
    )
    extent = "in part" if item in contents.parts else "whole"
    plan.notes.append(
        f"{name} is installed {extent}, as a plugin{next(reasons, '')}. "
        f"Its skills are called {item.name}:NAME, "
        f"and {title} loads them at its next start. --no-plugin installs them singly."
    )
    if plan.target.project:
        plan.notes.append(f"{title} loads a project's plugin once you trust the folder.")
    if twice := [other for other, skill in contents.fixed.items() if skill in members]:
        plan.warnings.append(
            f"The plugin {name} also holds skills that you have singly. To drop those, run: "
            + plan.target.command("remove", twice)
        )


def _remedy(
    plan: InstallPlan, contents: SourceContents, skill: SourceItem, plugin: SourcePlugin | None
) -> str:
    source, target = contents.origin.source, plan.target
    if not target.agent.loads_plugins:
        title = target.agent.title
        return f"{title} does not load Claude Code's plugins; use it in Claude Code instead."
    if plugin is None:
        return (
            "That plugin is not in this source. Unless you have it, add the plugin's own "
            "repository or top folder, or install it with /plugin install."
        )
    whole = contents.plugins.get(plugin)
    if whole and not skill.withheld and _is_readable(contents, whole):
        command = target.add_command(source, [contents.name_of(whole)])
        return f"To install the plugin instead, run: {command}"
    if plugin.marketplace:
        add = typed("claude", "plugin", "marketplace", "add", source.location)
        install = typed("claude", "plugin", "install", f"{plugin.name}@{plugin.marketplace}")
        return f"To install the plugin instead, run: {in_turn(add, install)}"
    return f"To use the plugin {plugin.name} instead, clone it and run claude --plugin-dir FOLDER."


def _folder_name(contents: SourceContents, plugin: SourceItem) -> str:
    """The plugin's own name, which it may take from one of its skills that is not installed."""
    holder = contents.items.get(plugin.name)
    is_free = holder in contents.skills_of(plugin) and plugin.name not in contents.fixed
    return plugin.name if is_free else contents.name_of(plugin)


def _is_readable(contents: SourceContents, item: SourceItem) -> bool:
    return all(map(contents.reader.can_read, (item, *contents.skills_of(item))))
