"""What a command would do to one skills folder. Making a plan writes nothing."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path

from skill_router.base.terminal import say, warn
from skill_router.hosts import DEFAULT_HOST
from skill_router.tools.add.apply import transaction
from skill_router.tools.add.apply.record import InstalledSkill, dump_record, read_record
from skill_router.tools.add.plan.entries import ManifestEdit
from skill_router.tools.add.plan.target import (
    InstallTarget,
    LocalState,
    collides,
    is_occupied,
    is_plain_folder,
    survey,
    user_target,
)
from skill_router.tools.add.sources.plugins import programs
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.tree import FileContent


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

    @property
    def say(self) -> Callable[..., None]:
        """How to print for a person, leaving standard output to the JSON if there is any."""
        return warn if self.json else say

    @classmethod
    def of(cls, args: Namespace) -> InstallOptions:
        return cls(**{f.name: getattr(args, f.name) for f in fields(cls) if f.name in args})


@dataclass(frozen=True)
class SkillChange:
    action: str  # "add", "update" or "remove"
    name: str
    skill: InstalledSkill
    local: LocalState
    files: dict[str, FileContent] = field(default_factory=dict)
    needed_by: str = ""

    @property
    def overwritten(self) -> list[str]:
        return self.local.in_the_way_of(self.files)

    @property
    def brings_programs(self) -> bool:
        """Whether the host would start a hook or a server that the folder does not hold now."""
        return bool(programs(self.files) - programs(self.local.contents))

    @property
    def kept(self) -> list[str]:
        return [path for path in self.local.own if not collides(path, self.files)]


class InstallPlan:
    def __init__(self, target: InstallTarget, options: InstallOptions) -> None:
        self.options = options
        self.target = target
        self.record = read_record(target)
        self.changes: list[SkillChange] = []  # dependencies first
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.seen_before = dict(self.record.seen)
        self.available: dict[str, list[str]] = {}  # by source: skills that are new there
        self._fingerprints = {target.record: self.record.sha256}  # of what the plan rests on
        self.problems: list[str] = []  # what could not be done; the rest goes ahead
        self.dependants: dict[str, list[str]] = {}
        self.repinned = False  # the record changes although no file does
        self.manifest: ManifestEdit | None = None

    def open_manifest(self) -> ManifestEdit:
        """Only when there is an entry to change, so that a broken manifest stops nothing else."""
        self.manifest = self.manifest or ManifestEdit(self.target.manifest, self.record.entries)
        return self.manifest

    def is_empty(self) -> bool:
        return not (self.changes or self.repinned or (self.manifest and self.manifest.changes))

    def is_foreign(self, name: str) -> bool:
        """Whether something that `add` did not install has the name."""
        path = self.target.path_of(name)
        return not (name in self.record.skills and is_plain_folder(path)) and is_occupied(path)

    def foreign(self, name: str) -> str:
        return (
            f"{self.target.path_of(name)} was not installed by add, so it is kept. Move it away, "
            "or install the other under a new name with --as."
        )

    def obstacle(self, name: str, source: InstallSource, *, force: bool) -> str:
        """Why nothing from `source` can be installed under the name; "" if it can."""
        if self.is_foreign(name):
            return self.foreign(name)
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
        path = self.target.path_of(name)
        self._fingerprints[path] = transaction.fingerprint(path)
        skill = self.record.skills.get(name)
        return survey(path, skill.hashes if skill else {})

    def has_skill(self, name: str) -> bool:
        """Whether a manifest here may name it once the plan is carried out."""
        if name in self.record.skills:
            return True
        if ":" in name:  # a plugin's skill, which may come from elsewhere
            plugin = name.partition(":")[0]
            return not any(c.name == plugin and c.action == "remove" for c in self.changes)
        folders = {self.target.folder, user_target(self.target.host).folder}
        if any(change.name == name for change in self.changes):
            folders.discard(self.target.folder)
        entry = self.manifest.present.get(("skills", name)) if self.manifest else None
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

    def documents(self) -> dict[str, bytes | None]:
        """The record comes last: once it is in place, the change is complete."""
        documents = {}
        if self.manifest and self.manifest.changes:
            documents[self.target.manifest] = self.manifest.result()
        return documents | {self.target.record: dump_record(self.record, self.target)}

    def apply(self) -> None:
        """Raises ChangedMeanwhile, with nothing changed, if a file is no longer as it was read."""
        expected = dict(self._fingerprints)
        if self.manifest:
            expected[self.manifest.path] = self.manifest.sha256
        paths = [(self.target.path_of(change.name), change) for change in self.changes]
        folders = [
            transaction.NewFolder(path, change.files, change.kept)
            for path, change in paths
            if change.files or is_plain_folder(path)
        ]
        transaction.commit(self.target, folders, self.documents(), expected)
