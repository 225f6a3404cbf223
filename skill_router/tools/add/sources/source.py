"""What a user may type after `add`, and the form of it that is safe to show and to record."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from skill_router.base.errors import RouterError, UsageError

KINDS = ("starter", "folder", "archive", "git", "site")
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
ARCHIVE_SUFFIXES = (".zip", ".skill", *_TARS)
_FORMS = "Give a folder, a git URL, owner/repo, a zip or tar archive, a site, or 'starter'."
_WEB = ("https", "http")
_SCHEMES = {"git": (*_WEB, "ssh", "git", "file"), "archive": _WEB, "site": _WEB}
_FORGES = ("github.com/", "gitlab.com/", "codeberg.org/", "bitbucket.org/")
_BARE_SITE = re.compile(r"(?:[\w.-]+(:\d+)|(?:[\w-]+\.)+[A-Za-z]{2,})(/\S*)?")
_LOCAL_HOST = re.compile(r"(localhost|[\d.]+):(?!443\b)")
_FILE_SUFFIXES = (*ARCHIVE_SUFFIXES, ".md", ".json", ".yaml", ".yml", ".txt")
_WITH_SKILL = re.compile(r"([^@]*[^@/])@([^@/]+)")
_SKILLS_SH_PAGE = re.compile(r"(?:www\.)?skills\.sh/([\w-]+)/([\w.-]+)(?:/([^/]+))?/?")
_SKILLS_SH_SITE = re.compile(r"(?:www\.)?skills\.sh/site/([\w-]+(?:\.[\w-]+)+)(?:/([^/]+))?/?")
SKILLS_SH_PACK = re.compile(r"https?://(?:www\.)?skills\.sh/p/[^/]")  # it has an index of its own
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
        """What to call a skill that is the whole source and does not name itself."""
        path = self.location.partition("?")[0].removesuffix("/SKILL.md").rstrip("/\\")
        last = re.split(r"[/\\:]", path)[-1]
        suffixes = [end for end in (*ARCHIVE_SUFFIXES, ".git") if last.lower().endswith(end)]
        return last[: -len(suffixes[0])] if suffixes else last

    def is_same_place(self, other: InstallSource) -> bool:
        """Whether `other` is this source, give or take its spelling, ref and folder."""
        if other.kind == "archive":  # one file of a site is not the whole site
            return self.location == other.location
        return _place(self.location) == _place(other.location)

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
        source = _at_ref(source, ref)
        if source.kind != "git" or source.page:
            raise UsageError("--ref needs a git repository whose address names no branch.")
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
    schemes = _SCHEMES.get(source.kind, ())
    if parts:
        leads_with_dash = unquote(parts[2] or "")[:1] == "-" or unquote(parts[3])[:1] == "-"
        allowed = parts[1].lower() in schemes and not leads_with_dash
    else:
        is_scp = source.kind == "git" and _SCP_FORM.fullmatch(source.address)
        allowed = (not source.is_remote and source.kind != "site") or bool(is_scp)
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


def _place(location: str) -> str:
    """One spelling for the addresses of a repository, or of a site's index and the files in it."""
    if not (parts := _URL.fullmatch(location)):
        return location.removesuffix(".git") if _SCP_FORM.fullmatch(location) else location
    if parts[1].lower() == "file":
        return unquote(parts[3]).rstrip("/")
    place = parts[3].partition("/.well-known/")[0].rstrip("/").removesuffix(".git")
    if place.lower().startswith(_FORGES):
        place = place.lower()
    return f"{parts[1].lower()}://{place}?{parts[4] or ''}"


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
    source = _remote(address, has_checksum)
    if source is None and (split := _WITH_SKILL.fullmatch(address)):
        source = _remote(split[1], has_checksum)
        source = replace(source, skill=split[2]) if source else None
    if source is None:
        raise RouterError(f"'{without_credentials(text)}' was not found. {_FORMS}")
    return _at_ref(source, ref) if ref and source.kind != "site" and not source.page else source


def _at_ref(source: InstallSource, ref: str) -> InstallSource:
    if source.kind == "git" or source.is_ambiguous:
        return replace(source, kind="git", ref=ref, is_ambiguous=False)
    return source


