"""Text files as people's editors save them."""

from __future__ import annotations

import codecs

from skill_router.base.files import read_bytes

# What editors save in. The detector knows more, but takes some plain ASCII for UTF-7, and Western
# accents for Thai, Arabic or KOI8 letters. Without "utf-16" it names the byte order.
_CODECS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255"),
    *("gb18030", "cp932", "cp949", "big5hkscs", "euc_jis_2004"),
]


def read_text(path: str, limit: int, codec: str = "") -> str:
    """The text of a file of at most `limit` bytes. Raises UnreadableFile."""
    return decode(read_bytes(path, limit), codec)


def decode(data: bytes, codec: str = "") -> str:
    """Text with LF line ends and no byte-order mark. Never fails.

    The hook's warm path must name the codec, because the detector is slow to import.
    """
    text = data.decode(codec or encoding_of(data), "replace").lstrip("\ufeff").rstrip("\x00\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def encoding_of(data: bytes) -> str:
    """The codec in which to read `data`, and to write it back after an edit."""
    from bytesense import from_bytes

    found = from_bytes(data, cp_isolation=_CODECS, use_hints=False).encoding
    codec = codecs.lookup(found or "utf-8").name
    # One name for all that UTF-8 reads, since an edit may add any character to an ASCII file.
    return "utf-8" if codec in ("ascii", "utf-8-sig") else codec
