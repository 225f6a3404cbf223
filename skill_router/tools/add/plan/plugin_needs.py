"""Which plugins must be installed whole for the chosen skills to work, and what breaks if not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skill_router.base.errors import RouterError
from skill_router.base.program import in_turn, typed
from skill_router.tools.add.plan.contents import SourceContents, part_name
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.sources.items import SourceItem, SourcePlugin
from skill_router.tools.add.sources.outside import COPIES
from skill_router.tools.add.sources.plugins import calls_in, plugin_variable
from skill_router.tools.add.sources.tree import FileContent, is_within


class _Need(NamedTuple):
    use: str  # what the skill does that only a plugin can answer
    plugin: SourcePlugin | None  # None if the source does not have it
    called: str = ""  # the part that it calls, which works from outside the plugin too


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
        for need in _needs(contents, skill):
            if need.plugin and need.called:
                parts.add((need.plugin.name, need.called))
                if called := contents.resolve(f"{need.plugin.name}:{need.called}"):
                    pending.append(called)
    return parts


def needed_plugins(contents: SourceContents, item: SourceItem) -> list[SourceItem]:
    plugins = contents.plugins
    skills = [skill for skill in contents.skills_of(item) if plugins and not skill.withheld]
    needs = [need for skill in skills for need in _needs(contents, skill)]
    return [plugins[need.plugin] for need in needs if need.plugin in plugins]


def breakage(plan: InstallPlan, contents: SourceContents, item: SourceItem) -> list[str]:
    """Warnings that say what will not work once the item is installed, and what to do instead."""
    warnings = []
    for skill in contents.skills_of(item):
        unmet: dict[SourcePlugin | None, list[str]] = {}
        for need in _needs(contents, skill):
            if not (contents.is_whole(need.plugin) and (need.called or item.is_plugin)):
                unmet.setdefault(need.plugin, []).append(need.use)
        for plugin, uses in unmet.items():
            warnings.append(
                f"{skill.name} {' and '.join(uses)}, which will not work without its plugin. "
                + _remedy(plan, contents, skill, plugin)
            )
    return warnings


def reasons_for(contents: SourceContents, plugin: SourceItem) -> str:
    """An example of why the plugin is installed whole; "" if its own skills give none."""
    for skill in contents.skills_of(plugin):
        for need in _needs(contents, skill):
            if need.plugin == plugin.plugin:
                return f"{skill.name} {need.use}"
    return ""


def _needs(contents: SourceContents, skill: SourceItem) -> list[_Need]:
    found = contents.reader.read(skill)
    # What it only carries, for other skills or as a copy, is no reason to install a plugin.
    own = ["SKILL.md"] if skill.is_home else found.files
    files = {p: file for p, file in found.files.items() if p in own and not is_within(p, COPIES)}
    needs = [_Need(f"uses {path}", skill.plugin) for path in found.plugin_programs[:1]]
    if variable := plugin_variable(files):
        needs.append(_Need(f"uses {variable}", skill.plugin))
    needs += [_Need(f"starts the subagent {a}", skill.plugin, a) for a in found.plugin_agents]
    return needs + _called_parts(contents, files)


def _called_parts(contents: SourceContents, files: dict[str, FileContent]) -> list[_Need]:
    calls = calls_in(files)
    plugins = {
        item.plugin.name: item.plugin for item in contents.reader.items if calls and item.plugin
    }
    needs = []
    for (name, part), is_called_a_skill in calls.items():
        if name in plugins and part in plugins[name].parts:
            needs.append(_Need(f"calls {name}:{part}", plugins[name], called=part))
        elif is_called_a_skill or ("-" in part and part in contents.items):
            needs.append(_Need(f"calls {name}:{part}", None, called=part))
    return needs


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
    try:
        for part in (item, *contents.skills_of(item)):
            contents.reader.read(part)
    except RouterError:
        return False
    return True
