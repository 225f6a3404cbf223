"""Options that several commands share."""

from argparse import ArgumentParser, Namespace

from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.model import WaitLimits
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES


def add_host_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", choices=HOST_NAMES, default=DEFAULT_HOST, help="default: %(default)s"
    )


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_project_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--project", action="store_true", help="in this project's manifest instead of your own"
    )


def add_library_options(parser: ArgumentParser) -> None:
    add_host_option(parser)
    parser.add_argument(
        "--starter", action="store_true", help="use the starter library instead of your skills"
    )


def library_from(args: Namespace, limits: WaitLimits | None = None) -> Library:
    return open_library(host=args.host, starter=args.starter, limits=limits)
