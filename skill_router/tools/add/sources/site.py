"""The skills that a site lists in its index, each downloaded only when it is wanted."""

import hashlib
import posixpath
import re
from contextlib import suppress
from urllib.parse import quote

from skill_router.base.errors import RouterError
from skill_router.remote.net.addresses import Guard, WebError, parse_url
from skill_router.remote.net.download import BadStatus, download
from skill_router.tools.add.sources import archive, tree
from skill_router.tools.add.sources.items import ItemFiles, SourceItem, SourceReader
from skill_router.tools.add.sources.plugins import plugin_needs
from skill_router.tools.add.sources.source import (
    SKILLS_SH_PACK,
    InstallSource,
    Origin,
    without_credentials,
)
from skill_router.tools.add.sources.tree import FileContent, Files, is_skill_name
from skill_router.tools.find import site_index
from skill_router.tools.find.site_index import INDEX_PATHS, PublishedSkill

MAX_INDEX_BYTES = 5_000_000
_WELL_KNOWN = re.compile(r"([^?#]+/\.well-known/(?:agent-)?skills)(?:/|$)")


class NoIndex(RouterError):
    pass


class SiteReader(SourceReader):
    def __init__(self, source: InstallSource, guard: Guard | None) -> None:
        super().__init__(Origin(source))
        self._guard = guard
        self._listed: dict[str, PublishedSkill] = {}
        self.index = self._read_index()
        for skill in self.index:
            fault = skill.fault if is_skill_name(skill.name) else "its name cannot be a folder's"
            if fault:
                self.skipped[skill.name] = f"{skill.name} is skipped: {fault}. Tell its publisher."
            else:
                self._listed.setdefault(skill.name, skill)
        self.items = [SourceItem(name, name, s.description) for name, s in self._listed.items()]

    def files_of(self, skill: PublishedSkill, data: bytes) -> ItemFiles:
        """Return the skill whose archive or SKILL.md is `data`, with every digest verified."""
        if skill.fault:
            raise RouterError(skill.fault)
        _verify(data, skill.sha256, skill.url)
        if skill.is_archive:
            return _unpack_skill(archive.unpack(data, without_credentials(skill.url)))
        files = {"SKILL.md": _lone_skill_file(data, without_credentials(skill.url))}
        for path, sha256 in (skill.files or {}).items():
            if not tree.is_safe_path(path):
                raise RouterError(f"the path {path!r} is not inside '{skill.name}'")
            if not tree.is_left_out(path):
                address = str(parse_url(skill.url).join(quote(path)))
                room = tree.MAX_FOLDER_BYTES - sum(len(file.data) for file in files.values())
                files[path] = FileContent(self._download(address, room))
                _verify(files[path].data, sha256, address)
        return ItemFiles(files)

    def _read(self, item: SourceItem) -> ItemFiles:
        skill = self._listed[item.folder]
        found = self.files_of(skill, self._download(skill.url, archive.MAX_ARCHIVE_BYTES))
        found.needs += plugin_needs(item, found.files, {}, self._listed)
        if not skill.sha256:
            warning = "The site's index gives no digests, so its files could not be verified."
            found.warnings.append(warning)
        return found

    def _read_index(self) -> list[PublishedSkill]:
        """Read the first index that is there. One that fails never gives way to an older one."""
        source = self.origin.source
        reason = ""
        for address in _index_addresses(source):
            try:
                response = download(address, MAX_INDEX_BYTES, self._guard)
                return site_index.parse_index(response.url, response.body)
            except site_index.UnknownIndexVersion as error:
                raise RouterError(
                    f"{without_credentials(address)}: was not used, because {error}. "
                    "Upgrade skill-router."
                ) from None
            except (site_index.NotAnIndex, BadStatus) as error:
                reason = reason or str(error)
            except WebError as error:
                raise _not_downloaded(source, error) from None
        raise NoIndex(
            f"{source.location}: has no index of skills at {INDEX_PATHS[0]} ({reason}). "
            "Give the address of a repository or an archive, or try 'skill-router find --sites'."
        )

    def _download(self, address: str, limit: int) -> bytes:
        source = self.origin.source
        try:
            return download(address, limit, self._guard, typed=source.address).body
        except WebError as error:
            shown = without_credentials(address)
            raise RouterError(f"{shown} was not downloaded ({source.scrub(str(error))})") from None


def skill_at(source: InstallSource, data: bytes, guard: Guard | None) -> Files:
    """Return the files of the skill that a download stands for; none if it is a plain archive.

    A file that a site's index lists is held to that index, unless the user gave a checksum.
    """
    folder = _WELL_KNOWN.match(source.address)
    if folder and not source.checksum:
        with suppress(NoIndex):
            site = SiteReader(InstallSource("site", f"{folder[1]}/index.json"), guard)
            for skill in site.index:
                if skill.url and parse_url(skill.url).path == parse_url(source.address).path:
                    try:
                        return site.files_of(skill, data).files
                    except RouterError as error:
                        raise site.refusal(f"the skill '{skill.name}': {error}") from None
    if source.location.partition("?")[0].endswith("/SKILL.md"):
        return {"SKILL.md": _lone_skill_file(data, source.location)}
    return {}


def download_file(source: InstallSource, guard: Guard | None) -> bytes:
    try:
        return download(source.address, archive.MAX_ARCHIVE_BYTES, guard).body
    except WebError as error:
        raise _not_downloaded(source, error) from None


def _not_downloaded(source: InstallSource, error: WebError) -> RouterError:
    remedy = "Check the address, or download it yourself and add the file."
    cause = source.scrub(str(error))
    return RouterError(f"{source.location}: was not downloaded ({cause}). {remedy}")


def _lone_skill_file(data: bytes, location: str) -> FileContent:
    if data.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
        raise RouterError(f"{location}: is a web page. Add the repository that it shows.")
    return FileContent(data)


def _index_addresses(source: InstallSource) -> list[str]:
    """Return where to look: under the address, then at its host's top; the newer version first."""
    address, _, query = source.address.partition("?")
    if address.endswith("/index.json"):
        return [source.address]
    ending = f"?{query}" if query else ""
    if folder := _WELL_KNOWN.match(address):
        return [f"{folder[1]}/index.json{ending}"]
    base = address.rstrip("/")
    top = "/".join(address.split("/")[:3])
    addresses = [base + path + ending for path in INDEX_PATHS]
    if top != base and not SKILLS_SH_PACK.match(address):  # its top has other people's skills
        addresses += [top + path + ending for path in INDEX_PATHS]
    return addresses


def _verify(data: bytes, sha256: str, address: str) -> None:
    found = hashlib.sha256(data).hexdigest()
    if sha256 and found != sha256:
        raise RouterError(
            f"{without_credentials(address)} does not match the digest in the site's index, so "
            f"it was not used (expected SHA-256 {sha256}, found {found})"
        )


def _unpack_skill(packed: tree.Tree) -> ItemFiles:
    folders = []
    for path, entry in packed.entries.items():
        if entry.kind == "link" and packed.resolve(path) is None:  # as the specification demands
            raise RouterError(f"{path} is a link that leads outside the archive")
        if posixpath.basename(path) == "SKILL.md":
            folders.append(posixpath.dirname(path))
    # The SKILL.md belongs at the top, but some publishers pack the folder itself.
    files, warnings = tree.read_folder(packed, min(folders, key=len, default=""))
    return ItemFiles(files, warnings)
