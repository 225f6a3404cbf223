"""Our entries in a host's settings, among everyone else's. No function changes its argument."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from skill_router.tools.setup.command import is_ours

Document = dict[str, Any]
# Of an entry that has a command for each shell, the one for this system counts.
_SHELL_KEYS = ("powershell", "bash") if sys.platform == "win32" else ("bash", "powershell")
_COMMAND_KEYS = ("command", *_SHELL_KEYS)


def hook_entries(document: Document) -> Iterator[tuple[str, str, str]]:
    """Each event, command and matcher, whoever registered it."""
    hooks = document.get("hooks")
    for event, items in hooks.items() if isinstance(hooks, dict) else ():
        for item in items if isinstance(items, list) else ():
            for entry in item["hooks"] if _is_group(item) else [item]:
                if command := _command(entry):
                    yield event, command, str(item.get("matcher") or "")


def with_entries(document: Document, ours: Document) -> Document:
    """Entries of an earlier setup are replaced; an event that is already right is not touched."""
    present = document.get("hooks") or {}
    others = without_entries(document).get("hooks") or {}
    hooks = {}
    for event in {**present, **ours["hooks"]}:
        wanted, kept = ours["hooks"].get(event, []), others.get(event) or []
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
    """A group, event or table goes too if ours were all that it held."""
    hooks = document.get("hooks")
    if not isinstance(hooks, dict) or not hooks:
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
    values = [entry.get(key) for key in _COMMAND_KEYS] if isinstance(entry, dict) else []
    return next((value for value in values if isinstance(value, str)), "")
