"""`skill-router update`: bring added skills up to date with their sources."""

from argparse import ArgumentParser, Namespace

from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.plan import InstallOptions
from skill_router.tools.add.plan.planners import plan_update
from skill_router.tools.add.procedure import add_options, carry_out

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
    idle = "Everything is up to date." if names else "Nothing has been installed by add."
    return carry_out(plan_update, names, InstallOptions.of(args), idle)
