"""A skills folder that we install into, and what lies at a path in it."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_router.base import places
from skill_router.base.errors import RouterError
from skill_router.base.program import typed
from skill_router.hosts import DEFAULT_HOST, host_option, load_host
from skill_router.hosts.host import Host
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.tree import is_link, walk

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

    def is_occupied(self, name: str) -> bool:
        """Return whether the name is taken. A folder with no skill, as `remove` leaves, is free."""
        path = self.path_of(name)
        if not is_plain_folder(path):
            return os.path.lexists(path)
        return any(
            is_link(status) or inner.lower().rpartition("/")[2] in ("skill.md", "plugin.json")
            for inner, status in walk(path)
        )

    def command(self, name: str, words: Sequence[str]) -> str:
        """Return a command line to print, which works on this folder."""
        line = typed("skill-router", name, *words)
        if self.project:
            line += " --project"
        return line + host_option(self.host)

    def add_command(self, source: InstallSource, skills: Sequence[str]) -> str:
        words = [source.location]
        if source.ref:
            words += ["--ref", source.ref]
        if source.checksum:
            words += ["--sha256", source.checksum]
        return self.command("add", [*words, "--skill", ",".join(skills)])


def user_target(host: str = DEFAULT_HOST) -> InstallTarget:
    return InstallTarget(_skill_folders(host)[0], host=host)


def project_target(host: str) -> InstallTarget:
    root = places.project_root(os.getcwd())
    target = InstallTarget(_skill_folders(host)[1], root, host)
    if os.path.realpath(target.folder) == os.path.realpath(user_target(host).folder):
        return user_target(host)
    # Anyone who can commit to the project can put a link at any of these.
    git_folder = os.path.join(os.path.realpath(root), ".git")
    for path in (target.folder, target.record, target.manifest):
        real = os.path.realpath(path)
        if not places.is_inside(real, root) or places.is_within(real, git_folder):
            raise RouterError(f"{path}: leads outside the project through a link. Remove the link.")
    return target


def recorded_targets(host: str, project_only: bool) -> list[InstallTarget]:
    """Return those that have a record: the user's, then this project's."""
    targets = [] if project_only else [user_target(host)]
    if os.path.exists(InstallTarget(_skill_folders(host)[1]).record):
        targets.append(project_target(host))
    return [target for target in dict.fromkeys(targets) if os.path.exists(target.record)]


def _skill_folders(host: str) -> tuple[str, str]:
    return load_host(host).skill_folders(places.project_root(os.getcwd()))


def is_plain_folder(path: str) -> bool:
    return os.path.isdir(path) and not is_link(os.lstat(path))


def fingerprint(path: str) -> str:
    """Return a value that survives a rename but no edit: "" for nothing, a file's SHA-256."""
    if not os.path.exists(path):
        return ""
    if os.path.isfile(path):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    if not is_plain_folder(path):
        return "other"
    listing = [(name, s.st_ino, s.st_size, s.st_mtime_ns) for name, s in walk(path)]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()
