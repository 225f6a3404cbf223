"""The search without a model: ask, follow the likely pages, and match words."""

from __future__ import annotations

from contextlib import suppress

from skill_router.find.filetypes import NOT_PAGES, file_name, has_type
from skill_router.find.leads import Lead, coverage, keywords, relevance
from skill_router.find.scout import Scout
from skill_router.net.addresses import WebError

_MAX_RESULT_PAGES = 5
_MAX_SINGLE_WORDS = 3


def search_and_filter(scout: Scout) -> list[tuple[Lead, float]]:
    """Each download with its relevance; if there is no skill, the pages that may hold one."""
    wish = scout.wish
    with suppress(WebError):  # the scout has noted it
        _ask_the_service(scout)
    scout.survey(wish.sites)
    max_pages = scout.settings.find_max_gets if wish.sites else _MAX_RESULT_PAGES
    scout.crawl(wish.query, wish.sites, max_pages)
    downloads = scout.downloads()
    matching = [lead for lead in downloads if lead.standing or coverage(lead, wish.query)]
    # A file's name may share no word with a fair description of it.
    kept = matching or [lead for lead in downloads if lead.kind == "file"]
    if not kept:
        scout.errors += _pages_down(scout)
        kept = [] if wish.file_types or wish.sites else _matching_results(scout)
    return [(lead, relevance(lead, wish.query)) for lead in kept]


def _pages_down(scout: Scout) -> list[str]:
    """What is wanted may be on a page that failed, so this is not "no results"."""
    return [
        f"{url} cannot be read: {failure}. Try it in a browser."
        for url, failure in scout.outages.items()
        if url in scout.leads
    ]


def _matching_results(scout: Scout) -> list[Lead]:
    results = (lead for lead in scout.leads.values() if lead.standing)
    pages = (lead for lead in results if not has_type(file_name(lead.url), NOT_PAGES))
    return [page for page in pages if coverage(page, scout.wish.query)]


def _ask_the_service(scout: Scout) -> None:
    wish = scout.wish
    if scout.searches_the_web:
        hints = wish.file_types or (() if wish.sites else ("SKILL.md",))
        missing = [hint for hint in hints[:1] if hint.lower() not in wish.query.lower()]
        scout.search(" ".join([wish.query, *missing]), wish.sites)
    elif wish.sites:
        return
    elif wish.file_types:
        scout.errors.append(
            f"{scout.settings.search} lists only skills. To find files, name --sites, "
            "or use --search searxng or --search brave."
        )
    elif not scout.search(wish.query):
        _loosen(scout)


def _loosen(scout: Scout) -> None:
    """The skill services want every word to match, which a sentence rarely does."""
    words = keywords(scout.wish.query)
    together = " ".join(words)
    if together and together != scout.wish.query.lower() and scout.search(together):
        return
    if len(words) > 1:
        for word in sorted(words, key=len, reverse=True)[:_MAX_SINGLE_WORDS]:
            scout.search(word)
