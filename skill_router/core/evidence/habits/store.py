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
from skill_router.core.evidence.habits.counts import CountChanges, Counts
from skill_router.core.evidence.habits.lessons import Lesson
from skill_router.core.evidence.habits.memory import Memory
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
    """None unless both files are whole: counts without their uses say that nothing ever helped."""
    stamp = _stamp_of_counts()
    counts = _counts_in("counts")
    if counts and (spare := _nearer_spare(counts, time.time())):
        counts = spare
        stamp = 0
    try:
        uses = Uses.parse(_mapped("uses")) if counts else None
    except files.UnreadableFile:
        return None
    if counts and uses and uses.store == counts.store:
        return Memory(counts, uses, stamp)
    return None


def write_memory(memory: Memory, sessions: list[str]) -> None:
    """Store it, with the conversations that it has newly learnt from. Raises OSError, RouterError.

    The conversations go first, so that a kill in between can never have one counted twice.
    """
    check_version()
    _follow_clock(time.time())
    for name in os.listdir(habits_dir()):
        if name.endswith(".tmp"):  # of a writer that was killed
            files.remove_quietly(os.path.join(habits_dir(), name))
    if stored_memory() is None:
        # What those conversations taught is gone, so `learn` may read them again.
        files.remove_quietly(os.path.join(habits_dir(), "conversations"))
    _note_conversations(sessions)
    for name, data in (("counts", memory.counts.data), ("uses", memory.uses.data)):
        files.write_private(os.path.join(habits_dir(), name), bytes(data))


def check_version() -> None:
    """Raise RouterError if a later release wrote the store, which must then be left as it is."""
    for name in _FILES:
        try:
            heading, newline, _ = _mapped(name)[:40].partition(b"\n")
        except files.UnreadableFile:
            continue
        version = heading.removeprefix(f"skill-router {name} ".encode())
        if newline and version != heading and version.isdigit() and int(version) > FORMAT_VERSION:
            raise RouterError(
                f"{os.path.join(habits_dir(), name)}: a later version of skill-router wrote it. "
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
            _store([(project, lesson) for lesson in lessons], session, read)
        except (OSError, RouterError):
            return False
    return True


def conversation_mark(session: str) -> bytes:
    data = session.encode("utf-8", "surrogatepass")
    return crc32(data).to_bytes(4) + crc32(data[::-1]).to_bytes(4)


def seen_conversations() -> set[bytes]:
    """The marks of the conversations that have been learnt from."""
    data = _seen_marks() if stored_memory() else b""
    return {data[at : at + _MARK_BYTES] for at in range(0, len(data), _MARK_BYTES)}


def _note_conversations(sessions: list[str]) -> None:
    if sessions:
        marks = _seen_marks() + b"".join(map(conversation_mark, sessions))
        path = os.path.join(habits_dir(), "conversations")
        files.write_private(path, _SEEN_MAGIC + marks[-_MAX_SEEN * _MARK_BYTES :])


def _store(lessons: list[tuple[str, Lesson]], session: str, read: Memory | None) -> None:
    now = time.time()
    counts = _current_counts(read)
    is_known = not session or conversation_mark(session) in _seen_marks()
    if counts and _is_steady(counts, now) and not any(lesson.skill for _, lesson in lessons):
        if not is_known:
            check_version()
            _note_conversations([session])
        # Most prompts only add to the counts, and writing those in place costs far less.
        _count_in_place(counts, lessons, now)
        return
    stored = stored_memory()
    memory = stored or Memory.empty(now)
    memory.learn(lessons, now)
    is_marked = not session or (stored is not None and is_known)
    write_memory(memory, [] if is_marked else [session])


def _current_counts(read: Memory | None) -> Counts | None:
    """Those that were read will do while their file is unchanged."""
    if read and read.stamp and read.stamp == _stamp_of_counts():
        return read.counts
    return _counts_in("counts")


def _counts_in(name: str) -> Counts | None:
    try:
        return Counts.parse(_mapped(name))
    except files.UnreadableFile:
        return None


def _follow_clock(now: float) -> None:
    """Keep a spare of the counts before a long gap fades them, and swap if the clock comes back.

    A wrong clock looks just like a long pause, until it is put right. Uses need no spare: they
    keep their weight and era, and the counts say which era it is.
    """
    counts = _counts_in("counts")
    if counts is None:
        return
    if spare := _nearer_spare(counts, now):
        files.write_private(os.path.join(habits_dir(), "counts"), bytes(spare.data))
    if spare or counts.age(now) >= _LONG_GAP:
        files.write_private(os.path.join(habits_dir(), _SPARE), bytes(counts.data))


def _is_steady(counts: Counts, now: float) -> bool:
    return -1 < counts.age(now) < _LONG_GAP


def _nearer_spare(counts: Counts, now: float) -> Counts | None:
    """Return the spare if the counts are of another time than `now`, and it is nearer."""
    if _is_steady(counts, now):
        return None
    spare = _counts_in(_SPARE)
    if spare and spare.store == counts.store and abs(spare.age(now)) < abs(counts.age(now)):
        return spare
    return None


def _stamp_of_counts() -> int:
    return files.stamp(os.path.join(habits_dir(), "counts"))


def _count_in_place(counts: Counts, lessons: list[tuple[str, Lesson]], now: float) -> None:
    """One prompt changes a few counters on most of the table's pages, so they are written alone."""
    is_slight = len(lessons) == 1 and not counts.halvings_due(now) and sys.platform != "win32"
    changed = CountChanges(counts.data) if is_slight else counts
    Memory(changed, Uses.of(counts.store, [])).learn(lessons, now)
    with open(os.path.join(habits_dir(), "counts"), "r+b", buffering=0) as file:
        if isinstance(changed, CountChanges):
            descriptor = file.fileno()
            for offset, data in changed.pieces():
                os.pwrite(descriptor, data, offset)
        else:
            file.write(counts.data)


def _seen_marks() -> bytes:
    data = files.read_or_nothing(os.path.join(habits_dir(), "conversations"), _MAX_FILE_BYTES)
    if not data.startswith(_SEEN_MAGIC):
        return b""
    return data[len(_SEEN_MAGIC) : len(data) - len(data) % _MARK_BYTES]


def _mapped(name: str) -> bytes | mmap:
    return map_bytes(os.path.join(habits_dir(), name), _MAX_FILE_BYTES)
