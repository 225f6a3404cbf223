"""What is registered now. A file that cannot be read registers nothing."""

from __future__ import annotations

import os

from skill_router.base.files import read_json_object
from skill_router.base.record import Record
from skill_router.hosts import claude
from skill_router.hosts.claude.layout import project_plugins, settings_files
from skill_router.hosts.host import Host
from skill_router.install.command import is_ours, quote
from skill_router.install.entries import hook_commands
from skill_router.install.register import LEAN_FRACTION, LEAN_KEY

PLUGIN_NAME = "skill-router"


class Registration(Record):
    path: str
    event: str  # as the host names it
    command: str  # for `sh -c`, with a payload on stdin
    from_plugin: bool = False  # then it stays silent while a settings file has a working hook


def registrations(host: Host, project: str) -> list[Registration]:
    paths = {os.path.realpath(path): path for path in host.hook_files(project)}
    found = [
        Registration(path, event, command)
        for path in paths.values()
        for event, command in hook_commands(read_json_object(path))
        if is_ours(command)
    ]
    return found + (_of_plugin(project) if host is claude.HOST else [])


def is_lean(project: str) -> bool:
    """Claude Code lists skills by name alone."""
    budgets = [read_json_object(path).get(LEAN_KEY) for path in settings_files(project)]
    in_force = [budget for budget in budgets if isinstance(budget, int | float)]
    return bool(in_force) and in_force[-1] <= LEAN_FRACTION


def _of_plugin(project: str) -> list[Registration]:
    found = []
    for plugin in project_plugins(project):
        if plugin.name == PLUGIN_NAME:
            path = os.path.join(plugin.root, "hooks", "hooks.json")
            root, data = quote(plugin.root), quote(plugin.data_dir)
            exports = f"export CLAUDE_PLUGIN_ROOT={root} CLAUDE_PLUGIN_DATA={data}"
            found += [
                Registration(path, event, f"{exports}; {command}", from_plugin=True)
                for event, command in hook_commands(read_json_object(path))
            ]
    return found
