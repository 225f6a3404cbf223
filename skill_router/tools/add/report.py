"""A plan as a person reads it, in full or in summary, and as JSON."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from skill_router.base.terminal import Styled, counted, one_line
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.plan import review
from skill_router.tools.add.plan.entries import describe
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.editors.yamltext import as_yaml
from skill_router.tools.interaction import MANY

_PAST_TENSE = {"add": "Added", "update": "Updated", "remove": "Removed"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
Say = Callable[..., None]
_MANY_FILES = 200
_WIDTH = 100
# What runs, or what a person cannot see, is always listed in full. Other kinds are cut short.
_NEVER_CUT = frozenset(
    ("hooks", "servers", "embedded command", "attached file", "hidden characters")
)
_SHOWN_OF_A_KIND = 10


def show(plan: InstallPlan, *, in_detail: bool = False) -> None:
    """Print the changes, notes and warnings. A large plan is summarised unless asked."""
    say = plan.options.say
    is_summary = is_brief(plan) and not in_detail
    for name, dependants in plan.dependants.items():
        say(Styled(f"{name} is needed by: {', '.join(dependants)}", "yellow"))
    if is_summary:
        _summarise_changes(plan, say)
    else:
        for change in plan.changes:
            _show_change(change, say, plan.options.show)
            say()
        _show_manifest(plan, say)
    for note in dict.fromkeys(plan.notes):
        say(note)
    lines: list[tuple[str | Styled, ...]] = []
    if is_summary:
        _summarise_findings(plan, lambda *pieces: lines.append(pieces))
    lines += [(Styled("  ! ", "yellow"), warning) for warning in dict.fromkeys(plan.warnings)]
    if lines:
        say(Styled("Warnings:", "bold"))
    for pieces in lines:
        say(*pieces)
    if is_summary:
        say("This is a summary. --details lists every file, finding and difference.")


def show_result(plan: InstallPlan) -> None:
    for action, done in _PAST_TENSE.items():
        if changes := [change for change in plan.changes if change.action == action]:
            names = ", ".join(change.name for change in changes)
            what = names if len(changes) <= MANY else _count_of(changes)
            plan.options.say(Styled(done, "green"), f" {what} ({plan.target.folder})")
    if not plan.changes:
        plan.options.say(f"{plan.target.folder} is up to date.")


def _show_manifest(plan: InstallPlan, say: Say) -> None:
    if plan.manifest and plan.manifest.changes:
        say(Styled("Edit ", "bold"), plan.manifest.path)
        for key, value in plan.manifest.changes.items():
            fields = [] if value is None else as_yaml({key[1]: value})[1:]
            say(f"  {'remove' if value is None else 'set'} {one_line(describe(key))}")
            for line in fields:
                say(Styled(f"  {review.visible(line)}", "dim"))
        say()


def as_json(plans: list[InstallPlan], *, applied: bool) -> dict[str, Any]:
    return {
        "applied": applied,
        "skills": [_change_as_json(plan, change) for plan in plans for change in plan.changes],
        "manifest": [
            {"file": plan.manifest.path, "section": section, "name": name, "value": value}
            for plan in plans
            if plan.manifest
            for (section, name), value in plan.manifest.changes.items()
        ],
        "notes": [note for plan in plans for note in dict.fromkeys(plan.notes + plan.warnings)],
        "warnings": [warning for plan in plans for warning in dict.fromkeys(plan.warnings)],
        "new": [
            {"source": source, "name": name}
            for plan in plans
            for source, names in plan.available.items()
            for name in names
        ],
        "problems": [problem for plan in plans for problem in plan.problems],
    }


def _show_change(change: SkillChange, say: Say, full_text: bool) -> None:
    reason = f", needed by {change.needed_by}" if change.needed_by else ""
    heading = Styled(f"{change.action.title()} {change.name}", "bold")
    say(heading, f"  from {change.skill.origin}{reason}")
    if change.action == "remove":
        for path in change.local.contents:
            say(f"  {path}")
    else:
        _show_contents(change, say)
    for path in change.overwritten:
        say(Styled(f"  your edits to {path} will be lost", "red"))
    if change.kept:
        say(f"  your own files stay: {', '.join(change.kept)}")
    for line in _differences(change):
        style = _DIFF_STYLES.get(line[:1])
        say("  ", Styled(review.visible(line), style) if style else review.visible(line))
    for path, file in change.files.items() if full_text else ():
        if path.lower().endswith(".md") or not review.is_binary(file.data):
            say(Styled(f"  {path}:", "bold"))
            for line in review.lines_of(file.data):
                say("  | ", review.visible(line))


def _show_contents(change: SkillChange, say: Say) -> None:
    if change.skill.is_plugin:
        description = "A plugin"
    elif change.skill.is_shared:
        description = "Files that other skills use"
    else:
        description = parse_skill(change.files["SKILL.md"].text).description
    say(Styled(f"  {one_line(description, 300)}", "dim"))
    for path, file in change.files.items():
        kind = review.kind_of(path, file)
        say(f"  {len(file.data):>9,} B  {path}", Styled(kind and f"  ({kind})", "yellow"))
    for finding in review.findings(change.files):
        # Never cut short: the end of a long command is where one would hide something.
        detail = review.visible(finding.detail).replace("\n", "\n      ")
        say(Styled(f"  ! {finding.kind}", "yellow"), f" in {finding.place}: {detail}")


def _differences(change: SkillChange) -> list[str]:
    if change.action != "update":
        return []
    old, new = change.local.contents, change.files
    paths = sorted(old.keys() | new.keys())
    return [line for path in paths for line in review.diff(path, old.get(path), new.get(path))]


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
        "findings": [asdict(found) for found in review.findings(change.files)],
        "overwritten": change.overwritten,
        "kept": change.kept,
        "diff": _differences(change),
    }


def is_brief(plan: InstallPlan) -> bool:
    if plan.options.details or plan.options.show:
        return False
    listed = sum(len(c.files or c.local.contents) for c in plan.changes if c.action != "update")
    return len(plan.changes) > MANY or listed > _MANY_FILES


def _summarise_changes(plan: InstallPlan, say: Say) -> None:
    groups: dict[tuple[str, str], list[SkillChange]] = {}
    for change in plan.changes:
        groups.setdefault((change.action, str(change.skill.origin)), []).append(change)
    for (action, origin), changes in groups.items():
        say(Styled(f"{action.title()} {_count_of(changes)}", "bold"), f"  from {origin}")
        _say_wrapped(say, ", ".join(change.name for change in changes), "  ")
        if files := [pair for change in changes for pair in change.files.items()]:
            size = sum(len(file.data) for _, file in files)
            say(Styled(f"  {counted(len(files), 'file')}, {size:,} bytes", "dim"))
        say()
    if plan.manifest and plan.manifest.changes:
        actions = Counter("removed" if v is None else "set" for v in plan.manifest.changes.values())
        done = ", ".join(f"{number:,} {action}" for action, number in actions.items())
        say(Styled("Edit ", "bold"), f"{plan.manifest.path} (entries: {done})")
        say()


def _count_of(changes: list[SkillChange]) -> str:
    nouns = Counter(change.skill.noun for change in changes)
    return " and ".join(counted(number, noun) for noun, number in nouns.items())


def _summarise_findings(plan: InstallPlan, say: Say) -> None:
    """What the review found in all the skills, by kind."""
    kinds: dict[str, list[tuple[str, review.ReviewFinding]]] = {}
    programs = []
    for change in plan.changes:
        for path in change.overwritten:
            say(Styled(f"  ! your edits to {change.name}/{path} will be lost", "red"))
        for finding in review.findings(change.files):
            kinds.setdefault(finding.kind, []).append((change.name, finding))
        if any(review.kind_of(path, f) not in ("", "binary") for path, f in change.files.items()):
            programs.append(change.name)
    for kind, found in kinds.items():
        say(Styled(f"  ! {kind}", "yellow"), f" ({len(found):,})")
        _show_kind(say, kind, found)
    if programs:
        say(Styled("  ! scripts or programs", "yellow"), f" in {counted(len(programs), 'skill')}")
        _say_wrapped(say, ", ".join(programs), "      ")


def _show_kind(say: Say, kind: str, found: list[tuple[str, review.ReviewFinding]]) -> None:
    by_detail: dict[str, list[tuple[str, str]]] = {}
    for name, finding in found:
        by_detail.setdefault(finding.detail, []).append((name, finding.place))
    details = list(by_detail)
    shown = details if kind in _NEVER_CUT else details[:_SHOWN_OF_A_KIND]
    for detail in shown:
        places = by_detail[detail]
        where = "/".join(places[0]) if len(places) == 1 else _names(places)
        text = detail if kind in _NEVER_CUT else one_line(detail, 160)
        say(f"      {where}: ", review.visible(text).replace("\n", "\n        "))
    if rest := [place for detail in details[len(shown) :] for place in by_detail[detail]]:
        _say_wrapped(say, f"and {len(rest):,} more, in {_names(rest)}", "      ")


def _names(places: Iterable[tuple[str, str]]) -> str:
    return ", ".join(dict.fromkeys(name for name, _ in places))


def _say_wrapped(say: Say, text: str, margin: str) -> None:
    for line in textwrap.wrap(text, _WIDTH, break_on_hyphens=False, break_long_words=False):
        say(margin, line)
