"""From a source to the skills that it offers."""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from skill_router.acquire import archive
from skill_router.acquire.contents import SourceContents
from skill_router.acquire.git import GitFailed, Repository
from skill_router.acquire.source import InstallSource, Origin
from skill_router.acquire.tree import Tree, TreeEntry, list_folder
from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.terminal import Styled, warn

if TYPE_CHECKING:
    from skill_router.net.addresses import Guard


class Fetcher(ExitStack):
    """Reads each source once, so that what is installed is what was shown.

    `guard` is for a source that a search offered, as opposed to one that the user typed.
    """

    def __init__(self, guard: Guard | None = None) -> None:
        super().__init__()
        self._guard = guard
        self._results: dict[tuple[InstallSource, str], SourceContents | RouterError] = {}

    def open(self, source: InstallSource, commit: str = "") -> SourceContents:
        if (source, commit) not in self._results:
            if source.is_remote:
                warn(Styled(f"Fetching {source.location}", "dim"))
            try:
                self._results[source, commit] = SourceContents(*self._read(source, commit))
            except RouterError as error:
                self._results[source, commit] = error
        result = self._results[source, commit]
        if isinstance(result, RouterError):
            raise result
        return result

    def _read(self, source: InstallSource, commit: str) -> tuple[Origin, Tree]:
        if source.kind == "starter":
            return Origin(source), list_folder(places.bundled("skills"))
        if source.kind == "archive":
            return _read_archive(source, self._guard)
        if source.kind == "git" or commit:
            repository = self._repository(source)
            source = repository.split_page() if source.page else source
            commit = repository.fetch(commit or source.ref or "HEAD")
            return Origin(source, commit), repository.tree(commit)
        if not os.path.isdir(source.address):
            raise RouterError(f"{source.location}: is not a folder here. Add it from where it is.")
        return Origin(source, self._checked_out_commit(source)), list_folder(source.address)

    def _checked_out_commit(self, source: InstallSource) -> str:
        if not os.path.exists(os.path.join(source.address, ".git")):
            return ""
        try:
            return self._repository(source).head()
        except GitFailed:
            return ""

    def _repository(self, source: InstallSource) -> Repository:
        scratch = tempfile.TemporaryDirectory(prefix="skill-router-", ignore_cleanup_errors=True)
        repository = Repository(replace(source, kind="git"), self.enter_context(scratch))
        if self._guard:
            repository.confine(self._guard)
        return repository


def _read_archive(source: InstallSource, guard: Guard | None) -> tuple[Origin, Tree]:
    if source.is_remote:
        from skill_router.acquire.download import download  # slow to import

        data = download(source, archive.MAX_ARCHIVE_BYTES, guard)
    else:
        data = files.read_bytes(source.address, archive.MAX_ARCHIVE_BYTES)
    origin = Origin(source, sha256=hashlib.sha256(data).hexdigest())
    if source.checksum not in ("", origin.sha256):
        raise RouterError(
            f"{source.location}: the checksum does not match, so it was not opened. Expected "
            f"SHA-256 {source.checksum}, found {origin.sha256}. If its publisher has changed it, "
            "add it with the checksum that they give now."
        )
    if not source.location.partition("?")[0].endswith("/SKILL.md"):
        return origin, archive.unpack(data, source.location)
    return origin, _loose_files(source, data, guard)


def _loose_files(source: InstallSource, data: bytes, guard: Guard | None) -> Tree:
    """`data` is a SKILL.md."""
    from skill_router.acquire.site_index import other_files  # slow to import

    if data.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
        raise RouterError(f"{source.location}: is a web page. Add the repository that it shows.")
    contents = {"SKILL.md": data} | other_files(source, guard)
    entries = {path: TreeEntry("file", len(content)) for path, content in contents.items()}
    return Tree(entries, lambda paths: [contents[path] for path in paths])
