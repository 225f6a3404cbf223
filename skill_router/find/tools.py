"""The agent's seven tools. None writes or installs, and a failure is an answer like any other."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.terminal import one_line, shorten
from skill_router.find.leads import Lead, is_on, promise, relevance, version_of
from skill_router.find.results import Step
from skill_router.find.safety import served_name
from skill_router.find.scout import Scout, Sites
from skill_router.find.vetting import verdict_on
from skill_router.llm.messages import Tool, ToolCall, ToolResult
from skill_router.net.addresses import Refused, WebError, absolute, parse_site, parse_url

_MAX_DOWNLOADS = 25
_MAX_PAGES = 15
_MAX_TEXT = 4000
_MAX_SITES = 5
_PAGES_PER_SITE_SEARCH = 3
_SHOWN = ("url", "title", "about", "kind", "checksum")

Arguments = dict[str, Any]


def run_tool(scout: Scout, call: ToolCall) -> ToolResult:
    """As JSON, so that nothing a page says can pass for the end of the data."""
    try:
        if call.name not in _TOOLS:
            raise WebError(f"there is no such tool. Use one of {', '.join(_TOOLS)}")
        answer, is_error = {"untrusted_data": _TOOLS[call.name][0](scout, call.arguments)}, False
    except RouterError as error:
        answer, is_error = {"error": one_line(str(error), 500)}, True
        scout.progress(Step("note", one_line(f"{call.name}: {error}", 300)))
    return ToolResult(call, json.dumps(answer, ensure_ascii=False), is_error)


def _search_web(scout: Scout, arguments: Arguments) -> object:
    query = _text(arguments, "query")
    if scout.wish.file_types and not scout.searches_the_web:
        raise WebError(f"{scout.settings.search} lists only skills. Use search_sites")
    return {"results": _shown(scout.search(query)[:_MAX_DOWNLOADS])}


def _search_sites(scout: Scout, arguments: Arguments) -> object:
    query, named = _text(arguments, "query"), arguments.get("sites") or []
    names = named if isinstance(named, list) else str(named).replace(",", " ").split()
    # The user's spelling of a site knows its scheme and port.
    given = {name: site for site in scout.wish.sites for name in (site.host, site.netloc.decode())}
    sites = tuple(given.get(str(name)) or parse_site(str(name)) for name in names[:_MAX_SITES])
    if not (sites := sites or scout.wish.sites):
        raise WebError("name at least one site in 'sites'")
    for site in sites:
        scout.web.guard.check(str(site))
    if scout.searches_the_web:
        with suppress(WebError):  # the scout has noted it, and the sites can still be read
            scout.search(query, sites)
    else:
        scout.web.budget.spend("searches")
    failures = scout.survey(sites)
    scout.crawl(query, sites, _PAGES_PER_SITE_SEARCH)
    downloads = [lead for lead in scout.downloads() if _comes_from(lead, sites)]
    return {
        "downloads": _best_downloads(downloads, query),
        "pages": _shown(scout.unread_pages(query, sites)[:_MAX_PAGES]),
        "failures": failures,
    }


def _fetch_page(scout: Scout, arguments: Arguments) -> object:
    document = scout.read(_url(arguments))
    others = [lead for lead in document.leads if lead.kind == "page" and lead.url != document.url]
    others.sort(key=lambda lead: promise(lead, scout.wish.query), reverse=True)
    return {
        "url": document.url,
        "title": document.title,
        "text": shorten(document.text, _MAX_TEXT),
        "downloads": _best_downloads(list(document.leads), scout.wish.query),
        "links": _shown(others[:_MAX_PAGES]),
    }


def _head_url(scout: Scout, arguments: Arguments) -> object:
    url = _url(arguments)
    scout.progress(Step("check", f"Checking {url}"))
    head = scout.web.fetch("head", url)
    if head.status == 200:
        scout.remember(Lead(address, served_name(head)) for address in (url, head.url))
    return {"url": head.url, "status": head.status, "type": head.content_type, "size": head.size}


def _extract_download_links(scout: Scout, arguments: Arguments) -> object:
    document = scout.read(_url(arguments))
    return {"downloads": _best_downloads(list(document.leads), scout.wish.query)}


def _validate_url(scout: Scout, arguments: Arguments) -> object:
    """Remembers nothing: asking about an invented address must not make it a found one."""
    try:
        url = _url(arguments)
        scout.progress(Step("check", f"Validating {url}"))
        verdict = verdict_on(scout, scout.leads.get(url) or Lead(url, ""))
    except Refused as error:
        return {"acceptable": False, "reasons": [str(error)]}
    return {"acceptable": True, "safety": verdict.score, "reasons": verdict.reasons}


def _report_step(scout: Scout, arguments: Arguments) -> object:
    scout.progress(Step("plan", one_line(_text(arguments, "message"), 600)))
    return "shown"


def _text(arguments: Arguments, name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value.strip():
        raise WebError(f"give '{name}' as a string")
    return value.strip()


def _url(arguments: Arguments) -> str:
    return str(parse_url(_text(arguments, "url")))


def _comes_from(lead: Lead, sites: Sites) -> bool:
    page = absolute("", lead.found_on)
    return is_on(lead, sites) or bool(page and is_on(Lead(page, ""), sites))


def _best_downloads(leads: list[Lead], query: str) -> list[dict[str, str]]:
    downloads = [lead for lead in leads if lead.kind != "page"]
    downloads.sort(key=lambda lead: (relevance(lead, query), version_of(lead.url)), reverse=True)
    return _shown(downloads[:_MAX_DOWNLOADS])


def _shown(leads: list[Lead]) -> list[dict[str, str]]:
    return [{name: getattr(lead, name) for name in _SHOWN if getattr(lead, name)} for lead in leads]


_QUERY = {"query": {"type": "string", "description": "A few keywords."}}
_URL = {"url": {"type": "string", "description": "An http or https address."}}
_SITES = {"sites": {"type": "array", "items": {"type": "string"}, "description": "Host names."}}
_TOOLS: dict[str, tuple[Callable[[Scout, Arguments], object], str, dict[str, Any]]] = {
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
