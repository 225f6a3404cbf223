"""Write a segment of any size in little memory.

Skills are read in batches, and each batch's entries wait in a scratch file. They come back one
group at a time to be sorted.
"""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice, starmap
from typing import IO, Any

from skill_router.base import cache
from skill_router.core.evidence.words.build import GROUPS, postings_header, sort_group
from skill_router.core.evidence.words.postings import header_size
from skill_router.core.skills.index.batches import SkillToRead, field_reader, read_batch
from skill_router.core.skills.index.segment import WORD, Roster, aligned, lookup_key

_SKILLS_IN_A_BATCH = 100
_SKILLS_FOR_A_WORKER = 500  # fewer do not repay its start
_MAX_WORKERS = 4


def write_segment(
    output: IO[bytes],
    scratch: IO[bytes],
    skills: Iterable[SkillToRead],
    stamps: dict[str, int],
    deadline: float,
    on_read: Callable[[int], None],
    processes: int,
) -> tuple[list[str], dict[str, str]]:
    """Write the skills that are read by `deadline` (monotonic). `on_read` hears each new count.

    Return their names, and the cause for each path that could not be read.
    """
    roster = Roster([], [], [], set(), b"")
    unreadable: dict[str, str] = {}
    claims: dict[str, dict[int, int]] = {}
    offsets = array("Q", [0])
    keys = array("Q")
    sizes = bytearray()
    waiting: list[tuple[int, array[int]]] = []  # each batch's offset in `scratch`, and directory
    section_ends = array("Q")

    def end_section(rest: bytes | bytearray = b"") -> None:
        output.write(rest)
        end = output.tell()
        section_ends.append(end)
        output.write(bytes(aligned(end) - end))

    with _shared_among(processes) as run:
        for batch in run(read_batch, _reading_jobs(skills, deadline)):
            for indexed, its_claims in zip(batch.skills, batch.claims, strict=True):
                document = len(roster.names)
                roster.names.append(indexed.skill.name)
                roster.stamps.append(stamps[indexed.skill.name])
                roster.texts.append(indexed.text)
                if indexed.skill.hidden:
                    roster.hidden.add(document)
                for action, strength in its_claims.items():
                    claims.setdefault(action, {})[document] = strength
                for label in indexed.labels:
                    keys.append(lookup_key(label) | document)
                offsets.append(offsets[-1] + output.write(indexed.packed()))
                on_read(document + 1)
            unreadable |= batch.unreadable
            sizes += batch.sizes
            waiting.append((scratch.tell(), batch.directory))
            scratch.write(batch.entries)
            if len(batch.skills) < _SKILLS_IN_A_BATCH:
                break  # the last, or one cut short: later ones would have the wrong numbers
        end_section()
        end_section(offsets.tobytes())
        end_section(array("Q", sorted(keys)).tobytes())
        end_section(cache.pack(vars(roster.replace(claims=cache.pack(claims)))))

        # The header of the postings comes first in the file, but is known last.
        header_at = output.tell()
        output.write(bytes(header_size(len(sizes))))
        bucket_sizes = []
        for entries, buckets in run(sort_group, _sorting_jobs(scratch, waiting, len(sizes))):
            output.write(entries)
            bucket_sizes += buckets
        end_section(sizes)
        output.write(section_ends)
        output.seek(header_at)
        output.write(postings_header(len(sizes), bucket_sizes))
    return roster.names, unreadable


def processes_for(skills: int) -> int:
    """Return how many processes should share the reading of that many skills."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS, skills // _SKILLS_FOR_A_WORKER)


@contextmanager
def _shared_among(processes: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `starmap` that runs its jobs in that many processes."""
    try:
        if processes > 1:
            from skill_router.core.skills.index.workers import Workers

            with closing(Workers(processes)) as workers:
                yield workers.starmap
        else:
            yield starmap
    finally:
        field_reader.cache_clear()


def _reading_jobs(skills: Iterable[SkillToRead], deadline: float) -> Iterator[tuple[Any, ...]]:
    """Yield the arguments of each `read_batch`."""
    rest = iter(skills)
    first_document = 0
    while batch := list(islice(rest, _SKILLS_IN_A_BATCH)):
        yield batch, first_document, deadline
        first_document += len(batch)


def _sorting_jobs(
    scratch: IO[bytes], waiting: list[tuple[int, array[int]]], documents: int
) -> Iterator[tuple[int, bytes, int]]:
    """Yield the arguments of each `sort_group`."""
    for group in range(GROUPS):
        pieces = []
        for offset, directory in waiting:
            scratch.seek(offset + directory[group] * WORD)
            pieces.append(scratch.read((directory[group + 1] - directory[group]) * WORD))
        yield group, b"".join(pieces), documents
