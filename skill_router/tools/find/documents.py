"""Hits out of what sites publish: pages, sitemaps, feeds and skill indexes."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import iterparse
from selectolax.lexbor import LexborHTMLParser, LexborNode

from skill_router.base.record import Record
from skill_router.base.terminal import one_line
from skill_router.remote.net.addresses import absolute
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.find import checksums
from skill_router.tools.find.hits import SearchHit
from skill_router.tools.find.links import add_source, file_name, skill_option
from skill_router.tools.find.site_index import NotAnIndex, PublishedSkill, parse_index

_MAX_LINKS = 5000
_MAX_TAGS = 40_000  # parsing HTML takes time quadratic in its depth
_MAX_ROW_DEPTH = 3
_MAX_ROW_CHILDREN = 40
_FEEDS = 'link[type="application/rss+xml"], link[type="application/atom+xml"]'
_BLOCKS = "p, div, li, tr, br, pre, dt, h1, h2, h3, h4, h5, h6"


class ParsedPage(Record):
    url: str
    title: str = ""
    text: str = ""
    hits: tuple[SearchHit, ...] = ()
    feeds: tuple[str, ...] = ()
    sitemaps: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()  # entries of a skill index that cannot be used


def read_page(response: WebResponse) -> ParsedPage:
    if response.content_type.endswith(("/xml", "rss+xml", "atom+xml")):
        return read_xml(response.url, response.body)
    text = response.text()
    if "html" not in response.content_type and not text.lstrip().startswith("<"):
        found = re.findall(r"https?://[^\s<>\"'`)\]]+", text)[:_MAX_LINKS]
        links = [(absolute(response.url, link.rstrip(".,;")), "", "") for link in found]
        return ParsedPage(response.url, "", text, _hits(response.url, "", text, links))
    tree = LexborHTMLParser("<".join(text.split("<", _MAX_TAGS)[:_MAX_TAGS]))
    base = next(iter(_addresses(response.url, tree.css("base[href]"))), response.url)
    title = one_line("".join(node.text() for node in tree.css("title")[:1]), 200)
    feeds = _addresses(base, tree.css(_FEEDS))
    tree.strip_tags(["script", "style", "template", "svg"])
    links = [_link(base, anchor) for anchor in tree.css("a[href]")[:_MAX_LINKS]]
    for block in tree.css(_BLOCKS):
        block.insert_before("\n")
    lines = (tree.body.text(separator=" ") if tree.body else "").splitlines()
    text = "\n".join(" ".join(line.split()) for line in lines if line.strip())
    return ParsedPage(response.url, title, text, _hits(response.url, title, text, links), feeds)


def read_xml(url: str, body: bytes) -> ParsedPage:
    """A sitemap, a sitemap index, RSS or Atom. What precedes a fault or a cut is kept."""
    hits: list[SearchHit] = []
    sitemaps: list[str] = []
    with suppress(ParseError, ValueError, LookupError):  # defusedxml's refusals are ValueErrors
        for _event, element in iterparse(io.BytesIO(body.lstrip())):
            if _tag(element) in ("url", "item", "entry"):
                hits += _entry_hits(url, element)
            elif _tag(element) == "sitemap":
                sitemaps += [hit.url for hit in _entry_hits(url, element)]
            if len(hits) + len(sitemaps) >= _MAX_LINKS:
                break
    return ParsedPage(url, hits=tuple(hits), sitemaps=tuple(sitemaps))


def read_skill_index(response: WebResponse) -> ParsedPage:
    """The skills that `add` would take. Raises UnknownIndexVersion."""
    try:
        skills = parse_index(response.url, response.body)
    except NotAnIndex:
        skills = []
    asked = (*response.via, response.url)[0]
    hits, faults = [], []
    for skill in skills:
        if skill.fault:
            faults.append(f"{asked}: {one_line(skill.name, 80)} is left out: {skill.fault}.")
        elif skill_option(skill.name):
            hits.append(_indexed_hit(skill, asked))
    return ParsedPage(response.url, hits=tuple(hits), faults=tuple(faults))


def _indexed_hit(skill: PublishedSkill, index: str) -> SearchHit:
    # Given a checksum, `add` takes only the file that it covers.
    checksum = f"sha256:{skill.sha256}" if skill.sha256 and not skill.files else ""
    hit = SearchHit(
        skill.url, skill.name, index, skill.description, kind="skill", checksum=checksum
    )
    if skill.files is not None:
        return hit.replace(source=add_source(skill.url))
    # By way of the index, which gives `add` the type and the digest now and at each update.
    return hit.replace(source=index, skill=skill.name)


def without_markup(text: str) -> str:
    return one_line(LexborHTMLParser(one_line(text, 2000)).text(), 300)


def _addresses(base: str, nodes: list[LexborNode]) -> tuple[str, ...]:
    found = (absolute(base, node.attributes.get("href") or "") for node in nodes)
    return tuple(filter(None, found))


def _link(base: str, anchor: LexborNode) -> tuple[str, str, str]:
    """Its address, its text, and the digest in its fragment or beside it."""
    href = anchor.attributes.get("href") or ""
    digest = checksums.only_digest(href.partition("#sha256=")[2]) or _digest_beside(anchor)
    return absolute(base, href), one_line(anchor.text(separator=" "), 200), digest


def _digest_beside(anchor: LexborNode) -> str:
    """From the nearest enclosing row that holds no other link."""
    row = anchor.parent
    for _ in range(_MAX_ROW_DEPTH):
        # Counting children first keeps a listing of thousands of links from being quadratic.
        if row is None or any(at == _MAX_ROW_CHILDREN for at, _ in enumerate(row.iter())):
            break
        if len(row.css("a[href]")) > 1:
            break
        text = row.text(separator=" ")
        digest = checksums.only_digest(text) if len(text) < 2000 else ""
        # Forty digits with no label are more likely a commit.
        if digest and (digest.startswith(("sha256", "sha512")) or checksums.is_mentioned(text)):
            return digest
        row = row.parent
    return ""


def _hits(
    page: str, title: str, text: str, links: list[tuple[str, str, str]]
) -> tuple[SearchHit, ...]:
    checksum_files = [url for url, _, _ in links if url and checksums.is_checksum_file(url)][:400]
    digests = checksums.digests_by_name(text)
    is_mentioned = bool(checksum_files) or checksums.is_mentioned(text)
    hits: dict[str, SearchHit] = {}
    for url, label, digest in links:
        if url and url != page and not (url in hits and hits[url].title):
            name = file_name(url)
            hits[url] = SearchHit(
                url=url,
                title=label,
                found_on=page,
                context=title,
                checksum=digests.get(name) or digest,
                checksum_files=checksums.files_for(url, checksum_files) if "." in name else (),
                mentions_checksum=is_mentioned,
            )
    return tuple(hits.values())


def _entry_hits(document: str, entry: Element) -> list[SearchHit]:
    title = "".join(child.text or "" for child in entry if _tag(child) == "title")
    links = [
        child.get("href") or child.get("url") or child.text
        for child in entry
        if _tag(child) in ("loc", "link", "enclosure")
    ]
    urls = [absolute(document, link) for link in links if link]
    return [SearchHit(url, one_line(title, 200), document) for url in urls if url]


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
