"""The end of a transcript of JSON lines of any size: its last rows, and the last answer."""

from __future__ import annotations

import os
import stat

from skill_router.base import files, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

KEPT_CHARACTERS = 1500
_MAX_SCANNED_BYTES = 16 << 20
_MAX_ROW_BYTES = 1 << 20
_MAX_HISTORY_BYTES = 8 << 20
_MAX_HISTORY_ROW_BYTES = 3 << 20  # a screenshot is stored twice in its row
_MAX_PARSED_BYTES = 2 << 20
_MAX_ROWS = 5000
_CHUNK_BYTES = 16 << 10


def last_reply(path: str, marker: tuple[str, str], text_of: Callable[[dict[str, Any]], str]) -> str:
    """The end of the last answer in the file; "" if there is none near its end.

    `text_of` gives a row's share of an answer, and sees only rows that hold the key and value
    `marker`. Rows that follow each other directly are one answer.
    """
    key, value = marker
    compact = f'"{key}":"{value}"'.encode()
    spaced = f'"{key}": "{value}"'.encode()
    reply = ""
    parsed = 0
    for count, line in enumerate(lines_from_the_end(path)):
        text = ""
        if compact in line or spaced in line:
            parsed += len(line)
            text = text_of(quickjson.object_in(line)).strip()
        if reply and not text:
            break
        reply = f"{text}\n\n{reply}".strip()
        if len(reply) >= KEPT_CHARACTERS or parsed > _MAX_PARSED_BYTES or count > _MAX_ROWS:
            break
    return reply[-KEPT_CHARACTERS:]


def text_in(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else []
    texts = [block.get("text") for block in blocks if isinstance(block, dict)]
    return "\n\n".join([text for text in texts if isinstance(text, str)])


def all_text(value: object) -> str:
    """Return every string in a JSON value, in order, a line apart."""
    texts = []
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, dict):
            waiting += reversed(item.values())
        elif isinstance(item, list):
            waiting += reversed(item)
    return "\n".join(texts)


def rows_from_the_end(path: str, marker: bytes = b"") -> Iterator[dict[str, Any]]:
    """Yield the last rows that hold `marker`, last first, as far back as a prompt can afford."""
    lines = lines_from_the_end(path, _MAX_HISTORY_BYTES, _MAX_HISTORY_ROW_BYTES)
    for count, line in enumerate(lines):
        if count == _MAX_ROWS:
            return
        if marker in line and (row := quickjson.object_in(line)):
            yield row


def lines_from_the_end(
    path: str, most_bytes: int = _MAX_SCANNED_BYTES, longest: int = _MAX_ROW_BYTES
) -> Iterator[bytes]:
    """Yield lines, last first. One that is too long comes as b"", and is never held whole."""
    try:
        descriptor = os.open(path, os.O_RDONLY | files.BINARY | files.NO_WAIT)
    except (OSError, ValueError):
        return
    try:
        status = os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode):
            yield from _split_backwards(descriptor, status.st_size, most_bytes, longest)
    except OSError:
        return
    finally:
        os.close(descriptor)


def _split_backwards(descriptor: int, size: int, most_bytes: int, longest: int) -> Iterator[bytes]:
    position = size
    stop = max(size - most_bytes, 0)
    pieces: list[bytes] = []  # of the line being read, last first
    length = 0
    while position > stop:
        start = max(position - _CHUNK_BYTES, stop)
        os.lseek(descriptor, start, os.SEEK_SET)
        chunk = os.read(descriptor, position - start)
        position = start
        end = len(chunk)
        while True:
            newline = chunk.rfind(b"\n", 0, end)
            length += end - newline - 1
            if length <= longest:
                pieces.append(chunk[newline + 1 : end])
            if newline < 0 and position > 0:
                break
            if length:
                yield b"".join(reversed(pieces)) if length <= longest else b""
            if newline < 0:
                return
            pieces = []
            length = 0
            end = newline
