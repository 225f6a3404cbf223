"""The two steps of a build that can run in any process: reading skills, and sorting entries."""

from __future__ import annotations

import time
from _blake2 import blake2b  # hashlib would load OpenSSL, 3 MB of the hook's memory
from array import array
from functools import cache

from skill_router.base.failures import ReadFailures
from skill_router.base.record import Record
from skill_router.core.evidence.actions.claims import claims_of
from skill_router.core.evidence.words.build import Entries, bucket_sizes, sorted_group
from skill_router.core.evidence.words.fields import FieldReader
from skill_router.core.skills.index.reading import read_entry
from skill_router.core.skills.index.scope import Overlay
from skill_router.core.skills.index.segment import IndexedSkill
from skill_router.core.skills.index.source_index import TASK_MARK, other_spellings
from skill_router.core.skills.model import Source


class SkillToRead(Record):
    source: Source
    name: str
    path: str
    plugin_root: str
    overlay: Overlay | None


class ReadingJob(Record):
    skills: list[SkillToRead]
    first_document: int
    deadline: float  # monotonic; skills that are not reached by then are left out


class Batch(Record):
    """The outcome of a ReadingJob."""

    skills: list[IndexedSkill]
    claims: list[dict[str, int]]  # of each skill: the actions that call for it
    unreadable: dict[str, str]
    entries: bytes  # group by group, unsorted
    directory: array[int]
    sizes: bytes


class SortingJob(Record):
    group: int
    entries: bytes
    documents: int  # in the whole segment


@cache
def field_reader() -> FieldReader:
    """One for all of a process's batches, since it remembers the stem of each word."""
    return FieldReader()


def read_batch(job: ReadingJob) -> Batch:
    entries = Entries(field_reader(), job.first_document)
    skills = []
    claims = []
    with ReadFailures() as failures:
        for wanted in job.skills:
            if time.monotonic() > job.deadline:
                break
            skill, document, text = read_entry(
                wanted.source, wanted.name, wanted.path, wanted.plugin_root, wanted.overlay
            )
            entries.add(document)
            is_task = skill.name.startswith(TASK_MARK)
            spellings = () if is_task else other_spellings(skill.name, skill.aliases)
            claims.append({} if is_task else claims_of(document))
            skills.append(IndexedSkill(skill, spellings, _text_digest(text)))
    return Batch(
        skills=skills,
        claims=claims,
        unreadable=failures.causes,
        entries=b"".join(entries.groups),
        directory=entries.directory(),
        sizes=bytes(entries.sizes),
    )


def sort_group(job: SortingJob) -> tuple[bytes, list[int]]:
    """The group's entries in order, and the sizes of its buckets."""
    entries = sorted_group(job.group, job.entries)
    return entries, bucket_sizes(job.group, entries, job.documents)


def _text_digest(text: str) -> str:
    """The same for files that differ only in encoding, line ends or surrounding blank space."""
    text = text.strip()
    if not text:
        return ""
    # The space keeps it apart from every spelling.
    return " " + blake2b(text.encode("utf-8", "surrogatepass"), digest_size=9).hexdigest()
