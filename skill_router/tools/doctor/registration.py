"""Whether a host has our hook, once, and will run it."""

import os
import re
from collections.abc import Iterator

from skill_router.base.errors import RouterError
from skill_router.base.textfile import truth_of
from skill_router.core.settings import PREFIX
from skill_router.core.skills.library import Library
from skill_router.hosts import host_option
from skill_router.hosts.host import Host, object_field
from skill_router.tools.doctor.finding import Finding, editor_command
from skill_router.tools.doctor.trial import try_hook
from skill_router.tools.editors.settings_file import read_settings_file
from skill_router.tools.editors.user_files import read_text
from skill_router.tools.setup import entries
from skill_router.tools.setup.command import is_runnable, runs_powershell, settings_for
from skill_router.tools.setup.entries import Document, Registration


def hook_findings(library: Library) -> Iterator[Finding]:
    host = library.host
    yield from _settings_findings(host, library.project)
    found = entries.registrations(host, library.project)
    trusted = [entry for entry in found if _may_run(entry, library)]
    untrusted = {entry.path: entry for entry in found if entry not in trusted}
    for path, entry in untrusted.items():
        message = (
            f"not run: the command in {path} is not the one that setup writes. "
            "It may hold someone's own paths, or come from another release"
        )
        status = "warning" if is_runnable(entry.command) else "error"
        yield Finding("hook", status, message, _setup_command(entry, library))
    reasons = host.unknown_events()
    for entry in found:
        if entry.event in reasons and not entry.from_plugin:
            message = f"{reasons[entry.event]}, and so may ignore all of {entry.path}"
            yield Finding("hook", "error", message, _setup_command(entry, library))

    in_force = _in_force(trusted)
    if any(entry.event == host.prompt_event for entry in in_force):
        yield from _in_force_findings(in_force, library)
    elif not untrusted:
        fix = f"skill-router setup{host_option(host.name)}"
        yield Finding("hook", "error", f"not registered with {host.title}", fix)


def _settings_findings(host: Host, project: str) -> Iterator[Finding]:
    """Report each hook file that cannot be read, and any setting that switches the hook off."""
    switches: dict[str, tuple[object, str]] = {}
    for path in dict.fromkeys(host.hook_files(project)):
        document = entries.read_hook_file(host, path)
        if not document and not host.hook_file_is_code:
            try:
                read_settings_file(path, allows_comments=host.allows_comments)  # raises why
            except RouterError as error:
                message = str(error).partition(", so it was left alone")[0]
                yield Finding("hook", "error", message, editor_command(path))
        variables = object_field(document, "env")
        for table, name in ((document, "disableAllHooks"), (variables, f"{PREFIX}DISABLE")):
            if name in table:
                switches[name] = table[name], path
    for name, (value, path) in switches.items():
        if truth_of(str(value)):
            message = f"{path} sets {name}, so nothing is routed. Remove that line"
            yield Finding("hook", "error", message, editor_command(path))


def _may_run(entry: Registration, library: Library) -> bool:
    """Return whether it is safe to try. A cloned project can put any command under our label."""
    host = library.host
    user_file, project_file, *_ = host.hook_files(library.project)
    if entry.from_plugin or os.path.realpath(entry.path) == os.path.realpath(user_file):
        return True
    settings = settings_for(host, shared=entry.path == project_file)
    ours = {command for _, command, _ in entries.hook_entries(settings)}
    by_hand = ("skill-router hook", f"skill-router hook --host {host.name}")
    return entry.command in ours or entry.command.removesuffix(" || true") in by_hand


def _in_force(found: list[Registration]) -> list[Registration]:
    """Return those that answer. A team's yields to a personal one, and the plugin to either."""
    plugins = [entry for entry in found if entry.from_plugin]
    personal = [entry for entry in found if not entry.from_plugin and not entry.is_shared]
    if not personal:
        return [entry for entry in found if entry.is_shared] or plugins
    if any(is_runnable(entry.command) for entry in personal):
        return personal
    return personal + plugins


def _in_force_findings(in_force: list[Registration], library: Library) -> Iterator[Finding]:
    host = library.host
    on_prompt = [entry for entry in in_force if entry.event == host.prompt_event]
    first = on_prompt[0]
    last = on_prompt[-1]
    if len(on_prompt) == 1:
        yield Finding("hook", "ok", f"registered with {host.title} in {first.path}")
    else:
        paths = dict.fromkeys(entry.path for entry in on_prompt)
        message = f"registered {len(on_prompt)} times, in {' and '.join(paths)}"
        fix = _setup_command(last, library)
        # A project's file is better given the shared command, which never runs beside another.
        is_projects = last.path == host.hook_files(library.project)[1]
        if last.from_plugin:
            fix = _setup_command(first, library)  # the plugin runs only as that one is broken
        elif len(paths) > 1 and (not is_projects or runs_powershell(host)):
            fix += " --remove"
        yield Finding("hook", "error", message, fix)
    if gap := _gap(host, in_force):
        yield Finding("hook", "warning", gap, _setup_command(first, library))
    if obstacle := host.obstacle(library.project):
        yield Finding("hook", "warning", message=obstacle[0], fix=obstacle[1])
    by_command = {entry.command: entry for entry in on_prompt}
    for entry in by_command.values():
        yield try_hook(entry, library, _setup_command(entry, library))


def _gap(host: Host, in_force: list[Registration]) -> str:
    """Return what an older or hand-written registration lacks; "" if nothing."""
    for entry in in_force:
        if "hook.py" in entry.command and is_runnable(entry.command):  # an earlier release's form
            return f"{entry.path} holds this machine's paths, so it works on no other"
    if host.hook_file_is_code:
        path = in_force[0].path
        is_current = read_text(path) == host.plugin_source(entries.registered_words(path))
        return "" if is_current else f"{path} was written by another release, or edited"
    # The form for recent clients and the one for any client see the same.
    of_recent = _missing_events(host.registration("hook"), in_force)
    of_any = _missing_events(settings_for(host, shared=True), in_force)
    missing = min(of_recent, of_any, key=len)
    consequence = "so it misses some of what the agent does"
    return f"not registered for {', '.join(sorted(missing))}, {consequence}" if missing else ""


def _missing_events(settings: Document, in_force: list[Registration]) -> list[str]:
    missing = []
    for event, _, wanted in entries.hook_entries(settings):
        matchers = {entry.matcher for entry in in_force if entry.event == event}
        present = re.findall(r"\w+", " ".join(matchers))
        lacking = [tool for tool in re.findall(r"\w+", wanted) if tool not in present]
        if not matchers:
            missing.append(event)
        elif lacking and matchers.isdisjoint(("", "*", ".*")):
            missing.append(f"{event} on {' and '.join(lacking)}")
    return missing


def _setup_command(entry: Registration, library: Library) -> str:
    """Return the command that writes the entry's file again."""
    user_file, project_file, *_ = library.host.hook_files(library.project)
    setup = f"skill-router setup{host_option(library.host.name)}"
    if entry.from_plugin or entry.path == user_file:
        return setup
    return f"{setup} --project" if entry.path == project_file else f"{setup} --local"
