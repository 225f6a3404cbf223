"""A skills folder that we install into, and what has become of the skills in it."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.program import typed
from skill_router.hosts import DEFAULT_HOST, host_option, load_host
from skill_router.hosts.host import Host
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.tree import (
    MAX_SKILL_BYTES,
    FileContent,
    is_link,
    is_litter,
    walk,
)

RECORD_NAME = "skill-router.lock.json"


@dataclass(frozen=True)
class InstallTarget:
    folder: str
    project: str = ""  # its root, for a project's folder
    host: str = DEFAULT_HOST

    @property
    def agent(self) -> Host:
        return load_host(self.host)

    @property
    def record(self) -> str:
        return os.path.join(self.folder, RECORD_NAME)

    @property
    def manifest(self) -> str:
        return os.path.join(self.folder, "manifest.yaml")

    def path_of(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def command(self, name: str, words: Sequence[str]) -> str:
        """A command line to print, which works on this folder."""
        line = typed("skill-router", name, *words)
        return line + (" --project" if self.project else "") + host_option(self.host)

    def add_command(self, source: InstallSource, skills: Sequence[str]) -> str:
        words = [source.location]
        words += ["--ref", source.ref] if source.ref else []
        words += ["--sha256", source.checksum] if source.checksum else []
        return self.command("add", [*words, "--skill", ",".join(skills)])


def user_target(host: str = DEFAULT_HOST) -> InstallTarget:
    return InstallTarget(_skill_folders(host)[0], host=host)


def project_target(host: str = DEFAULT_HOST) -> InstallTarget:
    root = places.project_root(os.getcwd())
    target = InstallTarget(_skill_folders(host)[1], root, host)
    if os.path.realpath(target.folder) == os.path.realpath(user_target(host).folder):
        return user_target(host)
    # Anyone who can commit to the project can put a link at any of these.
    for path in (target.folder, target.record, target.manifest):
        real, top = Path(os.path.realpath(path)), Path(os.path.realpath(root))
        if not real.is_relative_to(top) or real.is_relative_to(top / ".git"):
            raise RouterError(f"{path}: leads outside the project through a link. Remove the link.")
    return target


def recorded_targets(host: str, project_only: bool) -> list[InstallTarget]:
    """Those that have a record: the user's, then this project's."""
    targets = [] if project_only else [user_target(host)]
    if os.path.exists(InstallTarget(_skill_folders(host)[1]).record):
        targets.append(project_target(host))
    return [target for target in dict.fromkeys(targets) if os.path.exists(target.record)]


def _skill_folders(host: str) -> tuple[str, str]:
    return load_host(host).skill_folders(places.project_root(os.getcwd()))


def is_plain_folder(path: str) -> bool:
    return os.path.isdir(path) and not is_link(os.lstat(path))


def is_occupied(path: str) -> bool:
    """False also for a folder that holds no skill or plugin, as `remove` can leave one."""
    if not is_plain_folder(path):
        return os.path.lexists(path)
    return any(
        is_link(status) or name.lower().rpartition("/")[2] in ("skill.md", "plugin.json")
        for name, status in walk(path)
    )


@dataclass(frozen=True)
class LocalState:
    """An installed skill's folder, compared with the hashes in the record."""

    contents: dict[str, FileContent]  # of the recorded files that are still there
    edited: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    own: tuple[str, ...] = ()  # whatever the user has put there

    def in_the_way_of(self, incoming: Mapping[str, FileContent]) -> list[str]:
        """The user's work that installing these files would overwrite."""
        both = incoming.keys() & self.contents.keys()
        same = {path for path in both if incoming[path].data == self.contents[path].data}
        edits = [path for path in self.edited if path not in same]
        return edits + [path for path in self.own if collides(path, incoming)]


def survey(folder: str, hashes: Mapping[str, str]) -> LocalState:
    contents: dict[str, FileContent] = {}
    edited, own = [], []
    for path, status in walk(folder) if is_plain_folder(folder) else ():
        if path not in hashes:
            emptied = stat.S_ISDIR(status.st_mode) and collides(path, hashes)
            if not emptied and not is_litter(path):
                own.append(path)
            continue
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_SKILL_BYTES:
            data = files.read_bytes(os.path.join(folder, path), MAX_SKILL_BYTES)
            contents[path] = FileContent(data)
        if path not in contents or not _matches(contents[path].data, hashes[path]):
            edited.append(path)
    deleted = [path for path in hashes if path not in contents and path not in edited]
    return LocalState(contents, tuple(edited), tuple(deleted), tuple(own))


def collides(path: str, others: Mapping[str, object]) -> bool:
    """Whether one of them has its name, is its folder or lies under it, on any file system."""
    mine = f"{path.casefold()}/"
    folded = (f"{other.casefold()}/" for other in others)
    return any(mine.startswith(other) or other.startswith(mine) for other in folded)


def _matches(data: bytes, sha256: str) -> bool:
    # A checkout on Windows changes line ends, which is not an edit.
    forms = (data, data.replace(b"\r\n", b"\n"))
    return any(hashlib.sha256(form).hexdigest() == sha256 for form in forms)
