"""What an address says by itself: its kind of file, and what `add` would take for it."""

from __future__ import annotations

import re
from urllib.parse import unquote

import httpx2

from skill_router.base.errors import UsageError
from skill_router.remote.net.addresses import FORGES, host_of, is_under, parse_url
from skill_router.tools.add.sources.source import ARCHIVE_SUFFIXES

ARCHIVES = tuple(suffix.removeprefix(".") for suffix in ARCHIVE_SUFFIXES)
EXECUTABLES = (
    *("exe", "msi", "msix", "bat", "cmd", "scr", "pif", "vbs", "hta", "lnk", "ps1"),
    *("jar", "apk", "dmg", "pkg", "deb", "rpm", "appimage", "run", "sh"),
)
DOWNLOADS = (*ARCHIVES, *EXECUTABLES, "gz", "bz2", "xz", "zst", "7z", "rar", "iso", "img", "whl")
NOT_PAGES = (
    *DOWNLOADS,
    *("asc", "sig", "gpg", "torrent", "zsync", "manifest", "list", "pdf", "csv", "css", "js"),
    *("png", "jpg", "jpeg", "gif", "svg", "webp", "ico", "mp3", "mp4", "webm", "woff", "woff2"),
)
_SHORTENERS = (
    *("bit.ly", "bitly.com", "tinyurl.com", "t.co", "goo.gl", "ow.ly", "is.gd", "v.gd", "buff.ly"),
    *("adf.ly", "cutt.ly", "rebrand.ly", "shorturl.at", "tiny.cc", "rb.gy", "t.ly", "lnkd.in"),
    *("shorte.st", "ouo.io", "linkvertise.com", "git.io", "bit.do", "s.id"),
)
_AGGREGATORS = (
    *("softonic.com", "download.com", "download.cnet.com", "softpedia.com", "filehippo.com"),
    *("uptodown.com", "filehorse.com", "soft32.com", "brothersoft.com", "malavida.com"),
    *("softlay.com", "filepuma.com", "tucows.com", "majorgeeks.com", "getintopc.com"),
    *("filecr.com", "apkpure.com", "mediafire.com", "4shared.com", "rapidgator.net"),
)
_WEB_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_UNSPECIFIC = ("", "octet-stream", "download", "binary", "unknown")
# A part of the content type that a file of each kind has.
_EXPECTED = {
    "iso": ("iso", "image", "cd"),
    "zip": ("zip", "compress"),
    "pdf": ("pdf",),
    "7z": ("7z", "compress"),
    **dict.fromkeys(("gz", "tgz", "bz2", "xz", "tar"), ("tar", "zip", "xz", "compress")),
}
REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", re.ASCII)
DOMAIN = re.compile(r"(?:[a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9-]+", re.ASCII | re.IGNORECASE)
_GITHUB_SECTIONS = ("topics", "orgs", "features", "marketplace", "sponsors", "collections", "apps")


def parse_file_type(text: str) -> str:
    extension = text.strip().lower().lstrip("*.")
    if not re.fullmatch(r"[a-z0-9_+-]+(\.[a-z0-9_+-]+)*", extension):
        raise UsageError(f"'{text}' is not a file type. Write an extension such as iso or tar.gz.")
    return extension


def file_name(url: str) -> str:
    path = re.split("[?#]", url)[0].partition("://")[2].partition("/")[2]
    return unquote(path.rpartition("/")[2].partition(";")[0])


def has_type(name: str, extensions: tuple[str, ...]) -> bool:
    # Windows ignores dots and spaces at the end of a name.
    return name.lower().rstrip(". ").endswith(tuple(f".{extension}" for extension in extensions))


def contradicts(name: str, content_type: str) -> bool:
    extension = name.lower().rpartition(".")[2]
    if content_type.rpartition("/")[2].removeprefix("x-").removeprefix("force-") in _UNSPECIFIC:
        return False
    if extension in _EXPECTED:
        return not any(part in content_type for part in _EXPECTED[extension])
    return content_type in _WEB_PAGE_TYPES and extension not in ("html", "htm", "xhtml", "md")


def add_source(address: str) -> str:
    """Empty if `add` cannot install from it."""
    url, name = parse_url(address), file_name(address)
    if has_type(name, (*ARCHIVES, "git")):
        return str(url)
    return _repository_source(url) or (str(url) if name == "SKILL.md" else "")


def _repository_source(url: httpx2.URL) -> str:
    host = host_of(url).removeprefix("www.")
    parts = url.raw_path.decode("ascii").partition("?")[0].strip("/").split("/")
    repository, rest = "/".join(parts[:2]), parts[2:]
    if not REPOSITORY.fullmatch(repository) or parts[0] in _GITHUB_SECTIONS:
        return ""
    if host in FORGES and not rest:
        return repository if host == "github.com" else f"https://{host}/{repository}.git"
    if host == "raw.githubusercontent.com":
        host, rest = "github.com", ["blob", *(rest[2:] if rest[:1] == ["refs"] else rest)]
    if rest[:1] == ["blob"] and rest[-1] == "SKILL.md":
        rest = ["tree", *rest[1:-1]]
    is_folder = host == "github.com" and rest[:1] == ["tree"] and len(rest) > 1
    return f"https://github.com/{repository}/{'/'.join(rest)}" if is_folder else ""


def skill_option(name: str) -> str:
    """The name, if it can follow `--skill`."""
    return name if name.isprintable() and not name.startswith("-") and len(name) <= 200 else ""


def fault_of_host(host: str) -> str:
    if is_under(host, _SHORTENERS):
        return f"{host} is a URL shortener"
    return f"{host} is a download aggregator" if is_under(host, _AGGREGATORS) else ""
