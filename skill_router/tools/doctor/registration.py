"""Whether a host has our hook, once, and will run it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator

from skill_router.base.errors import RouterError
from skill_router.base.textfile import truth_of
from skill_router.core.settings import PREFIX
from skill_router.core.skills.library import Library
from skill_router.hosts import host_option
from skill_router.hosts.host import Host
from skill_router.tools.doctor.finding import Finding, editor_command
from skill_router.tools.doctor.trial import python_fault, try_hook
from skill_router.tools.editors.settings_file import read_settings_file
from skill_router.tools.setup.command import (
    is_for_powershell,
    is_runnable,
    names_one_machine,
    runs_powershell,
    settings_for,
)
from skill_router.tools.setup.entries import Document, hook_entries
from skill_router.tools.setup.plugin_file import read_source, registered_words
from skill_router.tools.setup.status import Registration, read_hook_file, registrations


def hook_findings(library: Library) -> Iterator[Finding]:
    host, project = library.host, library.project
    yield from _host_settings(host, project)
    found = registrations(host, project)
    unfit = [entry for entry in found if not _may_run(entry, host, project)]
    in_force = _in_force([entry for entry in found if entry not in unfit])
    for entry in {entry.path: entry for entry in unfit}.values():
        yield _unfit(entry, host, project)
    yield from _unknown_events(host, project, found)
    if any(entry.event == host.prompt_event for entry in in_force):
        yield from _in_force_findings(in_force, library)
    elif not unfit:
        fix = f"skill-router setup{host_option(host.name)}"
        yield Finding("hook", "error", f"not registered with {host.title}", fix)


def _in_force_findings(in_force: list[Registration], library: Library) -> Iterator[Finding]:
    host, project = library.host, library.project
    on_prompt = [entry for entry in in_force if entry.event == host.prompt_event]
    yield _registered_once(host, project, on_prompt)
    if gap := _gap(host, in_force):
        yield Finding("hook", "warning", gap, _setup_of(on_prompt[0], host, project))
    if obstacle := host.obstacle(project):
        yield Finding("hook", "warning", message=obstacle[0], fix=obstacle[1])
    for entry in {entry.command: entry for entry in on_prompt}.values():
        yield _trial(entry, library)


def _in_force(found: list[Registration]) -> list[Registration]:
    """A shared command stands back for a personal one, and the plugin for either that works."""
    plugins = [entry for entry in found if entry.from_plugin]
    personal = [entry for entry in found if not entry.from_plugin and not entry.is_shared]
    if not personal:
        return [entry for entry in found if entry.is_shared] or plugins
    return personal if any(is_runnable(entry.command) for entry in personal) else personal + plugins


def _unfit(entry: Registration, host: Host, project: str) -> Finding:
    """One finding with one remedy, whoever's paths a project's command holds."""
    message = (
        f"not run: the command in {entry.path} is not the one that setup writes. "
        "It may hold someone's own paths, or come from another release"
    )
    status = "warning" if is_runnable(entry.command) else "error"
    return Finding("hook", status, message, _setup_of(entry, host, project))


def _unknown_events(host: Host, project: str, found: list[Registration]) -> Iterator[Finding]:
    reasons = host.unknown_events()
    for entry in found:
        if entry.event in reasons and not entry.from_plugin:
            message = f"{reasons[entry.event]}, and so may ignore all of {entry.path}"
            yield Finding("hook", "error", message, _setup_of(entry, host, project))


def _gap(host: Host, in_force: list[Registration]) -> str:
    """What an older or hand-written registration lacks; "" if nothing."""
    for entry in in_force:
        if names_one_machine(entry.command) and is_runnable(entry.command):
            return f"{entry.path} holds this machine's paths, so it works on no other"
    if host.hook_file_is_code:
        path = in_force[0].path
        is_current = read_source(path) == host.plugin_source(registered_words(path))
        return "" if is_current else f"{path} was written by another release, or edited"
    # The form for recent clients and the one for any client see the same.
    forms = (host.registration("hook"), settings_for(host, shared=True))
    missing = min((_missing(form, in_force) for form in forms), key=len)
    consequence = "so it misses some of what the agent does"
    return f"not registered for {', '.join(sorted(missing))}, {consequence}" if missing else ""


def _missing(settings: Document, in_force: list[Registration]) -> list[str]:
    missing = []
    for event, _, wanted in hook_entries(settings):
        matchers = [entry.matcher for entry in in_force if entry.event == event]
        if not matchers:
            missing.append(event)
        elif lacking := _tools_lacking(wanted, matchers):
            missing.append(f"{event} on {' and '.join(lacking)}")
    return missing


def _tools_lacking(wanted: str, matchers: list[str]) -> list[str]:
    if {"", "*", ".*"}.intersection(matchers):
        return []
    present = {tool for matcher in matchers for tool in re.findall(r"\w+", matcher)}
    return [tool for tool in re.findall(r"\w+", wanted) if tool not in present]


def _trial(entry: Registration, library: Library) -> Finding:
    host, project = library.host, library.project
    fix = _setup_of(entry, host, project)
    if fault := python_fault(entry):
        return fault
    if is_for_powershell(entry.command):
        has_its_shell = sys.platform == "win32"
    else:
        has_its_shell = host.hook_file_is_code or not runs_powershell(host)
    if not has_its_shell and "skill-router hook" not in entry.command:
        return Finding("hook", "error", f"{entry.path} was written for another shell", fix)
    if not entry.from_plugin and not is_runnable(entry.command):
        message = f"{entry.path} runs a program that is gone, or was never set up on this machine"
        return Finding("hook", "error", message, fix)
    return try_hook(entry, library, fix)


def _host_settings(host: Host, project: str) -> Iterator[Finding]:
    switches: dict[str, tuple[object, str]] = {}
    for path in dict.fromkeys(host.hook_files(project)):
        document = read_hook_file(host, path)
        try:
            if not document and not host.hook_file_is_code:
                read_settings_file(path, allows_comments=host.allows_comments)  # raises why
        except RouterError as error:
            message = str(error).partition(", so it was left alone")[0]
            yield Finding("hook", "error", message, editor_command(path))
            continue
        variables = document["env"] if isinstance(document.get("env"), dict) else {}
        for table, name in ((document, "disableAllHooks"), (variables, f"{PREFIX}DISABLE")):
            if name in table:
                switches[name] = table[name], path
    for name, (value, path) in switches.items():
        if truth_of(str(value)):
            message = f"{path} sets {name}, so nothing is routed. Remove that line"
            yield Finding("hook", "error", message, editor_command(path))


def _registered_once(host: Host, project: str, on_prompt: list[Registration]) -> Finding:
    paths = dict.fromkeys(entry.path for entry in on_prompt)
    last = on_prompt[-1]
    if len(on_prompt) == 1:
        return Finding("hook", "ok", f"registered with {host.title} in {last.path}")
    fix = _setup_of(last, host, project)
    # A project's file is better given the shared command, which never runs beside another.
    is_shareable = last.path == host.hook_files(project)[1] and not runs_powershell(host)
    if len(paths) > 1 and not is_shareable:
        fix += " --remove"
    if last.from_plugin:
        fix = _setup_of(on_prompt[0], host, project)  # the plugin runs only as that one is broken
    message = f"registered {len(on_prompt)} times, in {' and '.join(paths)}"
    return Finding("hook", "error", message, fix)


def _may_run(entry: Registration, host: Host, project: str) -> bool:
    """A cloned project's settings can hold any command under our label."""
    user_file, project_file, *_ = host.hook_files(project)
    if entry.from_plugin or os.path.realpath(entry.path) == os.path.realpath(user_file):
        return True
    shared = entry.path == project_file
    ours = {command for _, command, _ in hook_entries(settings_for(host, shared=shared))}
    by_hand = ("skill-router hook", f"skill-router hook --host {host.name}")
    return entry.command in ours or entry.command.removesuffix(" || true") in by_hand


def _setup_of(entry: Registration, host: Host, project: str) -> str:
    """Return the command that writes the entry's file again."""
    user_file, project_file, *_ = host.hook_files(project)
    setup = f"skill-router setup{host_option(host.name)}"
    if entry.from_plugin or entry.path == user_file:
        return setup
    return f"{setup} {'--project' if entry.path == project_file else '--local'}"
