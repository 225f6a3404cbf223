"""Every problem at once, each with its file and line."""

import os
from argparse import ArgumentParser, Namespace

from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_json_option, add_library_options, library_from
from skill_router.core.settings import read_settings
from skill_router.tools.output import Styled, print_json, say
from skill_router.tools.validate.validation import library_problems, problems_at

EXAMPLES = [
    "skill-router validate",
    "skill-router validate --strict --json",
    "skill-router validate team-skills/manifest.yaml",
]
_COLOURS = {"error": "red", "warning": "yellow"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="check only this manifest, with the skills beside it, or this folder",
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="also judge how descriptions are written, and exit 1 on warnings",
    )
    add_library_options(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    catalog = library_from(args).catalog
    if args.paths:
        problems = problems_at(args.paths, catalog.layout, strict=args.strict)
        checked = ", ".join(args.paths)
    else:
        problems = [] if args.starter else read_settings()[1]
        problems = problems + library_problems(catalog, strict=args.strict)
        manifests = [place for place in catalog.layout.manifests if os.path.exists(place.path)]
        checked = (
            f"{counted(len(catalog.names()), 'skill')}, {counted(len(catalog.tasks), 'task')} "
            f"and {counted(len(manifests), 'manifest')}"
        )
    errors = len([problem for problem in problems if problem.severity == "error"])
    warnings = len(problems) - errors
    failed = bool(problems if args.strict else errors)
    if args.json:
        counts = {"ok": not failed, "errors": errors, "warnings": warnings}
        print_json({**counts, "problems": [problem.as_dict() for problem in problems]})
    else:
        # Errors last, where a long list of warnings cannot scroll them away.
        for problem in sorted(problems, key=lambda problem: problem.severity == "error"):
            place = f"{problem.path}:{problem.line}" if problem.line else problem.path
            place = place.replace("\n", "\\n")
            severity = Styled(problem.severity, _COLOURS[problem.severity])
            say(Styled(place, "bold"), ": ", severity, ": ", one_line(problem.message))
        found = "no problems"
        if problems:
            found = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
        say(f"Checked {checked}: {found}.")
    return 1 if failed else 0
