"""A source's files as a listing that is read into memory. No link is ever followed on disk."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from skill_router.base import files
from skill_router.base.errors import RouterError

MAX_LISTED = 200_000
MAX_SKILL_FILES = 2_000
MAX_SKILL_BYTES = 50_000_000
MAX_LINK_HOPS = 16
LITTER = frozenset({".ds_store", "__macosx", "__pycache__", "thumbs.db"})
_UNSAFE_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d|git~\d)(\.|$)', re.I
)


@dataclass(frozen=True)
class TreeEntry:
    kind: str  # "file", "link", "submodule" or "special"
    size: int = 0
    executable: bool = False
    link: str = ""


@dataclass(frozen=True)
class FileContent:
    data: bytes
    executable: bool = False

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Tree:
    entries: dict[str, TreeEntry]  # by path, with forward slashes; folders are implied
    read: Callable[[Sequence[str]], list[bytes]]

    def under(self, folder: str) -> list[str]:
        if not folder:
            return self._paths
        # "0" is the character after "/".
        start, end = (bisect_left(self._paths, folder + mark) for mark in "/0")
        return [folder] if folder in self.entries else self._paths[start:end]

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.entries)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def is_safe_path(path: str) -> bool:
    """Whether joining it to a folder gives a plain place inside that folder."""
    parts = path.split("/")
    if os.name == "nt" and any(map(_UNSAFE_ON_WINDOWS.search, parts)):
        return False
    return not (
        re.search(r"[\x00-\x1f\x7f\\\ud800-\udfff]|^[A-Za-z]:", path)
        or {"", ".", ".."}.intersection(parts)
        or any(map(_is_git_folder, parts))
    )


def is_skill_name(name: str) -> bool:
    """Whether it can name a folder beside the manifest and the record."""
    return (
        re.fullmatch(r"\w[^/:]{0,99}", name) is not None
        and name.isprintable()
        and is_safe_path(name)
        and not name.lower().endswith((" ", "manifest.yaml", ".lock.json"))
    )


def is_litter(path: str) -> bool:
    return not LITTER.isdisjoint(path.lower().split("/"))


def is_left_out(path: str) -> bool:
    # A `.git` folder can hold settings that make git run a program.
    return is_litter(path) or any(map(_is_git_folder, path.split("/")))


def _is_git_folder(name: str) -> bool:
    return "".join(filter(str.isprintable, name)).lower() == ".git"  # macOS ignores the others


def destination(path: str, link: str) -> str | None:
    """Where a link at `path` points; None if that is outside the tree."""
    link = link.replace("\\", "/")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
    if re.match(r"/|[A-Za-z]:", link) or target.split("/")[0] == "..":
        return None
    return "" if target == "." else target


def read_skill_files(tree: Tree, folder: str) -> dict[str, FileContent]:
    """Every file under `folder`, by relative path. A link inside it becomes a copy."""
    found: dict[str, str] = {}
    size = 0
    for name, path in _expand(tree, folder, folder, "", 0):
        if not is_safe_path(name):
            raise RouterError(f"the path {path!r} is not safe to write")
        found[name] = path
        size += tree.entries[path].size
        if len(found) > MAX_SKILL_FILES or size > MAX_SKILL_BYTES:
            raise RouterError(
                f"it is over the limit of {MAX_SKILL_FILES:,} files or {MAX_SKILL_BYTES:,} bytes"
            )
    contents = zip(found.items(), tree.read(list(found.values())), strict=True)
    return {
        name: FileContent(data, tree.entries[path].executable) for (name, path), data in contents
    }


def _expand(tree: Tree, skill: str, start: str, name: str, hops: int) -> Iterator[tuple[str, str]]:
    """Pairs of a path in the installed skill and the regular file that fills it."""
    for path in tree.under(start):
        entry = tree.entries[path]
        shown = "/".join(filter(None, [name, path[len(start) :].removeprefix("/")]))
        if entry.kind == "file":
            yield shown, path
        elif entry.kind == "link":
            target = destination(path, entry.link)
            if target is None or not is_within(target, skill):
                raise RouterError(f"{path} is a link that leads outside it, to {entry.link}")
            if hops >= MAX_LINK_HOPS or is_within(path, target) or not tree.under(target):
                raise RouterError(f"{path} is a link that leads to no file")
            yield from _expand(tree, skill, target, shown, hops + 1)
        elif entry.kind == "special":
            raise RouterError(f"{path} is a device, pipe or socket")


def list_folder(root: str) -> Tree:
    entries: dict[str, TreeEntry] = {}
    for path, status in walk(root, skip=is_left_out):
        if stat.S_ISREG(status.st_mode):
            entries[path] = TreeEntry("file", status.st_size, bool(status.st_mode & 0o100))
        elif is_link(status):
            entries[path] = TreeEntry("link", link=os.readlink(os.path.join(root, path)))
        elif not stat.S_ISDIR(status.st_mode):
            entries[path] = TreeEntry("special")
        if len(entries) > MAX_LISTED:
            raise RouterError(f"{root}: holds over {MAX_LISTED:,} files. Name the skills' folder.")

    def read(paths: Sequence[str]) -> list[bytes]:
        return [files.read_bytes(os.path.join(root, path), MAX_SKILL_BYTES) for path in paths]

    return Tree(entries, read)


def walk(
    root: str, skip: Callable[[str], bool] = lambda path: False
) -> Iterator[tuple[str, os.stat_result]]:
    """Files, links and empty folders, with paths relative to `root`."""
    pending = [""]
    while pending:
        folder = pending.pop()
        names = sorted(os.listdir(os.path.join(root, folder)))
        if folder and not names:
            yield folder, os.lstat(os.path.join(root, folder))
        for path in (posixpath.join(folder, name) for name in names):
            if not skip(path):
                status = os.lstat(os.path.join(root, path))
                if stat.S_ISDIR(status.st_mode) and not is_link(status):
                    pending.append(path)
                else:
                    yield path, status


def is_link(status: os.stat_result) -> bool:
    junction = 0xA0000003  # Windows reports one as a folder
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == junction
