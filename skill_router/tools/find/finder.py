"""One search, from the request to ranked candidates, with a model or by matching words."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from skill_router.base.errors import RouterError, UsageError
from skill_router.core.settings import Settings, load_settings
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.net.addresses import (
    Guard,
    WebError,
    origins_of_site,
    parse_domains,
    parse_site,
)
from skill_router.tools.find.agent import ask_agent
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.hits import (
    Scored,
    SearchCriteria,
    SearchHit,
    coverage,
    keywords,
    relevance,
)
from skill_router.tools.find.links import NOT_PAGES, file_name, has_type, parse_file_type
from skill_router.tools.find.results import (
    DroppedLink,
    Findings,
    Progress,
    SearchFailed,
    SearchStep,
)
from skill_router.tools.find.services import configured_base
from skill_router.tools.find.vetting import vet
from skill_router.tools.find.web import Web

MAX_RESULTS = 10
_MAX_RESULT_PAGES = 5
_MAX_SINGLE_WORDS = 3


def find_downloads(
    query: str,
    *,
    sites: Iterable[str] = (),
    file_types: Iterable[str] = (),
    max_results: int = MAX_RESULTS,
    progress: Progress | None = None,
    use_llm: bool = True,
    settings: Settings | None = None,
) -> Findings:
    """Find skills, or files of the given types. Nothing is downloaded or installed.

    `progress` gets each `SearchStep` as it starts, on the calling thread. If something failed and
    nothing was found, this raises `SearchFailed` rather than return an empty result.
    """
    settings = settings or load_settings()
    sites = _items(sites)
    if not query.strip():
        raise UsageError('say what to look for, as in: skill-router find "terraform modules".')
    if max_results < 1:
        raise UsageError(f"the number of results cannot be {max_results}. Use 1 or more.")
    criteria = SearchCriteria(
        query=" ".join(query.split()),
        sites=tuple(dict.fromkeys(map(parse_site, sites))),
        file_types=tuple(dict.fromkeys(map(parse_file_type, _items(file_types)))),
        max_results=max_results,
    )
    web = Web(settings, guard_for(settings, sites))
    crawler = Crawler(criteria, settings, web, progress or (lambda _step: None))
    scored, invented, model = _gather(crawler, use_llm)
    candidates, dropped = vet(crawler, scored)
    findings = Findings(
        query=criteria.query,
        candidates=tuple(candidates),
        sources=web.sources,
        dropped=(*invented, *dropped),
        errors=tuple(dict.fromkeys(crawler.errors)),
        exhausted=tuple(sorted(web.budget.exhausted)),
        model=model,
    )
    if findings.errors and not findings.candidates:
        raise SearchFailed(findings)
    return findings


def _items(values: Iterable[str]) -> list[str]:
    joined = values if isinstance(values, str) else ",".join(values)
    return joined.replace(",", " ").split()


def guard_for(settings: Settings, sites: Iterable[str]) -> Guard:
    parse_domains(settings.find_trusted_domains)  # a typo should stop the run before any request
    configured = filter(None, (*map(parse_site, _items(sites)), configured_base(settings)))
    exempt = frozenset(origin for url in configured for origin in origins_of_site(url))
    return Guard(exempt, parse_domains(settings.find_allowed_domains))


def _gather(crawler: Crawler, use_llm: bool) -> tuple[Scored, list[DroppedLink], str]:
    """Scored hits, invented addresses, and the model that chose, if one did."""
    endpoint = endpoint_for(crawler.settings, "find")
    if use_llm and not endpoint.problem:
        crawler.progress(SearchStep("start", f"Asking {endpoint.model} at {endpoint.address}"))
        try:
            return *ask_agent(crawler, endpoint), endpoint.model
        except RouterError as error:
            cause = str(error).rstrip(".")
            crawler.errors.append(f"the model failed, so words were matched instead: {cause}.")
    elif use_llm:
        step = SearchStep("start", f"Matching words, without a model: {endpoint.problem}")
        crawler.progress(step)
    return _match_words(crawler), [], ""


def _match_words(crawler: Crawler) -> Scored:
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
        # What is wanted may be on a page that failed, so this is not "no results".
        for url, failure in crawler.outages.items():
            if url in crawler.hits:
                crawler.errors.append(f"{url} cannot be read: {failure}. Try it in a browser.")
        kept = [] if criteria.file_types or criteria.sites else _matching_results(crawler)
    return [(hit, relevance(hit, criteria.query)) for hit in kept]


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
