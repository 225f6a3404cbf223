"""Part a document into the fields that the ranker weighs differently."""

from __future__ import annotations

import re
from array import array

from skill_router.base.record import Record
from skill_router.core.evidence.words.postings import key_of
from skill_router.core.text.languages.detection import (
    PART_MARK,
    SAMPLE_CHARS,
    language_of,
    stems_in,
)
from skill_router.core.text.languages.latin import LANGUAGES, compound_parts
from skill_router.core.text.words import (
    LIGHT_VERBS,
    split_bytes,
    split_words,
    stems_of_word,
    words_of_bytes,
)

_MAX_SUMMARY_CHARS = 4_000
_MAX_BODY_CHARS = 40_000
_OPENING_WORDS = 10
_LEAD_WORDS = 120
_MAX_REMEMBERED_CHUNKS = 150_000
_ENGLISH_WORDS = (" the ", " and ", " with ", " when ", " this ", " that ", " you")
_CHARS_TO_AN_ENGLISH_WORD = 200
_LIGHT_KEYS = frozenset(map(key_of, LIGHT_VERBS))

# "Not for MySQL." and "For MySQL, use mysql-admin." list what a skill is wrong for.
_EXCLUSION = re.compile(
    r"""\b(?: not\ (?:for|when|to\ be\ used|intended|meant|suitable)
          | (?:do\ not|don['’]t|never|does\ not)\ (?:use|trigger|activate|invoke|cover|handle|load)
          | skip\ (?:for|when|if)
          | out[ -]of[ -]scope: | excludes\b
        )(?:\b|(?<=[: ])) .*? (?:\.\s|$|(?=\buse\ when\b))
      | (?<=[.;]\ ) for\ [^.;]{1,200}? (?:→|->|\b(?:use|see)\ [`/]?\w+[-:]\w) .*? (?:\.\s|$)
      # Only the skill itself is the subject here, as it is not in "when the build does not run".
      | (?:^|(?<=[.;,:—(])\s*|\bbut\ ) (?:it\ |this\ (?:skill\ )?|the\ skill\ )?
        (?:does\ not|doesn['’]t|will\ not|won['’]t|cannot
          |never(?=\ \w+[^\Ws]s\b)|is\ not(?=\ an?\ ))
        \ (?!work\b) [^.;]*
      | (?:^|(?<=[.;—(])) [^.;—(]{1,200}?
        \ (?:is|are|falls?|lies?)
        \ (?:(?:out\ of|outside|beyond)\ [\w '’]{0,20}scope|not\ covered)\b [^.;,]*
    """,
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


class _Keys(dict[bytes, bytes]):
    """The keys of each word in one language, remembered since stemming would be most of a build.

    They are packed, since bytes take less memory than tuples and are quicker to join.
    """

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, chunk: bytes) -> bytes:
        if len(self) > _MAX_REMEMBERED_CHUNKS:
            self.clear()
        stems: list[str] = []
        for word in words_of_bytes(chunk):
            stems += stems_in(word, self.language) if self.language else stems_of_word(word)
        keys = self[chunk] = array("I", map(key_of, stems)).tobytes()
        return keys

    def of(self, text: str) -> list[int]:
        return array("I", b"".join(map(self.__getitem__, split_bytes(text)))).tolist()


class FieldReader:
    def __init__(self) -> None:
        self._keys = {language: _Keys(language) for language in ("", *LANGUAGES)}

    def fields(self, document: Document) -> dict[str, list[int]]:
        """Return each field as the keys of its stems, in order."""
        title = document.name[:_MAX_SUMMARY_CHARS]
        summary = document.description[:_MAX_SUMMARY_CHARS]
        phrases = " ".join(document.keywords)[:_MAX_SUMMARY_CHARS]
        text = document.body[:_MAX_BODY_CHARS]
        claims, exclusions = claims_and_exclusions(summary)

        # A description is often in English above a body that is not, or the other way round.
        body_language = _language_of(text)
        language = _language_of(summary) or body_language
        summary_keys = self._keys[language]
        body_keys = self._keys[body_language]
        name = summary_keys.of(title)
        description = summary_keys.of(claims)
        keywords = summary_keys.of(phrases)
        body = body_keys.of(text)
        if language:
            others = map(key_of, _other_stems(f"{title} {phrases} {claims}", language))
            known = {*name, *description, *keywords}
            keywords += [key for key in others if key not in known]
        return {
            "name": name,
            "description": description,
            "opening": description[:_OPENING_WORDS],
            "exclusions": summary_keys.of(exclusions),
            # The trigger "build a static website" is no claim on all that people build.
            "keywords": [key for key in keywords if key not in _LIGHT_KEYS],
            "lead": body[:_LEAD_WORDS],
            "uses": body_keys.of(" ".join(_USE_SECTION.findall("\n" + text))),
            "text": name + description + body,
        }


def claims_and_exclusions(description: str) -> tuple[str, str]:
    """Return what a description says that its skill is for, and what it says that it is not."""
    summary = description[:_MAX_SUMMARY_CHARS]
    exclusions = _EXCLUSION.findall(summary)
    if not exclusions:
        return summary, ""
    return _EXCLUSION.sub(" ", summary), " ".join(exclusions)


def _language_of(text: str) -> str:
    sample = text[:SAMPLE_CHARS]
    if _CHARS_TO_AN_ENGLISH_WORD * sum(map(sample.count, _ENGLISH_WORDS)) >= len(sample):
        return ""
    return language_of(sample)


def _other_stems(summary: str, language: str) -> list[str]:
    """Return its English stems, for a prompt taken for English, and the parts of its compounds."""
    stems: list[str] = []
    for word in split_words(summary):
        if word.isascii() and stems_in(word, language):
            stems += stems_of_word(word)
            stems += (PART_MARK + part for part in compound_parts(word, language))
    return list(dict.fromkeys(stems))
