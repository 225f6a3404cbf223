"""Write one HTML page on the library and its use, and open it."""

import os
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.errors import UsageError
from skill_router.base.program import with_program
from skill_router.base.terminal import one_line
from skill_router.cli.list import skill_row
from skill_router.cli.options import add_json_option
from skill_router.cli.stats import add_scope_options, facts_in_scope
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.tools.output import Styled, print_json, say
from skill_router.tools.report.page import render_page
from skill_router.tools.stats.facts import Facts, group_of

EXAMPLES = [
    "skill-router report",
    "skill-router report --project --days 30 --out skills.html",
    "skill-router report --json",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="default: report.html in the state folder")
    parser.add_argument("--no-open", action="store_true", help="do not open it in a browser")
    parser.add_argument(
        "--prompts", action="store_true", help="quote the prompts on which a skill was missed"
    )
    add_scope_options(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    if args.out and os.path.exists(args.out) and not os.path.isfile(args.out):
        raise UsageError(f"{args.out}: is not a file. Give --out a name such as skills.html.")
    facts, library = facts_in_scope(args, with_prompts=args.prompts)
    catalog = library.catalog
    facts["skills"] = _skill_rows(library, facts)
    facts["tasks"] = {name: catalog.members_of(Choice(name, "task")) for name in catalog.tasks}
    if args.json:
        print_json(facts)
        if not args.out:
            return 0
    scope = "all projects"
    if args.project is not None:
        scope = os.path.basename(places.project_root(library.project))
    page = render_page(facts, library.host.title, scope).encode()
    path = os.path.abspath(args.out or os.path.join(places.state_dir(), "report.html"))
    if not args.out:
        files.make_private_dir(places.state_dir())
    mode = 0o600 if args.prompts else 0o644
    files.write_user_file(path, page, mode)
    if args.json:
        return 0
    for finding in facts["findings"]:
        say(Styled(one_line(finding["title"]), "bold"), "\n  ", one_line(finding["text"]))
        say("  ", Styled(with_program(finding["command"]), "green"))
    say(f"\nWrote {path}")
    if sys.stdout.isatty() and not args.no_open:
        webbrowser.open(Path(path).as_uri())
    return 0


def _skill_rows(library: Library, facts: Facts) -> list[Facts]:
    """Return the rows of `list --json` with each skill's use and cost, the most used first."""
    listing = facts["context"]["listing"] or {"skills": {}, "undescribed": []}
    undescribed = set(listing["undescribed"])
    rows = []
    for skill in library.catalog.skills():
        pointers = facts["uptake"]["skills"].get(skill.name, {})
        use_and_cost = {
            "plugin": group_of(skill),
            "uses": facts["use"]["skills"].get(skill.name, 0),
            "offered": pointers.get("offered", 0),
            "loaded": pointers.get("loaded", 0),
            "characters": len(body_or_nothing(skill, library.project)),
            "listing": listing["skills"].get(skill.name, 0),
            "undescribed": skill.name in undescribed,
        }
        rows.append(skill_row(skill, library) | use_and_cost)
    return sorted(rows, key=lambda row: (-row["uses"], -row["offered"]))
