"""The function words and the everyday coding words of languages other than English.

`benchmarks/vocabulary.py` writes the table and credits its sources. A word's line has the code of
each language in which it is grammar, and `+code` where it is an everyday word. A line whose key is
`code:stem` holds the stem of the English word that means the same, its twin. Languages that do not
use the Latin script share the code `*`, since their letters already tell them apart.
The function words of Chinese, Korean and Thai are not here, but with `unspaced.py`.
"""

from __future__ import annotations

import os

from skill_router.core.text.languages.table import SortedTable

PATH = os.path.join(os.path.dirname(__file__), "vocabulary.txt")
NOT_LATIN = "*"
_TABLE = SortedTable(PATH)


def grammar_languages(word: str) -> list[str]:
    """The languages in which a folded word is a function word."""
    return [cell for cell in _TABLE.cells(word) if not cell.startswith("+")]


def languages_with(word: str) -> list[str]:
    """The languages in which a folded word is a function word or an everyday one."""
    return [cell.removeprefix("+") for cell in _TABLE.cells(word)]


def twin_of(stem: str, language: str = NOT_LATIN) -> str:
    """The English stem that an everyday word weighs as, or "" for any other word."""
    return "".join(_TABLE.cells(f"{language}:{stem}"))
