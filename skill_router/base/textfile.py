"""Text files as people's editors save them."""

from __future__ import annotations

from skill_router.base.files import read_bytes

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (b"\xff\xfe\x00\x00", "utf-32-le"),
    (b"\x00\x00\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
    (b"\xef\xbb\xbf", "utf-8"),
)
_NON_LATIN_CODE_PAGES = ["gb18030", "cp932", "euc_jp", "cp949", "big5", "cp1251", "cp1253"]


def read_text(path: str, limit: int, codec: str = "") -> str:
    return decode(read_bytes(path, limit), codec)


def decode(data: bytes, codec: str = "") -> str:
    """Text with LF line ends and no byte-order mark. Never fails."""
    text = data.decode(codec or encoding_of(data), "replace").lstrip("\ufeff").rstrip("\x00\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def encoding_of(data: bytes) -> str:
    """A codec that keeps any byte-order mark as the first character, so text round-trips."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if start.count(0) * 4 > len(start):
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return _legacy_encoding(data)
    return "utf-8"


def _legacy_encoding(data: bytes) -> str:
    as_utf8 = data.decode("utf-8", "replace")
    damaged = as_utf8.count("\ufffd")
    intact = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - damaged
    if intact >= 2 * damaged:
        return "utf-8"
    # Accents stand alone among ASCII letters; other scripts come in runs. Detectors guess badly
    # between Latin code pages, so they are asked only about runs.
    runs = data.translate(b" " * 128 + b"x" * 128).split()
    if sum(len(run) for run in runs if len(run) >= 3) * 2 < sum(map(len, runs)):
        return "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(data[:65536], cp_isolation=_NON_LATIN_CODE_PAGES).best()
    return guess.encoding if guess else "cp1252"
