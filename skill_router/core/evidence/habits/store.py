"""The habits on disk. Readers take no lock, and whatever is damaged reads as nothing learnt."""

from __future__ import annotations

import os
import sys
import time
from zlib import crc32

from skill_router.base import files, places
from skill_router.base.cache import map_bytes
from skill_router.base.errors import RouterError
from skill_router.base.locks import Lock
from skill_router.core.evidence.habits.counts import Counts
from skill_router.core.evidence.habits.memory import Lesson, Memory, cue_of
from skill_router.core.evidence.habits.uses import Uses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

FORMAT_VERSION = 1  # as the first line of each file gives it
_FILES = ("counts", "uses", "conversations")
_SPARE = "spare-counts"
_LONG_GAP = 2  # half-lives; in steady use, the counts are halved after one
_MAX_FILE_BYTES = 4 << 20
_SEEN_MAGIC = b"skill-router conversations 1\n".ljust(32, b"\0")
_MARK_BYTES = 8
_MAX_SEEN = 50_000


def habits_dir() -> str:
    return os.path.join(places.state_dir(), "habits")


def lock_habits(wait_s: float) -> Lock:
    """Whoever writes must hold this from before reading."""
    return Lock(os.path.join(habits_dir(), "lock"), wait_s)


def read_memory() -> Memory:
    return stored_memory() or Memory.empty(time.time())


def stored_memory() -> Memory | None:
    """Return None unless both files are whole: counts alone say that nothing ever helped."""
    folder = habits_dir()
    path = os.path.join(folder, "counts")
    stamp = files.stamp(path)
    counts = _counts_in(path)
    if counts is None:
        return None
    if spare := _nearer_spare(counts, time.time()):
        counts = spare
        stamp = 0
    uses = Uses.parse(_mapped(os.path.join(folder, "uses")))
    if uses is None or uses.store != counts.store:
        return None
    return Memory(counts, uses, stamp)


def check_version() -> None:
    """Raise RouterError if a later release wrote the store, which must then be left as it is."""
    folder = habits_dir()
    for name in _FILES:
        path = os.path.join(folder, name)
        heading, newline, _ = _mapped(path)[:40].partition(b"\n")
        version = heading.removeprefix(f"skill-router {name} ".encode())
        if newline and version != heading and version.isdigit() and int(version) > FORMAT_VERSION:
            raise RouterError(
                f"{path}: a later version of skill-router wrote it. "
                "Update skill-router, or drop all habits with `skill-router forget`."
            )


def store_lessons(
    project: str,
    lessons: tuple[Lesson, ...],
    session: str,
    wait_s: float,
    read: Memory | None = None,
) -> bool:
    """Return whether they were stored. Never fails: a prompt matters more than what it teaches.

    `read` is what `read_memory` gave this process, which must have no more use for it.
    """
    with lock_habits(wait_s) as lock:
        if not lock.held:
            return False
        try:
            _store(project, lessons, session, read)
        except (OSError, RouterError):
            return False
    return True


def write_memory(memory: Memory, sessions: list[str]) -> None:
    """Store it, with the conversations that it has newly learnt from. Raises OSError, RouterError.

    The conversations go first, so that a kill in between can never have one counted twice.
    """
    folder = habits_dir()
    check_version()
    _follow_clock(folder, time.time())
    for name in os.listdir(folder):
        if name.endswith(".tmp"):  # of a writer that was killed
            files.remove_quietly(os.path.join(folder, name))
    if stored_memory() is None:
        # What those conversations taught is gone, so `learn` may read them again.
        files.remove_quietly(os.path.join(folder, "conversations"))
    if sessions:
        _note_conversations(folder, sessions)
    files.write_private(os.path.join(folder, "counts"), bytes(memory.counts.data))
    files.write_private(os.path.join(folder, "uses"), bytes(memory.uses.data))


def conversation_mark(session: str) -> bytes:
    data = session.encode("utf-8", "surrogatepass")
    return crc32(data).to_bytes(4) + crc32(data[::-1]).to_bytes(4)


