"""Stop offering some skills."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from skill_router.base.errors import RouterError
from skill_router.base.terminal import Styled, one_line, print_json, say
from skill_router.cli.options import add_host_option, add_json_option, add_project_option
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import open_library
from skill_router.core.skills.mute_lists import is_glob
from skill_router.core.skills.receipts import keep_receipt
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.manifest_file import manifest_to_edit
from skill_router.tools.corrections.muting import mute, names_under, read_patterns
from skill_router.tools.explain.view import some_names
from skill_router.tools.setup.git import warn_if_ignored

EXAMPLES = ["skill-router mute pdf", "skill-router mute 'python-*' 'django:*' --project"]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("skills", nargs="+", metavar="SKILL", help="a name, or a glob in quotes")
    add_project_option(parser)
    add_host_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    catalog = open_library(host=args.host).catalog
    patterns = read_patterns(args.skills, catalog)
    path = manifest_to_edit(catalog.layout, in_project=args.project)
    mute(patterns, path)
    if args.project:
        for pattern in patterns:
            keep_receipt(path, "muted", pattern)
        warn_if_ignored(path)
    catalog = open_library(host=args.host).catalog
    if path not in (place.path for place in catalog.layout.manifests):
        raise RouterError(f"{path}: written, but the host's settings keep this folder unread.")
    covered = {pattern: names_under(pattern, catalog) for pattern in patterns}
    names = sorted({name for found in covered.values() for name in found})
    if args.json:
        print_json({"manifest": path, "patterns": patterns, "muted": names})
        return 0
    for pattern, found in covered.items():
        say(Styled("Muted ", "bold"), one_line(pattern), _reach(pattern, found))
    where = "in this project" if args.project else "in every project"
    say(f"A muted skill comes only when you name it. This holds {where}: {one_line(path)}")
    if users := _dependants(set(names), catalog):
        say(f"It also comes with a skill that depends on it: {some_names(users)}.")
    say("To undo: ", command_line("unmute", *patterns, host=args.host, in_project=args.project))
    return 0


def _reach(pattern: str, names: list[str]) -> str:
    if not is_glob(pattern):
        return "."
    if not names:
        return ", which fits no skill yet, but covers any installed later."
    return f": {some_names(names)}. It also covers any installed later."


def _dependants(muted: set[str], catalog: Catalog) -> list[str]:
    found = []
    for skill in catalog.skills():
        needed = (
            catalog.resolve(name, near=skill.name)
            for name, path, _ in skill.depends_on
            if not catalog.is_projects_word(path, skill.name)
        )
        needs_muted = any(other and other.name in muted for other in needed)
        if needs_muted and not catalog.mute_causes(skill.name):
            found.append(skill.name)
    return found
