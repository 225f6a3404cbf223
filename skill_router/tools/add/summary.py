"""A large plan in a few lines, with all that needs attention together at the end."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable

from skill_router.base.terminal import Styled, counted, one_line
from skill_router.tools.add.plan import review
from skill_router.tools.add.plan.plan import InstallPlan, SkillChange
from skill_router.tools.interaction import MANY

Say = Callable[..., None]
_MANY_FILES = 200
_WIDTH = 100
# What runs, or what a person cannot see, is always listed in full. Other kinds are cut short.
_NEVER_CUT = frozenset(
    ("hooks", "servers", "embedded command", "attached file", "hidden characters")
)
_SHOWN_OF_A_KIND = 10


def is_large(plan: InstallPlan) -> bool:
    listed = sum(len(c.files or c.local.contents) for c in plan.changes if c.action != "update")
    return len(plan.changes) > MANY or listed > _MANY_FILES


def show_changes(plan: InstallPlan, say: Say) -> None:
    groups: dict[tuple[str, str], list[SkillChange]] = {}
    for change in plan.changes:
        groups.setdefault((change.action, str(change.skill.origin)), []).append(change)
    for (action, origin), changes in groups.items():
        say(Styled(f"{action.title()} {count_of(changes)}", "bold"), f"  from {origin}")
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


def count_of(changes: list[SkillChange]) -> str:
    nouns = Counter(change.skill.noun for change in changes)
    return " and ".join(counted(number, noun) for noun, number in nouns.items())


def show_findings(plan: InstallPlan, say: Say) -> None:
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
