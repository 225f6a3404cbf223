"""The record of what `add` installed. A project's comes from other people, so it is checked."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from skill_router.base import files, textfile
from skill_router.base.errors import RouterError
from skill_router.tools.add.plan.target import InstallTarget
from skill_router.tools.add.sources.source import KINDS, InstallSource, Origin, checked
from skill_router.tools.add.sources.source_manifest import SECTIONS, Key
from skill_router.tools.add.sources.tree import PLUGIN_FILE, Files, is_safe_path, is_skill_name

FORMAT_VERSION = 1
_SHA256 = "[0-9a-f]{64}"


@dataclass(frozen=True)
class InstalledSkill:
    origin: Origin
    path: str  # the skill's folder in its source
    hashes: dict[str, str] = field(default_factory=dict)
    executable: tuple[str, ...] = ()
    is_plugin: bool = False
    is_shared: bool = False  # files that other skills use, and no skill itself
    renamed_from: str = ""  # its name in the source, if it is installed under another
    parts: tuple[str, ...] = ()  # those asked for, if its hooks and servers are left out

    @property
    def noun(self) -> str:
        if self.is_plugin:
            return "plugin"
        return "shared folder" if self.is_shared else "skill"

    def with_files(self, files: Files) -> Self:
        """Return this entry as it would be for those files."""
        hashes = {path: file.sha256 for path, file in files.items()}
        executable = tuple(sorted(path for path, file in files.items() if file.executable))
        return replace(self, hashes=hashes, executable=executable)


Recorded = Mapping[str, InstalledSkill]


@dataclass(frozen=True)
class OwnedEntry:
    """A manifest entry that `add` wrote. It is the user's once its value has another hash."""

    location: str
    sha256: str


@dataclass
class InstallRecord:
    skills: dict[str, InstalledSkill] = field(default_factory=dict)
    entries: dict[Key, OwnedEntry] = field(default_factory=dict)
    # By source: the names of the skills that it had, installed or not.
    seen: dict[str, list[str]] = field(default_factory=dict)
    sha256: str = ""  # of the file as it was read; "" if there was none


def read_record(target: InstallTarget) -> InstallRecord:
    if not os.path.exists(target.record):
        return InstallRecord()
    data = files.read_bytes(target.record, files.MAX_JSON_BYTES)
    record = InstallRecord(sha256=hashlib.sha256(data).hexdigest())
    try:
        document = _mapping(json.loads(textfile.decode(data)), "the record")
        if document.get("version") != FORMAT_VERSION:
            raise ValueError(f"this release reads only version {FORMAT_VERSION}")
        for name, fields in _mapping(document.get("skills", {}), "'skills'").items():
            record.skills[name] = _installed(name, fields, target)
        sections = _mapping(document.get("manifest", {}), "'manifest'")
        for section in SECTIONS:
            for name, value in _mapping(sections.get(section, {}), f"'{section}'").items():
                fields = _mapping(value, f"'{name}'")
                location = _located(_text(fields, "source"), target)
                sha256 = _text(fields, "sha256", _SHA256)
                record.entries[Key(section, name)] = OwnedEntry(location, sha256)
        for source, names in _mapping(document.get("seen", {}), "'seen'").items():
            if isinstance(names, list):
                record.seen[_located(source, target)] = list(map(str, names))
    except (ValueError, RecursionError, RouterError) as error:
        raise RouterError(
            f"{target.record}: cannot be used ({error}). Nothing was changed. Mend it, restore it "
            "from version control, or upgrade skill-router if a later release wrote it."
        ) from None
    return record


