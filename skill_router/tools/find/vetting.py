"""From hits to candidates: check each link, score how far it can be trusted, and keep the best."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from skill_router.base.attempt import within
from skill_router.base.record import Record
from skill_router.base.terminal import counted, one_line
from skill_router.remote.net.addresses import (
    FORGES,
    Refused,
    WebError,
    host_of,
    is_under,
    parse_domains,
    parse_url,
    public_addresses,
)
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.find import checksums
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.hits import Scored, SearchHit, version_of
from skill_router.tools.find.links import (
    EXECUTABLES,
    contradicts,
    fault_of_host,
    file_name,
    has_type,
)
from skill_router.tools.find.results import DroppedLink, FoundLink, SearchStep
from skill_router.tools.find.web import Web, in_parallel

START, FLOOR = 0.7, 0.3
TRUSTED_DOMAINS = (
    *("github.com", "githubusercontent.com", "gitlab.com", "codeberg.org", "skills.sh"),
    *("ubuntu.com", "debian.org", "fedoraproject.org", "archlinux.org", "kernel.org", "gnu.org"),
    *("python.org", "nodejs.org", "rust-lang.org", "go.dev", "apache.org", "mozilla.org"),
    *("ffmpeg.org", "videolan.org", "microsoft.com", "apple.com", "anthropic.com"),
)
_PIRACY = re.compile(
    r"\b(crack(s|ed|z)?|(?<!ssh )keygens?|warez|nulled|pirated|(the)?pirate ?bay|1337x|kmspico"
    r"|serial ?keys?|pre ?activated|license key generator)\b"
)
_EXECUTABLE_TYPES = ("x-msdownload", "x-msdos-program", "x-dosexec", "portable-executable", "x-msi")


def vet(crawler: Crawler, scored: Scored) -> tuple[list[FoundLink], list[DroppedLink]]:
    """Requests are spent only on the hits that stand to be shown."""
    dropped: list[DroppedLink] = []
    waiting: dict[tuple[str, str], tuple[SearchHit, float]] = {}
    hopeful = []
    for hit, relevance in scored:
        try:
            hopeful.append((relevance * rating_of(crawler, hit).score, hit, relevance))
        except Refused as error:
            dropped.append(DroppedLink(hit.url, str(error)))
    hopeful.sort(key=lambda entry: _order(entry[0], entry[1].kind, entry[1].url), reverse=True)
    for _, hit, relevance in hopeful:
        waiting.setdefault(_identity(hit), (hit, relevance))
    queue = list(waiting.values())
    kept: dict[tuple[str, str], FoundLink] = {}
    while queue and (room := crawler.criteria.max_results - len(kept)) > 0:
        batch, queue = queue[:room], queue[room:]
        if visits := len([hit for hit, _ in batch if not _is_listing(hit)]):
            crawler.progress(SearchStep("check", f"Checking {counted(visits, 'link')}"))
        for identity, outcome in in_parallel(partial(_examine, crawler), batch):
            if isinstance(outcome, DroppedLink):
                dropped.append(outcome)
            else:
                kept.setdefault(identity, outcome)
    ranked = sorted(kept.values(), key=lambda c: _order(c.confidence, c.kind, c.url), reverse=True)
    return ranked, dropped


def rating_of(crawler: Crawler, hit: SearchHit, head: WebResponse | None = None) -> SafetyRating:
    """Raises Refused for a link that is dropped. Makes no request."""
    crawler.web.guard.check(hit.url)
    rating = judge(hit, parse_domains(crawler.settings.find_trusted_domains), head)
    if rating.fault:
        raise Refused(rating.fault)
    return rating


def _examine(
    crawler: Crawler, entry: tuple[SearchHit, float]
) -> tuple[tuple[str, str], FoundLink | DroppedLink]:
    hit, relevance = entry
    types = crawler.criteria.file_types
    try:
        head, doubt = _probe(crawler, hit)
        if types and hit.kind != "file":
            if not (head and has_type(served_name(head), types)):
                raise Refused(f"not a file of type {' or '.join(types)}")
            hit = hit.replace(kind="file")
        hit = hit.replace(checksum=hit.checksum or _published_checksum(crawler.web, hit))
        rating = rating_of(crawler, hit, head)
    except Refused as error:
        return _identity(hit), DroppedLink(hit.url, str(error))
    candidate = FoundLink(
        title=one_line(_title(hit), 200),
        url=hit.url,
        kind=hit.kind,
        confidence=round(relevance * rating.score, 3),
        safety=rating.score,
        safety_reasons=(*rating.reasons, *([f"not checked: {doubt}"] if doubt else [])),
        description=one_line(hit.about, 300),
        checksum=hit.checksum,
        size=head.size if head and hit.kind == "file" else None,
        found_on=hit.found_on,
        # `add` would take a folder here named owner/repo for the repository.
        source=f"github:{hit.source}" if os.path.exists(hit.source) else hit.source,
        skill=hit.skill,
    )
    return _identity(hit.replace(url=head.url) if head else hit), candidate


def _probe(crawler: Crawler, hit: SearchHit) -> tuple[WebResponse | None, str]:
    """The answer to a HEAD, or why there is none. A link that cannot be checked is still shown."""
    if _is_listing(hit):
        return None, ""
    url = parse_url(hit.url)
    try:
        if not crawler.web.guard.is_exempt(url):
            # Even with no request left to spend, a private address is not offered.
            within(crawler.settings.find_timeout_s, lambda: public_addresses(url))
        # Neither a git server nor a site with a skill index need answer at that address.
        if hit.source.endswith(".git") or (hit.publisher and url.path == "/"):
            return None, ""
        head = crawler.web.fetch("head", hit.url)
    except Refused:
        raise
    except (WebError, TimeoutError) as error:
        return None, str(error) or "the name lookup timed out"
    if head.status in (404, 410):
        raise Refused(f"it answered {head.status}")
    if head.status in (405, 501):
        return None, "the server does not take HEAD requests"
    return (head, "") if head.status == 200 else (None, f"it answered {head.status}")


def _is_listing(hit: SearchHit) -> bool:
    """A repository at a known forge or a catalogue's entry, where a HEAD would add nothing."""
    is_known = host_of(parse_url(hit.url)) in (*FORGES, "raw.githubusercontent.com", "skills.sh")
    return is_known and hit.kind == "skill" and hit.source != hit.url


