"""`pin` and `unpin`: give some skills to every conversation, and stop."""

from argparse import ArgumentParser, Namespace

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.base.terminal import one_line
from skill_router.base.textfile import truth_of
from skill_router.cli.options import add_host_option, add_json_option, add_project_option
from skill_router.core.decision import Decision
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.manifests import load_manifests
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import new_conversation
from skill_router.core.trace import Recorder
from skill_router.core.turn import deliver
from skill_router.tools.corrections import manifest_file
from skill_router.tools.corrections.commands import command_line, installed_skill
from skill_router.tools.corrections.muting import obstacles_to
from skill_router.tools.editors.yamledit import YamlEditor
from skill_router.tools.explain.view import some_names
from skill_router.tools.output import Styled, print_json, say
from skill_router.tools.setup.git import warn_if_ignored

EXAMPLES = [
    "skill-router pin house-style",
    "skill-router pin api-rules test-rules --project",
    "skill-router unpin house-style",
]


class Cost(Record):
    """What some skills add to a conversation."""

    characters: int  # of their bodies and their dependencies'
    dependencies: list[str]
    pointers: list[str]  # those that the agent has to load itself


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("skills", nargs="+", metavar="SKILL", help="a name, as list shows it")
    add_project_option(parser)
    add_host_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    catalog = open_library(host=args.host).catalog
    path = manifest_file.manifest_to_edit(catalog.layout, in_project=args.project)
    if args.command == "unpin":
        return _unpin(path, catalog, args)
    return _pin(path, catalog, args)


def _pin(path: str, catalog: Catalog, args: Namespace) -> int:
    names = list(dict.fromkeys(_deliverable(word, catalog) for word in args.skills))

    def change(editor: YamlEditor) -> None:
        for name in names:
            if not _is_pinned(editor, name):
                editor.set(("skills", name, "always"), True)

    manifest_file.edit_manifest(path, change)
    for name in names:
        manifest_file.note_projects_skill(name, path, catalog)
    if args.project:
        warn_if_ignored(path)

    library = open_library(host=args.host)
    in_force = library.catalog.pinned()
    costs = {name: _cost_of([name], library) for name in names if name in in_force}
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
    skill = catalog.skill(name)
    if skill and skill.hidden:
        cause = skill.hidden.rstrip(".")
        raise RouterError(f"'{name}' is never delivered: {cause}. Change that first.")
    return name


def _cost_of(names: list[str], library: Library) -> Cost:
    """Return the cost in a new conversation whose prompt needs no other skill."""
    decision = Decision("skill", chosen=tuple(map(Choice, names)))
    trace = deliver(decision, "", library, new_conversation(), Recorder()).trace
    order = trace.route.execution_order
    skills = filter(None, map(library.catalog.skill, order))
    characters = sum(len(body_or_nothing(skill, library.project)) for skill in skills)
    dependencies = [name for name in order if name not in names]
    pointers = [item.name for item in trace.deliveries if item.delivery == "reference"]
    return Cost(characters, dependencies, pointers)


def _show_costs(costs: dict[str, Cost], in_force: list[str], library: Library) -> None:
    for name, cost in costs.items():
        size = f"{cost.characters:,} characters in every conversation and working subagent"
        if cost.dependencies:
            size += f", with {some_names(cost.dependencies)}"
        say(Styled("Pinned ", "bold"), one_line(f"{name}: {size}."))
    together = _cost_of(in_force, library)
    if len(in_force) > 1:
        say(f"All {len(in_force)} pinned skills together: {together.characters:,} characters.")
    if pointers := together.pointers:
        say(f"The agent is told to load what cannot be handed over whole: {some_names(pointers)}.")


def _show_obstacles(name: str, catalog: Catalog, host: str) -> None:
    causes = {obstacle.cause: obstacle.command for obstacle in obstacles_to(name, catalog, host)}
    for path in _manifests_saying(name, catalog, always=False):
        causes[f"{path} gives it 'always: false'"] = ""
    if not causes:
        causes["the host's settings keep that manifest unread"] = ""
    for cause, command in causes.items():
        say(Styled("Pinned, but not given: ", "yellow"), one_line(f"{name}, since {cause}."))
        if command:
            say("  ", command)


def _unpin(path: str, catalog: Catalog, args: Namespace) -> int:
    names = []
    for word in args.skills:
        is_uninstalled = word in catalog.manifest.skills and not catalog.resolve(word)
        names.append(word if is_uninstalled else installed_skill(word, catalog))
    unpinned: list[str] = []

    def change(editor: YamlEditor) -> None:
        unpinned.clear()
        entries = editor.get(("skills",))
        keys = list(entries) if isinstance(entries, dict) else []
        for key in keys:
            name = _skill_name(key, catalog)
            if name in names and _is_pinned(editor, key):
                editor.delete(("skills", key, "always"))
                if name not in unpinned:
                    unpinned.append(name)

    manifest_file.edit_manifest(path, change)
    catalog = open_library(host=args.host).catalog
    still = [name for name in catalog.pinned() if name in names]
    if args.json:
        print_json({"manifest": path, "unpinned": unpinned, "still_pinned": still})
        return 1 if still else 0
    if unpinned:
        say(Styled("Unpinned ", "bold"), some_names(unpinned), f" in {one_line(path)}")
    elif not still:
        say(f"Nothing to do: {some_names(names)} is not pinned.")
    for name in still:
        _show_other_pins(name, catalog, args.host)
    return 1 if still else 0


def _show_other_pins(name: str, catalog: Catalog, host: str) -> None:
    for path in _manifests_saying(name, catalog, always=True):
        say(Styled("Still pinned: ", "yellow"), one_line(f"{name}, by {path}"))
        in_project = path == manifest_file.project_manifest(catalog.layout)
        if in_project or path == manifest_file.user_manifest():
            say("  ", command_line("unpin", name, host=host, in_project=in_project))
        if path != manifest_file.user_manifest():
            say("  For you alone: ", command_line("mute", name, host=host))


def _manifests_saying(name: str, catalog: Catalog, *, always: bool) -> list[str]:
    """Return the manifests in force that give the skill that `always`."""
    paths = []
    for place in catalog.layout.manifests:
        for key, entry in load_manifests((place,)).skills.items():
            if entry.always is always and _skill_name(key, catalog) == name:
                paths.append(place.path)
    return list(dict.fromkeys(paths))


def _skill_name(key: str, catalog: Catalog) -> str:
    skill = catalog.resolve(key)
    return skill.name if skill else key


def _is_pinned(editor: YamlEditor, key: str) -> bool:
    value = editor.get(("skills", key, "always"))
    return isinstance(value, str) and truth_of(value) is True