def _remote(address: str, has_checksum: bool) -> InstallSource | None:
    """None also for an address that ends in @skill."""
    if parts := _URL.fullmatch(address):
        is_page = parts[3].startswith("github.com/") and parts[3].count("/") == 2
        return None if is_page and "@" in parts[3] else _from_url(parts, has_checksum)
    bare = _BARE_SITE.fullmatch(address)
    if _SCP_FORM.fullmatch(address) and not bare and not address.startswith("github:"):
        return InstallSource("git", address)
    if _WITH_SKILL.fullmatch(address):
        return None
    return _from_short_form(address) or (_from_bare_site(address, has_checksum) if bare else None)


def _from_short_form(address: str) -> InstallSource | None:
    if address.startswith("github.com/") and (page := _GITHUB_PAGE.fullmatch(address)):
        return _github(page[1], page[2], page[3] or "")
    short = _GITHUB_SHORT.fullmatch(address)
    if not short or address.lower().endswith(ARCHIVE_SUFFIXES):
        return None
    return replace(_github(short[1], short[2], ""), within=(short[3] or "").strip("/"))


def _from_bare_site(address: str, has_checksum: bool) -> InstallSource | None:
    """A host without a scheme, unless it reads as the name of a file that is not there."""
    if address.partition("/")[0].lower().endswith(_FILE_SUFFIXES):
        return None
    scheme = "http" if _LOCAL_HOST.match(address) else "https"
    return _remote(f"{scheme}://{address}", has_checksum)


def _local(path: str) -> InstallSource:
    if os.path.isdir(path):
        is_bare = all(os.path.exists(f"{path}/{name}") for name in ("HEAD", "objects", "refs"))
        return InstallSource("git" if is_bare else "folder", path)
    if os.path.basename(path) == "SKILL.md":
        return InstallSource("folder", os.path.dirname(path))
    return InstallSource("archive", path)


def _from_url(parts: re.Match[str], has_checksum: bool) -> InstallSource:
    scheme, login, place, _, _ = parts.groups("")
    if scheme.lower() in _WEB:
        return _from_known_page(parts[0], login, place) or _from_web(parts[0], place, has_checksum)
    if scheme.lower() == "file":
        try:
            path = url2pathname(urlsplit(parts[0]).path)
        except (ValueError, OSError):
            shown = without_credentials(parts[0])
            raise RouterError(f"'{shown}' is not a valid file URL. {_FORMS}") from None
        is_plain = os.path.exists(path) and not os.path.exists(os.path.join(path, ".git"))
        if is_plain and (local := _local(os.path.abspath(path))).kind != "git":
            return local
    return InstallSource("git", parts[0])


def _from_known_page(address: str, login: str, place: str) -> InstallSource | None:
    if page := _GITHUB_PAGE.fullmatch(place) or _GITHUB_RAW.fullmatch(place):
        return _github(page[1], page[2], page[3] or "", f"{login}@" if login else "")
    if page := _SKILLS_SH_SITE.fullmatch(place):
        return InstallSource("site", f"https://{page[1]}", skill=unquote(page[2] or ""))
    if SKILLS_SH_PACK.match(address):
        return InstallSource("site", address)
    if page := _SKILLS_SH_PAGE.fullmatch(place):
        return replace(_github(page[1], page[2], ""), skill=unquote(page[3] or ""))
    return None


def _from_web(address: str, place: str, has_checksum: bool) -> InstallSource:
    if has_checksum or place.lower().endswith(ARCHIVE_SUFFIXES) or place.endswith("/SKILL.md"):
        return InstallSource("archive", address)
    if place.rstrip("/").endswith(".git") or place.lower().startswith(_FORGES):
        return InstallSource("git", address)
    if "/.well-known/" in place or place.endswith("/index.json"):
        return InstallSource("site", address)
    return InstallSource("git" if "/" in place.rstrip("/") else "site", address, is_ambiguous=True)


def _github(owner: str, repository: str, page: str, login: str = "") -> InstallSource:
    address = f"https://{login}github.com/{owner}/{repository.removesuffix('.git')}.git"
    page = re.sub(r"^refs/(heads|tags)/|/SKILL\.md$", "", unquote(page))
    return InstallSource("git", address, page=page)
