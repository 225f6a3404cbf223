"""From a source's address to a reader of its skills."""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.terminal import Styled, warn
from skill_router.tools.add.sources import archive
from skill_router.tools.add.sources.git import GitFailed, Repository
from skill_router.tools.add.sources.items import SourceReader
from skill_router.tools.add.sources.source import InstallSource, Origin
from skill_router.tools.add.sources.tree import Tree, list_folder, tree_of
from skill_router.tools.add.sources.tree_reader import TreeReader

if TYPE_CHECKING:
    from skill_router.remote.net.addresses import Guard


class Fetcher(ExitStack):
    """Opens each source once, so that what is installed is what was shown.

    `guard` is for a source that a search offered, as opposed to one that the user typed.
    """

    def __init__(self, guard: Guard | None = None) -> None:
        super().__init__()
        self._guard = guard
        self._results: dict[tuple[InstallSource, str], SourceReader | RouterError] = {}

    def open(self, source: InstallSource, commit: str = "") -> SourceReader:
        if (source, commit) not in self._results:
            if source.is_remote:
                warn(Styled(f"Fetching {source.location}", "dim"))
            try:
                self._results[source, commit] = self._open(source, commit)
            except RouterError as error:
                self._results[source, commit] = error
        result = self._results[source, commit]
        if isinstance(result, RouterError):
            raise result
        return result

    def _open(self, source: InstallSource, commit: str) -> SourceReader:
        if source.kind == "starter":
            return TreeReader(Origin(source), list_folder(places.bundled("skills")))
        if source.kind == "archive":
            return _open_file(source, self._guard)
        if source.kind == "site" or source.is_ambiguous:
            return self._open_web_address(source)
        if source.kind == "git" or commit:
            return self._open_repository(source, commit)
        if not os.path.isdir(source.address):
            raise RouterError(f"{source.location}: is not a folder here. Add it from where it is.")
        origin = Origin(source, self._checked_out_commit(source))
        return TreeReader(origin, list_folder(source.address))

    def _open_web_address(self, typed: InstallSource) -> SourceReader:
        """An address that may be a site or a repository is tried as the likelier one first."""
        from skill_router.tools.add.sources.site import NoIndex, SiteReader  # slow to import

        site = replace(typed, kind="site", is_ambiguous=False)
        repository = replace(site, kind="git")
        try:
            if typed.kind == "site":
                return SiteReader(site, self._guard)
            return self._open_repository(repository, "")
        except (NoIndex, GitFailed) as first:
            if not typed.is_ambiguous:
                raise
            try:
                if typed.kind == "site":
                    return self._open_repository(repository, "")
                return SiteReader(site, self._guard)
            except GitFailed:
                raise first from None
            except RouterError as second:
                raise RouterError(f"{first}\n{second}") from None

    def _open_repository(self, source: InstallSource, commit: str) -> SourceReader:
        repository = self._repository(source)
        source = repository.split_page() if source.page else source
        commit = repository.fetch(commit or source.ref or "HEAD")
        return TreeReader(Origin(source, commit), repository.tree(commit))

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


def _open_file(source: InstallSource, guard: Guard | None) -> SourceReader:
    """An archive, or a SKILL.md by its URL."""
    if source.is_remote:
        from skill_router.tools.add.sources.site import download_file  # slow to import

        data = download_file(source, guard)
    else:
        data = files.read_bytes(source.address, archive.MAX_ARCHIVE_BYTES)
    origin = Origin(source, sha256=hashlib.sha256(data).hexdigest())
    if source.checksum not in ("", origin.sha256):
        raise RouterError(
            f"{source.location}: the checksum does not match, so it was not opened. Expected "
            f"SHA-256 {source.checksum}, found {origin.sha256}. If its publisher has changed it, "
            "add it with the checksum that they give now."
        )
    if source.is_remote:
        return TreeReader(origin, _downloaded_tree(source, data, guard))
    return TreeReader(origin, archive.unpack(data, source.location))


def _downloaded_tree(source: InstallSource, data: bytes, guard: Guard | None) -> Tree:
    """A file that a site's index lists is held to that index, unless the user gave a checksum."""
    from skill_router.tools.add.sources.site import lone_skill_file, site_above

    site = None if source.checksum else site_above(source, guard)
    if site and (skill := site.entry_at(source.address)):
        try:
            return tree_of(site.files_of(skill, data).files)
        except RouterError as error:
            raise site.refusal(f"the skill '{skill.name}': {error}") from None
    if source.location.partition("?")[0].endswith("/SKILL.md"):
        return tree_of({"SKILL.md": lone_skill_file(data, source.location)})
    return archive.unpack(data, source.location)
