"""Give some skills to every conversation."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from skill_router.base.errors import RouterError
from skill_router.base.terminal import Styled, one_line, print_json, say
from skill_router.cli.options import add_host_option, add_json_option, add_project_option
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library, open_library
from skill_router.tools.corrections.bars import bars_on
from skill_router.tools.corrections.commands import command_line, installed_skill
from skill_router.tools.corrections.manifest_file import manifest_to_edit
from skill_router.tools.corrections.pinning import Cost, cost_of, manifests_saying, pin
from skill_router.tools.explain.view import some_names
from skill_router.tools.setup.git import warn_if_ignored

EXAMPLES = ["skill-router pin house-style", "skill-router pin api-rules test-rules --project"]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("skills", nargs="+", metavar="SKILL", help="a name, as list shows it")
    add_project_option(parser)
    add_host_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    catalog = open_library(host=args.host).catalog
    names = list(dict.fromkeys(_deliverable(word, catalog) for word in args.skills))
    path = manifest_to_edit(catalog.layout, in_project=args.project)
    pin(names, path)
    if args.project:
        warn_if_ignored(path)

    library = open_library(host=args.host)
    in_force = library.catalog.pinned()
    costs = {name: cost_of([name], library) for name in names if name in in_force}
    idle = [name for name in names if name not in in_force]
    if args.json:
        pinned = [{"name": name, **cost.as_dict()} for name, cost in costs.items()]
        print_json({"manifest": path, "pinned": pinned, "not_in_force": idle})
        return 1 if idle else 0
    if costs:
        _show_costs(costs, in_force, library)
        where = "in this project" if args.project else "in every project"
        say(f"This holds {where}, from the next prompt: {one_line(path)}")
    for name in idle:
        _show_obstacles(name, library.catalog, args.host)
    say("To undo: ", command_line("unpin", *names, host=args.host, in_project=args.project))
    return 1 if idle else 0


def _deliverable(word: str, catalog: Catalog) -> str:
    name = installed_skill(word, catalog)
    if (skill := catalog.skill(name)) and skill.hidden:
        cause = skill.hidden.rstrip(".")
        raise RouterError(f"'{name}' is never delivered: {cause}. Change that first.")
    return name


def _show_costs(costs: dict[str, Cost], in_force: list[str], library: Library) -> None:
    for name, cost in costs.items():
        size = f"{cost.characters:,} characters in every conversation and working subagent"
        if cost.dependencies:
            size += f", with {some_names(list(cost.dependencies))}"
        say(Styled("Pinned ", "bold"), one_line(f"{name}: {size}."))
    together = cost_of(in_force, library)
    if len(in_force) > 1:
        say(f"All {len(in_force)} pinned skills together: {together.characters:,} characters.")
    if pointers := list(together.pointers):
        say(f"The agent is told to load what cannot be handed over whole: {some_names(pointers)}.")


def _show_obstacles(name: str, catalog: Catalog, host: str) -> None:
    causes = {bar.cause: bar.command for bar in bars_on(name, catalog, host)}
    for path in manifests_saying(name, catalog, always=False):
        causes[f"{path} gives it 'always: false'"] = ""
    for cause, command in (causes or {"the host's settings keep that manifest unread": ""}).items():
        say(Styled("Pinned, but not given: ", "yellow"), one_line(f"{name}, since {cause}."))
        if command:
            say("  ", command)
