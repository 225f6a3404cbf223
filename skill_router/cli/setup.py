"""Register the hooks with a host, or remove them."""

import compileall
import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from skill_router.base import places
from skill_router.base.errors import RouterError, UsageError
from skill_router.base.files import read_json_object
from skill_router.base.program import with_program
from skill_router.base.terminal import counted
from skill_router.core.settings import CHOICES, read_settings
from skill_router.core.skills.library import open_library
from skill_router.hook.packing import pack_bytecode
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, load_host, start_folder
from skill_router.hosts.claude.client import CUT
from skill_router.hosts.claude.listing_budget import HostListing
from skill_router.hosts.host import Host
from skill_router.tools.interaction import caution
from skill_router.tools.output import say
from skill_router.tools.setup import git, launcher, llm_mode, own_files
from skill_router.tools.setup.command import runs_powershell
from skill_router.tools.setup.entries import registrations
from skill_router.tools.setup.register import check_registrable, register, unregister

EXAMPLES = [
    "skill-router setup",
    "skill-router setup --host codex",
    "skill-router setup --project",
    "skill-router setup --commands",
    "skill-router setup --llm assist --provider host",
    "skill-router setup --lean",
    "skill-router setup --remove",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--host", choices=HOST_NAMES, help=f"default: {DEFAULT_HOST}")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--project", action="store_true", help="use this project's settings, for a team to commit"
    )
    where.add_argument(
        "--local", action="store_true", help="use this project's settings.local.json, for you alone"
    )
    parser.add_argument(
        "--commands",
        action=BooleanOptionalAction,
        help="add /skill-router:why, :teach, :mute, :pin and the like to Claude Code",
    )
    parser.add_argument("--remove", action="store_true", help="undo setup, --lean included")
    parser.add_argument(
        "--llm",
        choices=CHOICES["llm_mode"],
        metavar="MODE",
        help="set the LLM mode (%(choices)s) and say what it sends where",
    )
    parser.add_argument(
        "--provider",
        choices=CHOICES["provider"],
        metavar="NAME",
        help="who serves the model (%(choices)s); host is Claude Code's own login",
    )
    parser.add_argument(
        "--lean",
        action=BooleanOptionalAction,
        help="shrink Claude Code's own skill listing, by short descriptions or to names",
    )


def run(args: Namespace) -> int:
    host = load_host(args.host or DEFAULT_HOST)
    _check_options(host, args)
    project = places.project_root(start_folder())
    user_file, project_file, *local_files = host.hook_files(project)
    path = project_file if args.project else user_file
    if args.local:
        path = local_files[0]
    if path != user_file:
        git.check_link(path, project)
    if args.remove:
        _remove(host, path, project)
        return 0

    registers = _should_register(args, project)
    if registers:
        check_registrable(host, path)
    if args.llm or args.provider:
        llm_mode.set_llm(args.llm, args.provider, is_for_claude=host.name == DEFAULT_HOST)
    if registers:
        # In the home folder, the project's file is the user's own.
        shared = args.project and os.path.realpath(path) != os.path.realpath(user_file)
        _register(host, path, args, shared=shared)
    else:
        launcher.write_missing_launcher(launcher.this_installation())
    if host.command_folder():
        _set_commands(host.command_folder(), args.commands)
    if registers:
        _make_offers(host, args)
    return 0


def _make_offers(host: Host, args: Namespace) -> None:
    """Offer the planner, and to learn from past conversations, without reading any."""
    if host.name == DEFAULT_HOST and not (args.llm or args.provider):
        if os.path.exists(places.config_file()):  # or the mod is another machine's, synced here
            llm_mode.update_mod()
        llm_mode.offer_host()
    settings, _ = read_settings()
    if settings.learn and (count := host.count_unlearnt()):
        offer = f"{counted(count, 'past conversation')} can teach the router your habits."
        say(with_program(f"{offer} To read them: skill-router learn"))