def _published_checksum(web: Web, hit: SearchHit) -> str:
    for address in hit.checksum_files:
        with suppress(WebError):
            response = web.fetch("checksums", address)
            text = response.text() if response.status == 200 else ""
            if digest := checksums.digests_by_name(text).get(file_name(hit.url)):
                return digest
            if checksums.is_sidecar(address, hit.url) and (digest := checksums.only_digest(text)):
                return digest
    return ""


def _title(hit: SearchHit) -> str:
    name = file_name(hit.url)
    is_vague = " " not in hit.title or hit.title.lower().startswith(("download", "click"))
    if is_vague and hit.kind != "page" and not hit.skill and name != "SKILL.md":
        return name if "." in name else hit.title or name or hit.url
    return hit.title or hit.url


def _identity(hit: SearchHit) -> tuple[str, str]:
    url = parse_url(hit.url)
    if hit.skill:
        return hit.source.lower(), hit.skill
    if hit.checksum:  # the same file, on a mirror or under another folder
        return file_name(hit.url), hit.checksum
    query = [pair for pair in url.params.multi_items() if not pair[0].startswith("utm_")]
    return f"{host_of(url).removeprefix('www.')}:{url.port}{url.path.rstrip('/')}", str(query)


def _order(confidence: float, kind: str, url: str) -> tuple[float, tuple[int, ...]]:
    """Among equals, the newest version."""
    return round(confidence, 3), version_of(url) if kind == "file" else ()


class SafetyRating(Record):
    score: float
    reasons: tuple[str, ...]
    fault: str = ""  # why the link is dropped


def judge(
    hit: SearchHit, trusted: tuple[str, ...], head: WebResponse | None = None
) -> SafetyRating:
    """With `head`, every address on the way to the file is judged, and the weakest counts."""
    chain = [hit.url, *((*head.via, head.url) if head else ())]
    hosts = [host_of(parse_url(address)) for address in chain]
    is_trusted = all(is_under(host, (*TRUSTED_DOMAINS, *trusted)) for host in hosts)
    is_https = all(address.startswith("https:") for address in chain)
    changes = _score_changes(hit, head, is_https=is_https, is_trusted=is_trusted)
    score = round(min(1.0, START + sum(changes.values())), 2)
    reasons = tuple(f"{reason} ({change:+g})" for reason, change in changes.items())
    fault = next(filter(None, map(fault_of_host, hosts)), "") or _piracy(hit, chain)
    if not fault and not is_trusted and _is_executable(chain, head):
        fault = "an executable from a host that is not trusted (see --trust)"
    if not fault and score < FLOOR:
        fault = f"safety {score:g} is under {FLOOR}: {', '.join(reasons)}"
    return SafetyRating(score, reasons, fault)


def _score_changes(
    hit: SearchHit, head: WebResponse | None, *, is_https: bool, is_trusted: bool
) -> dict[str, float]:
    changes = {"HTTPS": 0.1} if is_https else {"plain HTTP": -0.2}
    if is_trusted:
        changes["trusted domain"] = 0.2
    if hit.checksum or hit.mentions_checksum:
        changes["checksum mentioned"] = 0.15
    if head and hit.kind != "page" and contradicts(served_name(head), head.content_type):
        changes[f"content type {head.content_type} does not match"] = -0.3
    return changes


def served_name(head: WebResponse) -> str:
    """The name that the server gives, else the last one in the chain that has an extension."""
    names = [head.filename, *map(file_name, reversed((*head.via, head.url)))]
    is_page = has_type(names[1], ("html", "htm", "php"))  # as when a dead link leads to a notice
    return next((name for name in (names[:1] + names[2:] if is_page else names) if "." in name), "")


def _piracy(hit: SearchHit, chain: list[str]) -> str:
    text = unquote(" ".join([hit.title, hit.about, *chain])).lower()
    signal = _PIRACY.search(re.sub(r"[\W_]+", " ", text))
    return f"'{signal[0]}' is a sign of piracy" if signal else ""


def _is_executable(chain: list[str], head: WebResponse | None) -> bool:
    names = [*map(file_name, chain), head.filename if head else ""]
    is_served_as_one = head is not None and head.content_type.endswith(_EXECUTABLE_TYPES)
    return is_served_as_one or any(has_type(name, EXECUTABLES) for name in names)
