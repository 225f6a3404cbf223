"""What a file's name says about it."""

from __future__ import annotations

import re
from urllib.parse import unquote

from skill_router.base.errors import UsageError

ARCHIVES = ("zip", "skill", "tar", "tar.gz", "tgz", "tar.bz2", "tbz2", "tar.xz", "txz")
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
