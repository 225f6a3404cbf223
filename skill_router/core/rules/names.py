"""Tier 1: find the names of skills and tasks in the user's own words."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import Mention
from skill_router.core.text.negation import is_negated
from skill_router.core.text.tokens import Token, word_at

_MAX_NAME_TOKENS = 8
_MAX_MENTIONS = 100
_CONNECTORS = frozenset(("and", "or", "nor", "plus", "then", "the", "my", "our", "your", "also"))
_SKILL_NOUNS = ("skill", "skills")


def find_mentions(tokens: list[Token], catalog: Catalog) -> list[Mention]:
    """Return the names that are asked for, refused or spoken of, but not those that are words."""
    found = _occurrences(tokens, catalog)
    if any(token.sense == "skill" or _has_hyphen(token) for token in tokens):
        from skill_router.core.rules.near_names import with_near_names

        found = with_near_names(found, tokens, catalog)
    if not found:
        return []
    from skill_router.core.text.stance import with_stance

    mentions = []
    for group in _lists(found, tokens):
        for mention in group:
            if meant := with_stance(mention, group, tokens):
                mentions.append(meant)
    return mentions


def _has_hyphen(token: Token) -> bool:
    return len(token.words) > 1 and "-" in token.text


def _occurrences(tokens: list[Token], catalog: Catalog) -> list[Mention]:
    forms = [_forms_at(tokens, start) for start in range(len(tokens))]
    known = catalog.known_among([form for each in forms for form in each])
    found: list[Mention] = []
    start = 0
    while known and start < len(tokens) and len(found) < _MAX_MENTIONS:
        ends = {end: form for end, form in enumerate(forms[start], start + 1) if form in known}
        if longest := _name_at(tokens, start, ends, catalog):
            found.append(longest)
        start = longest.end if longest else start + 1
    return found


def _forms_at(tokens: list[Token], start: int) -> list[str]:
    """Return the spelling of the token there, then that of it and the next, and so on."""
    forms, words = [], list[str]()
    for token in tokens[start : start + _MAX_NAME_TOKENS]:
        if not token.words or "/" in token.text[1:]:
            break
        words += token.words
        forms.append("-".join(words))
        if token.ends:
            break
    return forms


def _name_at(
    tokens: list[Token], start: int, forms_by_end: dict[int, str], catalog: Catalog
) -> Mention | None:
    """Return the longest name that starts there, so that "rds postgres" is not also "rds"."""
    for end, form in reversed(forms_by_end.items()):
        meanings = [Choice(name) for name in catalog.spelt(form)]
        task = catalog.task_spelt(form)
        if task and (not meanings or word_at(tokens, end) in ("task", "tasks")):
            meanings = [Choice(task, "task")]
        if meanings:
            text = " ".join(token.text for token in tokens[start:end])
            is_alias = _is_alias(form, meanings, catalog)
            return Mention(tuple(meanings), start, end, text, is_alias=is_alias)
    return None


def _is_alias(form: str, meanings: list[Choice], catalog: Catalog) -> bool:
    entries = (catalog.manifest.skills.get(choice.name) for choice in meanings)
    return any(spelling(alias) == form for entry in entries if entry for alias in entry.aliases)


def _lists(mentions: list[Mention], tokens: list[Token]) -> list[list[Mention]]:
    """Group the names, since in "a, b and c" one cue or negation covers all."""
    groups: list[list[Mention]] = []
    for mention in mentions:
        if groups and _are_listed(groups[-1], mention, tokens):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    return groups


def _are_listed(group: list[Mention], mention: Mention, tokens: list[Token]) -> bool:
    gap = tokens[group[-1].end - 1 : mention.start]
    between = [token.sense for token in gap[1:] if token.sense not in _SKILL_NOUNS]
    if any(token.ends == "." for token in gap) or not _CONNECTORS.issuperset(between):
        return False
    following = word_at(tokens, mention.end)
    if following == "skill":
        following = word_at(tokens, mention.end + 1)
    # In "use a, b is wrong", the second name opens a clause of its own.
    if following in ("is", "isnt", "was") and any(token.ends for token in gap):
        return False
    if between:
        return True
    # A bare comma after a negation may turn the sentence: "not a, b please".
    continues = tokens[mention.end - 1].ends == "," or following in _CONNECTORS
    return bool(gap[-1].ends) and (continues or not is_negated(tokens, group[0].start))
