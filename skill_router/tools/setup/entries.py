"""Our entries in a host's settings, among everyone else's: find them, add them and remove them.

No function changes its argument. A file that cannot be read registers nothing.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from skill_router.base import commented_json
from skill_router.base.files import read_json_object
from skill_router.base.record import Record
from skill_router.hosts.host import Host, object_field, objects_field
from skill_router.tools.editors.user_files import read_text
from skill_router.tools.setup.command import SHARED_START, is_ours

Document = dict[str, Any]
# Of an entry that has a command for each shell, the one for this system counts.
_SHELL_KEYS = ("powershell", "bash") if sys.platform == "win32" else ("bash", "powershell")
_COMMAND_IN_CODE = re.compile(r"^const COMMAND = (\[.*\])\s*$", re.MULTILINE)


class Registration(Record):
    path: str
    event: str  # as the host names it
    command: str  # for `sh -c`, with a payload on stdin
    matcher: str = ""  # the tools or triggers that it runs for, if not all
    from_plugin: bool = False  # then it stays silent while a settings file has a working hook

    @property
    def is_shared(self) -> bool:
        """Whether it is the command for a team, which is silent while there is a personal one."""
        return self.command.startswith(SHARED_START)


def registrations(host: Host, project: str) -> list[Registration]:
    """Return our hooks in the host's files, and then those of our plugin."""
    found = []
    distinct = {os.path.realpath(path): path for path in host.hook_files(project)}
    for path in distinct.values():
        for event, command, matcher in hook_entries(read_hook_file(host, path)):
            if is_ours(command):
                found.append(Registration(path, event, command, matcher))
    for path, variables in host.plugin_hooks(project, "skill-router"):
        exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        for event, command, matcher in hook_entries(read_json_object(path)):
            line = f"export {exports}; {command}"
            found.append(Registration(path, event, line, matcher, from_plugin=True))
    return found


def read_hook_file(host: Host, path: str) -> Document:
    """Return the file's settings. A file of code is read as the registration that it amounts to."""
    if not host.hook_file_is_code:
        return commented_json.read_object(path) if host.allows_comments else read_json_object(path)
    match registered_words(path):
        case []:
            return {}
        case ["sh" | "/bin/sh", "-c", line]:
            return host.registration(line)
        case words:  # as an earlier release wrote them
            return host.registration(shlex.join(words))


def registered_words(path: str) -> list[str]:
    """Return the command that a file of code runs; empty if the file is missing or not ours."""
    found = _COMMAND_IN_CODE.search(read_text(path))
    if not found:
        return []
    try:
        words = [str(word) for word in json.loads(found[1])]
    except (ValueError, RecursionError):
        return []
    return words if is_ours(" ".join(words)) else []


def hook_entries(document: Document) -> Iterator[tuple[str, str, str]]:
    """Yield each event, command and matcher, whoever registered it."""
    hooks = object_field(document, "hooks")
    for event in hooks:
        for item in objects_field(hooks, event):
            entries = item["hooks"] if _is_group(item) else [item]
            for entry in entries:
                if command := _command(entry):
                    yield event, command, str(item.get("matcher") or "")


def with_entries(document: Document, ours: Document) -> Document:
    """Return it with `ours` in place of an earlier setup's. An event that is right is kept."""
    present = document.get("hooks") or {}
    others = without_entries(document).get("hooks") or {}
    hooks = {}
    for event in {**present, **ours["hooks"]}:
        wanted = ours["hooks"].get(event, [])
        kept = others.get(event) or []
        items = present.get(event) or []
        if wanted and [item for item in items if item not in kept] == wanted:
            hooks[event] = items
        elif wanted:
            hooks[event] = kept + wanted
        elif event in others:
            hooks[event] = others[event]
    missing = {key: value for key, value in ours.items() if key not in document}
    return {**document, **missing, "hooks": hooks}


def without_entries(document: Document) -> Document:
    """Return it without our entries, or any group, event or table that held nothing else."""
    hooks = object_field(document, "hooks")
    if not hooks:
        return document
    kept = {}
    for event, items in hooks.items():
        if not isinstance(items, list) or not items:
            kept[event] = items
        elif remaining := _others(items):
            kept[event] = remaining
    return {**document, "hooks": kept} if kept else without_key(document, "hooks")


def without_key(document: Document, key: str) -> Document:
    return {name: value for name, value in document.items() if name != key}


def _others(items: list[Any]) -> list[Any]:
    kept = []
    for item in items:
        if _is_group(item) and item["hooks"]:
            if entries := _others(item["hooks"]):
                kept.append({**item, "hooks": entries})
        elif not is_ours(_command(item)):
            kept.append(item)
    return kept


def _is_group(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("hooks"), list)


def _command(entry: object) -> str:
    for key in ("command", *_SHELL_KEYS):
        if isinstance(entry, dict) and isinstance(entry.get(key), str):
            return str(entry[key])
    return ""
