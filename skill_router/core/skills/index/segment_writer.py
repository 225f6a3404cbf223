"""Write a segment of any size in little memory.

Skills are read in batches, and each batch's entries wait in a scratch file. They come back one
group at a time to be sorted.
"""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from skill_router.base import cache
from skill_router.core.evidence.words.build import GROUPS, postings_header
from skill_router.core.evidence.words.postings import header_size
from skill_router.core.skills.index.batches import (
    Batch,
    ReadingJob,
    SkillToRead,
    SortingJob,
    field_reader,
    read_batch,
    sort_group,
)
from skill_router.core.skills.index.segment import WORD, Roster, aligned, lookup_key

_SKILLS_IN_A_BATCH = 100
_SKILLS_FOR_A_WORKER = 500  # fewer do not repay its start
_MAX_WORKERS = 4


class SegmentWriter:
    def __init__(self, output: IO[bytes], scratch: IO[bytes], stamps: dict[str, int]) -> None:
        self.roster = Roster([], [], [], set(), b"")
        self.unreadable: dict[str, str] = {}
        self._output = output
        self._scratch = scratch
        self._stamps = stamps
        self._section_ends = array("Q")
        self._offsets = array("Q", [0])
        self._keys = array("Q")
        self._sizes = bytearray()
        self._claims: dict[str, dict[int, int]] = {}
        self._batches: list[tuple[int, array[int]]] = []  # offset in the scratch file, directory

    def write(
        self,
        skills: Iterable[SkillToRead],
        deadline: float,
        on_read: Callable[[int], None],
        processes: int,
    ) -> None:
        """Reads skills until `deadline` (monotonic). `on_read` hears the count after each."""
        run: Callable[..., Iterator[Any]] = map
        workers = None
        if processes > 1:
            from skill_router.core.skills.index.workers import Workers

            workers = Workers(processes)
            run = workers.map
        try:
            for batch in run(read_batch, _reading_jobs(skills, deadline)):
                self._add_batch(batch, on_read)
                if len(batch.skills) < _SKILLS_IN_A_BATCH:
                    break  # the last, or one cut short: later ones would have the wrong numbers
            self._end_section()
            self._write_lookups()
            self._write_postings(run(sort_group, self._sorting_jobs()))
            self._output.write(self._section_ends)
        finally:
            field_reader.cache_clear()
            if workers:
                workers.close()

    def _add_batch(self, batch: Batch, on_read: Callable[[int], None]) -> None:
        for indexed, claims in zip(batch.skills, batch.claims, strict=True):
            document = len(self.roster.names)
            name = indexed.skill.name
            self.roster.names.append(name)
            self.roster.stamps.append(self._stamps[name])
            self.roster.texts.append(indexed.text)
            if indexed.skill.hidden:
                self.roster.hidden.add(document)
            for action, strength in claims.items():
                self._claims.setdefault(action, {})[document] = strength
            for label in indexed.labels:
                self._keys.append(lookup_key(label) | document)
            self._offsets.append(self._offsets[-1] + self._output.write(indexed.packed()))
            on_read(document + 1)
        self.unreadable |= batch.unreadable
        self._sizes += batch.sizes
        self._batches.append((self._scratch.tell(), batch.directory))
        self._scratch.write(batch.entries)

    def _write_lookups(self) -> None:
        self._end_section(self._offsets.tobytes())
        self._end_section(array("Q", sorted(self._keys)).tobytes())
        self._end_section(cache.pack(vars(self.roster.replace(claims=cache.pack(self._claims)))))

    def _write_postings(self, groups: Iterable[tuple[bytes, list[int]]]) -> None:
        """The header comes first in the file, but is known last."""
        start = self._output.tell()
        self._output.write(bytes(header_size(len(self._sizes))))
        sizes_of_buckets = []
        for entries, sizes in groups:
            self._output.write(entries)
            sizes_of_buckets += sizes
        self._end_section(self._sizes)
        self._output.seek(start)
        self._output.write(postings_header(len(self._sizes), sizes_of_buckets))
        self._output.seek(0, os.SEEK_END)

    def _sorting_jobs(self) -> Iterator[SortingJob]:
        for group in range(GROUPS):
            pieces = []
            for offset, directory in self._batches:
                self._scratch.seek(offset + directory[group] * WORD)
                pieces.append(self._scratch.read((directory[group + 1] - directory[group]) * WORD))
            yield SortingJob(group, b"".join(pieces), len(self._sizes))

    def _end_section(self, rest: bytes | bytearray = b"") -> None:
        self._output.write(rest)
        end = self._output.tell()
        self._section_ends.append(end)
        self._output.write(bytes(aligned(end) - end))


def processes_for(skills: int) -> int:
    """How many should share the reading of that many skills."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS, skills // _SKILLS_FOR_A_WORKER)


def _reading_jobs(skills: Iterable[SkillToRead], deadline: float) -> Iterator[ReadingJob]:
    rest = iter(skills)
    first_document = 0
    while batch := list(islice(rest, _SKILLS_IN_A_BATCH)):
        yield ReadingJob(batch, first_document, deadline)
        first_document += len(batch)
