"""The search services: what each is asked, and what its answer means."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.base.terminal import counted, one_line
from skill_router.core.settings import Settings, load_settings, secret
from skill_router.remote.net.addresses import Refused, WebError, absolute, host_of, parse_url
from skill_router.remote.net.proxies import basic_login
from skill_router.tools.find import checksums
from skill_router.tools.find.documents import without_markup
from skill_router.tools.find.hits import SearchHit, with_popularity
from skill_router.tools.find.links import DOMAIN, REPOSITORY, add_source, is_skill_option
from skill_router.tools.find.site_index import parse_json, text_in
from skill_router.tools.find.web import Web

_GITHUB_FILTER = " filename:SKILL.md"


class ServiceFailed(WebError):
    """Its message ends with a remedy."""


class Service(Record):
    base: str
    path: str
    parameters: Callable[[str], dict[str, str]]
    read: Callable[[Any], list[SearchHit]]
    searches_the_web: bool = False
    key_variables: tuple[str, ...] = ()
    key_header: str = ""
    key_prefix: str = ""
    accept: str = "application/json"
    if_denied: str = "Try again later."


def search(web: Web, settings: Settings, query: str) -> list[SearchHit]:
    """Return the service's results, or raise WebError. An empty list means that it has nothing."""
    service = SERVICES[settings.search]
    if not (settings.search_url or service.base):
        raise ServiceFailed("it has no address. Set SKILL_ROUTER_SEARCH_URL to your instance.")
    base = configured_base(settings) or parse_url(service.base)
    path = base.path.rstrip("/").removesuffix(service.path) + service.path
    parameters = service.parameters(one_line(redact(query), 400))
    url = base.copy_with(path=path).copy_merge_params(parameters)

    response = web.fetch("search", str(url), _headers(service, settings))
    if response.status in (401, 403, 422):
        raise ServiceFailed(f"it answered {response.status}. {service.if_denied}")
    if response.status != 200:
        raise ServiceFailed(f"it answered {response.status}. Try again later, or use --search.")
    hits = []
    for rank, hit in enumerate(service.read(parse_json(response.body))):
        service_rank = (1 + 1 / (1 + rank / 4)) / 2
        hits.append(hit.replace(found_on=settings.search, service_rank=service_rank))
    return with_popularity(hits, query)


def configured_base(settings: Settings) -> httpx2.URL | None:
    if not settings.search_url:
        return None
    try:
        return parse_url(settings.search_url).copy_with(userinfo=b"")
    except Refused as error:
        raise RouterError(
            f"search_url: {error}. Set SKILL_ROUTER_SEARCH_URL to an http or https address."
        ) from None


def _headers(service: Service, settings: Settings) -> dict[str, str]:
    headers = {"accept": service.accept}
    if settings.search_url:  # parsed first: urlsplit rejects a bare bracket in a password
        headers |= basic_login("authorization", urlsplit(str(parse_url(settings.search_url))))
    if not service.key_variables:
        return headers
    # `search_key` belongs to the configured service, even in a run that asks another.
    configured = SERVICES[load_settings().search]
    key = ""
    if configured is service or not configured.key_variables:
        key = secret("search_key")
    for variable in service.key_variables:
        key = key or os.environ.get(variable, "").strip()
    if key:
        headers[service.key_header] = service.key_prefix + key
    elif not settings.search_url:
        raise ServiceFailed(f"it needs a key. {service.if_denied}")
    return headers


def _results(answer: Any, name: str) -> list[dict[str, Any]]:
    if not isinstance(answer, dict) or not isinstance(answer.get(name), list):
        raise ServiceFailed(
            "its answer is not a list of results. "
            "Check that SKILL_ROUTER_SEARCH_URL is the address of that kind of service."
        )
    return [item for item in answer[name] if isinstance(item, dict)][:100]


def _read_skills_sh(answer: Any) -> list[SearchHit]:
    hits = {}
    for entry in _results(answer, "skills"):
        name = text_in(entry, "name")
        url, source = _catalogued_place(entry)
        if not (url and is_skill_option(name)):
            continue
        installs = _count(entry, "installs")
        about = counted(installs, "install") if installs else ""
        hit = SearchHit(
            url, name, about=about, kind="skill", publisher=_publisher(url), installs=installs
        )
        if source:  # the fragment tells apart the skills of one repository
            hit = hit.replace(url=f"{url}#{quote(name)}", source=source, skill=name)
        hits[hit.url] = hit
    return list(hits.values())


