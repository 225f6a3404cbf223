"""From a file on disk to what the index keeps of it."""

from __future__ import annotations

from skill_router.base import files
from skill_router.catalog.index.source_index import TASK_MARK, Overlay
from skill_router.catalog.model import Skill, Source
from skill_router.catalog.skill_file import read_skill
from skill_router.ranking.build import Document

_NO_OVERLAY: Overlay = ("", "", ())


def read_entry(
    source: Source, name: str, path: str, plugin_root: str = "", overlay: Overlay | None = None
) -> tuple[Skill, Document]:
    _, added_description, added_keywords = overlay or _NO_OVERLAY
    if name.startswith(TASK_MARK):
        document = Document(name.removeprefix(TASK_MARK), added_description, added_keywords, "")
        return Skill(name, "", 0, added_description), document
    stamp = files.stamp(path)
    try:
        file = read_skill(path)
    except files.UnreadableFile as error:
        unreadable = Skill(name, path, stamp, "", hidden=f"its file {error.reason}")
        return unreadable, Document(name, "", (), "")
    aliases = (file.name,) if file.name and file.name != name else ()
    # The host leaves a plugin's bare command out of its listing, and a skill with `paths` out
    # until a matching file has been read.
    unlisted = source.kind == "commands" and bool(source.plugin) and not file.fields
    skill = Skill(
        name=name,
        path=path,
        stamp=stamp,
        description=file.description or name,
        depends_on=tuple((needed, path, line) for needed, line in file.dependencies),
        aliases=aliases,
        needs_loader=file.needs_loader,
        hidden="disable-model-invocation is set"
        if file.hidden
        else "the host does not list a plugin's command that has no front matter" * unlisted,
        host_knows=not file.fields.field("paths"),
        user_invocable=file.fields.field("user-invocable") != "false",
        plugin_root=plugin_root,
        paths=file.paths,
    )
    descriptions = dict.fromkeys((added_description, file.description, file.when_to_use))
    description = " ".join(filter(None, descriptions))
    return skill, Document(name, description, file.keywords + added_keywords, file.body)
