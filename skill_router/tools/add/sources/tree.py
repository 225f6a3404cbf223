"""A source's files as a listing that is read into memory. No link is ever followed on disk."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
import stat
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skill_router.base import files, textfile
from skill_router.base.errors import RouterError

PLUGIN_FILE = ".claude-plugin/plugin.json"
MAX_LISTED = 200_000
MAX_SKILL_FILES = 2_000
MAX_SKILL_BYTES = 50_000_000
MAX_LINK_HOPS = 16
LITTER = frozenset({".ds_store", "__macosx", "__pycache__", "thumbs.db"})
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")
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
    def text(self) -> str:
        return textfile.decode(self.data)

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

    def resolve(self, path: str) -> str | None:
        """The path with every link in it followed; None if that leaves the tree or never ends."""
        waiting, hops = path.split("/")[::-1], 0
        done: list[str] = []
        while waiting:
            part = waiting.pop()
            entry = self.entries.get("/".join([*done, part]))
            if part == "..":
                if not done:
                    return None
                done.pop()
            elif entry and entry.kind == "link":
                hops += 1
                if hops > MAX_LINK_HOPS or _ABSOLUTE.match(entry.link):
                    return None
                waiting += entry.link.replace("\\", "/").split("/")[::-1]
            elif part not in ("", "."):
                done.append(part)
        return "/".join(done)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.entries)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def ancestry(folder: str) -> list[str]:
    """Return a folder and those above it, the nearest first."""
    folders = [folder]
    while folders[-1]:
        folders.append(folders[-1].rpartition("/")[0])
    return folders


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
    if _ABSOLUTE.match(link) or target.split("/")[0] == "..":
        return None
    return "" if target == "." else target


def read_folder(
    tree: Tree, folder: str, apart: Collection[str] = ()
) -> tuple[dict[str, FileContent], list[str]]:
    """The files under `folder` by relative path, and a warning for each thing that was left out.

    A link to something in the tree becomes a copy of it. The folders in `apart` are passed over.
    """
    found: dict[str, str] = {}
    warnings = []
    size = 0
    for name, path in _expand(tree, folder, "", (), tuple(f"{other}/" for other in apart)):
        entry = tree.entries[path]
        if entry.kind == "special":
            raise RouterError(f"{path} is a device, pipe or socket")
        if entry.kind == "link":
            warnings.append(skipped_link(path, entry))
        elif entry.kind == "submodule":
            warnings.append(f"{path} is a submodule, and is left out.")
        elif is_safe_path(name):
            found[name] = path
            size += entry.size
        else:
            raise RouterError(f"the path {path!r} is not safe to write")
        if len(found) + len(warnings) > MAX_SKILL_FILES or size > MAX_SKILL_BYTES:
            raise RouterError(
                f"it is over the limit of {MAX_SKILL_FILES:,} files or {MAX_SKILL_BYTES:,} bytes"
            )
    contents = {}
    for (name, path), data in zip(found.items(), tree.read(list(found.values())), strict=True):
        contents[name] = FileContent(data, tree.entries[path].executable)
    return contents, list(dict.fromkeys(warnings))


def skipped_link(path: str, entry: TreeEntry) -> str:
    return f"{path} is skipped: it is a link to {entry.link}, which is no file of the source."


def _expand(
    tree: Tree, start: str, name: str, links: tuple[str, ...], apart: tuple[str, ...]
) -> Iterator[tuple[str, str]]:
    """Pairs of a path in the installed skill and the entry that fills it.

    A link is among them only if it cannot be followed. `links` are those that led to `start`.
    """
    for path in tree.under(start):
        if path.startswith(apart):
            continue
        shown = "/".join(filter(None, [name, path[len(start) :].removeprefix("/")]))
        target = tree.resolve(path) if tree.entries[path].kind == "link" else None
        chain = (*links, path)
        if (
            target is None
            or not tree.under(target)
            or len(chain) > MAX_LINK_HOPS
            or any(is_within(link, target) for link in chain)
        ):
            yield shown, path
        else:
            yield from _expand(tree, target, shown, chain, ())


def tree_of(contents: Mapping[str, FileContent]) -> Tree:
    entries = {p: TreeEntry("file", len(f.data), f.executable) for p, f in contents.items()}
    return Tree(entries, lambda paths: [contents[path].data for path in paths])


def list_folder(root: str) -> Tree:
    entries: dict[str, TreeEntry] = {}
    for path, status in walk(root, skip=is_left_out):
        if stat.S_ISREG(status.st_mode):
            entries[path] = TreeEntry("file", status.st_size, bool(status.st_mode & 0o100))
        elif is_link(status):
            entries[path] = TreeEntry("link", link=_link_text(root, path))
        elif not stat.S_ISDIR(status.st_mode):
            entries[path] = TreeEntry("special")
        if len(entries) > MAX_LISTED:
            raise RouterError(f"{root}: holds over {MAX_LISTED:,} files. Name the skills' folder.")

    def read(paths: Sequence[str]) -> list[bytes]:
        return [files.read_bytes(os.path.join(root, path), MAX_SKILL_BYTES) for path in paths]

    return Tree(entries, read)


def _link_text(root: str, path: str) -> str:
    """What the link says. An absolute one that names a place under `root` is made relative."""
    link = os.readlink(os.path.join(root, path))
    for top in (root, os.path.realpath(root)):
        if link.startswith(os.path.join(top, "")):
            return "../" * path.count("/") + link[len(os.path.join(top, "")) :]
    return link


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
