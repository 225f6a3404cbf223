"""Register the hooks with a host, or remove them."""

from __future__ import annotations

import compileall
import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

import skill_router
from skill_router.base import places
from skill_router.base.errors import UsageError
from skill_router.base.files import read_json_object
from skill_router.base.terminal import Styled, say, warn
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, load_host, start_folder
from skill_router.hosts.host import Host
from skill_router.install.llm_mode import disclosure, write_llm_mode
from skill_router.install.register import Outcome, check_registrable, register, unregister
from skill_router.install.status import is_lean, registrations
from skill_router.llm.endpoint import endpoint_for
from skill_router.settings import CHOICES, PREFIX, load_settings

EXAMPLES = [
    "skill-router setup",
    "skill-router setup --host codex",
    "skill-router setup --llm assist",
    "skill-router setup --lean",
    "skill-router setup --remove",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--host", choices=HOST_NAMES, help=f"default: {DEFAULT_HOST}")
    parser.add_argument(
        "--project", action="store_true", help="use this project's settings instead of your own"
    )
    parser.add_argument("--remove", action="store_true", help="undo setup, --lean included")
    parser.add_argument(
        "--llm",
        choices=CHOICES["llm_mode"],
        metavar="MODE",
        help="set the LLM mode (%(choices)s) and say what it sends where",
    )
    parser.add_argument(
        "--lean",
        action=BooleanOptionalAction,
        help="shrink Claude Code's own skill listing to names",
    )


def run(args: Namespace) -> int:
    host = load_host(args.host or DEFAULT_HOST)
    _check_options(host, args)
    project = places.project_root(start_folder())
    path = host.hook_files(project)[1 if args.project else 0]
    if args.remove:
        _remove(host, path, project)
        return 0
    # A change of mode must not sign a user of the plugin, or of another host, up for more hooks.
    names_a_place = args.host or args.project or args.lean is not None
    registers = not args.llm or names_a_place or not _is_registered_anywhere(project)
    if registers:
        check_registrable(host, path)
    if args.llm:
        _set_llm_mode(args.llm)
    if registers:
        _register(host, path, project, args)
    return 0


def _check_options(host: Host, args: Namespace) -> None:
    if args.remove and (args.llm or args.lean):
        raise UsageError("--remove goes with neither --llm nor --lean. To undo --lean: --no-lean")
    if args.lean is not None and not host.listing_budget_key:
        raise UsageError(f"--lean is a setting of Claude Code; {host.title} has none like it.")


def _register(host: Host, path: str, project: str, args: Namespace) -> None:
    # Not every installer compiles, and the first prompt should not have to.
    compileall.compile_dir(os.path.dirname(skill_router.__file__), quiet=2)
    outcome = register(host, path, args.lean)
    say(f"{'Registered' if outcome.changed else 'Already registered'} with {host.title}: {path}")
    _show_backup(outcome)
    if args.lean is not None:
        listing = "names only (undo: --no-lean)" if is_lean(project, host) else "with descriptions"
        say(f"{host.title}'s own skill listing: {listing}.")
    if outcome.changed:
        say(host.after_setup)
    if args.project:
        _warn(
            "the hook's command holds absolute paths of this machine. If you commit that file "
            "they become public, and the hook does nothing for others until they run setup."
        )
    if read_json_object(path).get("disableAllHooks") is True:
        _warn(f"{path} sets disableAllHooks, so no hook runs. Remove that setting.")


def _remove(host: Host, path: str, project: str) -> None:
    outcome = unregister(host, path)
    say(f"Removed the hooks from {path}" if outcome.changed else f"Nothing to remove in {path}")
    _show_backup(outcome)
    for other in dict.fromkeys(found.path for found in registrations(host, project)):
        say(f"Still registered in {other}")


def _set_llm_mode(mode: str) -> None:
    say(f"LLM mode is {mode}, from the next prompt: {write_llm_mode(mode)}")
    settings = load_settings()
    say(disclosure(settings.replace(llm_mode=mode)))
    if settings.llm_mode != mode:
        _warn(f"{PREFIX}LLM_MODE={settings.llm_mode} overrides the file. Unset it.")
    if mode != "off" and (problem := endpoint_for(settings, "planner").problem):
        _warn(problem)


def _is_registered_anywhere(project: str) -> bool:
    return any(registrations(load_host(name), project) for name in HOST_NAMES)


def _show_backup(outcome: Outcome) -> None:
    if outcome.backup:
        say(f"Backup: {outcome.backup}")


def _warn(text: str) -> None:
    warn(Styled("warning: ", "yellow"), text)
