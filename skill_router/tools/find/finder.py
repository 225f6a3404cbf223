"""One search, from the request to ranked candidates."""

from __future__ import annotations

from collections.abc import Iterable

from skill_router.base.errors import RouterError, UsageError
from skill_router.core.settings import Settings, load_settings
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.net.addresses import Guard, origins_of_site, parse_domains, parse_site
from skill_router.tools.find.agent import ask_agent
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.filetypes import parse_file_type
from skill_router.tools.find.hits import SearchCriteria, SearchHit
from skill_router.tools.find.plain import search_and_filter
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
    criteria = _criteria(query, sites, file_types, max_results)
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


def _criteria(
    query: str, sites: Iterable[str], file_types: Iterable[str], max_results: int
) -> SearchCriteria:
    if not query.strip():
        raise UsageError('say what to look for, as in: skill-router find "terraform modules".')
    if max_results < 1:
        raise UsageError(f"the number of results cannot be {max_results}. Use 1 or more.")
    return SearchCriteria(
        " ".join(query.split()),
        tuple(dict.fromkeys(map(parse_site, _items(sites)))),
        tuple(dict.fromkeys(map(parse_file_type, _items(file_types)))),
        max_results,
    )


def _items(values: Iterable[str]) -> list[str]:
    joined = values if isinstance(values, str) else ",".join(values)
    return joined.replace(",", " ").split()


def guard_for(settings: Settings, sites: Iterable[str]) -> Guard:
    parse_domains(settings.find_trusted_domains)  # a typo should stop the run before any request
    configured = filter(None, (*map(parse_site, _items(sites)), configured_base(settings)))
    exempt = frozenset(origin for url in configured for origin in origins_of_site(url))
    return Guard(exempt, parse_domains(settings.find_allowed_domains))


def _gather(
    crawler: Crawler, use_llm: bool
) -> tuple[list[tuple[SearchHit, float]], list[DroppedLink], str]:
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
        crawler.progress(
            SearchStep("start", f"Matching words, without a model: {endpoint.problem}")
        )
    return search_and_filter(crawler), [], ""
