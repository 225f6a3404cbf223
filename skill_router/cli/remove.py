"""`skill-router remove`: take out skills that `add` installed, and nothing else."""

from argparse import ArgumentParser, Namespace

from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.plan import InstallOptions
from skill_router.tools.add.plan.planners import plan_remove
from skill_router.tools.add.procedure import add_options, carry_out

EXAMPLES = [
    "skill-router remove rds-postgres",
    "skill-router remove pdf docx --project --yes",
    "skill-router remove 'aws-*'",
    "skill-router remove owner/repo",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help="a skill that add installed, a glob such as 'aws-*', or a source",
    )
    add_options(
        parser, force="remove a skill despite local edits or a hook that needs it", show=False
    )


def run(args: Namespace) -> int:
    names = installed.locate(args.names, args.host, args.project)
    return carry_out(plan_remove, names, InstallOptions.of(args), "There is nothing to remove.")
