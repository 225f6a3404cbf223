"""Plan, show, ask, apply: the steps that add, update and remove share."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from contextlib import nullcontext, redirect_stdout

from skill_router.base.errors import RouterError
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES
from skill_router.remote.net.addresses import Guard
from skill_router.tools.add import report
from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.plan import InstallOptions, InstallPlan
from skill_router.tools.add.plan.target import InstallTarget
from skill_router.tools.add.sources.fetch import Fetcher
from skill_router.tools.add.transaction import ChangedMeanwhile, commit, locked
from skill_router.tools.interaction import ask, has_terminal, require_yes
from skill_router.tools.output import Styled, print_json, say, warn
from skill_router.tools.setup.git import warn_if_ignored

_MAX_ATTEMPTS = 5

Planner = Callable[[InstallPlan, Fetcher, list[str]], None]
MakePlan = Callable[[InstallTarget], InstallPlan]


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
    planner: Planner,
    names: Mapping[InstallTarget, list[str]],
    options: InstallOptions,
    idle: str,
    guard: Guard | None = None,
) -> int:
    """Return the exit status. `idle` is what to say when there is nothing to do."""
    with Fetcher(guard) as fetcher:

        def make_plan(target: InstallTarget) -> InstallPlan:
            plan = InstallPlan(target, options)
            planner(plan, fetcher, names[target])
            plan.documents()  # a manifest that cannot be edited is refused before the question
            return plan

        may_write = not options.dry_run and (options.yes or has_terminal())
        plans = []
        for target in names:
            with locked(target) if may_write else nullcontext():
                plans.append(make_plan(target))
        try:
            # With --json, standard output is for the JSON alone.
            for_people = sys.stderr if options.json else sys.stdout
            with redirect_stdout(for_people):
                if not options.json or (may_write and not options.yes):
                    for plan in plans:
                        report.show(plan)
                return _finish(plans, make_plan, options, idle)
        finally:
            if options.json:
                print_json(report.as_json(plans))


def _finish(
    plans: list[InstallPlan], make_plan: MakePlan, options: InstallOptions, idle: str
) -> int:
    status = 0
    for plan in plans:
        for problem in plan.problems:
            warn(Styled("skill-router: ", "red"), problem)
            status = 1
    pending = [plan for plan in plans if not plan.is_empty()]
    if not pending:
        say("Nothing was changed." if status else idle)
    elif options.dry_run:
        say("This was a dry run. Nothing was changed.")
    else:
        if not options.yes:
            _confirm(pending, options)
        for plan in pending:
            report.show_result(_apply(plan, make_plan))
            plan.is_applied = True
            if plan.target.project and os.path.exists(plan.target.record):
                warn_if_ignored(plan.target.record)
        installed.refresh_index(options.host)
    return status


def _confirm(plans: list[InstallPlan], options: InstallOptions) -> None:
    changes = []
    for plan in plans:
        changes += plan.changes
    sys.stdout.flush()
    if has_terminal() and any(change.files for change in changes):
        warn("Your agent will follow these skills, with your shell. --show prints their text.")
    is_brief = any(map(report.is_brief, plans))
    question = "Go ahead (d shows the details)?" if is_brief else "Go ahead?"
    answer = ask(question)
    if is_brief and answer in ("d", "details"):
        for plan in plans:
            report.show(plan, in_detail=True)
        answer = ask("Go ahead?")
    require_yes(answer)
    names = ", ".join(change.name for change in changes if change.brings_programs)
    if names and not options.plugin:
        answer = ask(f"Let your agent start the hooks and servers of {names}?")
        require_yes(answer, "Nothing was changed. With --yes, all the rest goes ahead.")


def _apply(shown: InstallPlan, make_plan: MakePlan) -> InstallPlan:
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
                commit(plan)
                return plan
            except ChangedMeanwhile:
                if attempts == _MAX_ATTEMPTS:
                    raise
