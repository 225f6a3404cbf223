"""Zip and tar archives, checked whole and unpacked only into memory."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from skill_router.base.errors import RouterError
from skill_router.tools.add.sources.tree import Tree, TreeEntry, ancestry, is_left_out

MAX_ARCHIVE_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_MEMBERS = 20_000
_TOO_LARGE = f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes or {MAX_MEMBERS:,} entries"
_OPENERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_FORMAT_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


class _ArchiveRefused(Exception):
    pass


class _Member(NamedTuple):
    name: str
    entry: TreeEntry  # its kind may also be "folder"
    read: Callable[[], bytes] = bytes


def unpack(data: bytes, location: str) -> Tree:
    members = _zip_members(data) if data.startswith(b"PK") else _tar_members(data)
    entries: dict[str, TreeEntry] = {}
    contents: dict[str, bytes] = {}
    size = 0
    try:
        for count, (name, entry, read) in enumerate(members, 1):
            path = _inside(name)
            size += entry.size
            if count > MAX_MEMBERS or size > MAX_UNPACKED_BYTES:
                raise _ArchiveRefused(_TOO_LARGE)
            if entry.kind == "folder" or is_left_out(path):
                continue
            if entry.kind == "special":
                raise _ArchiveRefused(f"{name!r} is a device, pipe or socket")
            entries[path] = entry
            contents[path] = read()
        for path in entries:
            for parent in ancestry(path)[1:]:
                if parent in entries:
                    raise _ArchiveRefused(f"{path!r} lies under {parent!r}, which is not a folder")
    except _ArchiveRefused as error:
        remedy = "Nothing was installed. Ask its author for a corrected archive."
        raise RouterError(f"{location}: refused, because {error}. {remedy}") from None
    except (*_FORMAT_ERRORS, OSError, ValueError, RuntimeError) as error:
        raise RouterError(
            f"{location}: is not a readable zip or tar archive ({error}). "
            "Check that it is the archive itself, and that it downloaded whole."
        ) from None
    return Tree(entries, lambda paths: [contents[path] for path in paths])


def _inside(name: str) -> str:
    path = name.replace("\\", "/")  # as Windows PowerShell writes them
    if re.match(r"/|[A-Za-z]:", path) or ".." in path.split("/"):
        raise _ArchiveRefused(f"the path {name!r} leads outside it")
    if len(path) > 1024:
        raise _ArchiveRefused("it holds a path of over 1,024 characters")
    return posixpath.normpath(path)


def _zip_members(data: bytes) -> Iterator[_Member]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:

        def read(info: zipfile.ZipInfo, limit: int) -> bytes:
            with archive.open(info) as file:
                return file.read(limit)

        for info in archive.infolist():
            mode = info.external_attr >> 16
            if info.flag_bits & 1:
                raise _ArchiveRefused("it is encrypted")
            # zipfile puts no bound on the memory that the other methods take.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _ArchiveRefused("it is compressed with a method other than deflate")
            if info.filename.endswith(("/", "\\")):
                yield _Member(info.filename, TreeEntry("folder"))
            elif stat.S_ISLNK(mode):
                link = read(info, 4096).decode("utf-8", "replace")
                yield _Member(info.filename, TreeEntry("link", link=link))
            else:
                entry = TreeEntry("file", info.file_size, bool(mode & 0o100))
                yield _Member(info.filename, entry, partial(read, info, info.file_size + 1))


def _tar_members(data: bytes) -> Iterator[_Member]:
    # Decompressed apart from tarfile, which would read a header of any size.
    for magic, opener in _OPENERS.items():
        if data.startswith(magic):
            with opener(io.BytesIO(data)) as stream:
                data = stream.read(MAX_UNPACKED_BYTES + 1)
            if len(data) > MAX_UNPACKED_BYTES:
                raise _ArchiveRefused(_TOO_LARGE)
            break
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:

        def read(info: tarfile.TarInfo) -> bytes:
            file = archive.extractfile(info)
            return file.read() if file else b""

        for info in archive:
            if info.size < 0:
                raise ValueError("a negative size")
            if info.isdir():
                yield _Member(info.name, TreeEntry("folder"))
            elif info.isfile():
                entry = TreeEntry("file", info.size, bool(info.mode & 0o100))
                yield _Member(info.name, entry, partial(read, info))
            elif info.issym():
                yield _Member(info.name, TreeEntry("link", link=info.linkname))
            elif info.islnk():  # a hard link's target is written from the top of the archive
                top = "../" * _inside(info.name).count("/")
                yield _Member(info.name, TreeEntry("link", link=top + _inside(info.linkname)))
            else:
                yield _Member(info.name, TreeEntry("special"))
