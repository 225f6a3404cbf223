"""Which of a source's items `add` takes, and how much of each plugin that they need."""

from skill_router.base.errors import RouterError, UsageError
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.sources.items import INTERNAL, SourceItem, is_internal
from skill_router.tools.add.sources.plugins import EVERY_PART, programs
from skill_router.tools.interaction import MANY


def select(plan: InstallPlan, contents: SourceContents, words: list[str]) -> list[str]:
    """Return the names that the words choose. Settle in `contents` how each is installed."""
    options = plan.options
    installed = set(contents.fixed.values())
    chosen = contents.choose(words) if words else _published(plan, contents, installed)
    if options.no_plugin or not plan.target.agent.loads_plugins:
        chosen = contents.skills_of(*chosen)
    else:
        if options.plugin:
            chosen += [contents.plugins[i.plugin] for i in chosen if i.plugin in contents.plugins]
        contents.reader.read_ahead(chosen)
        _take_needed_plugins(contents, chosen)
    if options.new_name:
        _rename(plan, contents, chosen, options.new_name)
    if clashing := [item.folder for item in chosen if not contents.has_name(item)]:
        command = plan.target.add_command(contents.origin.source, [f"./{clashing[0]}"])
        message = (
            f"Left out, because another skill has the name: {', '.join(clashing)}. "
            f"To install one under a name of your choice: {command} --as NAME"
        )
        if words or len(clashing) == len(chosen):
            raise RouterError(message)
        plan.warnings.append(message)
    names = contents.names_of(chosen)
    if options.plugin:
        for name in names:
            contents.parts.pop(contents.items[name], None)
    else:
        _limit_plugins(contents, chosen, installed, takes_all=not words)
    return names


def _published(
    plan: InstallPlan, contents: SourceContents, installed: set[SourceItem]
) -> list[SourceItem]:
    """Return what the author means for everyone, and what has been added from here before."""
    skills = contents.everything()
    contents.reader.read_ahead([item for item in skills if not item.why_left])
    chosen = []
    left: dict[str, list[str]] = {}
    for item in skills:
        reason = "" if item in installed else item.why_left
        # A site's index does not show the front matter.
        is_from_site = contents.origin.source.kind == "site" and item not in installed
        if is_from_site and is_internal(contents.reader.read(item).skill):
            reason = INTERNAL
        if reason:
            left.setdefault(reason, []).append(contents.name_of(item))
        else:
            chosen.append(item)
    notes = []
    for reason, names in left.items():
        shown = ", ".join(names[:MANY])
        if len(names) > MANY:
            shown += f" and {len(names) - MANY:,} more"
        notes.append(f"Not installed on its own, being {reason}: {shown}. --skill NAME adds one.")
    if not chosen:
        raise RouterError(f"{contents.origin}: publishes no skill. {' '.join(notes)}")
    plan.notes += notes
    plan.warnings += contents.reader.skipped.values()
    return chosen


def _take_needed_plugins(contents: SourceContents, chosen: list[SourceItem]) -> None:
    """Give a folder to each plugin that is chosen or that a chosen skill needs."""
    pending = list(chosen) if contents.plugins else []
    seen = set()
    while pending:
        item = pending.pop()
        if item in seen or not contents.can_read(item):
            continue
        seen.add(item)
        if item.is_plugin and item.plugin not in contents.plugin_names:
            # It may take its own name from one of its skills that is not installed.
            holder = contents.items.get(item.name)
            is_free = holder in contents.skills_of(item) and item.name not in contents.fixed
            name = item.name if is_free else contents.name_of(item)
            contents.fix_names({name: item})
        pending += contents.dependencies(item) + contents.needed_plugins(item)


def _rename(
    plan: InstallPlan, contents: SourceContents, chosen: list[SourceItem], new_name: str
) -> None:
    names = set(map(contents.name_of, chosen))
    if len(names) != 1:
        raise UsageError(f"--as names one skill, not {len(names)}. Choose it with --skill.")
    item = contents.items[names.pop()]
    if item.own_name and not plan.target.agent.names_skills_by_folder:
        plan.warnings.append(
            f"{plan.target.agent.title} goes by the name in a skill's front matter, so it will "
            f"still call this one {item.own_name}. Edit that line to rename it there too."
        )
    contents.fix_names({new_name: item})


def _limit_plugins(
    contents: SourceContents, chosen: list[SourceItem], installed: set[SourceItem], takes_all: bool
) -> None:
    """Note in `contents` which parts of each plugin come. One that is installed loses none."""
    plugins = [item for item in contents.fixed.values() if item.is_plugin]
    needed = _needed_parts(contents, chosen) if plugins else {}
    for plugin in plugins:
        if plugin in installed and plugin not in contents.parts:
            continue
        parts = {*needed.get(plugin.name, ()), *contents.parts.get(plugin, ())}
        if parts and not (takes_all or plugin in chosen):
            contents.parts[plugin] = tuple(sorted(parts))
        elif plugin in installed or programs(contents.reader.read(plugin).files):
            contents.parts[plugin] = (EVERY_PART,)


def _needed_parts(contents: SourceContents, chosen: list[SourceItem]) -> dict[str, set[str]]:
    """Return the parts that are chosen, depended on or called, by the name of their plugin."""
    parts: dict[str, set[str]] = {}
    pending = contents.skills_of(*chosen)
    seen = set()
    while pending:
        skill = pending.pop()
        if skill in seen or skill.is_plugin or not contents.can_read(skill):
            continue
        seen.add(skill)
        if skill.plugin:
            parts.setdefault(skill.plugin.name, set()).add(skill.part)
        pending += contents.dependencies(skill)
        for need in contents.reader.read(skill).needs:
            if need.plugin and need.called:
                parts.setdefault(need.plugin.name, set()).add(need.called)
                if called := contents.resolve(f"{need.plugin.name}:{need.called}"):
                    pending.append(called)
    return parts
