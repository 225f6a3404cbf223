"""Text files as people's editors save them."""

from __future__ import annotations

from skill_router.base.files import read_bytes

# What editors save in. The detector knows more, but takes some plain ASCII for UTF-7, and a few
# Western accents for those of another Latin code page.
_CODECS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs"),
)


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
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_CODECS, compat_names=False
    )["encoding"]
    # One name for all that UTF-8 reads, since an edit may add any character to an ASCII file.
    return "utf-8" if found in (None, "ascii", "utf-8-sig") else str(found)
