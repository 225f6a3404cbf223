"""Tier 1: find the names of skills and tasks in the user's own words."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import Mention
from skill_router.core.text.request import only_handles_files, speaks_of_files
from skill_router.core.text.tokens import Token, word_at

_MAX_NAME_TOKENS = 8
_MAX_MENTIONS = 100


def find_mentions(tokens: list[Token], catalog: Catalog) -> list[Mention]:
    """Return the names that are asked for, refused or spoken of, but not those that are words."""
    found = _occurrences(tokens, catalog)
    if any(token.sense == "skill" or _has_hyphen(token) for token in tokens):
        from skill_router.core.rules.near_names import with_near_names

        found = with_near_names(found, tokens, catalog)
    if not found:
        return []
    from skill_router.core.text.stance import with_stances

    return with_stances(found, tokens)


def without_file_endings(request: str, paths: tuple[str, ...], catalog: Catalog) -> str:
    """Return the request without the endings of files that would pass for a skill's name.

    "report.pdf" still speaks for a skill about PDF files, unless the file is only to be moved.
    """
    for path in paths:
        file = path.replace("\\", "/").rpartition("/")[2]
        stem, _, ending = file.rpartition(".")
        skill = catalog.resolve(ending) if stem else None
        if skill is None:
            continue
        if only_handles_files(request) or not speaks_of_files(skill.description, ending):
            request = request.replace(file, stem)
    return request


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
    forms = []
    words: list[str] = []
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
