"""The two steps of a build that can run in any process: reading skills, and sorting entries."""

from __future__ import annotations

import time
from _blake2 import blake2b  # hashlib would load OpenSSL, 3 MB of the hook's memory
from array import array
from functools import cache

from skill_router.base import files
from skill_router.base.errors import ReadFailures
from skill_router.base.record import Record
from skill_router.core.evidence.actions.claims import claims_of
from skill_router.core.evidence.words.build import Document, Entries, bucket_sizes, sorted_group
from skill_router.core.evidence.words.fields import FieldReader
from skill_router.core.skills.index.segment import IndexedSkill
from skill_router.core.skills.index.source_index import TASK_MARK, Overlay, other_spellings
from skill_router.core.skills.listing import LEADS_OUTSIDE, is_foreign_file
from skill_router.core.skills.model import Skill, Source
from skill_router.core.skills.skill_file import SkillFile, read_skill

_NO_OVERLAY: Overlay = ("", "", ())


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


def read_entry(
    source: Source, name: str, path: str, plugin_root: str = "", overlay: Overlay | None = None
) -> tuple[Skill, Document, str]:
    """Return the skill, what the ranker reads of it, and its file's text if that was read."""
    _, added_description, added_keywords = overlay or _NO_OVERLAY
    if name.startswith(TASK_MARK):
        document = Document(name.removeprefix(TASK_MARK), added_description, added_keywords, "")
        return Skill(name, "", 0, added_description), document, ""
    stamp = files.stamp(path)
    try:
        # The listing has checked this too, but a link can change after it.
        if is_foreign_file(source, path):
            raise files.UnreadableFile(path, LEADS_OUTSIDE)
        file = read_skill(path)
    except files.UnreadableFile as error:
        unreadable = Skill(name, path, stamp, "", hidden=f"its file {error.reason}")
        return unreadable, Document(name, "", (), ""), ""
    aliases = (file.name,) if file.name and file.name != name else ()
    skill = Skill(
        name=name,
        path=path,
        stamp=stamp,
        description=file.description or name,
        depends_on=tuple((needed, path, line) for needed, line in file.dependencies),
        aliases=aliases,
        needs_loader=file.needs_loader,
        hidden=_why_hidden(file, source),
        host_knows=not file.paths,  # the host lists it only once a matching file has been read
        user_invocable=file.user_invocable,
        plugin_root=plugin_root,
        paths=file.paths,
        is_garbled=file.is_garbled,
        arguments=file.arguments,
    )
    descriptions = dict.fromkeys((added_description, file.description, file.when_to_use))
    description = " ".join(filter(None, descriptions))
    return skill, Document(name, description, file.keywords + added_keywords, file.body), file.text


def _why_hidden(file: SkillFile, source: Source) -> str:
    if file.hidden:
        return "disable-model-invocation is set"
    if source.kind == "commands" and source.plugin and not file.fields:
        return "the host does not list a plugin's command that has no front matter"
    return ""
