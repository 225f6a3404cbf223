"""`mute` and `unmute`: stop offering some skills, and offer them again."""

from argparse import ArgumentParser, Namespace

from skill_router.base.errors import RouterError
from skill_router.base.terminal import one_line
from skill_router.cli.options import add_host_option, add_json_option, add_project_option
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import open_library
from skill_router.core.skills.mute_lists import is_glob
from skill_router.core.skills.receipts import keep_receipt
from skill_router.tools.corrections import muting
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.manifest_file import manifest_to_edit
from skill_router.tools.explain.view import some_names
from skill_router.tools.output import Styled, print_json, say
from skill_router.tools.setup.git import warn_if_ignored

EXAMPLES = [
    "skill-router mute pdf",
    "skill-router mute 'python-*' 'django:*' --project",
    "skill-router unmute pdf",
]
_MAX_EXPLAINED = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("skills", nargs="+", metavar="SKILL", help="a name, or a glob in quotes")
    add_project_option(parser)
    add_host_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    catalog = open_library(host=args.host).catalog
    patterns = muting.read_patterns(args.skills, catalog)
    path = manifest_to_edit(catalog.layout, in_project=args.project)
    if args.command == "unmute":
        return _unmute(patterns, path, catalog, args)
    return _mute(patterns, path, args)


def _mute(patterns: list[str], path: str, args: Namespace) -> int:
    muting.mute(patterns, path)
    if args.project:
        for pattern in patterns:
            keep_receipt(path, "muted", pattern)
        warn_if_ignored(path)
    catalog = open_library(host=args.host).catalog
    if path not in (place.path for place in catalog.layout.manifests):
        raise RouterError(f"{path}: written, but the host's settings keep this folder unread.")
    names = _covered(patterns, catalog)
    if args.json:
        print_json({"manifest": path, "patterns": patterns, "muted": names})
        return 0
    for pattern in patterns:
        if not is_glob(pattern):
            reach = "."
        elif found := muting.names_under(pattern, catalog):
            reach = f": {some_names(found)}. It also covers any installed later."
        else:
            reach = ", which fits no skill yet, but covers any installed later."
        say(Styled("Muted ", "bold"), one_line(pattern), reach)
    where = "in this project" if args.project else "in every project"
    say(f"A muted skill comes only when you name it. This holds {where}: {one_line(path)}")
    if users := _dependants(set(names), catalog):
        say(f"It also comes with a skill that depends on it: {some_names(users)}.")
    say("To undo: ", command_line("unmute", *patterns, host=args.host, in_project=args.project))
    return 0


def _covered(patterns: list[str], catalog: Catalog) -> list[str]:
    names: set[str] = set()
    for pattern in patterns:
        names.update(muting.names_under(pattern, catalog))
    return sorted(names)


def _dependants(muted: set[str], catalog: Catalog) -> list[str]:
    """Return the skills that still bring a muted one with them."""
    found = []
    for skill in catalog.skills():
        for name, path, _ in skill.depends_on:
            needed = catalog.resolve(name, near=skill.name)
            if needed and needed.name in muted and not catalog.is_projects_word(path, skill.name):
                found.append(skill.name)
    return [name for name in dict.fromkeys(found) if not catalog.mute_causes(name)]


def _unmute(patterns: list[str], path: str, before: Catalog, args: Namespace) -> int:
    lifted = muting.unmute(patterns, path, before)
    after = open_library(host=args.host).catalog
    freed = []
    still = []
    for name in _covered(patterns, after):
        if after.is_automatic(name):
            if not before.is_automatic(name):
                freed.append(name)
        # A glob leaves `auto: false` alone, so there that is no failure.
        elif after.mute_causes(name) or (name in patterns and not is_glob(name)):
            still.append(name)
    if args.json:
        print_json({"manifest": path, "patterns": patterns, "unmuted": freed, "still_muted": still})
        return 1 if still else 0
    if freed:
        say(Styled("Unmuted ", "bold"), some_names(freed), f" in {one_line(path)}")
    elif lifted or after.manifest.muted != before.manifest.muted:
        say(f"Took {some_names(patterns)} out of {one_line(path)}")
    elif not still:
        say(f"Nothing to do: {some_names(patterns)} is not muted.")
    if lifted:
        say(f"That removed 'auto: false' from {some_names(lifted)}.")
    _show_still_muted(still, after, args.host)
    return 1 if still else 0


def _show_still_muted(names: list[str], catalog: Catalog, host: str) -> None:
    for name in names[:_MAX_EXPLAINED]:
        for obstacle in muting.obstacles_to(name, catalog, host):
            say(Styled("Still muted: ", "yellow"), one_line(f"{name}, since {obstacle.cause}."))
            if obstacle.command:
                say("  ", obstacle.command)
    if rest := names[_MAX_EXPLAINED:]:
        say(Styled("Still muted: ", "yellow"), some_names(rest))
