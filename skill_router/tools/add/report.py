"""A plan as a person reads it, and as JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from skill_router.base.terminal import Styled, one_line
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add import summary
from skill_router.tools.add.plan import review
from skill_router.tools.add.plan.entries import describe
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.add.summary import Say
from skill_router.tools.editors.yamltext import as_yaml

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def show(plan: InstallPlan, say: Say, *, in_detail: bool, full_text: bool = False) -> None:
    """The changes, then the notes, then the warnings. A large plan is summarised unless asked."""
    is_brief = summary.is_large(plan) and not in_detail
    for name, dependants in plan.dependants.items():
        say(Styled(f"{name} is needed by: {', '.join(dict.fromkeys(dependants))}", "yellow"))
    if is_brief:
        summary.show_changes(plan, say)
    else:
        for change in plan.changes:
            _show_change(change, say, full_text)
            say()
        _show_manifest(plan, say)
    for note in dict.fromkeys(plan.notes):
        say(note)
    lines: list[tuple[str | Styled, ...]] = []
    if is_brief:
        summary.show_findings(plan, lambda *pieces: lines.append(pieces))
    lines += [(Styled("  ! ", "yellow"), warning) for warning in dict.fromkeys(plan.warnings)]
    if lines:
        say(Styled("Warnings:", "bold"))
    for pieces in lines:
        say(*pieces)
    if is_brief:
        say("This is a summary. --details lists every file, finding and difference.")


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
        description = "A whole plugin"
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
    new = {path: file.data for path, file in change.files.items()}
    old = change.local.contents
    paths = sorted(old.keys() | new.keys())
    return [line for path in paths for line in review.diff(path, old.get(path), new.get(path))]


def _change_as_json(plan: InstallPlan, change: SkillChange) -> dict[str, Any]:
    return {
        "name": change.name,
        "action": change.action,
        "folder": plan.target.path_of(change.name),
        "source": change.skill.origin.source.location,
        "commit": change.skill.origin.commit,
        "plugin": change.skill.is_plugin,
        "needed_by": change.needed_by,
        "dependants": list(dict.fromkeys(plan.dependants.get(change.name, []))),
        "files": [
            {
                "path": path,
                "bytes": len(f.data),
                "sha256": f.sha256,
                "kind": review.kind_of(path, f),
            }
            for path, f in change.files.items()
        ],
        "findings": [asdict(found) for found in review.findings(change.files)]
        if change.files
        else [],
        "overwritten": change.overwritten,
        "kept": change.kept,
        "diff": _differences(change),
    }
