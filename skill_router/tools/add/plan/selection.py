"""Which of a source's items `add` takes, and what it says of those that it leaves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from skill_router.base.errors import RouterError, UsageError
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.plan.plugin_needs import needed_parts, with_needed_plugins
from skill_router.tools.add.plugin_parts import EVERY_PART, data_of, programs
from skill_router.tools.add.sources.items import INTERNAL, SourceItem, is_internal
from skill_router.tools.interaction import MANY

_COPY = "a copy of another skill"


@dataclass(frozen=True)
class AddSelection:
    words: Sequence[str] = ()  # with none, all that the source publishes
    new_name: str = ""
    allows_plugins: bool = True
    whole_plugins: bool = False  # with their hooks and servers

    def __post_init__(self) -> None:
        if self.whole_plugins and not self.allows_plugins:
            raise UsageError("--plugin and --no-plugin contradict each other. Give one.")


def select(
    plan: InstallPlan, contents: SourceContents, selection: AddSelection
) -> tuple[SourceContents, list[str]]:
    """The contents under their final names, and the names to install."""
    chosen = contents.choose(selection.words) if selection.words else _published(plan, contents)
    installed = set(contents.fixed.values())
    if selection.allows_plugins and plan.target.loads_plugins:
        if selection.whole_plugins:
            chosen += _plugins_of(contents, chosen)
        contents.reader.read_ahead(chosen)
        contents = with_needed_plugins(contents, chosen)
    else:
        chosen = [skill for item in chosen for skill in contents.skills_of(item)]
    if selection.new_name:
        contents = _renamed(plan, contents, chosen, selection.new_name)
    if nameless := [item for item in chosen if not contents.has_name(item)]:
        if len(nameless) == len(chosen) or selection.words:
            raise RouterError(_clash(plan, contents, nameless))
        plan.warnings.append(_clash(plan, contents, nameless))
    names = list(dict.fromkeys(map(contents.name_of, filter(contents.has_name, chosen))))
    if selection.whole_plugins:
        for name in names:
            contents.parts.pop(contents.items[name], None)
    else:
        _limit_plugins(contents, chosen, installed, takes_all=not selection.words)
    return contents, names


def _plugins_of(contents: SourceContents, chosen: list[SourceItem]) -> list[SourceItem]:
    plugins = {item.plugin for item in chosen}
    return [item for item in contents.reader.items if item.is_plugin and item.plugin in plugins]


def _renamed(
    plan: InstallPlan, contents: SourceContents, chosen: list[SourceItem], new_name: str
) -> SourceContents:
    names = list(dict.fromkeys(map(contents.name_of, chosen)))
    if len(names) != 1:
        raise UsageError(f"--as names one skill, not {len(names)}. Choose it with --skill.")
    item = contents.items[names[0]]
    if item.own_name and not plan.target.names_skills_by_folder:
        plan.warnings.append(
            f"{plan.target.title} goes by the name in a skill's front matter, so it will still "
            f"call this one {item.own_name}. Edit that line to rename it there too."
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
        elif plugin in installed or programs(data_of(contents.reader.read(plugin).files)):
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


def remember_skills(plan: InstallPlan, contents: SourceContents) -> None:
    """Record what the source has now, so that `update` can tell what is new."""
    published = [i.name for i in contents.reader.items if i.is_skill and not i.withheld]
    plan.record.seen[contents.origin.source.location] = sorted(set(published))


def _published(plan: InstallPlan, contents: SourceContents) -> list[SourceItem]:
    """What the author means for everyone, and whatever else has been added from here before."""
    skills = contents.everything()
    contents.reader.read_ahead([item for item in skills if not (item.withheld or item.is_copy)])
    installed = set(contents.fixed.values())
    chosen = []
    left: dict[str, list[SourceItem]] = {}
    for item in skills:
        if item not in installed and (reason := _why_left(contents, item)):
            left.setdefault(reason, []).append(item)
        else:
            chosen.append(item)
    notes = [_left_out(contents, reason, items) for reason, items in left.items()]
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


def _left_out(contents: SourceContents, reason: str, items: list[SourceItem]) -> str:
    names = ", ".join(map(contents.name_of, items[:MANY]))
    more = f" and {len(items) - MANY:,} more" if items[MANY:] else ""
    return f"Not installed on its own, being {reason}: {names}{more}. --skill NAME adds one."


def _clash(plan: InstallPlan, contents: SourceContents, items: list[SourceItem]) -> str:
    first = items[0]
    command = plan.target.add_command(contents.origin.source, [f"./{first.folder}"])
    folders = ", ".join(item.folder for item in items)
    return (
        f"Left out, because another skill has the name: {folders}. "
        f"To install one under a name of your choice: {command} --as NAME"
    )
