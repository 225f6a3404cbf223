"""Where Claude Code keeps its past conversations. Nothing here opens one."""

from __future__ import annotations

import os

from skill_router.base.record import Record
from skill_router.core.evidence.habits.store import conversation_mark, seen_conversations
from skill_router.hosts.claude.paths import claude_dir

_SUFFIX = ".jsonl"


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
                session, status = entry.name.removesuffix(_SUFFIX), entry.stat()
                found.append(TranscriptFile(entry.path, session, status.st_size, status.st_mtime))
        except OSError:  # the client has just pruned it
            continue
    return found


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
