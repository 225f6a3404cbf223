"""The edits that call for a skill: of its language if it is a style, or of files that it names."""

from __future__ import annotations

import re

from skill_router.core.evidence.actions.steps import FAIR, IN_FRAMEWORK
from skill_router.core.evidence.words.lexicon import is_english
from skill_router.core.text import skill_words
from skill_router.core.text.words import stems_of_word

_OPENING_CHARACTERS = 90
_EXTENSIONS = skill_words.EXTENSIONS_OF_LANGUAGE | skill_words.EXTENSIONS_OF_FRAMEWORK
_CHANGING = r"writ|edit|modify|chang|touch"
# The verbs, their object, and any noun after it. "Go code that uses gRPC" is not all Go code.
_WHEN_EDITING = re.compile(
    r"\b(?:when(?:ever)?|before|for) (?:you |you are )?"
    rf"((?:(?:{_CHANGING}|creat|add|review|refactor|read)(?:e|s|es|ing)?,? (?:or |and )?){{1,6}})"
    r"(?:(?:an?|any|all|new|the|our) ){0,3}`?([\w.*/#+-]*[\w#+])`?( (?:source )?(?:code|files?))?"
    r"(?=$|[,;:)]|\.(?!\w)| (?:in|or|and|to|at) | [-—(])",
    re.IGNORECASE,
)
_STYLE = r"(?:style(?: guide)?|conventions|standards|idioms|cod(?:e|ing) guidelines)"
_LANGUAGE_STYLE = re.compile(rf"(?<!\w)([\w#+]+) (?:code |coding |house )?{_STYLE}\b", re.I)
_STYLE_FOR_LANGUAGE = re.compile(
    rf"\b(?:{_STYLE}(?: and \w+)? for(?: writing)?|how we write|idiomatic) "
    r"(?:(?:our|all|modern|clean|idiomatic),? ){0,3}"
    r"([\w#+]+)(?=$|[.,;:]| (?:code|files|source|in|at|as|and)\b)",
    re.IGNORECASE,
)
_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z#+]*")
# ".proto", "go.mod", "CLAUDE.md" and "Dockerfile", but not "Next.js".
_FILE_NAME = re.compile(r"(?:[a-z_.-]*|[A-Z]+|[A-Z][a-z]+(?!\.js$))\.[a-z]+|[A-Z][a-z]+file")


def claims_on_edits(name: list[str], description: str) -> dict[str, int]:
    """Return each edit that calls for the skill whose name has these words, with how surely."""
    claims: dict[str, int] = {}
    written = set()
    for verbs, thing, noun in _WHEN_EDITING.findall(description):
        if not re.search(_CHANGING, verbs.lower()):
            continue
        file = thing.rpartition("/")[2].removeprefix("*")
        if file.lower() in _EXTENSIONS:
            written.add(file.lower())
            if "file" in noun:
                claims |= _claims_on_languages({file.lower()}, FAIR)
        elif _FILE_NAME.fullmatch(file):
            claims[f"edit {file.lower()}"] = FAIR

    other_words = {word for word in name if word not in _EXTENSIONS and not word.isdigit()}
    other_words -= skill_words.OF_A_STYLE
    is_style = not skill_words.STYLE_NOUNS.isdisjoint(name)
    languages = _styled_languages(name, other_words, description, written)
    return claims | _claims_on_languages(languages, FAIR + is_style + (not other_words))


def _styled_languages(
    name: list[str], other_words: set[str], description: str, written: set[str]
) -> set[str]:
    """Return the languages for all of whose code the skill is meant.

    `other_words` are those of the name that are neither of a language nor of a style, and `written`
    the languages that the description says to use it for.
    """
    named = _EXTENSIONS.keys() & name
    is_style = not skill_words.STYLE_NOUNS.isdisjoint(name)
    styled = _languages_in(_LANGUAGE_STYLE, description)
    # "Google Go style" starts with the style's owner, but "Testing conventions" with a subject.
    noun = r"\b[a-z]+" if styled else r"^[A-Z][a-z]+(?!')|\b[a-z]+"
    styled |= _languages_in(_STYLE_FOR_LANGUAGE, description)
    if (named | styled | written) and _is_subject(other_words, re.findall(noun, description)):
        return written if re.search(_STYLE, description[:_OPENING_CHARACTERS], re.I) else set()
    if named and (is_style or styled):
        return named
    if named and not other_words:
        return _only_language(named, name, description, written)
    if other_words:
        return styled
    if styled or written or not is_style:
        return styled | written
    return _languages_in(_CAPITALISED, description[:_OPENING_CHARACTERS])


def _only_language(
    named: set[str], name: list[str], description: str, written: set[str]
) -> set[str]:
    """Return the languages of a name that says no more, unless it may mean something else."""
    if "to" in name:  # a port from one to another
        return set()
    if len(name) == 1 and name[0] in skill_words.ALSO_PLAIN_WORDS:
        return named & (written | _languages_in(_CAPITALISED, description[1:]))
    return named


def _is_subject(words: set[str], common_nouns: list[str]) -> bool:
    """Tell whether a name's words narrow the skill, as "testing" does, or only name its owner."""
    stems: set[str] = set()
    for word in words:
        stems.update(filter(is_english, stems_of_word(word)))
    return any(not stems.isdisjoint(stems_of_word(noun.lower())) for noun in common_nouns)


def _languages_in(pattern: re.Pattern[str], text: str) -> set[str]:
    return {word.lower() for word in pattern.findall(text)} & _EXTENSIONS.keys()


def _claims_on_languages(languages: set[str], strength: int) -> dict[str, int]:
    frameworks = languages & skill_words.EXTENSIONS_OF_FRAMEWORK.keys()
    claims = {}
    for language in sorted(frameworks or languages):
        condition = f"{IN_FRAMEWORK}{language}" if frameworks else ""
        for extension in _EXTENSIONS[language].split():
            claims[f"edit .{extension}{condition}"] = strength
    return claims
