"""How words behave across thousands of public skills, which a library of ten cannot tell us.

`benchmarks/lexicon.py` writes the table: a line for each stem, sorted, with the number of skills
that have it anywhere, in their summary and in their name, then its relatives. `=` marks another
form of the same word, `~` a word that keeps it company.
"""

from __future__ import annotations

import math
import mmap
import os

from skill_router.base.record import Record

PATH = os.path.join(os.path.dirname(__file__), "lexicon.txt")
SKILLS = 5000
_LIKENESS = {"=": 0.75, "~": 0.3}
_ORDINARY_BELOW_RARITY = 0.87  # about three skills in a hundred
_opened: list[mmap.mmap] = []


class Usage(Record):
    known: bool
    rarity: float
    # High for "deploy", low for "instead": skills mention both, but are about one.
    topicality: float
    naming: float
    relatives: tuple[tuple[str, float], ...]  # each with the share of a match that it earns


def usage_of(stem: str) -> Usage:
    cells = _find(stem.encode()).decode().split()
    anywhere, in_summary, in_name = map(int, cells[1:4] or "000")
    return Usage(
        known=bool(cells),
        rarity=math.log((SKILLS + 1) / (anywhere + 1)) / 4,
        topicality=math.log((in_summary + 0.5) / (anywhere + 10)) / 2 + 1.3,
        naming=math.log((in_name + 0.1) / (anywhere + 10)) / 3 + 1.6,
        relatives=tuple((cell[1:], _LIKENESS[cell[0]]) for cell in cells[4:]),
    )


def is_ordinary(rarity: float) -> bool:
    """Whether so many skills use the word that it points to none of them by itself."""
    return rarity < _ORDINARY_BELOW_RARITY


def _find(stem: bytes) -> bytes:
    if not _opened:
        with open(PATH, "rb") as file:
            _opened.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    table, wanted = _opened[0], stem + b" "
    low, high = 0, len(table)
    while high - low > 2048:
        middle = table.find(b"\n", (low + high) // 2)
        if table[middle + 1 : middle + 1 + len(wanted)] <= wanted:
            low = middle
        else:
            high = middle
    # The table opens with a comment, so every stem follows a line feed.
    start = table.find(b"\n" + wanted, low, high)
    return table[start : table.find(b"\n", start + 1)] if start >= 0 else b""
