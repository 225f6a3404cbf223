"""What a command would do to one skills folder. Making a plan writes nothing."""

import os
import stat
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from skill_router.base.files import read_bytes
from skill_router.hosts import DEFAULT_HOST
from skill_router.tools.add.plan.entries import ManifestEdit
from skill_router.tools.add.plan.record import InstalledSkill, dump_record, read_record
from skill_router.tools.add.plan.target import (
    InstallTarget,
    fingerprint,
    is_plain_folder,
    user_target,
)
from skill_router.tools.add.sources.plugins import programs
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.source_manifest import Key
from skill_router.tools.add.sources.tree import (
    MAX_FOLDER_BYTES,
    FileContent,
    Files,
    is_litter,
    walk,
)


@dataclass(frozen=True)
class InstallOptions:
    """The flags of add, update and remove."""

    host: str = DEFAULT_HOST
    project: bool = False
    force: bool = False
    yes: bool = False
    dry_run: bool = False
    json: bool = False
    details: bool = False
    show: bool = False
    plugin: bool = False  # whole plugins, with their hooks and servers
    no_plugin: bool = False
    new_name: str | None = None

    @classmethod
    def of(cls, args: Namespace) -> Self:
        return cls(**{f.name: getattr(args, f.name) for f in fields(cls) if f.name in args})


@dataclass
class LocalState:
    """An installed skill's folder, compared with the hashes in the record."""

    fingerprint: str = field(compare=False)
    contents: Files = field(default_factory=dict)  # of the recorded files that are still there
    edited: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # whatever the user has put there


@dataclass(frozen=True)
class SkillChange:
    action: str  # "add", "update" or "remove"
    name: str
    skill: InstalledSkill
    local: LocalState
    files: Files = field(default_factory=dict)
    needed_by: str = ""

    @property
    def overwritten(self) -> list[str]:
        """The user's work that the change would overwrite."""
        paths = []
        for path in self.local.edited:
            old = self.local.contents.get(path)
            new = self.files.get(path)
            if not (old and new and old.data == new.data):
                paths.append(path)
        return paths + [path for path in self.local.own if _collides(path, self.files)]

    @property
    def brings_programs(self) -> bool:
        """Whether the host would start a hook or a server that the folder does not hold now."""
        return bool(programs(self.files) - programs(self.local.contents))

    @property
    def kept(self) -> list[str]:
        return [path for path in self.local.own if not _collides(path, self.files)]


class InstallPlan:
    def __init__(self, target: InstallTarget, options: InstallOptions) -> None:
        self.options = options
        self.target = target
        self.record = read_record(target)
        self.changes: list[SkillChange] = []  # dependencies first
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.available: dict[str, list[str]] = {}  # by source: skills that are new there
        self.problems: list[str] = []  # what could not be done; the rest goes ahead
        self.dependants: dict[str, list[str]] = {}
        self.repinned = False  # the record changes although no file does
        self.manifest: ManifestEdit | None = None
        self.is_update = False
        self.is_applied = False

    @property
    def entry_changes(self) -> dict[Key, Any]:
        return self.manifest.changes if self.manifest else {}

    def open_manifest(self) -> ManifestEdit:
        """Read it only for an entry to change, so that a broken manifest stops nothing else."""
        self.manifest = self.manifest or ManifestEdit(self.target.manifest, self.record.entries)
        return self.manifest

    def is_empty(self) -> bool:
        return not (self.changes or self.repinned or self.entry_changes)

    def foreign_obstacle(self, name: str) -> str:
        """Return a message if something that `add` did not install has the name; "" if not."""
        path = self.target.path_of(name)
        is_ours = name in self.record.skills and is_plain_folder(path)
        if is_ours or not self.target.is_occupied(name):
            return ""
        return (
            f"{path} was not installed by add, so it is kept. Move it away, or install the other "
            "under a new name with --as."
        )

    def obstacle(self, name: str, source: InstallSource, *, force: bool) -> str:
        """Return why nothing from `source` can be installed under the name; "" if it can."""
        if message := self.foreign_obstacle(name):
            return message
        before = self.record.skills.get(name)
        if before and not before.origin.source.is_same_place(source) and not force:
            return (
                f"{name} is already installed from {before.origin}. --force replaces it, and --as "
                "installs the other under a new name."
            )
        return ""

    def holds_back(self, change: SkillChange) -> bool:
        """Refuse new hooks and servers under --yes alone. Without --yes, they get a question."""
        options = self.options
        if options.plugin or options.dry_run or not options.yes or not change.brings_programs:
            return False
        self.problems.append(
            f"{change.name} would bring new hooks or servers, so it is left as it is. Review them "
            "with --dry-run, and accept them with --plugin."
        )
        return True

    def survey(self, name: str) -> LocalState:
        """Compare what is in a skill's folder with the record."""
        folder = self.target.path_of(name)
        hashes = self.record.skills[name].hashes if name in self.record.skills else {}
        local = LocalState(fingerprint(folder))
        found = dict(walk(folder)) if is_plain_folder(folder) else {}
        local.deleted = [path for path in hashes if path not in found]
        for path, status in found.items():
            if path not in hashes:
                emptied = stat.S_ISDIR(status.st_mode) and _collides(path, hashes)
                if not emptied and not is_litter(path):
                    local.own.append(path)
            elif stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FOLDER_BYTES:
                data = read_bytes(os.path.join(folder, path), MAX_FOLDER_BYTES)
                local.contents[path] = FileContent(data)
                # A checkout on Windows changes line ends, which is not an edit.
                forms = (data, data.replace(b"\r\n", b"\n"))
                if not any(sha256(form).hexdigest() == hashes[path] for form in forms):
                    local.edited.append(path)
            else:
                local.edited.append(path)
        return local

    def has_skill(self, name: str) -> bool:
        """Return whether a manifest here may name it once the plan is carried out."""
        if name in self.record.skills:
            return True
        if ":" in name:  # a plugin's skill, which may come from elsewhere
            plugin = name.partition(":")[0]
            return not any(c.name == plugin and c.action == "remove" for c in self.changes)
        folders = {self.target.folder, user_target(self.target.host).folder}
        if any(change.name == name for change in self.changes):
            folders.discard(self.target.folder)
        entry = self.manifest.present.get(Key("skills", name)) if self.manifest else None
        is_listed = isinstance(entry, dict) and "path" in entry
        return is_listed or any(os.path.isfile(f"{folder}/{name}/SKILL.md") for folder in folders)

    def will_exist(self, path: str) -> bool:
        """Return whether a file will be there once the plan is carried out."""
        real = Path(os.path.realpath(path))
        folder = os.path.realpath(self.target.folder)
        if real.is_relative_to(folder):
            name, _, rest = real.relative_to(folder).as_posix().partition("/")
            for change in self.changes:
                if change.name == name:
                    return rest in change.files or rest in change.local.own
        return real.exists()

    def documents(self) -> list[tuple[str, str, bytes | None]]:
        """Return the path, the SHA-256 as it was read, and the new bytes of each file to write.

        The record comes last: once it is in place, the change is complete.
        """
        documents = []
        if self.manifest and self.manifest.changes:
            documents.append((self.target.manifest, self.manifest.sha256, self.manifest.result()))
        record = dump_record(self.record, self.target)
        return [*documents, (self.target.record, self.record.sha256, record)]


def _collides(path: str, others: Iterable[str]) -> bool:
    """Return whether another has its name, is its folder or lies under it, on any file system."""
    mine = f"{path.casefold()}/"
    folded = (f"{other.casefold()}/" for other in others)
    return any(mine.startswith(other) or other.startswith(mine) for other in folded)
