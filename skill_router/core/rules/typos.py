"""Correct the typos among a prompt's telling words."""

from __future__ import annotations

from skill_router.core.evidence.words.lexicon import is_known
from skill_router.core.skills.catalog import Catalog
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import is_plainly_english

_TYPO_LENGTHS = range(5, 21)
_MAX_WORDS_CHECKED = 60


def corrections_in(prompt: Prompt, left_out: set[int], catalog: Catalog) -> dict[str, str]:
    """Return the typos with their corrections. Many unknown words mean another language."""
    skipped = left_out.union(prompt.ruling_out)
    tokens = [token for at, token in enumerate(prompt.tokens) if at not in skipped]
    words = [token.text for token in tokens[:_MAX_WORDS_CHECKED] if token.text.isalpha()]
    unknown = []
    for word in dict.fromkeys(words):
        if word.isascii() and len(word) in _TYPO_LENGTHS and not is_known(word):
            unknown.append(word)
    if not unknown or len(unknown) > max(3, len(words) // 4):
        return {}
    if _is_foreign([word for token in tokens for word in token.words]):
        return {}
    from skill_router.core.rules.typo_search import corrections_for

    return corrections_for(unknown, catalog.shards())


def _is_foreign(words: list[str]) -> bool:
    if is_plainly_english(words):
        return False
    from skill_router.core.text.languages.detection import language_of

    return bool(language_of(" ".join(words)))


def corrected(text: str, corrections: dict[str, str]) -> str:
    if not corrections:
        return text
    lines = [line.split(" ") for line in text.split("\n")]
    for words in lines:
        for at, word in enumerate(words):
            bare = "".join(filter(str.isalpha, word)).lower()
            if bare in corrections:
                words[at] = word.lower().replace(bare, corrections[bare])
    return "\n".join(" ".join(words) for words in lines)
