"""Write the habits whole, as a new use of a skill or a change of the clock requires."""

import os
import time

from skill_router.base import files
from skill_router.core.evidence.habits.memory import Lesson, Memory
from skill_router.core.evidence.habits.store import (
    LONG_GAP,
    SPARE,
    check_version,
    counts_in,
    habits_dir,
    nearer_spare,
    note_conversations,
    stored_memory,
)


def write_with_lessons(
    project: str, lessons: tuple[Lesson, ...], session: str, is_new: bool
) -> None:
    """Add the lessons to what is stored. `is_new`: the conversation has no mark yet."""
    now = time.time()
    stored = stored_memory()
    memory = stored or Memory.empty(now)
    memory.learn([(project, lesson) for lesson in lessons], now)
    needs_mark = session and (is_new or stored is None)
    write_memory(memory, [session] if needs_mark else [])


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
        note_conversations(folder, sessions)
    files.write_private(os.path.join(folder, "counts"), bytes(memory.counts.data))
    files.write_private(os.path.join(folder, "uses"), bytes(memory.uses.data))


def _follow_clock(folder: str, now: float) -> None:
    """Keep a spare of the counts before a long gap fades them, and swap if the clock comes back.

    A wrong clock looks just like a long pause, until it is put right. Uses need no spare: they
    keep their weight and era, and the counts say which era it is.
    """
    path = os.path.join(folder, "counts")
    counts = counts_in(path)
    if counts is None:
        return
    if spare := nearer_spare(counts, now):
        files.write_private(path, bytes(spare.data))
    if spare or counts.age(now) >= LONG_GAP:
        files.write_private(os.path.join(folder, SPARE), bytes(counts.data))