def dump_record(record: InstallRecord, target: InstallTarget) -> bytes | None:
    """Return the file's bytes, or None for no file. Sorted and without dates, it merges well."""
    if not record.skills:
        return None
    manifest: dict[str, dict[str, Any]] = {}
    for (section, name), owned in sorted(record.entries.items()):
        fields = {"source": _portable(owned.location, target), "sha256": owned.sha256}
        manifest.setdefault(section, {})[name] = fields
    skills = {name: _fields(record.skills[name], target) for name in sorted(record.skills)}
    document = {"version": FORMAT_VERSION, "skills": skills, "manifest": manifest}
    in_use = {skill.origin.source.location for skill in record.skills.values()}
    if sources := sorted(in_use.intersection(record.seen)):
        document["seen"] = {_portable(source, target): record.seen[source] for source in sources}
    data = json.dumps(document, indent=2).encode() + b"\n"
    if len(data) > files.MAX_JSON_BYTES:
        raise RouterError(f"{target.record}: would grow too large. Choose fewer with --skill.")
    return data


def _fields(skill: InstalledSkill, target: InstallTarget) -> dict[str, Any]:
    source = skill.origin.source
    fields = {
        "source": _portable(source.location, target),
        "kind": source.kind,
        "ref": source.ref,
        "commit": skill.origin.commit,
        "sha256": skill.origin.sha256,
        "pinned": bool(source.checksum),
        "within": source.within,
        "path": skill.path,
        "plugin": skill.is_plugin,
        "shared": skill.is_shared,
        "parts": skill.parts,
        "renamed_from": skill.renamed_from,
        "files": dict(sorted(skill.hashes.items())),
        "executable": skill.executable,
    }
    return {key: value for key, value in fields.items() if value}


def _installed(name: str, value: object, target: InstallTarget) -> InstalledSkill:
    if not is_skill_name(name):
        raise ValueError(f"{name!r} is not a skill's name")
    fields = _mapping(value, f"'{name}'")
    hashes = _mapping(fields.get("files"), f"'files' of '{name}'")
    for path in hashes:
        if not is_safe_path(path):
            raise ValueError(f"the path {path!r} is not inside '{name}'")
        _text(hashes, path, _SHA256)
    executable = fields.get("executable", [])
    is_plugin = fields.get("plugin") is True
    is_shared = fields.get("shared") is True
    main_file = PLUGIN_FILE if is_plugin else "SKILL.md"
    if not (is_shared or main_file in hashes) or not isinstance(executable, list):
        raise ValueError(f"the files of '{name}' are not listed properly")
    parts = fields.get("parts", [])
    if not isinstance(parts, list):
        raise ValueError(f"the parts of '{name}' are not a list")
    sha256 = _text(fields, "sha256", f"({_SHA256})?")
    source = InstallSource(
        _text(fields, "kind", "|".join(KINDS)),
        _located(_text(fields, "source"), target),
        ref=_text(fields, "ref", ".*"),
        checksum=sha256 if fields.get("pinned") else "",
        within=_text(fields, "within", ".*"),
    )
    folder = _text(fields, "path", ".*")
    if folder and not is_safe_path(folder):
        raise ValueError(f"the path {folder!r} is not inside the source of '{name}'")
    origin = Origin(checked(source), _text(fields, "commit", "([0-9a-f]{40,64})?"), sha256)
    return InstalledSkill(
        origin=origin,
        path=folder,
        hashes=hashes,
        executable=tuple(map(str, executable)),
        is_plugin=is_plugin,
        is_shared=is_shared,
        renamed_from=_text(fields, "renamed_from", ".*"),
        parts=tuple(map(str, parts)),
    )


def _mapping(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} is not an object")
    return value


def _text(fields: dict[str, Any], key: str, pattern: str = ".+") -> str:
    value = fields.get(key, "")
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        raise ValueError(f"a value of {key!r} is missing or malformed")
    return value


def _portable(location: str, target: InstallTarget) -> str:
    """Write a source inside the project from its root, so that it works in every clone."""
    if target.project and Path(location).is_relative_to(target.project):
        return f"./{Path(location).relative_to(target.project).as_posix()}"
    return location


def _located(written: str, target: InstallTarget) -> str:
    if target.project and re.match(r"[/\\]{2}", written):
        raise ValueError("a project's record may not name a network share")
    if written.startswith("./"):
        return os.path.normpath(os.path.join(target.project or target.folder, written))
    return written
