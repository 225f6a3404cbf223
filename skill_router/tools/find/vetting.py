"""From hits to candidates: check each link, score how far it can be trusted, and keep the best."""

import os
import re
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from skill_router.base.attempt import within
from skill_router.base.record import Record
from skill_router.base.terminal import counted, one_line
from skill_router.core.text.words import word_set
from skill_router.remote.net import addresses
from skill_router.remote.net.addresses import Refused, WebError, host_of, parse_url
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.find import checksums, links
from skill_router.tools.find.crawler import Crawler
from skill_router.tools.find.hits import SearchHit, version_of
from skill_router.tools.find.links import file_name, has_type
from skill_router.tools.find.results import DroppedLink, FoundLink
from skill_router.tools.find.web import Web, in_parallel

START = 0.7
FLOOR = 0.3
TRUSTED_DOMAINS = word_set(
    """github.com githubusercontent.com gitlab.com codeberg.org skills.sh ubuntu.com debian.org
    fedoraproject.org archlinux.org kernel.org gnu.org python.org nodejs.org rust-lang.org go.dev
    apache.org mozilla.org ffmpeg.org videolan.org microsoft.com apple.com anthropic.com"""
)
_PIRACY = re.compile(
    r"\b(crack(s|ed|z)?|(?<!ssh )keygens?|warez|nulled|pirated|(the)?pirate ?bay|1337x|kmspico"
    r"|serial ?keys?|pre ?activated|license key generator)\b"
)
_EXECUTABLE_TYPES = ("x-msdownload", "x-msdos-program", "x-dosexec", "portable-executable", "x-msi")
_LISTING_HOSTS = (*addresses.FORGES, "raw.githubusercontent.com", "skills.sh")

Identity = tuple[str, str]  # the same for two links to one thing


class SafetyRating(Record):
    score: float
    reasons: tuple[str, ...]


def vet(crawler: Crawler, hits: list[SearchHit]) -> list[FoundLink]:
    """Return the best candidates. Requests are spent only on the hits that stand to be shown."""
    order = {}
    for hit in hits:
        try:
            order[hit] = _order(hit.relevance * rating_of(crawler, hit).score, hit)
        except Refused as error:
            crawler.dropped.append(DroppedLink(hit.url, str(error)))
    distinct: dict[Identity, SearchHit] = {}
    for hit in sorted(order, key=lambda hit: order[hit], reverse=True):
        distinct.setdefault(_identity(hit), hit)

    queue = list(distinct.values())
    kept: dict[Identity, FoundLink] = {}
    while queue and len(kept) < crawler.criteria.max_results:
        room = crawler.criteria.max_results - len(kept)
        batch = queue[:room]
        del queue[:room]
        visits = [hit for hit in batch if not _is_listing(hit)]
        if visits:
            crawler.report("check", f"Checking {counted(len(visits), 'link')}")
        for identity, link in in_parallel(partial(_examine, crawler), batch):
            if isinstance(link, DroppedLink):
                crawler.dropped.append(link)
            else:
                kept.setdefault(identity, link)
    return sorted(kept.values(), key=lambda link: _order(link.confidence, link), reverse=True)


def _examine(crawler: Crawler, hit: SearchHit) -> tuple[Identity, FoundLink | DroppedLink]:
    """Check a link on the network, and return what it leads to."""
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
    reasons = rating.reasons
    if doubt:
        reasons += (f"not checked: {doubt}",)
    candidate = FoundLink(
        title=one_line(_title(hit), 200),
        url=hit.url,
        kind=hit.kind,
        confidence=round(hit.relevance * rating.score, 3),
        safety=rating.score,
        safety_reasons=reasons,
        description=one_line(hit.about, 300),
        checksum=hit.checksum,
        size=head.size if head and hit.kind == "file" else None,
        found_on=hit.found_on,
        # `add` would take a folder here named owner/repo for the repository.
        source=f"github:{hit.source}" if os.path.exists(hit.source) else hit.source,
        skill=hit.skill,
    )
    if head:
        hit = hit.replace(url=head.url)
    return _identity(hit), candidate


def _probe(crawler: Crawler, hit: SearchHit) -> tuple[WebResponse | None, str]:
    """Return the answer to a HEAD, or why there is none. An unchecked link is still shown."""
    if _is_listing(hit):
        return None, ""
    url = parse_url(hit.url)
    try:
        if not crawler.web.guard.is_exempt(url):
            # Even with no request left to spend, a private address is not offered.
            within(crawler.settings.find_timeout_s, lambda: addresses.public_addresses(url))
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
    if head.status != 200:
        return None, f"it answered {head.status}"
    return head, ""


