"""The searching and reading that the plain search and the agent's tools share."""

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
    Sites,
    classified,
    coverage,
    is_on,
    page_priority,
    version_of,
)
from skill_router.tools.find.links import NOT_PAGES, file_name, has_type
from skill_router.tools.find.results import DroppedLink, Progress, SearchStep
from skill_router.tools.find.site_index import INDEX_PATHS, UnknownIndexVersion
from skill_router.tools.find.web import OverBudget, Web, in_parallel

_USUAL_FEEDS = ("/feed.xml", "/rss.xml", "/atom.xml")
_MAX_SITEMAPS = 3
_MAX_FEEDS = 2
_MAX_INDEX_FAULTS = 5


class Crawler:
    """Remembers every address that was offered to it: no other can become a candidate."""

    def __init__(
        self, criteria: SearchCriteria, settings: Settings, web: Web, progress: Progress | None
    ) -> None:
        self.criteria = criteria
        self.settings = settings
        self.web = web
        self.hits: dict[str, SearchHit] = {}
        self.dropped: list[DroppedLink] = []
        self.errors: list[str] = []
        self.outages: dict[str, str] = {}  # by address
        self.searches_the_web = services.SERVICES[settings.search].searches_the_web
        self._progress = progress
        self._visited: set[str] = set()

    def report(self, kind: str, message: str) -> None:
        if self._progress:
            self._progress(SearchStep(kind, message))

    def downloads(self) -> list[SearchHit]:
        return [hit for hit in self.hits.values() if hit.kind != "page"]

    def remember(self, hits: Iterable[SearchHit]) -> list[SearchHit]:
        """Return the hits, each merged with what was known of its address."""
        found = [classified(hit, self.criteria) for hit in hits]
        for hit in found:
            known = self.hits.get(hit.url, hit)
            # The first sighting counts for more, unless only the second is of a download.
            if known.kind == "page" and hit.kind != "page":
                self.hits[hit.url] = _filled_in(hit, known)
            else:
                self.hits[hit.url] = _filled_in(known, hit)
        return [self.hits[hit.url] for hit in found]

    def search(self, query: str, sites: Sites = ()) -> list[SearchHit]:
        """Ask the search service. A failure is noted in `errors`, and raised."""
        if sites:
            query += " " + " OR ".join(f"site:{host_of(site)}" for site in sites)
        self.report("search", f"Searching {self.settings.search} for: {query}")
        try:
            hits = services.search(self.web, self.settings, query)
        except OverBudget:
            raise
        except WebError as error:
            message = f"the {self.settings.search} search failed: {error}"
            if not isinstance(error, services.ServiceFailed):
                message += ". Check the network and SKILL_ROUTER_SEARCH_URL."
            self.errors.append(message)
            raise WebError(message) from None
        return self.remember(hit for hit in hits if not sites or is_on(hit.url, sites))

    def read(self, address: str) -> ParsedPage:
        self.report("fetch", f"Reading {address}")
        document = self._document("page", address)
        return document.replace(hits=tuple(self.remember(document.hits)))

    def survey(self, sites: Sites) -> dict[str, str]:
        """Read each site's first page, skill index, sitemaps and feeds. Return what failed."""
        for site in sites:
            self.report("fetch", f"Reading {site} and its sitemap, feeds and skill index")
        failures = {}
        for site, (hits, failure) in zip(sites, in_parallel(self._survey, sites), strict=True):
            self.remember(hits)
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
            if likely or downloads:
                pages = likely
            batch = [page.url for page in pages[: min(max_pages, self.settings.find_concurrency)]]
            if not batch:
                return
            for address in batch:
                self.report("fetch", f"Reading {address}")
            for document in in_parallel(partial(self._optional, "page"), batch):
                self.remember(document.hits)
            max_pages -= len(batch)

    def unread_pages(self, query: str, sites: Sites) -> list[SearchHit]:
        """Return the pages left to read, best first."""
        pages = []
        for url, hit in self.hits.items():
            if hit.kind != "page" or url in self._visited:
                continue
            # Without sites, only a search's own results: the web has no edge.
            is_in_reach = is_on(url, sites) if sites else hit.service_rank > 0
            if is_in_reach and not (has_type(file_name(url), NOT_PAGES) or is_checksum_file(url)):
                pages.append(hit)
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

    def _survey(self, site: httpx2.URL) -> tuple[list[SearchHit], str]:
        """Return one site's hits, and why its first page could not be read, if so."""
        failure = ""
        try:
            start = self._document("page", str(site))
        except WebError as error:
            start = ParsedPage(str(site))
            failure = str(error)
        hits = list(start.hits)
        try:
            declared = [absolute(str(site), url) for url in self.web.robots(site).sitemaps]
        except WebError:
            return hits, failure
        if not self.criteria.file_types:
            hits += self._first_hits("index", site, INDEX_PATHS)
        hits += self._sitemap_hits(list(filter(None, declared)) or [str(site.join("/sitemap.xml"))])
        for url in start.feeds[:_MAX_FEEDS]:
            hits += self._optional("feed", url).hits
        has_room = self.web.budget.left("gets") > self.web.budget.limits["gets"] * 2 // 3
        are_pages = (classified(hit, self.criteria).kind == "page" for hit in hits)
        if not start.feeds and has_room and all(are_pages):
            hits += self._first_hits("feed", site, _USUAL_FEEDS)
        return hits, failure

    def _sitemap_hits(self, waiting: list[str]) -> list[SearchHit]:
        """Read the likeliest of these sitemaps and of those that they list."""
        query = self.criteria.query
        hits: list[SearchHit] = []
        for _ in range(_MAX_SITEMAPS):
            if not waiting:
                break
            best = max(waiting, key=lambda url: page_priority(SearchHit(url, ""), query))
            sitemap = self._optional("sitemap", best)
            hits += sitemap.hits
            waiting = [url for url in (*waiting, *sitemap.sitemaps) if url not in self._visited]
        return hits

    def _first_hits(self, kind: str, site: httpx2.URL, paths: Iterable[str]) -> list[SearchHit]:
        """Return the hits of the first path that has any."""
        for path in paths:
            if hits := self._optional(kind, str(site.join(path))).hits:
                return list(hits)
        return []

    def _optional(self, kind: str, address: str) -> ParsedPage:
        """Return the document, or an empty one. The failure shows among the sources."""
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
            failure = Outage if response.is_outage else WebError
            raise failure(f"it answered {response.status}")
        if kind == "index":
            index = documents.read_skill_index(response)
            self.errors += index.faults[:_MAX_INDEX_FAULTS]
            return index
        if kind != "page":
            return documents.read_xml(response.url, self.web.unzipped(response))
        document = documents.read_page(response)
        itself = SearchHit(response.url, document.title, address)
        return document.replace(hits=(*document.hits, itself))


def _filled_in(hit: SearchHit, other: SearchHit) -> SearchHit:
    """Return the hit, with the other's value in each field that it leaves empty."""
    return other.replace(**{name: value for name, value in vars(hit).items() if value})
