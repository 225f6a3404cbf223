"""One search, from the request to ranked candidates, with a model or by matching words."""

import re
from collections.abc import Iterable
from contextlib import suppress

from skill_router.base.errors import RouterError, UsageError
from skill_router.core.settings import Settings, load_settings
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.net.addresses import Guard, WebError, host_of, parse_domains, parse_site
from skill_router.tools.find.agent import ask_agent
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.hits import SearchCriteria, SearchHit, coverage, keywords, relevance
from skill_router.tools.find.links import NOT_PAGES, file_name, has_type
from skill_router.tools.find.results import Findings, Progress, SearchFailed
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
        file_types=tuple(dict.fromkeys(map(_parse_file_type, _items(file_types)))),
        max_results=max_results,
    )
    web = Web(settings, guard_for(settings, sites))
    crawler = Crawler(criteria, settings, web, progress)

    model = ""
    endpoint = endpoint_for(settings, "find")
    if use_llm and endpoint.problem:
        crawler.report("start", f"Matching words, without a model: {endpoint.problem}")
    elif use_llm:
        crawler.report("start", f"Asking {endpoint.model} at {endpoint.address}")
        try:
            chosen = ask_agent(crawler, endpoint)
            model = endpoint.model
        except RouterError as error:
            cause = str(error).rstrip(".")
            crawler.errors.append(f"the model failed, so words were matched instead: {cause}.")
    if not model:
        matching = _match_words(crawler)
        chosen = [hit.replace(relevance=relevance(hit, criteria.query)) for hit in matching]

    candidates = vet(crawler, chosen)
    findings = Findings(
        query=criteria.query,
        candidates=tuple(candidates),
        sources=tuple(web.sources.values()),
        dropped=tuple(crawler.dropped),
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


def _parse_file_type(text: str) -> str:
    extension = text.lower().lstrip("*.")
    if not re.fullmatch(r"[a-z0-9_+-]+(\.[a-z0-9_+-]+)*", extension):
        raise UsageError(f"'{text}' is not a file type. Write an extension such as iso or tar.gz.")
    return extension


def guard_for(settings: Settings, sites: Iterable[str]) -> Guard:
    """Return a guard that exempts the sites and the search service that the user named."""
    parse_domains(settings.find_trusted_domains)  # a typo should stop the run before any request
    named = [parse_site(site) for site in _items(sites)]
    if base := configured_base(settings):
        named.append(base)
    exempt = set()
    for url in named:  # one named without a port may move between http and https
        exempt.add((host_of(url), url.port or 80))
        exempt.add((host_of(url), url.port or 443))
    return Guard(frozenset(exempt), parse_domains(settings.find_allowed_domains))


def _match_words(crawler: Crawler) -> list[SearchHit]:
    """Return the downloads that fit; if there is no skill, the pages that may hold one."""
    criteria = crawler.criteria
    with suppress(WebError):  # the crawler has noted it
        _ask_the_service(crawler)
    crawler.survey(criteria.sites)
    max_pages = crawler.settings.find_max_gets if criteria.sites else _MAX_RESULT_PAGES
    crawler.crawl(criteria.query, criteria.sites, max_pages)
    downloads = crawler.downloads()
    matching = [hit for hit in downloads if hit.service_rank or coverage(hit, criteria.query)]
    # A file's name may share no word with a fair description of it.
    files = [hit for hit in downloads if hit.kind == "file"]
    if matching or files:
        return matching or files
    # What is wanted may be on a page that failed, so this is not "no results".
    for url, failure in crawler.outages.items():
        if url in crawler.hits:
            crawler.errors.append(f"{url} cannot be read: {failure}. Try it in a browser.")
    return _matching_pages(crawler)


def _matching_pages(crawler: Crawler) -> list[SearchHit]:
    if crawler.criteria.file_types or crawler.criteria.sites:
        return []
    results = [hit for hit in crawler.hits.values() if hit.service_rank]
    pages = [hit for hit in results if not has_type(file_name(hit.url), NOT_PAGES)]
    return [page for page in pages if coverage(page, crawler.criteria.query)]


def _ask_the_service(crawler: Crawler) -> None:
    criteria = crawler.criteria
    query = criteria.query
    if crawler.searches_the_web:
        hint = "" if criteria.sites else "SKILL.md"
        if criteria.file_types:
            hint = criteria.file_types[0]
        if hint.lower() not in query.lower():
            query += f" {hint}"
        crawler.search(query, criteria.sites)
    elif criteria.sites:
        return
    elif criteria.file_types:
        crawler.errors.append(
            f"{crawler.settings.search} lists only skills. To find files, name --sites, "
            "or use --search searxng or --search brave."
        )
    elif not crawler.search(query):
        # The skill services want every word to match, which a sentence rarely does.
        words = keywords(query)
        together = " ".join(words)
        if together and together != query.lower() and crawler.search(together):
            return
        if len(words) > 1:
            for word in sorted(words, key=len, reverse=True)[:_MAX_SINGLE_WORDS]:
                crawler.search(word)
