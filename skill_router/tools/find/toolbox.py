"""The tools that the finder's model may call, and their answers. None of them writes."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.terminal import one_line, shorten
from skill_router.remote.llm.messages import Tool, ToolCall, ToolResult
from skill_router.remote.net.addresses import Refused, WebError, absolute, parse_site, parse_url
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.hits import (
    SearchHit,
    Sites,
    is_on,
    page_priority,
    relevance,
    version_of,
)
from skill_router.tools.find.vetting import rating_of, served_name

_MAX_CALLS_A_TURN = 12
_MAX_DOWNLOADS = 25
_MAX_PAGES = 15
_MAX_TEXT = 4000
_MAX_SITES = 5
_PAGES_PER_SITE_SEARCH = 3
_SHOWN = ("url", "title", "about", "kind", "checksum")


def _tool(name: str, description: str, **fields: dict[str, Any]) -> Tool:
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return Tool(name, description, schema)


_QUERY = {"type": "string", "description": "A few keywords."}
_URL = {"type": "string", "description": "An http or https address."}
TOOLS = (  # each is a method of _Toolbox
    _tool("search_web", "Ask the configured search service.", query=_QUERY),
    _tool(
        "search_sites",
        "Search given sites through their first page, sitemap, feeds and skill index.",
        query=_QUERY,
        sites={"type": "array", "items": {"type": "string"}, "description": "Host names."},
    ),
    _tool("fetch_page", "Read a page's text and its likeliest links.", url=_URL),
    _tool("head_url", "Get a URL's status, type and size without downloading it.", url=_URL),
    _tool(
        "extract_download_links",
        "List the downloads of the wanted kind that a page links to.",
        url=_URL,
    ),
    _tool("validate_url", "Score a URL's safety. Makes no request.", url=_URL),
    _tool(
        "report_step",
        "Show the user your plan, or the step that you are on.",
        message={"type": "string", "description": "One or two short sentences."},
    ),
)


def run_tool(crawler: Crawler, call: ToolCall, position: int) -> ToolResult:
    """Answer in JSON, so that nothing a page says can pass for the end of the data."""
    if position >= _MAX_CALLS_A_TURN:
        refusal = {"error": f"at most {_MAX_CALLS_A_TURN} calls a turn"}
        return ToolResult(call, json.dumps(refusal), is_error=True)
    names = [tool.name for tool in TOOLS]
    try:
        if call.name not in names:
            raise WebError(f"there is no such tool. Use one of {', '.join(names)}")
        method = getattr(_Toolbox(crawler, call.arguments), call.name)
        answer = {"untrusted_data": method()}
    except RouterError as error:
        answer = {"error": one_line(str(error), 500)}
        crawler.report("note", one_line(f"{call.name}: {error}", 300))
    return ToolResult(call, json.dumps(answer, ensure_ascii=False), is_error="error" in answer)


class _Toolbox:
    """The tools, with the arguments of one call."""

    def __init__(self, crawler: Crawler, arguments: dict[str, Any]) -> None:
        self.crawler = crawler
        self.criteria = crawler.criteria
        self.arguments = arguments

    def search_web(self) -> object:
        query = self._text("query")
        if self.criteria.file_types and not self.crawler.searches_the_web:
            raise WebError(f"{self.crawler.settings.search} lists only skills. Use search_sites")
        return {"results": _shown(self.crawler.search(query)[:_MAX_DOWNLOADS])}

    def search_sites(self) -> object:
        crawler = self.crawler
        query = self._text("query")
        sites = self._sites()
        for site in sites:
            crawler.web.guard.check(str(site))
        if crawler.searches_the_web:
            with suppress(WebError):  # the crawler has noted it, and the sites can still be read
                crawler.search(query, sites)
        else:
            crawler.web.budget.spend("searches")
        failures = crawler.survey(sites)
        crawler.crawl(query, sites, _PAGES_PER_SITE_SEARCH)
        downloads = []
        for hit in crawler.downloads():
            page = absolute("", hit.found_on)
            if is_on(hit.url, sites) or (page and is_on(page, sites)):
                downloads.append(hit)
        return {
            "downloads": _best_downloads(downloads, query),
            "pages": _shown(crawler.unread_pages(query, sites)[:_MAX_PAGES]),
            "failures": failures,
        }

    def fetch_page(self) -> object:
        page = self.crawler.read(self._url())
        others = [hit for hit in page.hits if hit.kind == "page" and hit.url != page.url]
        others.sort(key=lambda hit: page_priority(hit, self.criteria.query), reverse=True)
        return {
            "url": page.url,
            "title": page.title,
            "text": shorten(page.text, _MAX_TEXT),
            "downloads": _best_downloads(page.hits, self.criteria.query),
            "links": _shown(others[:_MAX_PAGES]),
        }

    def head_url(self) -> object:
        url = self._url()
        self.crawler.report("check", f"Checking {url}")
        head = self.crawler.web.fetch("head", url)
        if head.status == 200:
            name = served_name(head)
            self.crawler.remember([SearchHit(url, name), SearchHit(head.url, name)])
        return {
            "url": head.url,
            "status": head.status,
            "type": head.content_type,
            "size": head.size,
        }

    def extract_download_links(self) -> object:
        page = self.crawler.read(self._url())
        return {"downloads": _best_downloads(page.hits, self.criteria.query)}

    def validate_url(self) -> object:
        """Remember nothing: asking about an invented address must not make it a found one."""
        try:
            url = self._url()
            self.crawler.report("check", f"Validating {url}")
            rating = rating_of(self.crawler, self.crawler.hits.get(url) or SearchHit(url, ""))
        except Refused as error:
            return {"acceptable": False, "reasons": [str(error)]}
        return {"acceptable": True, "safety": rating.score, "reasons": rating.reasons}

    def report_step(self) -> object:
        self.crawler.report("plan", one_line(self._text("message"), 600))
        return "shown"

    def _text(self, name: str) -> str:
        value = self.arguments.get(name)
        if not isinstance(value, str) or not value.strip():
            raise WebError(f"give '{name}' as a string")
        return value.strip()

    def _url(self) -> str:
        return str(parse_url(self._text("url")))

    def _sites(self) -> Sites:
        names = self.arguments.get("sites") or []
        if not isinstance(names, list):
            names = str(names).replace(",", " ").split()
        given = {}  # the user's spelling of a site knows its scheme and port
        for site in self.criteria.sites:
            given[site.host] = given[site.netloc.decode()] = site
        sites = tuple(given.get(name) or parse_site(name) for name in map(str, names[:_MAX_SITES]))
        if not (sites or self.criteria.sites):
            raise WebError("name at least one site in 'sites'")
        return sites or self.criteria.sites


def _best_downloads(hits: Iterable[SearchHit], query: str) -> list[dict[str, str]]:
    downloads = [hit for hit in hits if hit.kind != "page"]
    downloads.sort(key=lambda hit: (relevance(hit, query), version_of(hit.url)), reverse=True)
    return _shown(downloads[:_MAX_DOWNLOADS])


def _shown(hits: list[SearchHit]) -> list[dict[str, str]]:
    shown = []
    for hit in hits:
        shown.append({name: getattr(hit, name) for name in _SHOWN if getattr(hit, name)})
    return shown
