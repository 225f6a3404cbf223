"""Where a conversation's files lie, and its two small lists. Tool events read these on every round.

All start with the conversation's own name and a dot, so they are pruned together.
"""

from __future__ import annotations

import os

from skill_router.base import cache, files, places, quickjson

FORMAT_VERSION = 1
# Folders whose skills the host has added. Unlike what is loaded, they outlast compaction.
NESTED_FOLDERS = "folders"
# Subagents that have not ended, for a host whose events do not say in which one they happen.
RUNNING_SUBAGENTS = "running"
# Agents that are owed their skills since a compaction whose event could carry nothing.
COMPACTED = "compacted"
_MAX_ITEMS = 100


def conversation_path(space: str, session: str, agent: str = "") -> str:
    """The record of a conversation, or of one of its subagents.

    `space` keeps hosts, and dialogues played from the terminal, apart.
    """
    own = f".{cache.digest(agent)}" if agent else ""
    name = f"{space}-{cache.digest(session)}{own}.json"
    return os.path.join(places.state_dir(), "conversations", name)


def mod_status_path() -> str:
    """Return the file that tells `doctor` whether the planner's mod ran for the last prompt."""
    return os.path.join(places.state_dir(), "mod.json")


def read_list(space: str, session: str, name: str) -> list[str]:
    path = f"{conversation_path(space, session)}.{name}"
    stored = files.read_json_object(path).get(name) if os.path.exists(path) else None
    return [item for item in stored if isinstance(item, str)] if isinstance(stored, list) else []


def write_list(space: str, session: str, name: str, items: list[str]) -> None:
    path = f"{conversation_path(space, session)}.{name}"
    if not items or not session:
        files.remove_quietly(path)
        return
    text = quickjson.dumps({"version": FORMAT_VERSION, name: items[-_MAX_ITEMS:]})
    try:
        files.write_private(path, text.encode())
    except OSError:
        pass  # a prompt matters more than its record
