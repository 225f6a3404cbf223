"""Which of a source's items `add` takes, and what it says of those that it leaves."""

from __future__ import annotations

from collections.abc import Sequence

from skill_router.base.errors import RouterError, UsageError
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.plan.plugin_needs import needed_parts, with_needed_plugins
from skill_router.tools.add.sources.items import INTERNAL, SourceItem, is_internal
from skill_router.tools.add.sources.plugins import EVERY_PART, programs
from skill_router.tools.interaction import MANY

_COPY = "a copy of another skill"


def select(
    plan: InstallPlan, contents: SourceContents, words: Sequence[str]
) -> tuple[SourceContents, list[str]]:
    """Return the contents under their final names, and the names that the words choose."""
    options = plan.options
    chosen = contents.choose(words) if words else _published(plan, contents)
    installed = set(contents.fixed.values())
    if options.no_plugin or not plan.target.agent.loads_plugins:
        chosen = [skill for item in chosen for skill in contents.skills_of(item)]
    else:
        if options.plugin:
            chosen += [contents.plugins[i.plugin] for i in chosen if i.plugin in contents.plugins]
        contents.reader.read_ahead(chosen)
        contents = with_needed_plugins(contents, chosen)
    if options.new_name:
        contents = _renamed(plan, contents, chosen, options.new_name)
    _note_clash(plan, contents, chosen, is_named=bool(words))
    names = list(dict.fromkeys(map(contents.name_of, filter(contents.has_name, chosen))))
    if options.plugin:
        for name in names:
            contents.parts.pop(contents.items[name], None)
    else:
        _limit_plugins(contents, chosen, installed, takes_all=not words)
    return contents, names


def _renamed(
    plan: InstallPlan, contents: SourceContents, chosen: list[SourceItem], new_name: str
) -> SourceContents:
    names = list(dict.fromkeys(map(contents.name_of, chosen)))
    if len(names) != 1:
        raise UsageError(f"--as names one skill, not {len(names)}. Choose it with --skill.")
    item = contents.items[names[0]]
    if item.own_name and not plan.target.agent.names_skills_by_folder:
        plan.warnings.append(
            f"{plan.target.agent.title} goes by the name in a skill's front matter, so it will "
            f"still call this one {item.own_name}. Edit that line to rename it there too."
        )
    return contents.with_names({new_name: item})


def _limit_plugins(
    contents: SourceContents,
    chosen: list[SourceItem],
    installed: set[SourceItem],
    *,
    takes_all: bool,
) -> None:
    """Note in `contents` which parts of each plugin come. One that is installed loses none."""
    plugins = [item for item in contents.fixed.values() if item.is_plugin]
    needed = needed_parts(contents, chosen) if plugins else set()
    for plugin in plugins:
        if plugin in installed and plugin not in contents.parts:
            continue
        parts = {part for owner, part in needed if owner == plugin.name}
        parts.update(contents.parts.get(plugin, ()))
        if parts and not (takes_all or plugin in chosen):
            contents.parts[plugin] = tuple(sorted(parts))
        elif plugin in installed or programs(contents.reader.read(plugin).files):
            contents.parts[plugin] = (EVERY_PART,)


def note_new_skills(plan: InstallPlan, contents: SourceContents) -> None:
    """Name the skills that the source has gained since it was last recorded."""
    source = contents.origin.source
    seen = plan.seen_before.get(source.location)
    new = [
        item
        for item in contents.skills()
        if not (item.withheld or item.is_copy or item.name in (seen or ()))
        and contents.name_of(item) not in plan.record.skills
    ]
    if not new:
        return
    words = [contents.name_of(item) for item in new]
    plan.available.setdefault(source.location, []).extend(words)
    # A record of the first release does not say which skills were passed over then.
    heading = "New in" if seen is not None else "Not installed, and possibly new, in"
    command = plan.target.add_command(source, words if len(words) <= 3 else ["NAME"])
    plan.notes.append(f"{heading} {source.location}: {', '.join(words)}. To install: {command}")


def _published(plan: InstallPlan, contents: SourceContents) -> list[SourceItem]:
    """What the author means for everyone, and whatever else has been added from here before."""
    skills = contents.everything()
    contents.reader.read_ahead([item for item in skills if not (item.withheld or item.is_copy)])
    installed = set(contents.fixed.values())
    chosen = []
    left: dict[str, list[str]] = {}
    for item in skills:
        if item not in installed and (reason := _why_left(contents, item)):
            left.setdefault(reason, []).append(contents.name_of(item))
        else:
            chosen.append(item)
    notes = []
    for reason, names in left.items():
        more = f" and {len(names) - MANY:,} more" if names[MANY:] else ""
        shown = ", ".join(names[:MANY]) + more
        notes.append(f"Not installed on its own, being {reason}: {shown}. --skill NAME adds one.")
    if not chosen:
        raise RouterError(f"{contents.origin}: publishes no skill. {' '.join(notes)}")
    plan.notes += notes
    plan.warnings += contents.reader.skipped.values()
    return chosen


def _why_left(contents: SourceContents, item: SourceItem) -> str:
    if item.withheld or item.is_copy:
        return item.withheld or _COPY
    # A site's index does not show the front matter.
    is_from_site = contents.origin.source.kind == "site"
    return INTERNAL if is_from_site and is_internal(contents.reader.read(item).skill) else ""


def _note_clash(
    plan: InstallPlan, contents: SourceContents, chosen: list[SourceItem], *, is_named: bool
) -> None:
    folders = [item.folder for item in chosen if not contents.has_name(item)]
    if not folders:
        return
    command = plan.target.add_command(contents.origin.source, [f"./{folders[0]}"])
    message = (
        f"Left out, because another skill has the name: {', '.join(folders)}. "
        f"To install one under a name of your choice: {command} --as NAME"
    )
    if is_named or len(folders) == len(chosen):
        raise RouterError(message)
    plan.warnings.append(message)
