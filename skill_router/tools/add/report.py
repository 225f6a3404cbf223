"""A plan as a person reads it, in full or in summary, and as JSON."""

import textwrap
from collections import Counter
from typing import Any

from skill_router.base.terminal import counted, one_line
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.plan import review
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.editors.yamltext import as_yaml
from skill_router.tools.interaction import MANY
from skill_router.tools.output import Styled, say

_PAST_TENSE = {"add": "Added", "update": "Updated", "remove": "Removed"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_MANY_FILES = 200
_WIDTH = 100
# What runs, or what a person cannot see, is always listed in full. Other kinds are cut short.
_NEVER_CUT = ("hooks", "servers", "embedded command", "attached file", "hidden characters")
_SHOWN_OF_A_KIND = 10

_Places = dict[str, list[tuple[str, str]]]  # by a finding's detail: each skill and place with it


def show(plan: InstallPlan, *, in_detail: bool = False) -> None:
    """Print the changes, notes and warnings. A large plan is summarised unless asked."""
    is_summary = is_brief(plan) and not in_detail
    for name, dependants in plan.dependants.items():
        say(Styled(f"{name} is needed by: {', '.join(dependants)}", "yellow"))
    if is_summary:
        _summarise_changes(plan)
    else:
        for change in plan.changes:
            _show_change(change, plan.options.show)
            say()
        _show_manifest(plan)
    for note in dict.fromkeys(plan.notes):
        say(note)
    if is_summary:
        _summarise_findings(plan)
    elif plan.warnings:
        say(Styled("Warnings:", "bold"))
    for warning in dict.fromkeys(plan.warnings):
        say(Styled("  ! ", "yellow"), warning)
    if is_summary:
        say("This is a summary. --details lists every file, finding and difference.")


def is_brief(plan: InstallPlan) -> bool:
    if plan.options.details or plan.options.show:
        return False
    listed = sum(len(c.files or c.local.contents) for c in plan.changes if c.action != "update")
    return len(plan.changes) > MANY or listed > _MANY_FILES


def show_result(plan: InstallPlan) -> None:
    for action, done in _PAST_TENSE.items():
        if changes := [change for change in plan.changes if change.action == action]:
            names = ", ".join(change.name for change in changes)
            what = names if len(changes) <= MANY else _count_of(changes)
            say(Styled(done, "green"), f" {what} ({plan.target.folder})")
    if not plan.changes:
        say(f"{plan.target.folder} is up to date.")


def as_json(plans: list[InstallPlan]) -> dict[str, Any]:
    lists: dict[str, list[Any]] = {
        key: [] for key in ("skills", "manifest", "notes", "warnings", "new", "problems")
    }
    for plan in plans:
        lists["skills"] += [_change_as_json(plan, change) for change in plan.changes]
        for key, value in plan.entry_changes.items():
            lists["manifest"].append(
                {"file": plan.target.manifest, **key._asdict(), "value": value}
            )
        lists["notes"] += dict.fromkeys(plan.notes + plan.warnings)
        lists["warnings"] += dict.fromkeys(plan.warnings)
        for source, names in plan.available.items():
            lists["new"] += [{"source": source, "name": name} for name in names]
        lists["problems"] += plan.problems
    return {"applied": any(plan.is_applied for plan in plans), **lists}


def _change_as_json(plan: InstallPlan, change: SkillChange) -> dict[str, Any]:
    files = [
        {"path": path, "bytes": len(f.data), "sha256": f.sha256, "kind": review.kind_of(path, f)}
        for path, f in change.files.items()
    ]
    return {
        "name": change.name,
        "action": change.action,
        "folder": plan.target.path_of(change.name),
        "source": change.skill.origin.source.location,
        "commit": change.skill.origin.commit,
        "plugin": change.skill.is_plugin,
        "needed_by": change.needed_by,
        "dependants": plan.dependants.get(change.name, []),
        "files": files,
        "findings": [finding._asdict() for finding in review.findings(change.files)],
        "overwritten": change.overwritten,
        "kept": change.kept,
        "diff": _differences(change),
    }


def _show_change(change: SkillChange, full_text: bool) -> None:
    reason = f", needed by {change.needed_by}" if change.needed_by else ""
    heading = Styled(f"{change.action.title()} {change.name}", "bold")
    say(heading, f"  from {change.skill.origin}{reason}")
    if change.action == "remove":
        for path in change.local.contents:
            say(f"  {path}")
    else:
        _show_contents(change)
    for path in change.overwritten:
        say(Styled(f"  your edits to {path} will be lost", "red"))
    if change.kept:
        say(f"  your own files stay: {', '.join(change.kept)}")
    for line in map(review.visible, _differences(change)):
        style = _DIFF_STYLES.get(line[:1])
        say("  ", Styled(line, style) if style else line)
    for path, file in change.files.items():
        if full_text and review.is_text(path, file.data):
            say(Styled(f"  {path}:", "bold"))
            for line in review.lines_of(file.data):
                say("  | ", review.visible(line))


def _show_contents(change: SkillChange) -> None:
    if change.skill.is_plugin:
        description = "A plugin"
    elif change.skill.is_shared:
        description = "Files that other skills use"
    else:
        description = parse_skill(change.files["SKILL.md"].text).description
    say(Styled(f"  {one_line(description, 300)}", "dim"))
    for path, file in change.files.items():
        kind = review.kind_of(path, file)
        mark = f"  ({kind})" if kind else ""
        say(f"  {len(file.data):>9,} B  {path}", Styled(mark, "yellow"))
    for finding in review.findings(change.files):
        # Never cut short: the end of a long command is where one would hide something.
        detail = review.visible(finding.detail).replace("\n", "\n      ")
        say(Styled(f"  ! {finding.kind}", "yellow"), f" in {finding.place}: {detail}")


def _differences(change: SkillChange) -> list[str]:
    lines = []
    if change.action == "update":
        for path in sorted(change.local.contents | change.files):
            lines += review.diff(path, change.local.contents.get(path), change.files.get(path))
    return lines


def _show_manifest(plan: InstallPlan) -> None:
    if not plan.entry_changes:
        return
    say(Styled("Edit ", "bold"), plan.target.manifest)
    for key, value in plan.entry_changes.items():
        if value is None:
            say(f"  remove {one_line(str(key))}")
        else:
            say(f"  set {one_line(str(key))}")
            for line in as_yaml({key.name: value})[1:]:
                say(Styled(f"  {review.visible(line)}", "dim"))
    say()


def _summarise_changes(plan: InstallPlan) -> None:
    groups: dict[tuple[str, str], list[SkillChange]] = {}
    for change in plan.changes:
        groups.setdefault((change.action, str(change.skill.origin)), []).append(change)
    for (action, origin), changes in groups.items():
        say(Styled(f"{action.title()} {_count_of(changes)}", "bold"), f"  from {origin}")
        _say_wrapped(", ".join(change.name for change in changes), "  ")
        sizes = []
        for change in changes:
            sizes += [len(file.data) for file in change.files.values()]
        if sizes:
            say(Styled(f"  {counted(len(sizes), 'file')}, {sum(sizes):,} bytes", "dim"))
        say()
    if plan.entry_changes:
        actions: Counter[str] = Counter()
        for value in plan.entry_changes.values():
            action = "removed" if value is None else "set"
            actions[action] += 1
        done = ", ".join(f"{number:,} {action}" for action, number in actions.items())
        say(Styled("Edit ", "bold"), f"{plan.target.manifest} (entries: {done})")
        say()


def _count_of(changes: list[SkillChange]) -> str:
    nouns = Counter(change.skill.noun for change in changes)
    return " and ".join(counted(number, noun) for noun, number in nouns.items())


def _summarise_findings(plan: InstallPlan) -> None:
    """Start the warnings with what the review found in all the skills, by kind."""
    edits = []
    kinds: dict[str, _Places] = {}
    programs = []
    for change in plan.changes:
        edits += [f"{change.name}/{path}" for path in change.overwritten]
        for kind, place, detail in review.findings(change.files):
            kinds.setdefault(kind, {}).setdefault(detail, []).append((change.name, place))
        if any(review.kind_of(path, f) not in ("", "binary") for path, f in change.files.items()):
            programs.append(change.name)
    if edits or kinds or programs or plan.warnings:
        say(Styled("Warnings:", "bold"))
    for path in edits:
        say(Styled(f"  ! your edits to {path} will be lost", "red"))
    for kind, places in kinds.items():
        _show_kind(kind, places)
    if programs:
        say(Styled("  ! scripts or programs", "yellow"), f" in {counted(len(programs), 'skill')}")
        _say_wrapped(", ".join(programs), "      ")


def _show_kind(kind: str, by_detail: _Places) -> None:
    say(Styled(f"  ! {kind}", "yellow"), f" ({sum(map(len, by_detail.values())):,})")
    rest = []
    for number, (detail, places) in enumerate(by_detail.items()):
        if kind not in _NEVER_CUT:
            if number >= _SHOWN_OF_A_KIND:
                rest += places
                continue
            detail = one_line(detail, 160)
        where = "/".join(places[0]) if len(places) == 1 else _names(places)
        say(f"      {where}: ", review.visible(detail).replace("\n", "\n        "))
    if rest:
        _say_wrapped(f"and {len(rest):,} more, in {_names(rest)}", "      ")


def _names(places: list[tuple[str, str]]) -> str:
    return ", ".join(dict.fromkeys(name for name, _ in places))


def _say_wrapped(text: str, margin: str) -> None:
    for line in textwrap.wrap(text, _WIDTH, break_on_hyphens=False, break_long_words=False):
        say(margin, line)