def _should_register(args: Namespace, project: str) -> bool:
    """Return whether to add hooks. A change of mode must not give a user of the plugin more."""
    names_a_place = args.host or args.project or args.local or args.lean is not None
    sets_an_option = args.llm or args.provider or args.commands is not None
    if names_a_place or not sets_an_option:
        return True
    return not any(registrations(load_host(name), project) for name in HOST_NAMES)


def _check_options(host: Host, args: Namespace) -> None:
    if args.remove and (args.llm or args.provider or args.lean):
        raise UsageError("--remove takes no --llm, --provider or --lean. To undo --lean: --no-lean")
    if args.provider == "host" and host.name != DEFAULT_HOST:
        raise UsageError(f"--provider host is Claude Code's login; {host.title} lends none.")
    if args.remove and args.commands is not None:
        raise UsageError("--remove takes out the hooks too. To undo --commands: --no-commands")
    if args.lean is not None and not host.listing_budget_key:
        raise UsageError(f"--lean is a setting of Claude Code; {host.title} has none like it.")
    if args.commands is not None and not host.command_folder():
        raise UsageError(f"--commands is for Claude Code, not {host.title}.")
    if args.local and not host.has_local_file:
        raise UsageError(f"{host.title} has no local settings. Use --project, or neither option.")


def _register(host: Host, path: str, args: Namespace, *, shared: bool) -> None:
    # Not every installer compiles, and the first prompt should not have to.
    compileall.compile_dir(places.PACKAGE, quiet=2)
    pack_bytecode()
    lean: dict[str, float] | None = None
    if args.lean is not None:
        catalog = open_library().catalog
        before = HostListing(catalog)
        lean = before.lean_settings() if args.lean else {}
    changed, backup = register(host, path, lean, shared=shared)
    verb = "Registered" if changed else "Already registered"
    say(f"{verb} with {host.title}: {path}")
    if backup:
        say(f"Backup: {backup}")
    if args.lean is not None:
        _show_listing(before, HostListing(catalog))
    if changed:
        say(host.after_setup)
    try:
        launcher.write_launcher(launcher.this_installation())
    except RouterError as error:
        caution(f"{error} Until then the hook may not find this installation.")

    if shared and not git.warn_if_ignored(path):
        if runs_powershell(host):
            caution(
                "with no POSIX shell here, the hook's command may work only on Windows, and runs "
                "beside a teammate's own. If you commit that file, each should use no other."
            )
        else:
            say("The file can be committed: it runs each person's own install, if they have one.")
    if args.local and git.could_be_committed(path):
        caution("that file is for you alone. Add it to .gitignore.")
    if read_json_object(path).get("disableAllHooks") is True:
        caution(f"{path} sets disableAllHooks, so no hook runs. Remove that setting.")


def _show_listing(before: HostListing, after: HostListing) -> None:
    size = after.size()
    described = after.describable - len(size.undescribed)
    if not after.is_lean():
        way = "with descriptions"
    elif size.undescribed and not described:
        way = "names only (undo: --no-lean)"
    else:
        way = f"descriptions cut to {after.settings[CUT]:g} characters (undo: --no-lean)"
    change = size.characters - before.size().characters
    say(f"Claude Code's own skill listing: {way}.")
    say(
        f"With a 1M-token model it takes about {size.characters:,} characters ({change:+,}), "
        f"and describes {described:,} of your {after.describable:,} skills."
    )


def _set_commands(folder: str, wanted: bool | None) -> None:
    """Write or remove the slash commands. With no choice made, update those that are there."""
    if wanted is False:
        own_files.remove_commands(folder)
    elif wanted or own_files.written_commands(folder):
        own_files.write_commands(folder)
    elif not any(found.from_plugin for found in registrations(load_host(), start_folder())):
        say(with_program("For /skill-router:why and the like: skill-router setup --commands"))


def _remove(host: Host, path: str, project: str) -> None:
    say(unregister(host, path) or f"Nothing to remove in {path}")
    others = registrations(host, project)
    if host.command_folder() and (path == host.hook_files(project)[0] or not others):
        own_files.remove_commands(host.command_folder())
        own_files.remove_mod()
    for other in dict.fromkeys(found.path for found in others):
        say(f"Still registered in {other}")
