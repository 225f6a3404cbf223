"""What is registered now. A file that cannot be read registers nothing."""

from __future__ import annotations

import os
import shlex

from skill_router.base import commented_json
from skill_router.base.files import read_json_object
from skill_router.base.record import Record
from skill_router.hosts.host import Host
from skill_router.tools.setup.command import is_ours, is_shared, line_of
from skill_router.tools.setup.entries import Document, hook_entries
from skill_router.tools.setup.plugin_file import registered_words

PLUGIN_NAME = "skill-router"


class Registration(Record):
    path: str
    event: str  # as the host names it
    command: str  # for `sh -c`, with a payload on stdin
    from_plugin: bool = False  # then it stays silent while a settings file has a working hook
    matcher: str = ""  # the tools or triggers that it runs for, if not all

    @property
    def is_shared(self) -> bool:
        """It is the command for a team, which stays silent while there is a personal one."""
        return is_shared(self.command)


def registrations(host: Host, project: str) -> list[Registration]:
    found = []
    for path in {os.path.realpath(path): path for path in host.hook_files(project)}.values():
        found += [
            Registration(path, event, command, matcher=matcher)
            for event, command, matcher in hook_entries(read_hook_file(host, path))
            if is_ours(command)
        ]
    return found + _of_plugin(host, project)


def read_hook_file(host: Host, path: str) -> Document:
    """A file of code is read as the registration that it amounts to."""
    if host.hook_file_is_code:
        words = registered_words(path)
        return host.registration(line_of(words)) if words else {}
    return commented_json.read_object(path) if host.allows_comments else read_json_object(path)


def _of_plugin(host: Host, project: str) -> list[Registration]:
    found = []
    for path, variables in host.plugin_hooks(project, PLUGIN_NAME):
        exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        for event, command, matcher in hook_entries(read_json_object(path)):
            line = f"export {exports}; {command}"
            found.append(Registration(path, event, line, from_plugin=True, matcher=matcher))
    return found
