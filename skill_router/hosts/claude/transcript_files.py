"""Claude Code's past conversations: where they lie, and their rows, however large either is."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from skill_router.base.record import Record
from skill_router.core.evidence.habits.store import conversation_mark, seen_conversations
from skill_router.hosts.claude.paths import claude_dir
from skill_router.hosts.host import object_field, text_field

_SUFFIX = ".jsonl"
Row = dict[str, Any]
MAX_ROW_BYTES = 16 << 20  # room for a prompt with a few pasted images
_CHUNK_BYTES = 1 << 20
_OPENING_ROWS = 20
_HEAD_BYTES = 2000
_LATEST_TIME = 1 << 35
# Most of a transcript is snapshots of requests, which are not worth parsing.
_WANTED = re.compile(
    rb'"(?:sub)?type": ?"(?:user|assistant|compact_boundary|hook_additional_context|queued_command'
    rb'|worktree-state)"'
)
_USERS = re.compile(rb'"type": ?"user"')


class TranscriptFile(Record):
    path: str
    session: str
    size: int
    modified: float


def transcripts_dir() -> str:
    return os.path.join(claude_dir(), "projects")


def find_transcripts() -> list[TranscriptFile]:
    """Return the conversations of every project, the longest untouched first."""
    found = []
    for folder in _entries(transcripts_dir()):
        found += _transcripts_in(folder.path)
    return sorted(found, key=lambda file: (file.modified, file.path))


def subagent_transcripts(parent: TranscriptFile) -> list[TranscriptFile]:
    folder = os.path.join(parent.path.removesuffix(_SUFFIX), "subagents")
    return sorted(_transcripts_in(folder), key=lambda file: file.path)


def unlearnt(transcripts: list[TranscriptFile]) -> list[TranscriptFile]:
    """Return those that neither the hook nor `learn` has learnt from."""
    seen = seen_conversations()
    return [file for file in transcripts if conversation_mark(file.session) not in seen]


def count_unlearnt() -> int:
    """Return how many conversations `learn` would read. Never fails."""
    return len(unlearnt(find_transcripts()))


def _transcripts_in(folder: str) -> list[TranscriptFile]:
    found = []
    for entry in _entries(folder):
        try:
            if entry.name.endswith(_SUFFIX) and entry.is_file() and entry.stat().st_size:
                session = entry.name.removesuffix(_SUFFIX)
                status = entry.stat()
                found.append(TranscriptFile(entry.path, session, status.st_size, status.st_mtime))
        except OSError:  # the client has just pruned it
            continue
    return found


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


class PastConversation(Record):
    file: TranscriptFile
    folder: str  # where the host was started
    main_folder: str  # if that was a worktree that the host made
    began: float  # when its first message was sent, which a fork inherits
    created: float


def read_opening(file: TranscriptFile) -> PastConversation:
    """Return where and when a conversation began. Raises OSError."""
    folder = ""
    main_folder = ""
    began = 0.0
    for row in islice(read_rows(file.path), _OPENING_ROWS):
        worktree = object_field(row, "worktreeSession")
        main_folder = main_folder or text_field(worktree, "originalCwd")
        began = began or time_of(row)
        folder = text_field(row, "cwd")
        if folder:
            break
    began = began or file.modified
    return PastConversation(file, folder, main_folder, began, created_at(file.path))


def read_rows(path: str, on_read: Callable[[int], None] | None = None) -> Iterator[Row]:
    """Yield the rows that may matter, and tell `on_read` of each number of bytes. Raises OSError.

    A prompt that is too long or damaged comes as an empty one, so that what follows it is not put
    down to the prompt before.
    """
    for line in _lines(path, on_read):
        if not _WANTED.search(line):
            continue
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            if _USERS.search(line[:_HEAD_BYTES]) and b'"tool_' not in line[:_HEAD_BYTES]:
                yield {"type": "user", "message": {"content": ""}}
            continue
        if isinstance(row, dict) and isinstance(row.get("type"), str):
            yield row


def created_at(path: str) -> float:
    """Return the first time that the file gives, which in a fork is later than its first prompt."""
    with open(path, "rb") as file:
        found = re.search(rb'"timestamp": ?"([\w:.+-]{10,40})"', file.read(_CHUNK_BYTES))
    return time_of({"timestamp": found[1].decode()}) if found else 0.0


def time_of(row: Row) -> float:
    """Return the row's time, or 0 if it has no usable one."""
    try:
        time = datetime.fromisoformat(text_field(row, "timestamp")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return time if 0 < time < _LATEST_TIME else 0.0


def blocks_of(row: Row) -> list[Row]:
    return as_blocks(object_field(row, "message").get("content"))


def as_blocks(content: object) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if not isinstance(content, list):
        return []
    return [item for item in content if isinstance(item, dict)]


def is_prompt(row: Row) -> bool:
    """Whether it is a prompt. Tool results, skills' text and summaries are "user" rows too."""
    kinds = [block.get("type") for block in blocks_of(row)]
    is_added = row.get("isMeta") or row.get("isCompactSummary") or "tool_result" in kinds
    return row["type"] == "user" and ("text" in kinds or "image" in kinds) and not is_added


def _lines(path: str, on_read: Callable[[int], None] | None) -> Iterator[bytes]:
    """Yield the file's lines, but only the start of one that is too long."""
    with open(path, "rb", buffering=_CHUNK_BYTES) as file:
        while line := file.readline(MAX_ROW_BYTES):
            size = len(line)
            if size == MAX_ROW_BYTES and not line.endswith(b"\n"):
                line = line[:_HEAD_BYTES]
                while rest := file.readline(_CHUNK_BYTES):
                    size += len(rest)
                    if rest.endswith(b"\n"):
                        break
            if on_read:
                on_read(size)
            yield line
