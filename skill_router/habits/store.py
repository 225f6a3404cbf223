"""The habits on disk. Readers take no lock, and whatever is damaged reads as nothing learnt."""

from __future__ import annotations

import os
import time
from zlib import crc32

from skill_router.base import files, places
from skill_router.base.locks import Lock
from skill_router.habits.counts import SIZE, Counts
from skill_router.habits.lessons import Lesson
from skill_router.habits.memory import Memory
from skill_router.habits.uses import Uses

_MAX_USES_BYTES = 4 << 20
_SEEN_MAGIC = b"skill-router conversations 1\n".ljust(32, b"\0")
_MARK_BYTES = 8
_MAX_SEEN = 50_000


def habits_dir() -> str:
    return os.path.join(places.state_dir(), "habits")


def lock_habits(wait_s: float) -> Lock:
    """Whoever writes must hold this from before reading."""
    return Lock(os.path.join(habits_dir(), "lock"), wait_s)


def read_memory() -> Memory:
    counts = Counts.parse(_read("counts", SIZE))
    if counts is None:
        return Memory.empty(time.time())
    uses = Uses.parse(_read("uses", _MAX_USES_BYTES))
    if uses is None or uses.store != counts.store:
        uses = Uses.of(counts.store, [])
    return Memory(counts, uses)


def write_memory(memory: Memory) -> None:
    """Raises OSError."""
    for name, data in (("counts", memory.counts.data), ("uses", memory.uses.data)):
        files.write_private(os.path.join(habits_dir(), name), bytes(data))


def store_lessons(project: str, lessons: tuple[Lesson, ...], first_of: str, wait_s: float) -> bool:
    """Return whether they were stored. Never fails: a prompt matters more than what it teaches.

    `first_of` is the conversation's id, if these are its first lessons.
    """
    with lock_habits(wait_s) as lock:
        if not lock.held:
            return False
        try:
            _store([(project, lesson) for lesson in lessons])
            if first_of:
                note_conversations([first_of])
        except OSError:
            return False
    return True


def conversation_mark(session: str) -> bytes:
    data = session.encode("utf-8", "surrogatepass")
    return crc32(data).to_bytes(4) + crc32(data[::-1]).to_bytes(4)


def seen_conversations() -> set[bytes]:
    """The marks of the conversations that have been learnt from."""
    data = _seen_marks()
    return {data[at : at + _MARK_BYTES] for at in range(0, len(data), _MARK_BYTES)}


def note_conversations(sessions: list[str]) -> None:
    """Call it under the lock. Raises OSError."""
    seen, marks = _seen_marks(), b"".join(map(conversation_mark, sessions))
    path = os.path.join(habits_dir(), "conversations")
    if seen and len(seen + marks) <= _MAX_SEEN * _MARK_BYTES:
        with open(path, "ab", buffering=0) as file:
            file.write(marks)
    else:
        files.write_private(path, _SEEN_MAGIC + (seen + marks)[-_MAX_SEEN // 2 * _MARK_BYTES :])


def _store(lessons: list[tuple[str, Lesson]]) -> None:
    now = time.time()
    counts = Counts.parse(_read("counts", SIZE))
    if counts is None:
        # What those conversations taught is gone, so `learn` may read them again.
        files.remove_quietly(os.path.join(habits_dir(), "conversations"))
    if counts is None or any(lesson.skill for _, lesson in lessons):
        memory = read_memory()
        memory.learn(lessons, now)
        write_memory(memory)
        return
    # Most prompts only add to the counts, and writing those in place costs far less.
    Memory(counts, Uses.of(counts.store, [])).learn(lessons, now)
    with open(os.path.join(habits_dir(), "counts"), "r+b", buffering=0) as file:
        file.write(counts.data)


def _seen_marks() -> bytes:
    data = _read("conversations", len(_SEEN_MAGIC) + _MAX_SEEN * _MARK_BYTES)
    is_whole = data.startswith(_SEEN_MAGIC) and len(data) % _MARK_BYTES == 0
    return data[len(_SEEN_MAGIC) :] if is_whole else b""


def _read(name: str, limit: int) -> bytes:
    try:
        return files.read_bytes(os.path.join(habits_dir(), name), limit)
    except files.UnreadableFile:
        return b""
