"""What a command would do to one skills folder. Making a plan writes nothing."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from skill_router.acquire import transaction
from skill_router.acquire.entries import ManifestEdit
from skill_router.acquire.record import InstalledSkill, dump_record, read_record
from skill_router.acquire.target import (
    InstallTarget,
    LocalState,
    collides,
    is_occupied,
    is_plain_folder,
    survey,
)
from skill_router.acquire.tree import FileContent
from skill_router.base import places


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
    def kept(self) -> list[str]:
        return [path for path in self.local.own if not collides(path, self.files)]


class InstallPlan:
    def __init__(self, target: InstallTarget) -> None:
        self.target = target
        self.record = read_record(target)
        self.steps: list[SkillChange] = []  # dependencies first
        self.notes: list[str] = []
        self.problems: list[str] = []  # what could not be done; the rest goes ahead
        self.dependants: dict[str, list[str]] = {}
        self.repinned = False  # the record changes although no file does
        self.manifest: ManifestEdit | None = None

    def open_manifest(self) -> ManifestEdit:
        """Only when there is an entry to change, so that a broken manifest stops nothing else."""
        self.manifest = self.manifest or ManifestEdit(self.target.manifest, self.record.entries)
        return self.manifest

    def is_empty(self) -> bool:
        return not (self.steps or self.repinned or (self.manifest and self.manifest.changes))

    def is_foreign(self, name: str) -> bool:
        """Whether something that `add` did not install has the name."""
        path = self.target.path_of(name)
        return not (name in self.record.skills and is_plain_folder(path)) and is_occupied(path)

    def survey(self, name: str) -> LocalState:
        skill = self.record.skills.get(name)
        return survey(self.target.path_of(name), skill.hashes if skill else {})

    def has_skill(self, name: str) -> bool:
        """Whether a manifest here may name it once the plan is carried out."""
        if name in self.record.skills or ":" in name:  # a plugin's skill comes from elsewhere
            return True
        folders = {self.target.folder, places.user_skills_dir()}
        if any(step.name == name for step in self.steps):
            folders.discard(self.target.folder)
        entry = self.manifest.present.get(("skills", name)) if self.manifest else None
        is_listed = isinstance(entry, dict) and "path" in entry
        return is_listed or _holds_skill(folders, name)

    def documents(self) -> dict[str, bytes | None]:
        """The record comes last: once it is in place, the change is complete."""
        documents = {}
        if self.manifest and self.manifest.changes:
            documents[self.target.manifest] = self.manifest.result()
        return documents | {self.target.record: dump_record(self.record, self.target)}

    def apply(self) -> None:
        paths = [(self.target.path_of(step.name), step) for step in self.steps]
        folders = [
            transaction.NewFolder(path, step.files, step.kept)
            for path, step in paths
            if step.files or is_plain_folder(path)
        ]
        transaction.commit(self.target, folders, self.documents())


def _holds_skill(folders: Collection[str], name: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name, "SKILL.md")) for folder in folders)
