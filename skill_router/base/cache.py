"""Checksummed values in the cache folder. Anything old or damaged reads as absent."""

from __future__ import annotations

import marshal
import os
import sys
import zlib

from skill_router import __version__
from skill_router.base import files, places
from skill_router.base.errors import ReadFailures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from mmap import mmap
    from typing import Any

_LAYOUT = 9  # raise whenever anything cached changes its shape or meaning
_SEED = zlib.crc32(f"{_LAYOUT} {__version__} {sys.implementation.cache_tag}".encode())
_MAX_BYTES = 256 << 20
_SMALLEST_MAPPED = 64 << 10


def digest(text: str) -> str:
    """A short file-name-safe name for `text`. Not for secrets; `hashlib` is slow to import."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def path_for(kind: str, key: str) -> str:
    # With the seed in the name, two releases that share the folder do not undo each other's work.
    return os.path.join(places.cache_dir(), f"{kind}-{digest(f'{_SEED} {key}')}")


def pack(value: Any, attachment: bytes = b"") -> bytes:
    """An attachment follows the value, under the same checksum, and `unpack` passes over it."""
    body = marshal.dumps(value) + attachment
    return zlib.crc32(body, _SEED).to_bytes(4, "little") + body


def unpack(data: bytes | memoryview) -> Any:
    # marshal trusts its input, so the checksum comes first.
    body = memoryview(data)[4:]
    if not body or zlib.crc32(body, _SEED).to_bytes(4, "little") != data[:4]:
        return None
    return marshal.loads(body)


def read(path: str) -> Any:
    return unpack(files.read_or_nothing(path, _MAX_BYTES))


def remembered(
    kind: str, key: str, version: object, compute: Callable[[], Any], owner: str = ""
) -> Any:
    """`compute()`, unless its result for this `version` of the inputs is on disk.

    A result is not kept if a read failed on the way to it, since the failure may pass. It is pruned
    once the path `owner` is gone.
    """
    path = path_for(kind, key)
    stored = read(path)
    if stored is not None and stored[0] == (key, version):
        return stored[1]
    with ReadFailures() as failures:
        value = compute()
    if not failures.causes:
        store(path, ((key, version), value, owner))
    return value


def remembered_with_bytes(
    kind: str, key: str, version: object, compute: Callable[[], tuple[Any, bytes]], owner: str
) -> tuple[Any, memoryview]:
    """As `remembered`, for a value that comes with many bytes, which are then never copied."""

    path = path_for(kind, key)
    try:
        data = memoryview(map_bytes(path, _MAX_BYTES))
    except files.UnreadableFile:
        data = memoryview(b"")
    stored = unpack(data)
    if stored is not None and stored[0] == (key, version):
        value, size = stored[1]
        return value, data[len(data) - size :]
    with ReadFailures() as failures:
        value, attachment = compute()
    if not failures.causes:
        store(path, ((key, version), (value, len(attachment)), owner), attachment)
    return value, memoryview(attachment)


def read_stamped(kind: str, key: str) -> Any:
    """Return what `store_stamped` kept, or None if a file that it rests on has changed."""
    stored = read(path_for(kind, key))
    if stored is None:
        return None
    stamps, value, _ = stored
    for path, stamp in stamps.items():
        if files.stamp(path) != stamp:
            return None
    return value


def store_stamped(kind: str, key: str, stamps: dict[str, int], value: Any, owner: str) -> None:
    """Keep a value while its files have these stamps. It is pruned once `owner` is gone."""
    store(path_for(kind, key), (stamps, value, owner))


def store(path: str, value: Any, attachment: bytes = b"") -> None:
    try:
        files.write_private(path, pack(value, attachment))
    except OSError:
        pass  # a read-only or full disk costs only time


def map_bytes(path: str, limit: int) -> bytes | mmap:
    """Return the file as `files.read_bytes` does, but mapped if it is large.

    A copy needs fresh pages, which cost the hook more than the reading. Writing to the map leaves
    the file as it is. Only for files that are replaced or overwritten, and never cut short.
    """
    try:
        # Windows would not let a mapped file be replaced.
        if sys.platform != "win32" and _SMALLEST_MAPPED <= os.stat(path).st_size <= limit:
            from mmap import ACCESS_COPY, mmap

            with open(path, "rb", buffering=0) as file:
                return mmap(file.fileno(), 0, access=ACCESS_COPY)
    except (OSError, ValueError):
        pass  # reading it says why
    return files.read_bytes(path, limit)
