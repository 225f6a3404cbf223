"""What a conversation already has, kept between the hook's processes."""

from __future__ import annotations

import os
import time

from skill_router.base import cache, files, places, quickjson
from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.catalog.model import Choice
from skill_router.state.question import Question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT_VERSION = 1
KEPT_FOR_S = 14 * 24 * 3600
_MAX_KEPT = 2000
_PRUNE_EVERY_S = 3600


class Conversation(Record):
    loaded: dict[str, str]  # each skill's body digest, or LOADED_BY_HOST
    offered: tuple[str, ...] = ()  # every skill that the router has shown to the agent
    question: Question | None = None
    checked: bool = False  # all skills were checked for edits since it began


def new_conversation() -> Conversation:
    return Conversation({})


def conversation_path(space: str, session: str) -> str:
    """`space` keeps hosts, and dialogues played from the terminal, apart."""
    name = f"{space}-{cache.digest(session)}.json"
    return os.path.join(places.state_dir(), "conversations", name)


def lock_conversation(path: str, wait_s: float) -> Lock:
    return Lock(f"{path}.lock", wait_s)


def load_conversation(path: str) -> Conversation:
    stored = files.read_json_object(path)
    try:
        return Conversation(
            loaded={name: str(digest) for name, digest in stored["loaded"].items()},
            offered=tuple(map(str, stored["offered"])),
            question=_question(stored["question"]) if stored["question"] else None,
            checked=bool(stored["checked"]),
        )
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError):
        return new_conversation()


def save_conversation(path: str, conversation: Conversation) -> bool:
    text = quickjson.dumps({"version": FORMAT_VERSION, **conversation.as_dict()})
    try:
        files.write_private(path, text.encode())
    except OSError:
        return False
    return True


def prune_conversations(*, at_once: bool) -> None:
    """Forget those idle for two weeks, and the oldest of too many. At worst a skill comes twice."""
    folder = os.path.join(places.state_dir(), "conversations")
    marker = os.path.join(places.state_dir(), "pruned")
    now = time.time()
    try:
        if (
            not at_once
            and os.path.exists(marker)
            and now - os.stat(marker).st_mtime < _PRUNE_EVERY_S
        ):
            return
        files.write_private(marker, b"")
        used: dict[str, float] = {}
        entries = list(os.scandir(folder))
        for entry in entries:
            owner = entry.name.partition(".")[0]
            used[owner] = max(used.get(owner, 0), entry.stat().st_mtime)
    except OSError:
        return
    oldest_kept = max(now - KEPT_FOR_S, *sorted(used.values())[-_MAX_KEPT:][:1], 0)
    for entry in entries:
        if used[entry.name.partition(".")[0]] < oldest_kept:
            files.remove_quietly(entry.path)


def _question(stored: dict[str, Any]) -> Question:
    options = tuple(Choice(str(item["name"]), str(item["kind"])) for item in stored["options"])
    confirming = stored["confirming"]
    if not options or confirming not in (None, *range(len(options))):
        raise ValueError("not a question")
    confirming = None if confirming is None else int(confirming)
    bars = (tuple(map(str, stored[key])) for key in ("refused", "vetoed"))
    return Question(options, float(stored["asked_at"]), int(stored["attempts"]), confirming, *bars)
