"""Read skills for the index, a batch at a time. This can run in any process."""

from __future__ import annotations

import time
from _blake2 import blake2b  # hashlib would load OpenSSL, 3 MB of the hook's memory
from array import array
from functools import cache

from skill_router.base import files
from skill_router.base.errors import ReadFailures
from skill_router.base.record import Record
from skill_router.core.evidence.actions.claims import claims_of
from skill_router.core.evidence.words.build import Entries
from skill_router.core.evidence.words.fields import Document, FieldReader
from skill_router.core.skills.index.segment import IndexedSkill
from skill_router.core.skills.index.source_index import TASK_MARK, Overlay, other_spellings
from skill_router.core.skills.listing import LEADS_OUTSIDE, is_foreign_file
from skill_router.core.skills.model import Skill, Source
from skill_router.core.skills.skill_file import read_skill


class SkillToRead(Record):
    source: Source
    name: str
    path: str
    plugin_root: str
    overlay: Overlay | None


class Batch(Record):
    skills: list[IndexedSkill]
    claims: list[dict[str, int]]  # of each skill: the actions that call for it
    unreadable: dict[str, str]
    entries: bytes  # group by group, unsorted
    directory: array[int]
    sizes: bytes


@cache
def field_reader() -> FieldReader:
    """Return the one reader of this process, which remembers the stem of each word."""
    return FieldReader()


def read_batch(to_read: list[SkillToRead], first_document: int, deadline: float) -> Batch:
    """Read the skills, leaving out those that are not reached by `deadline` (monotonic)."""
    entries = Entries(field_reader(), first_document)
    skills = []
    claims: list[dict[str, int]] = []
    with ReadFailures() as failures:
        for wanted in to_read:
            if time.monotonic() > deadline:
                break
            skill, document, text = read_entry(
                wanted.source, wanted.name, wanted.path, wanted.plugin_root, wanted.overlay
            )
            entries.add(document)
            if skill.name.startswith(TASK_MARK):
                skills.append(IndexedSkill(skill, (), ""))
                claims.append({})
            else:
                spellings = other_spellings(skill.name, skill.aliases)
                skills.append(IndexedSkill(skill, spellings, _text_digest(text)))
                claims.append(claims_of(document))
    groups = b"".join(entries.groups)
    return Batch(skills, claims, failures.causes, groups, entries.directory(), bytes(entries.sizes))


def _text_digest(text: str) -> str:
    """Return a digest that ignores a file's encoding, line ends and surrounding blank space."""
    text = text.strip()
    if not text:
        return ""
    # The space keeps it apart from every spelling.
    return " " + blake2b(text.encode("utf-8", "surrogatepass"), digest_size=9).hexdigest()


def read_entry(
    source: Source, name: str, path: str, plugin_root: str = "", overlay: Overlay | None = None
) -> tuple[Skill, Document, str]:
    """Return the skill, what the ranker reads of it, and its file's text if that was read."""
    _, added_description, added_keywords = overlay or ("", "", ())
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
    hidden = ""
    if file.hidden:
        hidden = "disable-model-invocation is set"
    elif source.kind == "commands" and source.plugin and not file.fields:
        hidden = "the host does not list a plugin's command that has no front matter"
    aliases = (file.name,) if file.name and file.name != name else ()
    skill = Skill(
        name=name,
        path=path,
        stamp=stamp,
        description=file.description or name,
        depends_on=tuple((needed, path, line) for needed, line in file.dependencies),
        aliases=aliases,
        needs_loader=file.needs_loader,
        hidden=hidden,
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
