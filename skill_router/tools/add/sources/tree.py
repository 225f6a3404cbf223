"""A source's files as a listing that is read into memory. No link is ever followed on disk."""

import hashlib
import math
import os
import posixpath
import re
import stat
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from skill_router.base import files, textfile
from skill_router.base.errors import RouterError

PLUGIN_FILE = ".claude-plugin/plugin.json"
MAX_LISTED = 200_000
MAX_FOLDER_FILES = 2_000
MAX_FOLDER_BYTES = 50_000_000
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


Files = dict[str, FileContent]  # by path


@dataclass(frozen=True)
class Tree:
    entries: dict[str, TreeEntry]  # by path, with forward slashes; folders are implied
    load: Callable[[Collection[str]], list[bytes]]  # takes many at once: git needs a process

    def read(self, paths: Collection[str]) -> Files:
        loaded = zip(paths, self.load(paths), strict=True)
        return {path: FileContent(data, self.entries[path].executable) for path, data in loaded}

    def has_file(self, path: str, max_bytes: float = math.inf) -> bool:
        entry = self.entries.get(path)
        return entry is not None and entry.kind == "file" and entry.size <= max_bytes

    def under(self, folder: str) -> list[str]:
        """Return the paths in a folder at any depth, or the one path if it is no folder."""
        if not folder:
            return self._paths
        if folder in self.entries:
            return [folder]
        start = bisect_left(self._paths, f"{folder}/")
        end = bisect_left(self._paths, f"{folder}0")  # "0" is the character after "/"
        return self._paths[start:end]

    def resolve(self, path: str) -> str | None:
        """Follow every link in the path. Return None if that leaves the tree or never ends."""
        waiting = path.split("/")[::-1]
        hops = 0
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
    """Return whether joining it to a folder gives a plain place inside that folder."""
    parts = path.split("/")
    if os.name == "nt" and any(map(_UNSAFE_ON_WINDOWS.search, parts)):
        return False
    return not (
        re.search(r"[\x00-\x1f\x7f\\\ud800-\udfff]|^[A-Za-z]:", path)
        or {"", ".", ".."}.intersection(parts)
        or any(map(_is_git_folder, parts))
    )


def is_skill_name(name: str) -> bool:
    """Return whether it can name a folder beside the manifest and the record."""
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
    """Return where a link at `path` points; None if that is outside the tree."""
    link = link.replace("\\", "/")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
    if _ABSOLUTE.match(link) or target.split("/")[0] == "..":
        return None
    return "" if target == "." else target


def read_folder(tree: Tree, folder: str, excluded: Collection[str] = ()) -> tuple[Files, list[str]]:
    """Return the files under `folder` by relative path, and a warning for each thing left out.

    A link to something in the tree becomes a copy of it. The folders in `excluded` are passed over.
    """
    prefixes = tuple(f"{other}/" for other in excluded)
    paths = [path for path in tree.under(folder) if not path.startswith(prefixes)]
    found: dict[str, str] = {}
    warnings = []
    size = 0
    for name, path in _expand(tree, folder, paths):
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
        if len(found) + len(warnings) > MAX_FOLDER_FILES or size > MAX_FOLDER_BYTES:
            raise RouterError(
                f"it is over the limit of {MAX_FOLDER_FILES:,} files or {MAX_FOLDER_BYTES:,} bytes"
            )
    contents = tree.read(found.values())
    return {name: contents[path] for name, path in found.items()}, list(dict.fromkeys(warnings))


def skipped_link(path: str, entry: TreeEntry) -> str:
    return f"{path} is skipped: it is a link to {entry.link}, which is no file of the source."


def _expand(
    tree: Tree, start: str, paths: list[str], name: str = "", links: tuple[str, ...] = ()
) -> Iterator[tuple[str, str]]:
    """Yield where each of the paths under `start` is installed, with the entry that fills it.

    A link is among them only if it cannot be followed. `links` are those that led to `start`.
    """
    for path in paths:
        rest = path[len(start) :].removeprefix("/")
        installed = "/".join(filter(None, [name, rest]))
        target = tree.resolve(path) if tree.entries[path].kind == "link" else None
        chain = (*links, path)
        if target is None or not tree.under(target) or len(chain) > MAX_LINK_HOPS:
            yield installed, path
        elif any(is_within(link, target) for link in chain):
            yield installed, path  # the link leads to a folder above itself
        else:
            yield from _expand(tree, target, tree.under(target), installed, chain)


def tree_of(contents: Files) -> Tree:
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

    def load(paths: Collection[str]) -> list[bytes]:
        return [files.read_bytes(os.path.join(root, path), MAX_FOLDER_BYTES) for path in paths]

    return Tree(entries, load)


def _link_text(root: str, path: str) -> str:
    """Read a link. An absolute one that names a place under `root` is made relative."""
    link = os.readlink(os.path.join(root, path))
    for top in (root, os.path.realpath(root)):
        if link.startswith(os.path.join(top, "")):
            return "../" * path.count("/") + link[len(os.path.join(top, "")) :]
    return link


def walk(
    root: str, skip: Callable[[str], bool] = lambda path: False
) -> Iterator[tuple[str, os.stat_result]]:
    """Yield files, links and empty folders, with paths relative to `root`."""
    pending = [""]
    while pending:
        folder = pending.pop()
        names = sorted(os.listdir(os.path.join(root, folder)))
        if folder and not names:
            yield folder, os.lstat(os.path.join(root, folder))
        for name in names:
            path = posixpath.join(folder, name)
            if not skip(path):
                status = os.lstat(os.path.join(root, path))
                if stat.S_ISDIR(status.st_mode) and not is_link(status):
                    pending.append(path)
                else:
                    yield path, status


def is_link(status: os.stat_result) -> bool:
    junction = 0xA0000003  # Windows reports one as a folder
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == junction
