"""Tier 1: the skills and tasks that a prompt asks for, or turns down, by name."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.index.source_index import spelling
from skill_router.catalog.model import Choice
from skill_router.language.words import FILLER, stems_of_word
from skill_router.prompt.negation import is_negated, is_unwanted
from skill_router.prompt.tokens import Token
from skill_router.ranking.lexicon import is_ordinary, usage_of

_MAX_NAME_TOKENS = 8
_MAX_MENTIONS = 100
_NOUNS = {"skill": ("skill", "skills"), "task": ("task", "tasks")}
_VERBS = frozenset(("use", "using", "load", "apply", "invoke", "activate", "follow"))
_ARTICLES = frozenset(("the", "my", "our", "your", "both", "also", "then"))
_CONNECTORS = frozenset(("and", "or", "nor", "plus", "then")) | _ARTICLES
# After "use X", these show that X is the whole object and not the start of "test database".
_AFTER_AN_OBJECT = FILLER | _CONNECTORS | {"now", "instead", "first", "again", "not", "without"}
# "follow-up", "sign-in", "end-to-end" and "read-only" are plain English.
_COMPOUND_ENDINGS = frozenset(("up", "in", "out", "off", "on", "down", "end", "only", "time"))


class Mention(Record):
    meanings: tuple[Choice, ...]  # several when the name is ambiguous
    start: int
    end: int
    text: str
    negated: bool = False


def find_mentions(tokens: list[Token], catalog: Catalog) -> list[Mention]:
    """Names that are asked for or negated. One that merely occurs as a word is left out."""
    mentions = []
    for group in _lists(_occurrences(tokens, catalog), tokens):
        negated = is_negated(tokens, group[0].start) or is_unwanted(tokens, group[-1].end)
        for mention in group:
            if _is_meant(mention, group, tokens, catalog):
                mentions.append(mention.replace(negated=negated))
    return mentions


def _occurrences(tokens: list[Token], catalog: Catalog) -> list[Mention]:
    """The longest name at each place, so "rds postgres" is not also "rds"."""
    tasks = {spelling(name): name for name in catalog.tasks}
    found: list[Mention] = []
    start = 0
    while start < len(tokens) and len(found) < _MAX_MENTIONS:
        longest, words = None, list[str]()
        for end, token in enumerate(tokens[start : start + _MAX_NAME_TOKENS], start + 1):
            if not token.words or "/" in token.text[1:]:
                break
            words += token.words
            form = "-".join(words)
            meanings = [Choice(name) for name in catalog.spelt(form)]
            if form in tasks and (not meanings or _word_at(tokens, end) in _NOUNS["task"]):
                meanings = [Choice(tasks[form], "task")]
            if meanings:
                text = " ".join(token.text for token in tokens[start:end])
                longest = Mention(tuple(meanings), start, end, text)
            if token.ends:
                break
        found += [longest] if longest else []
        start = longest.end if longest else start + 1
    return found


def _lists(mentions: list[Mention], tokens: list[Token]) -> list[list[Mention]]:
    """In "a, b and c", one cue or negation covers all."""
    groups: list[list[Mention]] = []
    for mention in mentions:
        if groups and _are_listed(groups[-1], mention, tokens):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    return groups


def _are_listed(group: list[Mention], mention: Mention, tokens: list[Token]) -> bool:
    gap = tokens[group[-1].end - 1 : mention.start]
    between = [token.text for token in gap[1:] if token.text not in _NOUNS["skill"]]
    if any(token.ends == "." for token in gap) or not _CONNECTORS.issuperset(between):
        return False
    if between:
        return True
    # A bare comma after a negation may turn the sentence: "not a, b please".
    continues = tokens[mention.end - 1].ends == "," or _word_at(tokens, mention.end) in _CONNECTORS
    return bool(gap[-1].ends) and (continues or not is_negated(tokens, group[0].start))


def _is_meant(
    mention: Mention, group: list[Mention], tokens: list[Token], catalog: Catalog
) -> bool:
    nouns = _NOUNS[mention.meanings[0].kind]
    before = _cue_before(tokens, group[0].start)
    after = _word_at(tokens, group[-1].end)
    ends_phrase = not after or after in _AFTER_AN_OBJECT
    verb_before_noun = before in nouns and _cue_before(tokens, group[0].start - 1) in _VERBS
    if (
        _word_at(tokens, mention.end) == nouns[0]
        or (after in nouns and len(group) > 1)  # alone, "my review skills" are the user's own
        or (before in nouns and (ends_phrase or verb_before_noun))
        or mention.text.startswith("/")
    ):
        return mention.text not in FILLER
    first = tokens[mention.start]
    is_one_token = mention.end == mention.start + 1
    if is_one_token and len(first.words) > 1 and first.words[-1] not in _COMPOUND_ENDINGS:
        return True  # nobody writes "auth-cognito" by accident
    is_object = before in _VERBS and (ends_phrase or after in nouns)
    is_alias = _is_alias(mention, catalog)
    if len(first.words) > 1 or not is_one_token:
        return is_alias or is_object or mention.end - mention.start == len(tokens)
    if _is_ordinary(first.words[0]):
        # The user made this word a name on purpose, so "use db" is cue enough.
        return is_alias and is_object and first.text not in FILLER
    return is_alias or is_object or len(tokens) == 1


def _cue_before(tokens: list[Token], start: int) -> str:
    for token in reversed(tokens[max(start - 3, 0) : start]):
        if token.ends == ".":
            break
        if token.sense not in _ARTICLES and token.text not in ("called", "named"):
            return token.sense
    return ""


def _word_at(tokens: list[Token], position: int) -> str:
    """Nothing past the end of the clause."""
    return "" if position >= len(tokens) or tokens[position - 1].ends else tokens[position].sense


def _is_alias(mention: Mention, catalog: Catalog) -> bool:
    entries = (catalog.manifest.skills.get(choice.name) for choice in mention.meanings)
    aliases = (alias for entry in entries if entry for alias in entry.aliases)
    return spelling(mention.text) in map(spelling, aliases)


def _is_ordinary(word: str) -> bool:
    """A word that many public skills use in passing, such as "review", "pdf" or "test"."""
    return all(is_ordinary(usage_of(stem).rarity) for stem in stems_of_word(word))
