"""From a source's address to a reader of its skills."""

import hashlib
import os
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.remote.net.addresses import Guard
from skill_router.tools.add.sources import archive, site
from skill_router.tools.add.sources.git import GitFailed, Repository
from skill_router.tools.add.sources.items import SourceReader
from skill_router.tools.add.sources.source import InstallSource, Origin
from skill_router.tools.add.sources.tree import list_folder, tree_of
from skill_router.tools.add.sources.tree_reader import TreeReader
from skill_router.tools.output import Styled, warn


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

    def _open(self, source: InstallSource, commit: str = "") -> SourceReader:
        if source.is_ambiguous:
            return self._open_either(replace(source, is_ambiguous=False))
        if source.kind == "starter":
            return TreeReader(Origin(source), list_folder(places.bundled("skills")))
        if source.kind == "archive":
            return self._open_file(source)
        if source.kind == "site":
            return site.SiteReader(source, self._guard)
        if source.kind == "git" or commit:
            repository = self._repository(source)
            if source.page:
                source = repository.split_page()
            commit = repository.fetch(commit or source.ref or "HEAD")
            return TreeReader(Origin(source, commit), repository.tree(commit))
        if not os.path.isdir(source.address):
            raise RouterError(f"{source.location}: is not a folder here. Add it from where it is.")
        if os.path.exists(os.path.join(source.address, ".git")):
            with suppress(GitFailed):
                commit = self._repository(source).head()
        return TreeReader(Origin(source, commit), list_folder(source.address))

    def _open_either(self, likelier: InstallSource) -> SourceReader:
        """Open an address that may be a site or a repository."""
        try:
            return self._open(likelier)
        except (site.NoIndex, GitFailed) as first:
            other_kind = "git" if likelier.kind == "site" else "site"
            try:
                return self._open(replace(likelier, kind=other_kind))
            except GitFailed:
                raise first from None
            except RouterError as second:
                raise RouterError(f"{first}\n{second}") from None

    def _open_file(self, source: InstallSource) -> SourceReader:
        """Open an archive, or a SKILL.md by its URL."""
        if source.is_remote:
            data = site.download_file(source, self._guard)
        else:
            data = files.read_bytes(source.address, archive.MAX_ARCHIVE_BYTES)
        origin = Origin(source, sha256=hashlib.sha256(data).hexdigest())
        if source.checksum not in ("", origin.sha256):
            raise RouterError(
                f"{source.location}: the checksum does not match, so it was not opened. Expected "
                f"SHA-256 {source.checksum}, found {origin.sha256}. If its publisher has changed "
                "it, add it with the checksum that they give now."
            )
        skill = site.skill_at(source, data, self._guard) if source.is_remote else None
        tree = tree_of(skill) if skill else archive.unpack(data, source.location)
        return TreeReader(origin, tree)

    def _repository(self, source: InstallSource) -> Repository:
        scratch = tempfile.TemporaryDirectory(prefix="skill-router-", ignore_cleanup_errors=True)
        return Repository(source, self.enter_context(scratch), self._guard)
