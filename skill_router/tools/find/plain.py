"""The search without a model: ask, follow the likely pages, and match words."""

from __future__ import annotations

from contextlib import suppress

from skill_router.remote.net.addresses import WebError
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.filetypes import NOT_PAGES, file_name, has_type
from skill_router.tools.find.hits import SearchHit, coverage, keywords, relevance

_MAX_RESULT_PAGES = 5
_MAX_SINGLE_WORDS = 3


def search_and_filter(crawler: Crawler) -> list[tuple[SearchHit, float]]:
    """Each download with its relevance; if there is no skill, the pages that may hold one."""
    criteria = crawler.criteria
    with suppress(WebError):  # the crawler has noted it
        _ask_the_service(crawler)
    crawler.survey(criteria.sites)
    max_pages = crawler.settings.find_max_gets if criteria.sites else _MAX_RESULT_PAGES
    crawler.crawl(criteria.query, criteria.sites, max_pages)
    downloads = crawler.downloads()
    matching = [hit for hit in downloads if hit.service_rank or coverage(hit, criteria.query)]
    # A file's name may share no word with a fair description of it.
    kept = matching or [hit for hit in downloads if hit.kind == "file"]
    if not kept:
        crawler.errors += _pages_down(crawler)
        kept = [] if criteria.file_types or criteria.sites else _matching_results(crawler)
    return [(hit, relevance(hit, criteria.query)) for hit in kept]


def _pages_down(crawler: Crawler) -> list[str]:
    """What is wanted may be on a page that failed, so this is not "no results"."""
    return [
        f"{url} cannot be read: {failure}. Try it in a browser."
        for url, failure in crawler.outages.items()
        if url in crawler.hits
    ]


def _matching_results(crawler: Crawler) -> list[SearchHit]:
    results = (hit for hit in crawler.hits.values() if hit.service_rank)
    pages = (hit for hit in results if not has_type(file_name(hit.url), NOT_PAGES))
    return [page for page in pages if coverage(page, crawler.criteria.query)]


def _ask_the_service(crawler: Crawler) -> None:
    criteria = crawler.criteria
    if crawler.searches_the_web:
        hints = criteria.file_types or (() if criteria.sites else ("SKILL.md",))
        missing = [hint for hint in hints[:1] if hint.lower() not in criteria.query.lower()]
        crawler.search(" ".join([criteria.query, *missing]), criteria.sites)
    elif criteria.sites:
        return
    elif criteria.file_types:
        crawler.errors.append(
            f"{crawler.settings.search} lists only skills. To find files, name --sites, "
            "or use --search searxng or --search brave."
        )
    elif not crawler.search(criteria.query):
        _loosen(crawler)


def _loosen(crawler: Crawler) -> None:
    """The skill services want every word to match, which a sentence rarely does."""
    words = keywords(crawler.criteria.query)
    together = " ".join(words)
    if together and together != crawler.criteria.query.lower() and crawler.search(together):
        return
    if len(words) > 1:
        for word in sorted(words, key=len, reverse=True)[:_MAX_SINGLE_WORDS]:
            crawler.search(word)
