"""The agent's seven tools. None writes or installs, and a failure is an answer like any other."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.terminal import one_line, shorten
from skill_router.remote.llm.messages import Tool, ToolCall, ToolResult
from skill_router.remote.net.addresses import Refused, WebError, absolute, parse_site, parse_url
from skill_router.tools.find.crawler import Crawler, Sites
from skill_router.tools.find.hits import SearchHit, is_on, page_priority, relevance, version_of
from skill_router.tools.find.results import SearchStep
from skill_router.tools.find.safety import served_name
from skill_router.tools.find.vetting import rating_of

_MAX_DOWNLOADS = 25
_MAX_PAGES = 15
_MAX_TEXT = 4000
_MAX_SITES = 5
_PAGES_PER_SITE_SEARCH = 3
_SHOWN = ("url", "title", "about", "kind", "checksum")

Arguments = dict[str, Any]


def run_tool(crawler: Crawler, call: ToolCall) -> ToolResult:
    """As JSON, so that nothing a page says can pass for the end of the data."""
    try:
        if call.name not in _TOOLS:
            raise WebError(f"there is no such tool. Use one of {', '.join(_TOOLS)}")
        answer, is_error = {"untrusted_data": _TOOLS[call.name][0](crawler, call.arguments)}, False
    except RouterError as error:
        answer, is_error = {"error": one_line(str(error), 500)}, True
        crawler.progress(SearchStep("note", one_line(f"{call.name}: {error}", 300)))
    return ToolResult(call, json.dumps(answer, ensure_ascii=False), is_error)


def _search_web(crawler: Crawler, arguments: Arguments) -> object:
    query = _text(arguments, "query")
    if crawler.criteria.file_types and not crawler.searches_the_web:
        raise WebError(f"{crawler.settings.search} lists only skills. Use search_sites")
    return {"results": _shown(crawler.search(query)[:_MAX_DOWNLOADS])}


def _search_sites(crawler: Crawler, arguments: Arguments) -> object:
    query, named = _text(arguments, "query"), arguments.get("sites") or []
    names = named if isinstance(named, list) else str(named).replace(",", " ").split()
    # The user's spelling of a site knows its scheme and port.
    given = {
        name: site for site in crawler.criteria.sites for name in (site.host, site.netloc.decode())
    }
    sites = tuple(given.get(str(name)) or parse_site(str(name)) for name in names[:_MAX_SITES])
    if not (sites := sites or crawler.criteria.sites):
        raise WebError("name at least one site in 'sites'")
    for site in sites:
        crawler.web.guard.check(str(site))
    if crawler.searches_the_web:
        with suppress(WebError):  # the crawler has noted it, and the sites can still be read
            crawler.search(query, sites)
    else:
        crawler.web.budget.spend("searches")
    failures = crawler.survey(sites)
    crawler.crawl(query, sites, _PAGES_PER_SITE_SEARCH)
    downloads = [hit for hit in crawler.downloads() if _comes_from(hit, sites)]
    return {
        "downloads": _best_downloads(downloads, query),
        "pages": _shown(crawler.unread_pages(query, sites)[:_MAX_PAGES]),
        "failures": failures,
    }


def _fetch_page(crawler: Crawler, arguments: Arguments) -> object:
    document = crawler.read(_url(arguments))
    others = [hit for hit in document.hits if hit.kind == "page" and hit.url != document.url]
    others.sort(key=lambda hit: page_priority(hit, crawler.criteria.query), reverse=True)
    return {
        "url": document.url,
        "title": document.title,
        "text": shorten(document.text, _MAX_TEXT),
        "downloads": _best_downloads(list(document.hits), crawler.criteria.query),
        "links": _shown(others[:_MAX_PAGES]),
    }


def _head_url(crawler: Crawler, arguments: Arguments) -> object:
    url = _url(arguments)
    crawler.progress(SearchStep("check", f"Checking {url}"))
    head = crawler.web.fetch("head", url)
    if head.status == 200:
        crawler.remember(SearchHit(address, served_name(head)) for address in (url, head.url))
    return {"url": head.url, "status": head.status, "type": head.content_type, "size": head.size}


def _extract_download_links(crawler: Crawler, arguments: Arguments) -> object:
    document = crawler.read(_url(arguments))
    return {"downloads": _best_downloads(list(document.hits), crawler.criteria.query)}


def _validate_url(crawler: Crawler, arguments: Arguments) -> object:
    """Remembers nothing: asking about an invented address must not make it a found one."""
    try:
        url = _url(arguments)
        crawler.progress(SearchStep("check", f"Validating {url}"))
        rating = rating_of(crawler, crawler.hits.get(url) or SearchHit(url, ""))
    except Refused as error:
        return {"acceptable": False, "reasons": [str(error)]}
    return {"acceptable": True, "safety": rating.score, "reasons": rating.reasons}


def _report_step(crawler: Crawler, arguments: Arguments) -> object:
    crawler.progress(SearchStep("plan", one_line(_text(arguments, "message"), 600)))
    return "shown"


def _text(arguments: Arguments, name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value.strip():
        raise WebError(f"give '{name}' as a string")
    return value.strip()


def _url(arguments: Arguments) -> str:
    return str(parse_url(_text(arguments, "url")))


def _comes_from(hit: SearchHit, sites: Sites) -> bool:
    page = absolute("", hit.found_on)
    return is_on(hit, sites) or bool(page and is_on(SearchHit(page, ""), sites))


def _best_downloads(hits: list[SearchHit], query: str) -> list[dict[str, str]]:
    downloads = [hit for hit in hits if hit.kind != "page"]
    downloads.sort(key=lambda hit: (relevance(hit, query), version_of(hit.url)), reverse=True)
    return _shown(downloads[:_MAX_DOWNLOADS])


def _shown(hits: list[SearchHit]) -> list[dict[str, str]]:
    return [{name: getattr(hit, name) for name in _SHOWN if getattr(hit, name)} for hit in hits]


_QUERY = {"query": {"type": "string", "description": "A few keywords."}}
_URL = {"url": {"type": "string", "description": "An http or https address."}}
_SITES = {"sites": {"type": "array", "items": {"type": "string"}, "description": "Host names."}}
_TOOLS: dict[str, tuple[Callable[[Crawler, Arguments], object], str, dict[str, Any]]] = {
    "search_web": (_search_web, "Ask the configured search service.", _QUERY),
    "search_sites": (
        _search_sites,
        "Search given sites through their first page, sitemap, feeds and skill index.",
        _QUERY | _SITES,
    ),
    "fetch_page": (_fetch_page, "Read a page's text and its likeliest links.", _URL),
    "head_url": (_head_url, "Get a URL's status, type and size without downloading it.", _URL),
    "extract_download_links": (
        _extract_download_links,
        "List the downloads of the wanted kind that a page links to.",
        _URL,
    ),
    "validate_url": (_validate_url, "Score a URL's safety. Makes no request.", _URL),
    "report_step": (
        _report_step,
        "Show the user your plan, or the step that you are on.",
        {"message": {"type": "string", "description": "One or two short sentences."}},
    ),
}
TOOLS = tuple(
    Tool(name, description, {"type": "object", "properties": fields, "required": list(fields)})
    for name, (_, description, fields) in _TOOLS.items()
)