def _catalogued_place(entry: dict[str, Any]) -> tuple[str, str]:
    """Return where a skill of skills.sh can be seen, and what `add` takes for it, if anything."""
    slug = one_line(text_in(entry, "id"), 300)
    written = text_in(entry, "source") or slug.rpartition("/")[0].removeprefix("site/")
    if REPOSITORY.fullmatch(written):
        return absolute("", f"https://github.com/{written}"), written
    if DOMAIN.fullmatch(written):  # a site with an index of its own
        return absolute("", f"https://{written}"), f"https://{written}"
    if url := absolute("", written):
        return url, url if parse_url(url).path == "/" else add_source(url)
    return absolute("", f"https://skills.sh/{quote(slug)}"), ""


def _publisher(address: str) -> str:
    url = parse_url(address)
    return url.path.split("/")[1].lower() if host_of(url) == "github.com" else host_of(url)


def _count(entry: dict[str, Any], name: str) -> int:
    return max(0, entry[name]) if type(entry.get(name)) is int else 0


def _read_github(answer: Any) -> list[SearchHit]:
    items = _results(answer, "items")
    if not items and answer.get("incomplete_results"):
        raise ServiceFailed("it timed out before it found anything. Try again.")
    hits = []
    for item in items:
        repository = text_in(item.get("repository"), "full_name")
        url = absolute("", text_in(item, "html_url"))
        *folders, filename = text_in(item, "path").split("/")
        if filename != "SKILL.md" or not url or not REPOSITORY.fullmatch(repository):
            continue
        is_public = host_of(parse_url(url)) == "github.com"
        source = repository if is_public else absolute(url, f"/{repository}.git")
        name = folders[-1] if folders and is_skill_option(folders[-1]) else ""
        about = one_line(text_in(item["repository"], "description"), 300)
        # GitHub counts no installs. Where it sends a repository's stars, they stand for them.
        stars = _count(item["repository"], "stargazers_count")
        hit = SearchHit(
            url, name or repository, about=about, publisher=_publisher(url), installs=stars
        )
        hits.append(hit.replace(kind="skill", source=source, skill=name))
    return hits


def _read_searxng(answer: Any) -> list[SearchHit]:
    results = _results(answer, "results")
    if not results and answer.get("unresponsive_engines"):
        engines = one_line(str(answer["unresponsive_engines"]), 200)
        raise ServiceFailed(f"its engines did not respond: {engines}. Try again later.")
    return _web_hits(results, "content")


def _read_brave(answer: Any) -> list[SearchHit]:
    if isinstance(answer, dict) and "web" not in answer and "error" not in answer:
        return []
    web = answer.get("web") if isinstance(answer, dict) else None
    return _web_hits(_results(web, "results"), "description")


def _web_hits(results: list[dict[str, Any]], summary: str) -> list[SearchHit]:
    hits = []
    for result in results:
        if url := absolute("", text_in(result, "url")):
            title = without_markup(text_in(result, "title"))
            about = without_markup(text_in(result, summary))
            is_mentioned = checksums.is_mentioned(f"{title} {about}")
            hits.append(SearchHit(url, title, about=about, mentions_checksum=is_mentioned))
    return hits


SERVICES = {
    "skills.sh": Service(
        "https://skills.sh", "/api/search", lambda q: {"q": q, "limit": "20"}, _read_skills_sh
    ),
    "github": Service(
        "https://api.github.com",
        "/search/code",
        lambda q: {"q": q[: 256 - len(_GITHUB_FILTER)] + _GITHUB_FILTER},
        _read_github,
        key_variables=("GITHUB_TOKEN", "GH_TOKEN"),
        key_header="authorization",
        key_prefix="Bearer ",
        accept="application/vnd.github+json",
        if_denied="Set a valid GITHUB_TOKEN; it allows 10 code searches a minute.",
    ),
    "searxng": Service(
        "",
        "/search",
        lambda q: {"q": q, "format": "json"},
        _read_searxng,
        searches_the_web=True,
        if_denied="Add json to search.formats in the instance's settings.yml.",
    ),
    "brave": Service(
        "https://api.search.brave.com",
        "/res/v1/web/search",
        lambda q: {"q": " ".join(q.split()[:50]), "count": "20"},
        _read_brave,
        searches_the_web=True,
        key_variables=("BRAVE_API_KEY",),
        key_header="x-subscription-token",
        if_denied="Set a valid BRAVE_API_KEY.",
    ),
}
