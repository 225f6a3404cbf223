"""From a file on disk to what the index keeps of it."""

from __future__ import annotations

from skill_router.base import files
from skill_router.core.evidence.words.build import Document
from skill_router.core.skills.index.source_index import TASK_MARK, Overlay
from skill_router.core.skills.listing import LEADS_OUTSIDE, is_foreign_file
from skill_router.core.skills.model import Skill, Source
from skill_router.core.skills.skill_file import SkillFile, read_skill

_NO_OVERLAY: Overlay = ("", "", ())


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
