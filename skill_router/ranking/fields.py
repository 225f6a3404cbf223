"""Part a document into the fields that the ranker weighs differently."""

from __future__ import annotations

import re
from itertools import chain

from skill_router.base.record import Record
from skill_router.language.words import LIGHT_VERBS, split_chunks, stems_of_word, words_of_chunk
from skill_router.ranking.postings import key_of

_MAX_SUMMARY_CHARS = 4_000
_MAX_BODY_CHARS = 40_000
_OPENING_WORDS = 10
_LEAD_WORDS = 120
_MAX_REMEMBERED_CHUNKS = 300_000
_LIGHT_KEYS = frozenset(map(key_of, LIGHT_VERBS))

# "Not for MySQL." and "For MySQL, use mysql-admin." list what a skill is wrong for.
_EXCLUSION = re.compile(
    r"""\b(?: not\ (?:for|when|to\ be\ used|intended)
          | (?:do\ not|don['’]t|never|does\ not)\ (?:use|trigger|activate|invoke|cover|handle|load)
          | skip\ (?:for|when|if)
        )\b .*? (?:\.\s|$|(?=\buse\ when\b))
      | (?<=[.;]\ ) for\ [^.;]{1,200}? (?:→|->|\b(?:use|see)\ [`/]?\w+[-:]\w) .*? (?:\.\s|$)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_USE_SECTION = re.compile(
    r"\n#{1,6} (?:when to (?:use|apply|activate)|trigger|use (?:this|when|cases))"
    r".*((?:\n(?!#).*)*)",
    re.IGNORECASE,
)


class Document(Record):
    name: str
    description: str
    keywords: tuple[str, ...]
    body: str


class FieldReader(dict[str, tuple[int, ...]]):
    """Remembers the keys of each word, since stemming would be most of a build."""

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        if len(self) > _MAX_REMEMBERED_CHUNKS:
            self.clear()
        stems = (stem for word in words_of_chunk(chunk) for stem in stems_of_word(word))
        keys = self[chunk] = tuple(map(key_of, stems))
        return keys

    def fields(self, document: Document) -> dict[str, list[int]]:
        """Each field as the keys of its stems, in order."""
        summary = document.description[:_MAX_SUMMARY_CHARS]
        text = document.body[:_MAX_BODY_CHARS]
        name = self._keys(document.name[:_MAX_SUMMARY_CHARS])
        description = self._keys(_EXCLUSION.sub(" ", summary))
        body = self._keys(text)
        keywords = self._keys(" ".join(document.keywords)[:_MAX_SUMMARY_CHARS])
        return {
            "name": name,
            "description": description,
            "opening": description[:_OPENING_WORDS],
            "exclusions": self._keys(" ".join(_EXCLUSION.findall(summary))),
            # The trigger "build a static website" is no claim on all that people build.
            "keywords": [key for key in keywords if key not in _LIGHT_KEYS],
            "lead": body[:_LEAD_WORDS],
            "uses": self._keys(" ".join(_USE_SECTION.findall("\n" + text))),
            "text": name + description + body,
        }

    def _keys(self, text: str) -> list[int]:
        return list(chain.from_iterable(map(self.__getitem__, split_chunks(text))))
