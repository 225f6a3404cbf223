"""Text files as people's editors save them.

A skill is UTF-8, or what its byte-order mark says: given UTF-8 with one stray byte, every detector
garbles the rest. Only the router's own files, which no host reads, may be in a code page.
"""

from __future__ import annotations

from skill_router.base.errors import SAVE_AS_UTF8, Problem
from skill_router.base.files import read_bytes

_BYTE_ORDER_MARKS = {
    b"\xef\xbb\xbf": "utf-8",
    b"\xff\xfe\0\0": "utf-32-le",  # before UTF-16's, with which it starts
    b"\0\0\xfe\xff": "utf-32-be",
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
}
# What editors save in. The detector knows more, but takes Western accents for old Mac code pages.
_GUESSES = (
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255"),
    *("gb18030", "cp932", "cp949", "big5hkscs", "euc_jis_2004"),
)
PADDING = "\x00\x1a"  # what some editors leave at a file's end
_TRUTH_OF_WORD = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def read_text(path: str, limit: int, codec: str = "") -> str:
    """Return the text of a file of at most `limit` bytes, or raise UnreadableFile."""
    return decode(read_bytes(path, limit), codec)


def decode(data: bytes, codec: str = "") -> str:
    """Return text with LF line ends and no byte-order mark. A bad byte costs only its character."""
    text = data.decode(codec or marked_encoding(data), "replace").lstrip("\ufeff").rstrip(PADDING)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def marked_encoding(data: bytes) -> str:
    """Return the codec that the byte-order mark names, or else UTF-8."""
    for mark, codec in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return codec
    return "utf-8"


def is_garbled(data: bytes) -> bool:
    """Whether `decode` misreads some of it. A zero at the start is UTF-16 without its mark."""
    try:
        return "\0" in data.decode(marked_encoding(data)).rstrip(PADDING)[:2]
    except UnicodeError:
        return True


def guessed_encoding(data: bytes) -> str:
    """Return the codec in which to read, and write back, a file that may be in a code page."""
    if data.startswith(tuple(_BYTE_ORDER_MARKS)) or not is_garbled(data):
        return marked_encoding(data)
    import chardet

    if b"\0" not in data[:4]:  # many lines of English would outvote a few in another script
        data = b"\n".join(line for line in data.splitlines() if not line.isascii())
    found = chardet.detect(data, include_encodings=_GUESSES, compat_names=False)
    return found["encoding"] or "utf-8"


def decode_guessing(data: bytes, path: str) -> tuple[str, list[Problem]]:
    """Return the text of a manifest, config.yaml or cases file, and a warning if it is a guess."""
    codec = guessed_encoding(data)
    if codec == marked_encoding(data):
        return decode(data, codec), []
    warning = Problem(path, 0, f"is not UTF-8, and was read as {codec}. {SAVE_AS_UTF8}", "warning")
    return decode(data, codec), [warning]


def garbled_file(path: str) -> Problem:
    """Return the warning for a skill of which `is_garbled` is true."""
    message = f"is not valid UTF-8, so some of its characters are lost. {SAVE_AS_UTF8}"
    return Problem(path, 0, message, "warning")


def truth_of(text: str) -> bool | None:
    """Return what a word such as "yes" or "off" stands for, or None if it is neither."""
    return _TRUTH_OF_WORD.get(text.strip().lower())
