"""The data files of languages other than English, each read when it is first needed.

`phrases.txt` holds short lists of words, and explains its own form.

`vocabulary.txt` holds function words and everyday coding words. `benchmarks/vocabulary.py` writes
it and credits its sources. A word's line has the code of each language in which it is grammar, and
`+code` where it is an everyday word. A line whose key is `code:stem` holds the stem of the English
word that means the same, its twin. Languages that do not use the Latin script share the code `*`,
since their letters already tell them apart. Chinese, Korean and Thai are with `unspaced.py`.
"""

from __future__ import annotations

import mmap
import os

PHRASES_PATH = os.path.join(os.path.dirname(__file__), "phrases.txt")
VOCABULARY_PATH = os.path.join(os.path.dirname(__file__), "vocabulary.txt")
NOT_LATIN = "*"

_phrases = b""
_texts: dict[str, str] = {}
_lists: dict[str, tuple[str, ...]] = {}
_tables: dict[str, dict[str, str]] = {}


def foreign_list(name: str) -> tuple[str, ...]:
    """Return the entries of a list, in the file's order."""
    if name not in _lists:
        _lists[name] = tuple(_entries_in(_text_of(name)))
    return _lists[name]


def foreign_table(name: str) -> dict[str, str]:
    """Return each entry of a table with its key, in the file's order."""
    if name not in _tables:
        table: dict[str, str] = {}
        for row in _text_of(name).splitlines():
            key, _, entries = row.partition(":")
            table.update(dict.fromkeys(_entries_in(entries), key))
        _tables[name] = table
    return _tables[name]


def key_of_entry(name: str, entry: str) -> str:
    """Return the key of a one-word entry, or "". For a few words, this beats making the table."""
    text = _text_of(name)
    at = text.rfind(f" {entry} ")
    if at < 0:
        return ""
    return text[text.rfind("\n", 0, at) + 1 : at].partition(":")[0]


def _text_of(name: str) -> str:
    """Return a list's lines, each with the indented ones that continue it and a closing space."""
    if name not in _texts:
        data = _phrases_file()
        heading = data.index(f"\n[{name}]".encode())
        section = data[data.index(b"\n", heading + 1) :].partition(b"\n[")[0]
        lines = section.replace(b"\r", b"").replace(b"\n ", b" ")
        _texts[name] = lines.replace(b"\n", b" \n").decode() + " "
    return _texts[name]


def _phrases_file() -> bytes:
    global _phrases
    if not _phrases:
        with open(PHRASES_PATH, "rb", buffering=0) as file:
            _phrases = file.read()
    return _phrases


def _entries_in(text: str) -> list[str]:
    entries = text.split()
    return [entry.replace("_", " ") for entry in entries] if "_" in text else entries


class SortedTable:
    """A sorted text file that is searched where it lies, so that opening it costs nothing.

    After an opening comment, each line is a key and its cells, parted by spaces.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._lines: mmap.mmap | None = None

    def cells(self, key: str) -> list[str]:
        """The cells on the key's line, or none."""
        if self._lines is None:
            with open(self._path, "rb") as file:
                self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        lines = self._lines
        wanted = key.encode() + b" "
        low = 0
        high = len(lines)
        while high - low > 2048:
            middle = lines.find(b"\n", (low + high) // 2)
            if lines[middle + 1 : middle + 1 + len(wanted)] <= wanted:
                low = middle
            else:
                high = middle
        # The comment comes first, so every key follows a line feed.
        # A copy is searched several times faster than the map is.
        start = low + lines[low : high + len(wanted)].find(b"\n" + wanted)
        if start < low:
            return []
        return lines[start : lines.find(b"\n", start + 1)].decode().split()[1:]


_VOCABULARY = SortedTable(VOCABULARY_PATH)


def grammar_languages(word: str) -> list[str]:
    """The languages in which a folded word is a function word."""
    return [cell for cell in _VOCABULARY.cells(word) if not cell.startswith("+")]


def languages_with(word: str) -> list[str]:
    """The languages in which a folded word is a function word or an everyday one."""
    return [cell.removeprefix("+") for cell in _VOCABULARY.cells(word)]


def twin_of(stem: str, language: str = NOT_LATIN) -> str:
    """The English stem that an everyday word weighs as, or "" for any other word."""
    return "".join(_VOCABULARY.cells(f"{language}:{stem}"))
