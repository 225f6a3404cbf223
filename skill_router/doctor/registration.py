"""Whether a host has our hook, once, and will run it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator

from skill_router.base.errors import RouterError
from skill_router.doctor.finding import Finding
from skill_router.doctor.trial import try_hook
from skill_router.hosts import DEFAULT_HOST
from skill_router.hosts.host import Host
from skill_router.install.command import is_runnable, settings_for
from skill_router.install.entries import hook_commands
from skill_router.install.settings_file import read_settings_file
from skill_router.install.status import Registration, registrations
from skill_router.library import Library
from skill_router.settings import PREFIX


def hook_findings(library: Library) -> Iterator[Finding]:
    host, project = library.host, library.project
    yield from _host_settings(host, project)
    found = registrations(host, project)
    # The plugin's hook stands back for one in a settings file.
    own = [entry for entry in found if not entry.from_plugin]
    in_force = own if any(is_runnable(entry.command) for entry in own) else found
    prompt_event, *other_events = settings_for(host)["hooks"]  # the template starts with it
    on_prompt = [entry for entry in in_force if entry.event == prompt_event]
    if not on_prompt:
        yield Finding("hook", "error", f"not registered with {host.title}", _setup(host))
        return
    yield _registered_once(host, project, on_prompt)
    if missing := sorted(set(other_events) - {entry.event for entry in in_force}):
        message = f"not registered for {', '.join(missing)}, so it loses track of what is loaded"
        fix = _setup(host, _is_projects(on_prompt[0], host, project))
        yield Finding("hook", "warning", message, fix)
    for entry in {entry.command: entry for entry in on_prompt}.values():
        fix = _setup(host, _is_projects(entry, host, project))
        if not entry.from_plugin and not is_runnable(entry.command):
            yield Finding("hook", "error", f"{entry.path} runs a program that is gone", fix)
        elif _may_run(entry, host, project):
            yield try_hook(entry, library, fix)
        else:
            message = f"not run: the command in {entry.path} is not the one that setup writes"
            yield Finding("hook", "warning", message, fix)


def editor_command(path: str) -> str:
    return f"${{EDITOR:-vi}} {shlex.quote(path)}" if os.name == "posix" else f'notepad "{path}"'


def _host_settings(host: Host, project: str) -> Iterator[Finding]:
    switches: dict[str, tuple[object, str]] = {}
    for path in dict.fromkeys(host.hook_files(project)):
        try:
            document = read_settings_file(path).document
        except RouterError as error:
            message = str(error).partition(", so it was left alone")[0]
            yield Finding("hook", "error", message, editor_command(path))
            continue
        variables = document["env"] if isinstance(document.get("env"), dict) else {}
        for table, name in ((document, "disableAllHooks"), (variables, f"{PREFIX}DISABLE")):
            if name in table:
                switches[name] = table[name], path
    for name, (value, path) in switches.items():
        if str(value).lower() in ("true", "1", "yes", "on"):
            message = f"{path} sets {name}, so nothing is routed. Remove that line"
            yield Finding("hook", "error", message, editor_command(path))


def _registered_once(host: Host, project: str, on_prompt: list[Registration]) -> Finding:
    paths = dict.fromkeys(entry.path for entry in on_prompt)
    last = on_prompt[-1]
    if len(on_prompt) == 1:
        return Finding("hook", "ok", f"registered with {host.title} in {last.path}")
    fix = _setup(host, _is_projects(last, host, project)) + " --remove" * (len(paths) > 1)
    if last.path not in host.hook_files(project)[:2]:
        fix = editor_command(last.path)
    message = f"registered {len(on_prompt)} times, in {' and '.join(paths)}"
    return Finding("hook", "error", message, fix)


def _may_run(entry: Registration, host: Host, project: str) -> bool:
    """A cloned project's settings can hold any command under our label."""
    ours = {command for _, command in hook_commands(settings_for(host))}
    by_hand = ("skill-router hook", f"skill-router hook --host {host.name}")
    is_known = entry.command in ours or entry.command.removesuffix(" || true") in by_hand
    return is_known or not _is_projects(entry, host, project)


def _is_projects(entry: Registration, host: Host, project: str) -> bool:
    return not entry.from_plugin and entry.path != host.hook_files(project)[0]


def _setup(host: Host, in_project: bool = False) -> str:
    option = "" if host.name == DEFAULT_HOST else f" --host {host.name}"
    return f"skill-router setup{option}{' --project' * in_project}"
