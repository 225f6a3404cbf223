"""The searching and reading that the plain search and the agent's tools share."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import httpx2

from skill_router.core.settings import Settings
from skill_router.remote.net.addresses import Outage, WebError, absolute, host_of
from skill_router.tools.find import documents, services
from skill_router.tools.find.checksums import is_checksum_file
from skill_router.tools.find.documents import ParsedPage
from skill_router.tools.find.hits import (
    SearchCriteria,
    SearchHit,
    classified,
    coverage,
    is_on,
    page_priority,
    version_of,
)
from skill_router.tools.find.links import NOT_PAGES, file_name, has_type
from skill_router.tools.find.results import Progress, SearchStep
from skill_router.tools.find.site_index import INDEX_PATHS, UnknownIndexVersion
from skill_router.tools.find.web import OverBudget, Web, in_parallel

_USUAL_FEEDS = ("/feed.xml", "/rss.xml", "/atom.xml")
_MAX_SITEMAPS = 3
_MAX_FEEDS = 2
_MAX_INDEX_FAULTS = 5

Sites = tuple[httpx2.URL, ...]


class Crawler:
    """Remembers every address that was offered to it: no other can become a candidate."""

    def __init__(
        self, criteria: SearchCriteria, settings: Settings, web: Web, progress: Progress
    ) -> None:
        self.criteria = criteria
        self.settings = settings
        self.web = web
        self.progress = progress
        self.hits: dict[str, SearchHit] = {}
        self.errors: list[str] = []
        self.outages: dict[str, str] = {}  # by address
        self.searches_the_web = services.SERVICES[settings.search].searches_the_web
        self._visited: set[str] = set()

    def downloads(self) -> list[SearchHit]:
        return [hit for hit in self.hits.values() if hit.kind != "page"]

    def remember(self, hits: Iterable[SearchHit]) -> list[SearchHit]:
        found = [classified(hit, self.criteria) for hit in hits]
        for hit in found:
            known = self.hits.get(hit.url)
            self.hits[hit.url] = _merged(known, hit) if known else hit
        return [self.hits[hit.url] for hit in found]

    def search(self, query: str, sites: Sites = ()) -> list[SearchHit]:
        if sites:
            query += " " + " OR ".join(f"site:{host_of(site)}" for site in sites)
        self.progress(SearchStep("search", f"Searching {self.settings.search} for: {query}"))
        try:
            hits = services.search(self.web, self.settings, query)
        except services.ServiceFailed as error:
            self.errors.append(str(error))
            raise
        return self.remember(hit for hit in hits if not sites or is_on(hit, sites))

    def read(self, address: str) -> ParsedPage:
        self.progress(SearchStep("fetch", f"Reading {address}"))
        document = self._document("page", address)
        return document.replace(hits=tuple(self.remember(document.hits)))

    def survey(self, sites: Sites) -> dict[str, str]:
        """Read each site's first page, skill index, sitemaps and feeds. Returns what failed."""
        for site in sites:
            message = f"Reading {site} and its sitemap, feeds and skill index"
            self.progress(SearchStep("fetch", message))
        failures = {}
        for site, (found, failure) in zip(sites, in_parallel(self._survey, sites), strict=True):
            hits = self.remember(hit for document in found for hit in document.hits)
            if failure and not hits:
                failures[str(site)] = failure
                if site in self.criteria.sites:
                    self.errors.append(f"{site} cannot be read: {failure}. Try it in a browser.")
        return failures

    def crawl(self, query: str, sites: Sites, max_pages: int) -> None:
        """Read the likeliest pages, until enough downloads match every word of the query."""
        while max_pages > 0 and self._can_crawl():
            downloads = self.downloads()
            exact = [hit for hit in downloads if coverage(hit, query) == 1]
            if len(exact) >= self.criteria.max_results:
                return
            pages = self.unread_pages(query, sites)
            likely = [page for page in pages if page_priority(page, query) > 0]
            size = min(max_pages, self.settings.find_concurrency)
            batch = [page.url for page in (likely if likely or downloads else pages)[:size]]
            if not batch:
                return
            for address in batch:
                self.progress(SearchStep("fetch", f"Reading {address}"))
            for document in in_parallel(partial(self._optional, "page"), batch):
                self.remember(document.hits)
            max_pages -= len(batch)

    def unread_pages(self, query: str, sites: Sites) -> list[SearchHit]:
        """Best first. Without sites, only a search's own results: the web has no edge."""
        pages = [
            hit
            for hit in self.hits.values()
            if hit.kind == "page"
            and hit.url not in self._visited
            and (is_on(hit, sites) if sites else hit.service_rank > 0)
            and not (has_type(file_name(hit.url), NOT_PAGES) or is_checksum_file(hit.url))
        ]
        pages.sort(key=lambda hit: (page_priority(hit, query), version_of(hit.url)), reverse=True)
        return pages

    def _can_crawl(self) -> bool:
        budget = self.web.budget
        try:
            for resource in ("fetches", "gets", "run_bytes"):
                budget.require(resource)
        except OverBudget:
            return False
        # Some GETs are kept for the checksums and the robots.txt of what has been found.
        return budget.left("gets") > budget.limits["gets"] // 5 or not self.downloads()

    def _survey(self, site: httpx2.URL) -> tuple[list[ParsedPage], str]:
        start, failure = ParsedPage(str(site)), ""
        try:
            start = self._document("page", str(site))
        except WebError as error:
            failure = str(error)
        try:
            declared = [absolute(str(site), url) for url in self.web.robots(site).sitemaps]
        except WebError:
            return [start], failure
        found = [start]
        if not self.criteria.file_types:
            found += self._first_with_hits("index", site, INDEX_PATHS)
        found += self._sitemaps(list(filter(None, declared)) or [str(site.join("/sitemap.xml"))])
        found += [self._optional("feed", url) for url in start.feeds[:_MAX_FEEDS]]
        hits = (classified(hit, self.criteria) for document in found for hit in document.hits)
        has_room = self.web.budget.left("gets") > self.web.budget.limits["gets"] * 2 // 3
        if not start.feeds and has_room and all(hit.kind == "page" for hit in hits):
            found += self._first_with_hits("feed", site, _USUAL_FEEDS)
        return found, failure

    def _sitemaps(self, waiting: list[str]) -> list[ParsedPage]:
        query = self.criteria.query
        found: list[ParsedPage] = []
        while waiting and len(found) < _MAX_SITEMAPS:
            best = max(waiting, key=lambda url: page_priority(SearchHit(url, ""), query))
            found.append(self._optional("sitemap", best))
            waiting = [url for url in (*waiting, *found[-1].sitemaps) if url not in self._visited]
        return found

    def _first_with_hits(
        self, kind: str, site: httpx2.URL, paths: tuple[str, ...]
    ) -> list[ParsedPage]:
        tried = (self._optional(kind, str(site.join(path))) for path in paths)
        return next(([document] for document in tried if document.hits), [])

    def _optional(self, kind: str, address: str) -> ParsedPage:
        """A failure shows among the sources."""
        try:
            return self._document(kind, address)
        except WebError as error:
            if isinstance(error, Outage):
                self.outages[address] = str(error)
            elif isinstance(error, UnknownIndexVersion):
                self.errors.append(f"{address} was not used: {error}. Upgrade skill-router.")
            return ParsedPage(address)

    def _document(self, kind: str, address: str) -> ParsedPage:
        self._visited.add(address)
        response = self.web.fetch(kind, address)
        self._visited.add(response.url)
        if response.status != 200:
            raise (Outage if response.is_outage else WebError)(f"it answered {response.status}")
        if kind == "index":
            index = documents.read_skill_index(response)
            self.errors += index.faults[:_MAX_INDEX_FAULTS]
            return index
        if kind != "page":
            return documents.read_xml(response.url, self.web.unzipped(response))
        document = documents.read_page(response)
        itself = SearchHit(response.url, document.title, address)
        return document.replace(hits=(*document.hits, itself))


def _merged(known: SearchHit, new: SearchHit) -> SearchHit:
    """Two sightings of one address. The first keeps what it knew, unless only the second is it."""
    first, second = (new, known) if known.kind == "page" != new.kind else (known, new)
    return second.replace(**{name: value for name, value in vars(first).items() if value})