def seen_conversations() -> set[bytes]:
    """The marks of the conversations that have been learnt from."""
    data = _seen_marks(habits_dir()) if stored_memory() else b""
    return {data[at : at + _MARK_BYTES] for at in range(0, len(data), _MARK_BYTES)}


def _note_conversations(folder: str, sessions: list[str]) -> None:
    marks = _seen_marks(folder) + b"".join(map(conversation_mark, sessions))
    data = _SEEN_MAGIC + marks[-_MAX_SEEN * _MARK_BYTES :]
    files.write_private(os.path.join(folder, "conversations"), data)


def _store(project: str, lessons: tuple[Lesson, ...], session: str, read: Memory | None) -> None:
    """Add the lessons to the store. Most only add to the counts, which is done in place."""
    now = time.time()
    folder = habits_dir()
    path = os.path.join(folder, "counts")
    is_unchanged = read and read.stamp and read.stamp == files.stamp(path)
    counts = read.counts if read and is_unchanged else _counts_in(path)
    is_new = bool(session) and conversation_mark(session) not in _seen_marks(folder)
    if not counts or not _is_steady(counts, now) or any(lesson.skill for lesson in lessons):
        _write_with_lessons(project, lessons, session, is_new)
        return
    if is_new:
        check_version()
        _note_conversations(folder, [session])
    _count_in_place(path, counts, project, lessons)


def _write_with_lessons(
    project: str, lessons: tuple[Lesson, ...], session: str, is_new: bool
) -> None:
    """Add the lessons to what is stored. `is_new`: the conversation has no mark yet."""
    now = time.time()
    stored = stored_memory()
    memory = stored or Memory.empty(now)
    memory.learn([(project, lesson) for lesson in lessons], now)
    needs_mark = session and (is_new or stored is None)
    write_memory(memory, [session] if needs_mark else [])


def _count_in_place(path: str, counts: Counts, project: str, lessons: tuple[Lesson, ...]) -> None:
    now = time.time()
    with open(path, "r+b", buffering=0) as file:
        if len(lessons) == 1 and not counts.halvings_due(now) and sys.platform != "win32":
            [lesson] = lessons
            if lesson.typed > 0:
                counts.note_prompt()
            counts.add_to_file(file.fileno(), lesson.cues, cue_of(project), lesson.typed)
        else:
            memory = Memory(counts, Uses.of(counts.store, []))
            memory.learn([(project, lesson) for lesson in lessons], now)
            file.write(counts.data)


def _follow_clock(folder: str, now: float) -> None:
    """Keep a spare of the counts before a long gap fades them, and swap if the clock comes back.

    A wrong clock looks just like a long pause, until it is put right. Uses need no spare: they
    keep their weight and era, and the counts say which era it is.
    """
    path = os.path.join(folder, "counts")
    counts = _counts_in(path)
    if counts is None:
        return
    if spare := _nearer_spare(counts, now):
        files.write_private(path, bytes(spare.data))
    if spare or counts.age(now) >= _LONG_GAP:
        files.write_private(os.path.join(folder, _SPARE), bytes(counts.data))


def _counts_in(path: str) -> Counts | None:
    return Counts.parse(_mapped(path))


def _is_steady(counts: Counts, now: float) -> bool:
    return -1 < counts.age(now) < _LONG_GAP


def _nearer_spare(counts: Counts, now: float) -> Counts | None:
    """Return the spare if the counts are of another time than `now`, and it is nearer."""
    if _is_steady(counts, now):
        return None
    spare = _counts_in(os.path.join(habits_dir(), _SPARE))
    if spare and spare.store == counts.store and abs(spare.age(now)) < abs(counts.age(now)):
        return spare
    return None


def _seen_marks(folder: str) -> bytes:
    data = files.read_or_nothing(os.path.join(folder, "conversations"), _MAX_FILE_BYTES)
    if not data.startswith(_SEEN_MAGIC):
        return b""
    return data[len(_SEEN_MAGIC) : len(data) - len(data) % _MARK_BYTES]


def _mapped(path: str) -> bytes | mmap:
    """Return the file's bytes, or none if it cannot be read."""
    try:
        return map_bytes(path, _MAX_FILE_BYTES)
    except files.UnreadableFile:
        return b""
