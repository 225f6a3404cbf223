"""Plan, show, ask, apply: the steps that add, update and remove share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields

from skill_router.base.errors import RouterError
from skill_router.base.terminal import Styled, print_json, say, warn
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES
from skill_router.tools.add import report, summary
from skill_router.tools.add.apply.transaction import ChangedMeanwhile, locked
from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.changes import brings_programs
from skill_router.tools.add.plan.plan import InstallPlan
from skill_router.tools.add.plan.target import InstallTarget
from skill_router.tools.add.summary import Say
from skill_router.tools.interaction import MANY, ask, has_terminal, require_yes
from skill_router.tools.setup.git import warn_if_ignored

_PAST_TENSE = {"add": "Added", "update": "Updated", "remove": "Removed"}
_MAX_ATTEMPTS = 5

Planner = Callable[[InstallTarget], InstallPlan]


@dataclass(frozen=True)
class InstallOptions:
    host: str = DEFAULT_HOST
    project: bool = False
    force: bool = False
    yes: bool = False
    dry_run: bool = False
    json: bool = False
    details: bool = False
    show: bool = False
    plugin: bool = False

    @property
    def allows_programs(self) -> bool:
        """Whether a plan may hold new hooks and servers. Without --yes, they get a question."""
        return self.plugin or self.dry_run or not self.yes

    @classmethod
    def of(cls, args: Namespace) -> InstallOptions:
        return cls(**{f.name: getattr(args, f.name) for f in fields(cls) if f.name in args})


def add_options(parser: ArgumentParser, *, force: str, show: bool = True) -> None:
    def flag(*names: str, help: str) -> None:
        parser.add_argument(*names, action="store_true", help=help)

    parser.add_argument(
        "--host",
        choices=HOST_NAMES,
        default=DEFAULT_HOST,
        help="work on this agent's skills folder (default: %(default)s)",
    )
    flag("--project", help="work on this project's skills folder, not on your own")
    flag("-y", "--yes", help="answer the confirmation; needed without a terminal")
    flag("--dry-run", help="show what would happen and change nothing")
    flag("--force", help=force)
    flag("-v", "--details", "--verbose", help="list every file, even for many skills")
    if show:
        flag("--show", help="also print the whole text of every file")
        flag("--plugin", help="accept whole plugins, with their hooks and servers")
    flag("--json", help="print one JSON object")


def carry_out(
    targets: Sequence[InstallTarget], make_plan: Planner, options: InstallOptions, idle: str
) -> int:
    """Returns the exit status. `idle` is what to say when there is nothing to do."""
    tell = warn if options.json else say
    plans = _reviewed_plans(targets, make_plan, options, tell)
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
            _confirm(pending, options, tell)
            for plan in pending:
                _tell_result(_apply(plan, make_plan), tell)
                applied = True
                if plan.target.project and os.path.exists(plan.target.record):
                    warn_if_ignored(plan.target.record)
            installed.refresh_index(options.host)
    finally:
        if options.json:
            print_json(report.as_json(plans, applied=applied))
    return 1 if problems else 0


def _reviewed_plans(
    targets: Sequence[InstallTarget], make_plan: Planner, options: InstallOptions, tell: Say
) -> list[InstallPlan]:
    may_write = not options.dry_run and (options.yes or has_terminal())
    plans = []
    for target in targets:
        with locked(target) if may_write else nullcontext():
            plans.append(make_plan(target))
        plans[-1].documents()  # a manifest that cannot be edited is refused before the question
    if not options.json or (may_write and not options.yes):
        for plan in plans:
            in_detail = options.details or options.show
            report.show(plan, tell, in_detail=in_detail, full_text=options.show)
    return plans


def _confirm(plans: list[InstallPlan], options: InstallOptions, tell: Say) -> None:
    if options.yes:
        return
    sys.stdout.flush()
    if has_terminal() and any(change.files for plan in plans for change in plan.changes):
        warn("Your agent will follow these skills, with your shell. --show prints their text.")
    is_brief = any(map(summary.is_large, plans)) and not (options.details or options.show)
    answer = ask("Go ahead (d shows the details)?" if is_brief else "Go ahead?")
    if is_brief and answer in ("d", "details"):
        for plan in plans:
            report.show(plan, tell, in_detail=True)
        answer = ask("Go ahead?")
    require_yes(answer)
    if not options.plugin:
        _confirm_programs(plans)


def _confirm_programs(plans: list[InstallPlan]) -> None:
    names = [change.name for plan in plans for change in plan.changes if brings_programs(change)]
    if names:
        question = f"Let your agent start the hooks and servers of {', '.join(names)}?"
        require_yes(ask(question), "Nothing was changed. With --yes, all the rest goes ahead.")


def _apply(shown: InstallPlan, make_plan: Planner) -> InstallPlan:
    """Plan again on whatever is there now and carry that out, if it is still what was agreed.

    The lock is not held while the user thinks, and an editor does not take it at all.
    """
    agreed = {change.name: change for change in shown.changes}
    attempts = 0
    with locked(shown.target):
        while True:
            plan = make_plan(shown.target)
            is_agreed = all(change == agreed.get(change.name) for change in plan.changes)
            if plan.problems != shown.problems or not is_agreed:
                raise RouterError(
                    f"{plan.target.folder} has changed since the review, so nothing was done. "
                    "Run this again."
                )
            attempts += 1
            try:
                plan.apply()
                return plan
            except ChangedMeanwhile:
                if attempts == _MAX_ATTEMPTS:
                    raise


def _tell_result(plan: InstallPlan, tell: Say) -> None:
    for action, done in _PAST_TENSE.items():
        if changes := [change for change in plan.changes if change.action == action]:
            names = ", ".join(change.name for change in changes)
            what = names if len(changes) <= MANY else summary.count_of(changes)
            tell(Styled(done, "green"), f" {what} ({plan.target.folder})")
    if not plan.changes:
        tell(f"{plan.target.folder} is up to date.")
