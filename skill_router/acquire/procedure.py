"""Plan, show, ask, apply: the steps that add, update and remove share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields

from skill_router.acquire import installed, report
from skill_router.acquire.plan import InstallPlan
from skill_router.acquire.target import InstallTarget
from skill_router.acquire.transaction import locked
from skill_router.base.errors import RouterError
from skill_router.base.terminal import Styled, print_json, say, warn

_PAST_TENSE = {"add": "Added", "update": "Updated", "remove": "Removed"}


@dataclass(frozen=True)
class InstallOptions:
    yes: bool = False
    dry_run: bool = False
    json: bool = False
    show: bool = False

    @classmethod
    def of(cls, args: Namespace) -> InstallOptions:
        return cls(*(getattr(args, option.name, False) for option in fields(cls)))


def add_options(parser: ArgumentParser, *, force: str, show: bool = True) -> None:
    def flag(*names: str, help: str) -> None:
        parser.add_argument(*names, action="store_true", help=help)

    flag("--project", help="work on this project's .claude/skills, not on your own skills")
    flag("-y", "--yes", help="answer the confirmation; needed without a terminal")
    flag("--dry-run", help="show what would happen and change nothing")
    flag("--force", help=force)
    if show:
        flag("--show", help="also print the whole text of every file")
    flag("--json", help="print one JSON object")


def carry_out(
    targets: Sequence[InstallTarget],
    make_plan: Callable[[InstallTarget], InstallPlan],
    options: InstallOptions,
    idle: str,
) -> int:
    """`idle` is what to say when there is nothing to do. Returns the exit status."""
    tell = warn if options.json else say
    may_write = not options.dry_run and (options.yes or _has_terminal())
    plans = []
    for target in targets:
        with locked(target) if may_write else nullcontext():
            plans.append(make_plan(target))
        plans[-1].documents()  # a manifest that cannot be edited is refused before the question
    for plan in plans:
        if not options.json or (may_write and not options.yes):
            report.show(plan, tell, full_text=options.show)
    pending = [plan for plan in plans if not plan.is_empty()]
    problems = [problem for plan in plans for problem in plan.problems]
    for problem in problems:
        warn(Styled("skill-router: ", "red"), problem)
    applied = False
    try:
        if not pending:
            tell("Nothing was changed." if problems else idle)
        elif options.dry_run:
            tell("This was a dry run. Nothing was changed.")
        else:
            _confirm(pending, options)
            for plan in pending:
                _apply(plan, make_plan, tell)
                applied = True
            installed.refresh_index()
    finally:
        if options.json:
            print_json(report.as_json(plans, applied=applied))
    return 1 if problems else 0


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _confirm(plans: list[InstallPlan], options: InstallOptions) -> None:
    if options.yes:
        return
    if not _has_terminal():
        raise RouterError("Nothing was changed: there is no terminal to ask on. --yes answers.")
    sys.stdout.flush()
    if any(step.files for plan in plans for step in plan.steps):
        warn("Your agent will follow these skills, with your shell. --show prints their text.")
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise RouterError("Nothing was changed.")


def _apply(
    shown: InstallPlan, make_plan: Callable[[InstallTarget], InstallPlan], tell: report.Say
) -> None:
    # The lock is not held while the user thinks, so plan again on whatever is there now.
    with locked(shown.target):
        plan = make_plan(shown.target)
        agreed = {step.name: step for step in shown.steps}
        if plan.problems != shown.problems or any(s != agreed.get(s.name) for s in plan.steps):
            raise RouterError(
                f"{plan.target.folder} has changed since the review, so nothing was done. "
                "Run this again."
            )
        plan.apply()
    for action, done in _PAST_TENSE.items():
        if names := [step.name for step in plan.steps if step.action == action]:
            tell(Styled(done, "green"), f" {', '.join(names)} ({plan.target.folder})")
    if not plan.steps:
        tell(f"{plan.target.folder} is up to date.")
