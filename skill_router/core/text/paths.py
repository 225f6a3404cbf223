"""The files and folders that a text names."""

from __future__ import annotations

_MAX_PATHS = 20
_SPACING = str.maketrans("\"`'()[]{}<>|,;", " " * 14)
_DOMAINS = ("com", "org", "net", "io", "dev", "ai", "app", "co", "edu", "gov")
_BARE_FILES = ("Dockerfile", "Makefile", "Gemfile", "Justfile", "Jenkinsfile", "Procfile")
_LIBRARIES = ("node", "next", "nuxt", "vue", "react", "three", "d3", "express", "nest", "chart")


def paths_in(text: str) -> tuple[str, ...]:
    """Return each path once, as written but without an "@" before it or a line number after it."""
    if not text.isascii():
        text = "".join(" " if char >= "\u2010" else char for char in text)
    found: dict[str, None] = {}
    for word in text.translate(_SPACING).split():
        if "://" in word or "=" in word or "@" in word[1:]:
            continue
        path = word.removeprefix("@").rstrip(".:!?\\").partition("#")[0]
        path = path[:2] + path[2:].partition(":")[0]  # the first colon may follow a drive
        if _is_path(path) or (word.startswith("@") and "/" in path):
            found[path] = None
    return tuple(found)[:_MAX_PATHS]


def _is_path(path: str) -> bool:
    folders, slash, file = path.replace("\\", "/").rpartition("/")
    if not any(map(str.isalpha, path)) or len(path) > 1000:
        return False
    if slash and (folders.startswith(("/", ".", "~")) or not file):
        return True
    return file in _BARE_FILES or _has_extension(file, is_alone=not slash)


def _has_extension(file: str, *, is_alone: bool) -> bool:
    stem, dot, extension = file.rpartition(".")
    if not (dot and extension.isalnum() and extension[0].isalpha() and extension.islower()):
        return False
    if not is_alone or not stem:
        return True
    is_library = extension == "js" and stem.lower() in _LIBRARIES
    is_prose = file in ("e.g", "i.e", "a.m", "p.m") or stem.endswith(".")
    return len(extension) <= 6 and not (is_library or is_prose or extension in _DOMAINS)
