"""Which lines of a project's manifest the user's own commands wrote, as the file cannot show."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places

_VERSION = 1
_MAX_BYTES = 1 << 20


def keep_receipt(manifest: str, *line: str) -> None:
    """Record that the user wrote a line: its key and what that holds, such as "muted", "pdf"."""
    path, content = _receipt(manifest, line)
    try:
        files.write_private(path, content)
    except OSError:
        pass  # the line still holds, as the project's


def has_receipt(manifest: str, *line: str) -> bool:
    path, content = _receipt(manifest, line)
    return files.read_or_nothing(path, _MAX_BYTES) == content


def _receipt(manifest: str, line: tuple[str, ...]) -> tuple[str, bytes]:
    """Return its path and its content."""
    text = ascii((_VERSION, os.path.realpath(manifest), line))
    return os.path.join(places.state_dir(), "receipts", cache.digest(text)), text.encode()
