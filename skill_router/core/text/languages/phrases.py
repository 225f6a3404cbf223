"""The word lists of languages other than English, each parsed when it is first needed."""

from __future__ import annotations

import os

PATH = os.path.join(os.path.dirname(__file__), "phrases.txt")

_texts: dict[str, str] = {}
_lists: dict[str, tuple[str, ...]] = {}
_tables: dict[str, dict[str, str]] = {}


def foreign_list(name: str) -> tuple[str, ...]:
    """Return the entries of a list, in the file's order."""
    if name not in _lists:
        _lists[name] = tuple(entry.replace("_", " ") for entry in _text_of(name).split())
    return _lists[name]


def foreign_table(name: str) -> dict[str, str]:
    """Return each entry of a table with its key, in the file's order."""
    if name not in _tables:
        table = {}
        key = ""
        for entry in _text_of(name).split():
            if entry[-1] == ":":
                key = entry[:-1]
            else:
                table[entry.replace("_", " ")] = key
        _tables[name] = table
    return _tables[name]


def _text_of(name: str) -> str:
    if not _texts:
        with open(PATH, "rb") as file:
            sections = file.read().decode().split("\n[")[1:]
        texts = {section.partition("]")[0]: section.partition("\n")[2] for section in sections}
        _texts.update(texts)
    return _texts[name]
