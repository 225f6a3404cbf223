"""Find a project's stacks by looking at its files, for a bounded time."""

from __future__ import annotations

import os
import time

from skill_router.base import files
from skill_router.core.skills.project.stacks import (
    FRAMEWORK_OF_WORD,
    FRAMEWORKS,
    language_of_build_file,
    language_of_file,
)

_MAX_ENTRIES = 3000
_MAX_DEPTH = 4
_MAX_SECONDS = 0.1
_MAX_WATCHED_FOLDERS = 24
_MAX_BUILD_FILES = 12
_MAX_BUILD_FILE_BYTES = 200_000
# A script or two in another language do not make a project that language's.
_MIN_FILES = 3
_MIN_SHARE = 0.1
_NOT_ITS_OWN = {
    *("node_modules", "vendor", "third_party", "venv", "site-packages", "__pycache__"),
    *("target", "dist", "build", "testdata", "fixtures", "docs", "Pods"),
}
_PACKAGE_NAMES = {"next": "react", "spring-boot": "springboot", **FRAMEWORK_OF_WORD}
_TO_SPACE = str.maketrans(dict.fromkeys("\"'<>=~^[],:;/@()", " "))


def survey(root: str) -> tuple[set[str], dict[str, int]]:
    """Return the stacks, and the stamps of the paths whose change calls for another look."""
    entries, watched = _walk(root)
    stacks: set[str] = set()
    sources: dict[str, int] = {}
    build_files = []
    for entry in entries:
        if language := language_of_build_file(entry.name):
            stacks.add(language)
            build_files.append((entry.path, language))
        elif language := language_of_file(entry.name):
            sources[language] = sources.get(language, 0) + 1
    least = _MIN_SHARE * sum(sources.values())
    if stacks:
        least = max(least, _MIN_FILES)
    stacks.update(language for language, count in sources.items() if count >= least)
    for path, language in build_files[:_MAX_BUILD_FILES]:
        watched[path] = files.stamp(path)
        stacks.update(_frameworks_in(path, language))
    return stacks, watched


def _walk(root: str) -> tuple[list[os.DirEntry[str]], dict[str, int]]:
    """Return the entries, shallowest first, and the top folders' stamps. No link is followed."""
    watched: dict[str, int] = {}
    deadline = time.monotonic() + _MAX_SECONDS
    found: list[os.DirEntry[str]] = []
    folders = [(root, 0)]
    for folder, depth in folders:
        if len(watched) < _MAX_WATCHED_FOLDERS and depth <= 1:
            watched[folder] = files.stamp(folder)
        for entry in _children(folder):
            found.append(entry)
            if depth < _MAX_DEPTH and entry.is_dir(follow_symlinks=False):
                folders.append((entry.path, depth + 1))
        if len(found) > _MAX_ENTRIES or time.monotonic() > deadline:
            break
    return found, watched


def _children(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            some = [entry for _, entry in zip(range(_MAX_ENTRIES), entries, strict=False)]
    except OSError:
        return []
    own = [entry for entry in some if entry.name[0] != "." and entry.name not in _NOT_ITS_OWN]
    return sorted(own, key=lambda entry: entry.name)


def _frameworks_in(path: str, language: str) -> set[str]:
    # Package names are ASCII, whatever the rest of the file is.
    text = files.read_or_nothing(path, _MAX_BUILD_FILE_BYTES).decode("ascii", "ignore")
    words = text.replace("\0", "").replace("spring-boot", " spring-boot ").lower()
    named = {_PACKAGE_NAMES.get(word, "") for word in words.translate(_TO_SPACE).split()}
    return {name for name in named if name and FRAMEWORKS[name][0] == language}
