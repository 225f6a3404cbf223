"""Looking around: the moves that the plain search and the agent's tools share."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import httpx2

from skill_router.find import documents, services
from skill_router.find.budget import OverBudget
from skill_router.find.checksums import is_checksum_file
from skill_router.find.documents import Document
from skill_router.find.filetypes import NOT_PAGES, file_name, has_type
from skill_router.find.leads import Lead, Wish, classified, coverage, is_on, promise, version_of
from skill_router.find.results import Progress, Step
from skill_router.find.web import Web, in_parallel
from skill_router.net.addresses import Outage, WebError, absolute, host_of
from skill_router.settings import Settings

_SKILL_INDEXES = ("/.well-known/skills/index.json", "/.well-known/agent-skills/index.json")
_USUAL_FEEDS = ("/feed.xml", "/rss.xml", "/atom.xml")
_MAX_SITEMAPS = 3
_MAX_FEEDS = 2

Sites = tuple[httpx2.URL, ...]


class Scout:
    """Remembers every address that was offered to it: no other can become a candidate."""

    def __init__(self, wish: Wish, settings: Settings, web: Web, progress: Progress) -> None:
        self.wish = wish
        self.settings = settings
        self.web = web
        self.progress = progress
        self.leads: dict[str, Lead] = {}
        self.errors: list[str] = []
        self.outages: dict[str, str] = {}  # by address
        self.searches_the_web = services.SERVICES[settings.search].searches_the_web
        self._visited: set[str] = set()

    def downloads(self) -> list[Lead]:
        return [lead for lead in self.leads.values() if lead.kind != "page"]

    def remember(self, leads: Iterable[Lead]) -> list[Lead]:
        found = [classified(lead, self.wish) for lead in leads]
        for lead in found:
            known = self.leads.get(lead.url)
            self.leads[lead.url] = _merged(known, lead) if known else lead
        return [self.leads[lead.url] for lead in found]

    def search(self, query: str, sites: Sites = ()) -> list[Lead]:
        if sites:
            query += " " + " OR ".join(f"site:{host_of(site)}" for site in sites)
        self.progress(Step("search", f"Searching {self.settings.search} for: {query}"))
        try:
            leads = services.search(self.web, self.settings, query)
        except services.ServiceFailed as error:
            self.errors.append(str(error))
            raise
        return self.remember(lead for lead in leads if not sites or is_on(lead, sites))

    def read(self, address: str) -> Document:
        self.progress(Step("fetch", f"Reading {address}"))
        document = self._document("page", address)
        return document.replace(leads=tuple(self.remember(document.leads)))

    def survey(self, sites: Sites) -> dict[str, str]:
        """Read each site's first page, skill index, sitemaps and feeds. Returns what failed."""
        for site in sites:
            self.progress(Step("fetch", f"Reading {site} and its sitemap, feeds and skill index"))
        failures = {}
        for site, (found, failure) in zip(sites, in_parallel(self._survey, sites), strict=True):
            leads = self.remember(lead for document in found for lead in document.leads)
            if failure and not leads:
                failures[str(site)] = failure
                if site in self.wish.sites:
                    self.errors.append(f"{site} cannot be read: {failure}. Try it in a browser.")
        return failures

    def crawl(self, query: str, sites: Sites, max_pages: int) -> None:
        """Read the likeliest pages, until enough downloads match every word of the query."""
        while max_pages > 0 and self._can_crawl():
            downloads = self.downloads()
            if sum(coverage(lead, query) == 1 for lead in downloads) >= self.wish.max_results:
                return
            pages = self.unread_pages(query, sites)
            likely = [page for page in pages if promise(page, query) > 0]
            size = min(max_pages, self.settings.find_concurrency)
            batch = [page.url for page in (likely if likely or downloads else pages)[:size]]
            if not batch:
                return
            for address in batch:
                self.progress(Step("fetch", f"Reading {address}"))
            for document in in_parallel(partial(self._optional, "page"), batch):
                self.remember(document.leads)
            max_pages -= len(batch)

    def unread_pages(self, query: str, sites: Sites) -> list[Lead]:
        """Best first. Without sites, only a search's own results: the web has no edge."""
        pages = [
            lead
            for lead in self.leads.values()
            if lead.kind == "page"
            and lead.url not in self._visited
            and (is_on(lead, sites) if sites else lead.standing > 0)
            and not (has_type(file_name(lead.url), NOT_PAGES) or is_checksum_file(lead.url))
        ]
        pages.sort(key=lambda page: (promise(page, query), version_of(page.url)), reverse=True)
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

    def _survey(self, site: httpx2.URL) -> tuple[list[Document], str]:
        start, failure = Document(str(site)), ""
        try:
            start = self._document("page", str(site))
        except WebError as error:
            failure = str(error)
        try:
            declared = [absolute(str(site), url) for url in self.web.robots(site).sitemaps]
        except WebError:
            return [start], failure
        found = [start]
        if not self.wish.file_types:
            found += self._first_with_leads("index", site, _SKILL_INDEXES)
        found += self._sitemaps(
            [url for url in declared if url] or [str(site.join("/sitemap.xml"))]
        )
        found += [self._optional("feed", url) for url in start.feeds[:_MAX_FEEDS]]
        leads = (classified(lead, self.wish) for document in found for lead in document.leads)
        has_room = self.web.budget.left("gets") > self.web.budget.limits["gets"] * 2 // 3
        if not start.feeds and has_room and all(lead.kind == "page" for lead in leads):
            found += self._first_with_leads("feed", site, _USUAL_FEEDS)
        return found, failure

    def _sitemaps(self, waiting: list[str]) -> list[Document]:
        found: list[Document] = []
        while waiting and len(found) < _MAX_SITEMAPS:
            best = max(waiting, key=lambda url: promise(Lead(url, ""), self.wish.query))
            found.append(self._optional("sitemap", best))
            waiting = [url for url in (*waiting, *found[-1].sitemaps) if url not in self._visited]
        return found

    def _first_with_leads(
        self, kind: str, site: httpx2.URL, paths: tuple[str, ...]
    ) -> list[Document]:
        tried = (self._optional(kind, str(site.join(path))) for path in paths)
        return next(([document] for document in tried if document.leads), [])

    def _optional(self, kind: str, address: str) -> Document:
        """A failure shows among the sources."""
        try:
            return self._document(kind, address)
        except WebError as error:
            if isinstance(error, Outage):
                self.outages[address] = str(error)
            return Document(address)

    def _document(self, kind: str, address: str) -> Document:
        self._visited.add(address)
        response = self.web.fetch(kind, address)
        self._visited.add(response.url)
        if response.status != 200:
            raise (Outage if response.is_outage else WebError)(f"it answered {response.status}")
        if kind == "index":
            return documents.read_skill_index(response)
        if kind != "page":
            return documents.read_xml(response.url, self.web.unzipped(response))
        document = documents.read_page(response)
        return document.replace(
            leads=(*document.leads, Lead(response.url, document.title, address))
        )


def _merged(known: Lead, new: Lead) -> Lead:
    """Two sightings of one address. The first keeps what it knew, unless only the second is it."""
    first, second = (new, known) if known.kind == "page" != new.kind else (known, new)
    return Lead(*(a or b for a, b in zip(first.as_tuple(), second.as_tuple(), strict=True)))
