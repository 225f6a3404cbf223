"""What a user may type after `add`, and the form of it that is safe to show and to record."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from skill_router.base.errors import RouterError, UsageError

KINDS = ("starter", "folder", "archive", "git")
ARCHIVE_SUFFIXES = (
    *(".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz"),
)
_FORMS = "Give a folder, a git URL, owner/repo, a zip or tar archive, or 'starter'."
_GIT_SCHEMES = ("https", "http", "ssh", "git", "file")
_URL = re.compile(r"([A-Za-z][\w+.-]*)://(?:([^/]*)@)?([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_SCP_FORM = re.compile(r"(\w[\w.-]*@)?\w[\w.-]+:(?![-:]|//)[^\s@]+")
_GITHUB_SHORT = re.compile(r"(?:github:|github\.com/)?([A-Za-z0-9][\w-]*)/(\w[\w.-]*|\.\w+)(/.*)?")
_GITHUB_PAGE = re.compile(r"(?:www\.)?github\.com/([\w-]+)/([\w.-]+)(?:/(?:tree|blob)/(.+?))?/?")
_GITHUB_RAW = re.compile(r"raw\.githubusercontent\.com/([\w-]+)/([\w.-]+)/(.+/SKILL\.md)")
_SECRET_PARAMETER = re.compile(r"token|key|sig|secret|pass|auth|credential|jwt|^x-amz-", re.I)
_BROKEN_LOGIN = re.compile(r"\w+://[^/@\[:]*:(?!\d+/)[^/#?@]*[/#?].*@")
_REF = re.compile(r"\w[\w./@+-]*")
_SHA256 = re.compile(r"(?:sha-?256[:=])?([0-9a-f]{64})")


@dataclass(frozen=True)
class InstallSource:
    kind: str
    address: str = field(repr=False)  # may hold credentials; show `location` instead
    ref: str = ""
    checksum: str = ""
    within: str = ""  # the folder of a repository that was asked for
    page: str = ""  # REF/FOLDER from a GitHub URL; only the repository knows where REF ends

    @property
    def location(self) -> str:
        return without_credentials(self.address)

    @property
    def is_remote(self) -> bool:
        return self.kind != "starter" and not os.path.isabs(self.address)

    @property
    def stem(self) -> str:
        """What to call a skill that is the whole source and does not name itself."""
        path = self.location.partition("?")[0].removesuffix("/SKILL.md").rstrip("/\\")
        last = re.split(r"[/\\:]", path)[-1]
        suffixes = [end for end in (*ARCHIVE_SUFFIXES, ".git") if last.lower().endswith(end)]
        return last[: -len(suffixes[0])] if suffixes else last

    def scrub(self, message: str) -> str:
        """Another program's message without this source's credentials."""
        if parts := _URL.fullmatch(self.address):
            _, secrets = _split_query(parts[4] or "")
            if parts[2] and parts[1].lower() != "ssh":
                secrets += [parts[2], parts[2].partition(":")[2]]
            for secret in filter(None, secrets):
                message = message.replace(secret, "***").replace(unquote(secret), "***")
        return re.sub(r"://[^/\s]*@", "://", message)


@dataclass(frozen=True)
class Origin:
    """A source at the moment it was read."""

    source: InstallSource
    commit: str = ""
    sha256: str = ""  # of an archive

    def __str__(self) -> str:
        return self.source.location + (f" at {self.commit[:12]}" if self.commit else "")


def parse_source(text: str, *, ref: str = "", checksum: str = "") -> InstallSource:
    if "\0" in text:
        raise RouterError("The source holds a NUL character. Give a folder, an archive or a URL.")
    source = _recognise(text.strip(), bool(checksum))
    if ref:
        if source.kind == "folder" and os.path.exists(os.path.join(source.address, ".git")):
            source = replace(source, kind="git")
        if source.kind != "git" or source.page:
            raise UsageError("--ref needs a git repository whose address names no branch.")
        source = replace(source, ref=ref)
    if checksum:
        if not (digest := _SHA256.fullmatch(checksum.strip().lower())):
            raise RouterError("The checksum is not a SHA-256. Give its 64 hexadecimal digits.")
        if source.kind != "archive":
            raise RouterError("A checksum verifies only an archive. Pin a repository with --ref.")
        source = replace(source, checksum=digest[1])
    return checked(source)


def checked(source: InstallSource) -> InstallSource:
    """The last word on any source, typed or recorded, before a program is given it."""
    if source.ref and (not _REF.fullmatch(source.ref) or ".." in source.ref):
        raise RouterError(f"'{source.ref}' is not a branch, tag or commit. Check its spelling.")
    parts = _URL.fullmatch(source.address)
    schemes = {"git": _GIT_SCHEMES, "archive": ("https", "http")}.get(source.kind, ())
    if parts:
        leads_with_dash = unquote(parts[2] or "")[:1] == "-" or unquote(parts[3])[:1] == "-"
        allowed = parts[1].lower() in schemes and not leads_with_dash
    else:
        is_scp = source.kind == "git" and _SCP_FORM.fullmatch(source.address)
        allowed = not source.is_remote or bool(is_scp)
    if not allowed or not source.address.isprintable():
        raise RouterError(f"'{source.location}' is not a source that add can use. {_FORMS}")
    return source


def without_credentials(address: str) -> str:
    if not (parts := _URL.fullmatch(address)):
        return re.sub(r"^[^/:@]+:[^/@]+@", "", address)
    scheme, login, place, query, _ = parts.groups("")
    # For ssh the user's name is part of the address; for HTTP it is often the token itself.
    user = f"{login.partition(':')[0]}@" if login and scheme.lower() == "ssh" else ""
    public, _ = _split_query(query)
    return f"{scheme}://{user}{place}" + (f"?{'&'.join(public)}" if public else "")


def _split_query(query: str) -> tuple[list[str], list[str]]:
    public: list[str] = []
    secret: list[str] = []
    for pair in filter(None, query.split("&")):
        (secret if _SECRET_PARAMETER.search(pair.partition("=")[0]) else public).append(pair)
    return public, secret


def _recognise(text: str, has_checksum: bool) -> InstallSource:
    if text == "starter":
        return InstallSource("starter", text)
    if text and os.path.exists(path := os.path.expanduser(text)):
        return _local(os.path.abspath(path))
    if _BROKEN_LOGIN.match(text):  # which part is the password is unclear, so none is repeated
        raise RouterError("The address has '/', '#' or '?' in its password. Percent-encode it.")
    address, _, ref = text.partition("#")
    if parts := _URL.fullmatch(address):
        source = _from_url(parts, has_checksum)
        return replace(source, ref=ref) if source.kind == "git" and not source.page else source
    is_archive = address.lower().endswith(ARCHIVE_SUFFIXES)
    if address.startswith("github.com/") and (page := _GITHUB_PAGE.fullmatch(address)):
        return replace(_github(*page.groups("")), ref=ref)
    if (short := _GITHUB_SHORT.fullmatch(address)) and not is_archive:
        within = (short[3] or "").strip("/")
        return replace(_github(short[1], short[2], ""), ref=ref, within=within)
    if _SCP_FORM.fullmatch(address):
        return InstallSource("git", address, ref)
    raise RouterError(f"'{without_credentials(text)}' was not found. {_FORMS}")


def _local(path: str) -> InstallSource:
    if not os.path.isdir(path):
        folder, name = os.path.split(path)
        return (
            InstallSource("folder", folder)
            if name == "SKILL.md"
            else InstallSource("archive", path)
        )
    return InstallSource("git" if _is_bare_repository(path) else "folder", path)


def _is_bare_repository(path: str) -> bool:
    return all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects", "refs"))


def _from_url(parts: re.Match[str], has_checksum: bool) -> InstallSource:
    scheme, login, place, _, _ = parts.groups("")
    if scheme.lower() == "file":
        try:
            path = url2pathname(urlsplit(parts[0]).path)
        except (ValueError, OSError):
            shown = without_credentials(parts[0])
            raise RouterError(f"'{shown}' is not a valid file URL. {_FORMS}") from None
        if os.path.exists(path) and not os.path.exists(os.path.join(path, ".git")):
            local = _local(os.path.abspath(path))
            if local.kind != "git":
                return local
    elif scheme.lower() in ("https", "http"):
        if page := _GITHUB_PAGE.fullmatch(place) or _GITHUB_RAW.fullmatch(place):
            owner, repository, rest = page.groups("")
            return _github(owner, repository, rest, f"{login}@" if login else "")
        is_file = place.lower().endswith(ARCHIVE_SUFFIXES) or place.endswith("/SKILL.md")
        if is_file or has_checksum:
            return InstallSource("archive", parts[0])
    return InstallSource("git", parts[0])


def _github(owner: str, repository: str, page: str, login: str = "") -> InstallSource:
    address = f"https://{login}github.com/{owner}/{repository.removesuffix('.git')}.git"
    page = re.sub(r"^refs/(heads|tags)/|/SKILL\.md$", "", unquote(page))
    return InstallSource("git", address, page=page)
