"""A plan as a person reads it, and as JSON."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from skill_router.acquire import review
from skill_router.acquire.entries import describe
from skill_router.acquire.plan import InstallPlan, SkillChange
from skill_router.base import textfile
from skill_router.base.terminal import Styled, one_line
from skill_router.base.yamltext import as_yaml
from skill_router.catalog.skill_file import parse_skill

Say = Callable[..., None]
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def show(plan: InstallPlan, say: Say, *, full_text: bool) -> None:
    for name, dependants in plan.dependants.items():
        say(Styled(f"{name} is needed by: {', '.join(dependants)}", "yellow"))
    for step in plan.steps:
        _show_step(step, say, full_text)
        say()
    if plan.manifest and plan.manifest.changes:
        say(Styled("Edit ", "bold"), plan.manifest.path)
        for key, value in plan.manifest.changes.items():
            fields = [] if value is None else as_yaml({key[1]: value})[1:]
            say(f"  {'remove' if value is None else 'set'} {one_line(describe(key))}")
            for line in fields:
                say(Styled(f"  {review.visible(line)}", "dim"))
        say()
    for note in plan.notes:
        say(note)


def as_json(plans: list[InstallPlan], *, applied: bool) -> dict[str, Any]:
    return {
        "applied": applied,
        "skills": [_step_as_json(plan, step) for plan in plans for step in plan.steps],
        "manifest": [
            {"file": plan.manifest.path, "section": section, "name": name, "value": value}
            for plan in plans
            if plan.manifest
            for (section, name), value in plan.manifest.changes.items()
        ],
        "notes": [note for plan in plans for note in plan.notes],
        "problems": [problem for plan in plans for problem in plan.problems],
    }


def _show_step(step: SkillChange, say: Say, full_text: bool) -> None:
    reason = f", needed by {step.needed_by}" if step.needed_by else ""
    heading = Styled(f"{step.action.title()} {step.name}", "bold")
    say(heading, f"  from {step.skill.origin}{reason}")
    if step.action == "remove":
        for path in step.local.contents:
            say(f"  {path}")
    else:
        _show_contents(step, say)
    for path in step.overwritten:
        say(Styled(f"  your edits to {path} will be lost", "red"))
    if step.kept:
        say(f"  your own files stay: {', '.join(step.kept)}")
    for line in _changes(step):
        style = _DIFF_STYLES.get(line[:1])
        say("  ", Styled(review.visible(line), style) if style else review.visible(line))
    for path, file in step.files.items() if full_text else ():
        if path.lower().endswith(".md") or not review.is_binary(file.data):
            say(Styled(f"  {path}:", "bold"))
            for line in review.lines_of(file.data):
                say("  | ", review.visible(line))


def _show_contents(step: SkillChange, say: Say) -> None:
    description = parse_skill(textfile.decode(step.files["SKILL.md"].data)).description
    say(Styled(f"  {one_line(description, 300)}", "dim"))
    for path, file in step.files.items():
        kind = review.kind_of(path, file)
        say(f"  {len(file.data):>9,} B  {path}", Styled(kind and f"  ({kind})", "yellow"))
    for finding in review.findings(step.files):
        # Never cut short: the end of a long command is where one would hide something.
        detail = review.visible(finding.detail).replace("\n", "\n      ")
        say(Styled(f"  ! {finding.kind}", "yellow"), f" in {finding.place}: {detail}")


def _changes(step: SkillChange) -> list[str]:
    if step.action != "update":
        return []
    new = {path: file.data for path, file in step.files.items()}
    old = step.local.contents
    paths = sorted(old.keys() | new.keys())
    return [line for path in paths for line in review.diff(path, old.get(path), new.get(path))]


def _step_as_json(plan: InstallPlan, step: SkillChange) -> dict[str, Any]:
    return {
        "name": step.name,
        "action": step.action,
        "folder": plan.target.path_of(step.name),
        "source": step.skill.origin.source.location,
        "commit": step.skill.origin.commit,
        "needed_by": step.needed_by,
        "dependants": plan.dependants.get(step.name, []),
        "files": [
            {
                "path": path,
                "bytes": len(f.data),
                "sha256": f.sha256,
                "kind": review.kind_of(path, f),
            }
            for path, f in step.files.items()
        ],
        "findings": [asdict(found) for found in review.findings(step.files)] if step.files else [],
        "overwritten": step.overwritten,
        "kept": step.kept,
        "diff": _changes(step),
    }
