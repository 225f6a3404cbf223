"""What a user may type after `add`, and the form of it that is safe to show and to record."""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from skill_router.base.errors import RouterError, UsageError
from skill_router.remote.net.addresses import FORGES

KINDS = ("starter", "folder", "archive", "git", "site")
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
ARCHIVE_SUFFIXES = (".zip", ".skill", *_TARS)
_FORMS = "Give a folder, a git URL, owner/repo, a zip or tar archive, a site, or 'starter'."
_WEB = ("https", "http")
_SCHEMES = {"git": (*_WEB, "ssh", "git", "file"), "archive": _WEB, "site": _WEB}
_FORGES = tuple(f"{host}/" for host in FORGES)
_BARE_SITE = re.compile(r"(?:[\w.-]+(:\d+)|(?:[\w-]+\.)+[A-Za-z]{2,})(/\S*)?")
_LOCAL_HOST = re.compile(r"(localhost|[\d.]+):(?!443\b)")
_FILE_SUFFIXES = (*ARCHIVE_SUFFIXES, ".md", ".json", ".yaml", ".yml", ".txt")
_WITH_SKILL = re.compile(r"([^@]*[^@/])@([^@/]+)")
_SKILLS_SH_PAGE = re.compile(r"(?:www\.)?skills\.sh/([\w-]+)/([\w.-]+)(?:/([^/]+))?/?")
_SKILLS_SH_SITE = re.compile(r"(?:www\.)?skills\.sh/site/([\w-]+(?:\.[\w-]+)+)(?:/([^/]+))?/?")
SKILLS_SH_PACK = re.compile(r"https?://(?:www\.)?skills\.sh/p/[^/]")  # it has an index of its own
_URL = re.compile(r"([A-Za-z][\w+.-]*)://(?:([^/]*)@)?([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.DOTALL)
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
    # These two tell of what was typed, and are not recorded.
    skill: str = field(default="", compare=False)  # from owner/repo@skill
    is_ambiguous: bool = False  # a web address that may be a repository or a site

    @property
    def location(self) -> str:
        return without_credentials(self.address)

    @property
    def pin(self) -> tuple[str, str, str]:
        return self.location, self.ref, self.checksum

    @property
    def is_remote(self) -> bool:
        return self.kind != "starter" and not os.path.isabs(self.address)

    @property
    def stem(self) -> str:
        """The name for a skill that is the whole source and does not name itself."""
        path = self.location.partition("?")[0].removesuffix("/SKILL.md").rstrip("/\\")
        last = re.split(r"[/\\:]", path)[-1]
        for suffix in (*ARCHIVE_SUFFIXES, ".git"):
            if last.lower().endswith(suffix):
                return last[: -len(suffix)]
        return last

    def is_same_place(self, other: "InstallSource") -> bool:
        """Return whether `other` is this source, give or take its spelling, ref and folder."""
        if other.kind == "archive":  # one file of a site is not the whole site
            return self.location == other.location
        return _place(self.location) == _place(other.location)

    def scrub(self, message: str) -> str:
        """Return another program's message without this source's credentials."""
        if parts := _URL.fullmatch(self.address):
            scheme, login, _, query = parts.groups("")
            secrets = [pair for pair in query.split("&") if _is_secret(pair)]
            if scheme.lower() != "ssh":
                secrets += [login, login.partition(":")[2]]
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
        location = self.source.location
        return f"{location} at {self.commit[:12]}" if self.commit else location


def parse_source(text: str, *, ref: str = "", checksum: str = "") -> InstallSource:
    if "\0" in text:
        raise RouterError("The source holds a NUL character. Give a folder, an archive or a URL.")
    source = _recognise(text.strip(), bool(checksum))
    if ref:
        if source.kind == "folder" and os.path.exists(os.path.join(source.address, ".git")):
            source = replace(source, kind="git")
        source = _at_ref(source, ref)
        if source.kind != "git" or source.page:
            raise UsageError("--ref needs a git repository whose address names no branch.")
    if checksum:
        digest = _SHA256.fullmatch(checksum.strip().lower())
        if not digest:
            raise RouterError("The checksum is not a SHA-256. Give its 64 hexadecimal digits.")
        if source.kind != "archive":
            raise RouterError("A checksum verifies only an archive. Pin a repository with --ref.")
        source = replace(source, checksum=digest[1])
    return checked(source)


def checked(source: InstallSource) -> InstallSource:
    """Return the source, typed or recorded, if it is safe to give to a program."""
    if source.ref and (not _REF.fullmatch(source.ref) or ".." in source.ref):
        raise RouterError(f"'{source.ref}' is not a branch, tag or commit. Check its spelling.")
    if parts := _URL.fullmatch(source.address):
        scheme, login, place, _ = parts.groups("")
        reads_as_option = unquote(login).startswith("-") or unquote(place).startswith("-")
        allowed = scheme.lower() in _SCHEMES.get(source.kind, ()) and not reads_as_option
    elif source.is_remote:
        allowed = source.kind == "git" and bool(_SCP_FORM.fullmatch(source.address))
    else:
        allowed = source.kind != "site"
    if not allowed or not source.address.isprintable():
        raise RouterError(f"'{source.location}' is not a source that add can use. {_FORMS}")
    return source


def without_credentials(address: str) -> str:
    parts = _URL.fullmatch(address)
    if not parts:
        return re.sub(r"^[^/:@]+:[^/@]+@", "", address)
    scheme, login, place, query = parts.groups("")
    # For ssh the user's name is part of the address; for HTTP it is often the token itself.
    if login and scheme.lower() == "ssh":
        place = f"{login.partition(':')[0]}@{place}"
    public = "&".join(pair for pair in query.split("&") if pair and not _is_secret(pair))
    return f"{scheme}://{place}?{public}" if public else f"{scheme}://{place}"


def _is_secret(parameter: str) -> bool:
    return bool(_SECRET_PARAMETER.search(parameter.partition("=")[0]))


def _place(location: str) -> str:
    """Return one spelling for the addresses of a repository, or of a site's index and its files."""
    parts = _URL.fullmatch(location)
    if not parts:
        return location.removesuffix(".git") if _SCP_FORM.fullmatch(location) else location
    scheme, _, place, query = parts.groups("")
    if scheme.lower() == "file":
        return unquote(place).rstrip("/")
    place = place.partition("/.well-known/")[0].rstrip("/").removesuffix(".git")
    if place.lower().startswith(_FORGES):
        place = place.lower()
    return f"{scheme.lower()}://{place}?{query}"


def _recognise(text: str, has_checksum: bool) -> InstallSource:
    if text == "starter":
        return InstallSource("starter", text)
    if os.path.exists(os.path.expanduser(text)):
        return _local(os.path.expanduser(text))
    if _BROKEN_LOGIN.match(text):  # which part is the password is unclear, so none is repeated
        raise RouterError("The address has '/', '#' or '?' in its password. Percent-encode it.")
    address, _, ref = text.partition("#")
    source = _remote(address, has_checksum)
    with_skill = _WITH_SKILL.fullmatch(address)
    if source is None and with_skill:
        source = _remote(with_skill[1], has_checksum)
        if source:
            source = replace(source, skill=with_skill[2])
    if source is None:
        raise RouterError(f"'{without_credentials(text)}' was not found. {_FORMS}")
    if ref and source.kind != "site" and not source.page:
        return _at_ref(source, ref)
    return source


def _at_ref(source: InstallSource, ref: str) -> InstallSource:
    if source.kind == "git" or source.is_ambiguous:
        return replace(source, kind="git", ref=ref, is_ambiguous=False)
    return source


def _local(path: str) -> InstallSource:
    path = os.path.abspath(path)
    if os.path.isdir(path):
        is_bare = all(os.path.exists(f"{path}/{name}") for name in ("HEAD", "objects", "refs"))
        return InstallSource("git" if is_bare else "folder", path)
    if os.path.basename(path) == "SKILL.md":
        return InstallSource("folder", os.path.dirname(path))
    return InstallSource("archive", path)


def _remote(address: str, has_checksum: bool) -> InstallSource | None:
    """Read a URL or a short form of one. Return None if it is neither, or ends in @skill."""
    if parts := _URL.fullmatch(address):
        return _from_url(parts, has_checksum)
    is_bare_site = _BARE_SITE.fullmatch(address)
    if _SCP_FORM.fullmatch(address) and not is_bare_site and not address.startswith("github:"):
        return InstallSource("git", address)
    if _WITH_SKILL.fullmatch(address):
        return None
    page = _GITHUB_PAGE.fullmatch(address)
    if page and address.startswith("github.com/"):
        return _github(page[1], page[2], page[3] or "")
    short = _GITHUB_SHORT.fullmatch(address)
    if short and not address.lower().endswith(ARCHIVE_SUFFIXES):
        owner, repository, folder = short.groups("")
        return replace(_github(owner, repository), within=folder.strip("/"))
    # A host without a scheme, unless it reads as the name of a file that is not there.
    if is_bare_site and not address.partition("/")[0].lower().endswith(_FILE_SUFFIXES):
        scheme = "http" if _LOCAL_HOST.match(address) else "https"
        return _remote(f"{scheme}://{address}", has_checksum)
    return None


def _from_url(parts: re.Match[str], has_checksum: bool) -> InstallSource | None:
    address = parts[0]
    scheme, login, place, _ = parts.groups("")
    if place.startswith("github.com/") and place.count("/") == 2 and "@" in place:
        return None
    if scheme.lower() in _WEB:
        return _from_web(address, login, place, has_checksum)
    if scheme.lower() == "file":
        try:
            path = url2pathname(urlsplit(address).path)
        except (ValueError, OSError):
            shown = without_credentials(address)
            raise RouterError(f"'{shown}' is not a valid file URL. {_FORMS}") from None
        is_plain = os.path.exists(path) and not os.path.exists(os.path.join(path, ".git"))
        if is_plain and _local(path).kind != "git":
            return _local(path)
    return InstallSource("git", address)


def _from_web(address: str, login: str, place: str, has_checksum: bool) -> InstallSource:
    if page := _GITHUB_PAGE.fullmatch(place) or _GITHUB_RAW.fullmatch(place):
        owner, repository, path = page.groups("")
        return _github(owner, repository, path, login)
    if page := _SKILLS_SH_SITE.fullmatch(place):
        host, skill = page.groups("")
        return InstallSource("site", f"https://{host}", skill=unquote(skill))
    if SKILLS_SH_PACK.match(address):
        return InstallSource("site", address)
    if page := _SKILLS_SH_PAGE.fullmatch(place):
        owner, repository, skill = page.groups("")
        return replace(_github(owner, repository), skill=unquote(skill))
    if has_checksum or place.lower().endswith(ARCHIVE_SUFFIXES) or place.endswith("/SKILL.md"):
        return InstallSource("archive", address)
    if place.rstrip("/").endswith(".git") or place.lower().startswith(_FORGES):
        return InstallSource("git", address)
    if "/.well-known/" in place or place.endswith("/index.json"):
        return InstallSource("site", address)
    likelier = "git" if "/" in place.rstrip("/") else "site"
    return InstallSource(likelier, address, is_ambiguous=True)


def _github(owner: str, repository: str, page: str = "", login: str = "") -> InstallSource:
    host = f"{login}@github.com" if login else "github.com"
    address = f"https://{host}/{owner}/{repository.removesuffix('.git')}.git"
    page = re.sub(r"^refs/(heads|tags)/|/SKILL\.md$", "", unquote(page))
    return InstallSource("git", address, page=page)
