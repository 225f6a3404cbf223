"""Only the help of `hook`: `main` starts the hook itself, without argparse."""

from argparse import ArgumentParser, Namespace

from skill_router.cli.options import add_host_option
from skill_router.hook import process

EXAMPLES = ["""echo '{"prompt": "use rds-postgres"}' | skill-router hook"""]


def configure(parser: ArgumentParser) -> None:
    add_host_option(parser)


def run(args: Namespace) -> int:
    return process.main(["--host", args.host])
