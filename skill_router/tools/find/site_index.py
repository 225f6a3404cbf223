"""The index of skills that a site publishes under /.well-known/, in versions 0.1 and 0.2.

Version 0.2 gives each skill a type, one address and a digest. Version 0.1 lists loose files.
"""

import re
from typing import Any
from urllib.parse import quote

from skill_router.base import quickjson
from skill_router.base.record import Record
from skill_router.base.terminal import one_line
from skill_router.remote.net.addresses import WebError, absolute

INDEX_PATHS = ("/.well-known/agent-skills/index.json", "/.well-known/skills/index.json")
SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
MAX_FILES = 200  # each is a request
_MAX_SKILLS = 5000
_DIGEST = re.compile(r"sha256:([0-9a-f]{64})")


class NotAnIndex(WebError):
    """As when a site answers every address with its front page."""


class UnknownIndexVersion(WebError):
    pass


class PublishedSkill(Record):
    name: str
    description: str
    url: str  # of its archive, or of its SKILL.md
    is_archive: bool = False
    sha256: str = ""  # of what is at `url`
    # The files beside a SKILL.md, by path, each with its SHA-256 or "". None in version 0.2.
    files: dict[str, str] | None = None
    fault: str = ""  # why it must not be installed


def parse_index(url: str, body: bytes) -> list[PublishedSkill]:
    """Return the skills in the index that was served from `url`."""
    index = parse_json(body)
    if isinstance(index, dict) and index.get("$schema", SCHEMA) != SCHEMA:
        schema = one_line(str(index["$schema"]), 200)
        raise UnknownIndexVersion(f"its $schema, {schema}, is not one that this release reads")
    if not isinstance(index, dict) or not isinstance(index.get("skills"), list):
        raise NotAnIndex("it is not a list of skills")
    skills = []
    for entry in index["skills"][:_MAX_SKILLS]:
        if name := text_in(entry, "name"):
            skill = PublishedSkill(name, text_in(entry, "description")[:1024], "")
            if "$schema" in index or ("url" in entry and "files" not in entry):
                skills.append(_with_artifact(skill, entry, url, "$schema" in index))
            else:
                skills.append(_with_files(skill, entry, url))
    return skills


def _with_artifact(
    skill: PublishedSkill, entry: dict[str, Any], base: str, has_schema: bool
) -> PublishedSkill:
    """Read an entry of version 0.2. Some sites write one without a schema or a type."""
    url = absolute(base, text_in(entry, "url")) if text_in(entry, "url") else ""
    kind = text_in(entry, "type")
    is_loose = not (has_schema or kind)
    if is_loose:
        kind = "skill-md" if url.partition("?")[0].endswith(".md") else "archive"
    skill = skill.replace(url=url, is_archive=kind == "archive", sha256=_sha256(entry))
    if kind not in ("skill-md", "archive"):
        return skill.replace(fault=f"its type, '{one_line(kind, 60)}', is not skill-md or archive")
    if not url:
        return skill.replace(fault="its url is not a web address")
    if not skill.sha256 and ("digest" in entry or not is_loose):
        return skill.replace(fault="it has no digest of the form sha256:HEX")
    return skill


def _with_files(skill: PublishedSkill, entry: dict[str, Any], base: str) -> PublishedSkill:
    """Read an entry of version 0.1, or of the early draft of 0.2 that gave each file a digest."""
    url = absolute(base, text_in(entry, "url") or f"{quote(skill.name, safe='')}/SKILL.md")
    skill = skill.replace(url=url)
    listed = entry.get("files") or []
    if not url or not isinstance(listed, list) or len(listed) > MAX_FILES:
        return skill.replace(fault=f"its files are not a list of up to {MAX_FILES}")
    files = {}
    for item in listed:
        if isinstance(item, str):
            files[item.encode("utf-8", "replace").decode()] = ""
        elif isinstance(item, dict) and _sha256(item):
            files[text_in(item, "path")] = _sha256(item)
        else:
            return skill.replace(fault="one of its files is not listed properly")
    sha256 = files.pop("SKILL.md", "")
    # Beside several files, the skill's own digest covers no single one of them.
    if not sha256 and not files:
        sha256 = _sha256(entry)
    return skill.replace(sha256=sha256, files=files)


def _sha256(entry: dict[str, Any]) -> str:
    digest = _DIGEST.fullmatch(text_in(entry, "digest").lower())
    return digest[1] if digest else ""


def parse_json(body: bytes) -> Any:
    try:
        return quickjson.loads(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def text_in(parent: Any, key: str) -> str:
    """Return a JSON object's text, with "?" for each lone surrogate, which a URL cannot hold."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value.strip().encode("utf-8", "replace").decode() if isinstance(value, str) else ""
