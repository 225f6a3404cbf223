"""`skill-router update`: bring added skills up to date with their sources."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.planners import plan_update
from skill_router.tools.add.procedure import InstallOptions, add_options, carry_out
from skill_router.tools.add.sources.fetch import Fetcher

EXAMPLES = [
    "skill-router update --dry-run",
    "skill-router update",
    "skill-router update rds-postgres --force",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a skill, a glob or a source; default: all that add installed",
    )
    add_options(parser, force="overwrite local edits")


def run(args: Namespace) -> int:
    names = installed.locate(args.names, args.host, args.project)
    options = InstallOptions.of(args)
    with Fetcher() as fetcher:
        return carry_out(
            list(names),
            lambda target: plan_update(
                target,
                fetcher,
                names[target],
                force=args.force,
                allows_programs=options.allows_programs,
            ),
            options,
            "Everything is up to date." if names else "Nothing has been installed by add.",
        )
