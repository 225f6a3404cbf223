"""What an address says by itself: its kind of file, and what `add` would take for it."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from skill_router.core.text.words import word_set
from skill_router.remote.net.addresses import FORGES, Refused, host_of, is_under, parse_url
from skill_router.tools.add.sources.source import ARCHIVE_SUFFIXES

ARCHIVES = frozenset(suffix.removeprefix(".") for suffix in ARCHIVE_SUFFIXES)
EXECUTABLES = word_set(
    "exe msi msix bat cmd scr pif vbs hta lnk ps1 jar apk dmg pkg deb rpm appimage run sh"
)
DOWNLOADS = ARCHIVES | EXECUTABLES | word_set("gz bz2 xz zst 7z rar iso img whl")
NOT_PAGES = DOWNLOADS | word_set(
    """asc sig gpg torrent zsync manifest list pdf csv css js
    png jpg jpeg gif svg webp ico mp3 mp4 webm woff woff2"""
)
_SHORTENERS = word_set(
    """bit.ly bitly.com tinyurl.com t.co goo.gl ow.ly is.gd v.gd buff.ly adf.ly cutt.ly rebrand.ly
    shorturl.at tiny.cc rb.gy t.ly lnkd.in shorte.st ouo.io linkvertise.com git.io bit.do s.id"""
)
_AGGREGATORS = word_set(
    """softonic.com download.com download.cnet.com softpedia.com filehippo.com uptodown.com
    filehorse.com soft32.com brothersoft.com malavida.com softlay.com filepuma.com tucows.com
    majorgeeks.com getintopc.com filecr.com apkpure.com mediafire.com 4shared.com rapidgator.net"""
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


def file_name(url: str) -> str:
    path = re.split("[?#]", url)[0].partition("://")[2].partition("/")[2]
    return unquote(path.rpartition("/")[2].partition(";")[0])


def has_type(name: str, extensions: Iterable[str]) -> bool:
    # Windows ignores dots and spaces at the end of a name.
    return name.lower().rstrip(". ").endswith(tuple(f".{extension}" for extension in extensions))


def contradicts(name: str, content_type: str) -> bool:
    """Tell whether a file of that name would not be served with that content type."""
    extension = name.lower().rpartition(".")[2]
    if content_type.rpartition("/")[2].removeprefix("x-").removeprefix("force-") in _UNSPECIFIC:
        return False
    if extension in _EXPECTED:
        return not any(part in content_type for part in _EXPECTED[extension])
    return content_type in _WEB_PAGE_TYPES and extension not in ("html", "htm", "xhtml", "md")


def add_source(address: str) -> str:
    """Return what `add` takes for the address, or "" if it cannot install from there."""
    url = parse_url(address)
    name = file_name(address)
    if has_type(name, ARCHIVES | {"git"}):
        return str(url)

    host = host_of(url).removeprefix("www.")
    parts = url.raw_path.decode("ascii").partition("?")[0].strip("/").split("/")
    repository = "/".join(parts[:2])
    rest = parts[2:]
    if REPOSITORY.fullmatch(repository) and parts[0] not in _GITHUB_SECTIONS:
        if host in FORGES and not rest:
            return repository if host == "github.com" else f"https://{host}/{repository}.git"
        if host == "raw.githubusercontent.com":
            host = "github.com"
            if rest[:1] == ["refs"]:
                rest = rest[2:]
            rest = ["blob", *rest]
        if rest[:1] == ["blob"] and rest[-1] == "SKILL.md":
            rest = ["tree", *rest[1:-1]]
        if host == "github.com" and len(rest) > 1 and rest[0] == "tree":
            return f"https://github.com/{repository}/{'/'.join(rest)}"
    return str(url) if name == "SKILL.md" else ""


def is_skill_option(name: str) -> bool:
    """Tell whether the name can follow `--skill`."""
    return 0 < len(name) <= 200 and name.isprintable() and not name.startswith("-")


def refuse_middleman(host: str) -> None:
    """Raise Refused for a host that hides or repackages other people's downloads."""
    if is_under(host, _SHORTENERS):
        raise Refused(f"{host} is a URL shortener")
    if is_under(host, _AGGREGATORS):
        raise Refused(f"{host} is a download aggregator")
