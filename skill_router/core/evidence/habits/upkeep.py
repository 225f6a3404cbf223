"""Large changes to the store, made by commands while hooks go on adding to it."""

from __future__ import annotations

import os
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from skill_router.base.errors import RouterError
from skill_router.core.evidence.habits.counts import HALF_LIFE_S, Counts
from skill_router.core.evidence.habits.memory import Lesson, Memory
from skill_router.core.evidence.habits.store import (
    habits_dir,
    lock_habits,
    stored_memory,
    write_memory,
)
from skill_router.core.evidence.habits.uses import ERAS, MAX_CUES, MAX_USES, Use, Uses, row_of

_LOCK_WAIT_S = 10
_UNLOCKED_TRIES = 3
_OLDEST_AGE = 8  # in half-lives; after that, nothing is left of a lesson


class PastLessons:
    """What past conversations teach, kept apart from the store until `store` adds it."""

    def __init__(self, now: float) -> None:
        self.sessions: list[str] = []
        self._now = now
        self._by_age: dict[int, Memory] = {}

    def memory_at(self, moment: float) -> Memory:
        """Return what has been gathered of the half-life in which the moment lies."""
        age = int(max(0.0, self._now - moment) // HALF_LIFE_S)
        if age in self._by_age:
            return self._by_age[age]
        memory = Memory(Counts.empty(0, self._now), GatheredUses())
        if age <= _OLDEST_AGE:
            self._by_age[age] = memory
        return memory

    def add(self, session: str, project: str, lessons: list[Lesson]) -> None:
        by_memory: dict[Memory, list[tuple[str, Lesson]]] = {}
        for lesson in lessons:
            by_memory.setdefault(self.memory_at(lesson.time), []).append((project, lesson))
        for memory, its_lessons in by_memory.items():
            memory.learn(its_lessons, self._now)
        self.sessions.append(session)

    def store(self, is_still_new: Callable[[], bool]) -> bool:
        """Add it to the store, unless `is_still_new` says under the lock that it is not."""

        def absorb(memory: Memory) -> None:
            for age in sorted(self._by_age):
                _absorb(memory, self._by_age[age], age, time.time())

        return _change_memory(absorb, self.sessions, is_still_new)


def forget_skill(name: str) -> None:
    _change_memory(lambda memory: drop_uses(memory, name), [], lambda: True)


def forget_everything() -> None:
    """Delete the store, whatever its version or state. The lock stays, since others may hold it."""
    with _locked():
        for entry in list(os.scandir(habits_dir())):
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path)
            elif entry.name != "lock":
                os.unlink(entry.path)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C until the block has ended."""
    pressed: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _frame: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _change_memory(
    change: Callable[[Memory], object], sessions: list[str], is_wanted: Callable[[], bool]
) -> bool:
    """Work on a copy without the lock, which a hook waits for only briefly.

    If a hook has added something meanwhile, start again. The last try holds the lock throughout.
    """
    for tries_left in reversed(range(_UNLOCKED_TRIES)):
        stored = stored_memory()
        before = _contents(stored)
        memory = stored or Memory.empty(time.time())
        change(memory)
        with _locked():
            if not is_wanted():
                return False
            current = stored_memory()
            if _contents(current) != before:
                if tries_left:
                    continue
                memory = current or Memory.empty(time.time())
                change(memory)
            write_memory(memory, sessions)
            break
    return True


def _contents(memory: Memory | None) -> bytes:
    return bytes(memory.counts.data) + memory.uses.data if memory else b""


@contextmanager
def _locked() -> Iterator[None]:
    with lock_habits(_LOCK_WAIT_S) as lock:
        if lock.busy:
            raise RouterError(f"{habits_dir()}: another process holds its lock. Try again.")
        if not lock.held:
            raise RouterError(f"{habits_dir()}: cannot be written. Check its permissions.")
        with uninterrupted():
            yield


def _absorb(memory: Memory, past: Memory, halvings: int, now: float) -> None:
    """Add what an earlier time taught, halved that many times. Its uses are the first to go."""
    memory.counts.fade(now)
    memory.counts.absorb(past.counts, halvings)
    shift = memory.counts.era - past.counts.era - halvings
    earlier = [use.replace(era=use.era + shift) for use in past.uses.unpacked()]
    memory.uses = Uses.of(memory.counts.store, earlier + memory.uses.unpacked())


def drop_uses(memory: Memory, skill: str) -> int:
    """Drop every use of the skill, and return how many there were.

    Their prompts go too, or they would now be words that led to nothing.
    """
    uses = memory.uses.unpacked()
    dropped = [use for use in uses if use.skill == skill]
    for use in dropped:
        if use.cues and use.era == memory.counts.era % ERAS:
            memory.counts.add(use.cues, use.project, -1)
    memory.uses = Uses.of(memory.counts.store, [use for use in uses if use.skill != skill])
    return len(dropped)


class GatheredUses(Uses):
    """Uses that grow in place, since packing them all again for each new one is slow. No `data`."""

    def __init__(self) -> None:
        self._names = []
        self._times = {}
        self._latest: list[tuple[int, Use]] = []
        self._by_cue: dict[int, list[int]] = {}

    def plus(self, added: list[Use]) -> Uses:
        for use in added:
            if use.skill not in self._names:
                self._names.append(use.skill)
            row = row_of(use, self._names.index(use.skill))
            self._latest.append((row, use))
            self._times[row] = self._times.get(row, 0) + 1
            for cue in use.cues[:MAX_CUES]:
                self._by_cue.setdefault(cue, []).append(row)
            if len(self._latest) > MAX_USES:
                self._drop_oldest()
        return self

    def after(self, cue: int) -> list[int]:
        return self._by_cue.get(cue, [])

    def unpacked(self) -> list[Use]:
        return [use for _, use in self._latest]

    def _drop_oldest(self) -> None:
        row, use = self._latest.pop(0)
        self._times[row] -= 1
        if not self._times[row]:
            del self._times[row]
        for cue in use.cues[:MAX_CUES]:
            del self._by_cue[cue][0]
