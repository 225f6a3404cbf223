"""How words behave across thousands of public skills, which a library of ten cannot tell us.

`benchmarks/lexicon.py` writes the table: a line for each stem, sorted, with the number of skills
that have it anywhere, in their summary and in their name, then its relatives. `=` marks another
form of the same word, `~` a word that keeps it company.
"""

from __future__ import annotations

import math
import os

from skill_router.base.record import Record
from skill_router.core.text.languages.tables import SortedTable
from skill_router.core.text.words import stems_of_word

PATH = os.path.join(os.path.dirname(__file__), "lexicon.txt")
SKILLS = 5000
_LIKENESS = {"=": 0.75, "~": 0.3}
_ORDINARY_BELOW_RARITY = 0.87  # about three skills in a hundred
_ENGLISH_FROM_SKILLS = 25
_MOST_REMEMBERED = 5000
_TABLE = SortedTable(PATH)


class Usage(Record):
    known: bool
    rarity: float
    # High for "deploy", low for "instead": skills mention both, but are about one.
    topicality: float
    naming: float
    relatives: tuple[tuple[str, float], ...]  # each with the share of a match that it earns


class Stem(Record):
    """A stem of a request."""

    text: str
    said: str  # the word that it stands for
    usage: Usage
    portion: float = 1.0  # of a word, where several stems make up one
    is_light: bool = False  # a verb that opens any request
    is_everyday: bool = False  # of another language, and seldom what a skill is for


_usages: dict[str, Usage] = {}  # one prompt asks for each of its words several times


def usage_of(stem: str) -> Usage:
    usage = _usages.get(stem)
    if usage is None:
        if len(_usages) >= _MOST_REMEMBERED:
            _usages.clear()
        cells = _TABLE.cells(stem)
        usage = _usages[stem] = _usage_in(cells) if cells else _UNKNOWN
    return usage


def _usage_in(cells: list[str]) -> Usage:
    anywhere, in_summary, in_name = map(int, cells[:3] or "000")
    return Usage(
        known=bool(cells),
        rarity=math.log((SKILLS + 1) / (anywhere + 1)) / 4,
        topicality=math.log((in_summary + 0.5) / (anywhere + 10)) / 2 + 1.3,
        naming=math.log((in_name + 0.1) / (anywhere + 10)) / 3 + 1.6,
        relatives=tuple([(cell[1:], _LIKENESS[cell[0]]) for cell in cells[3:]]),
    )


_UNKNOWN = _usage_in([])


def is_known(word: str) -> bool:
    """Whether public skills use the word."""
    return all(usage_of(stem).known for stem in stems_of_word(word))


def is_ordinary(rarity: float) -> bool:
    """Whether so many skills use the word that it points to none of them by itself."""
    return rarity < _ORDINARY_BELOW_RARITY


def is_english(stem: str) -> bool:
    """Whether enough public skills use the stem for it to be English or a technical term."""
    cells = _TABLE.cells(stem)
    return bool(cells) and int(cells[0]) >= _ENGLISH_FROM_SKILLS