def _is_listing(hit: SearchHit) -> bool:
    """Tell a repository at a known forge or a catalogue's entry, where a HEAD would add nothing."""
    is_known = host_of(parse_url(hit.url)) in _LISTING_HOSTS
    return is_known and hit.kind == "skill" and hit.source != hit.url


def _published_checksum(web: Web, hit: SearchHit) -> str:
    for address in hit.checksum_files:
        with suppress(WebError):
            response = web.fetch("checksums", address)
            text = response.text() if response.status == 200 else ""
            digest = checksums.digests_by_name(text).get(file_name(hit.url))
            if not digest and checksums.is_sidecar(address, hit.url):
                digest = checksums.only_digest(text)
            if digest:
                return digest
    return ""


def _title(hit: SearchHit) -> str:
    name = file_name(hit.url)
    is_vague = " " not in hit.title or hit.title.lower().startswith(("download", "click"))
    if is_vague and hit.kind != "page" and not hit.skill and name != "SKILL.md":
        return name if "." in name else hit.title or name or hit.url
    return hit.title or hit.url


def _identity(hit: SearchHit) -> Identity:
    url = parse_url(hit.url)
    if hit.skill:
        return hit.source.lower(), hit.skill
    if hit.checksum:  # the same file, on a mirror or under another folder
        return file_name(hit.url), hit.checksum
    query = [pair for pair in url.params.multi_items() if not pair[0].startswith("utm_")]
    return f"{host_of(url).removeprefix('www.')}:{url.port}{url.path.rstrip('/')}", str(query)


def _order(confidence: float, link: SearchHit | FoundLink) -> tuple[float, tuple[int, ...]]:
    """Return a sort key that prefers, among equal files, the newest version."""
    return round(confidence, 3), version_of(link.url) if link.kind == "file" else ()


def rating_of(crawler: Crawler, hit: SearchHit, head: WebResponse | None = None) -> SafetyRating:
    """Judge a link by this search's settings. Makes no request."""
    crawler.web.guard.check(hit.url)
    return judge(hit, addresses.parse_domains(crawler.settings.find_trusted_domains), head)


def judge(hit: SearchHit, trusted: tuple[str, ...], head: WebResponse | None) -> SafetyRating:
    """Rate a link, or raise Refused if it is to be dropped.

    With `head`, every address on the way to the file is judged, and the weakest counts.
    """
    chain = [hit.url]
    if head:
        chain += head.chain
    is_trusted = True
    for address in chain:
        host = host_of(parse_url(address))
        links.refuse_middleman(host)
        is_trusted &= addresses.is_under(host, TRUSTED_DOMAINS.union(trusted))
    text = unquote(" ".join([hit.title, hit.about, *chain])).lower()
    if sign := _PIRACY.search(re.sub(r"[\W_]+", " ", text)):
        raise Refused(f"'{sign[0]}' is a sign of piracy")
    if not is_trusted and _is_executable(chain, head):
        raise Refused("an executable from a host that is not trusted (see --trust)")
    return _rating(hit, head, chain, is_trusted)


def _is_executable(chain: list[str], head: WebResponse | None) -> bool:
    names = [file_name(address) for address in chain]
    if head:
        if head.content_type.endswith(_EXECUTABLE_TYPES):
            return True
        names.append(head.filename)
    return any(has_type(name, links.EXECUTABLES) for name in names)


def _rating(
    hit: SearchHit, head: WebResponse | None, chain: list[str], is_trusted: bool
) -> SafetyRating:
    is_https = all(address.startswith("https:") for address in chain)
    changes = {"HTTPS": 0.1} if is_https else {"plain HTTP": -0.2}
    if is_trusted:
        changes["trusted domain"] = 0.2
    if hit.checksum or hit.mentions_checksum:
        changes["checksum mentioned"] = 0.15
    if head and hit.kind != "page" and links.contradicts(served_name(head), head.content_type):
        changes[f"content type {head.content_type} does not match"] = -0.3
    score = round(min(1.0, START + sum(changes.values())), 2)
    reasons = tuple(f"{reason} ({change:+g})" for reason, change in changes.items())
    if score < FLOOR:
        raise Refused(f"safety {score:g} is under {FLOOR}: {', '.join(reasons)}")
    return SafetyRating(score, reasons)


def served_name(head: WebResponse) -> str:
    """Return the name that the server gives, else the last in the chain that has an extension."""
    names = [file_name(address) for address in reversed(head.chain)]
    if has_type(names[0], ("html", "htm", "php")):  # as when a dead link leads to a notice
        del names[0]
    for name in [head.filename, *names]:
        if "." in name:
            return name
    return ""
