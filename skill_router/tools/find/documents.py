"""Hits out of what sites publish: pages, sitemaps, feeds and skill indexes."""

import io
import re
from contextlib import suppress
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import iterparse
from selectolax.lexbor import LexborHTMLParser, LexborNode

from skill_router.base.record import Record
from skill_router.base.terminal import one_line
from skill_router.remote.net.addresses import absolute
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.find import checksums
from skill_router.tools.find.hits import SearchHit
from skill_router.tools.find.links import add_source, file_name, is_skill_option
from skill_router.tools.find.site_index import NotAnIndex, parse_index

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
        links = []
        for address in re.findall(r"https?://[^\s<>\"'`)\]]+", text)[:_MAX_LINKS]:
            links.append(SearchHit(absolute(response.url, address.rstrip(".,;")), ""))
        return _with_links(ParsedPage(response.url, text=text), links)

    tree = LexborHTMLParser("<".join(text.split("<", _MAX_TAGS)[:_MAX_TAGS]))
    bases = _addresses(response.url, tree.css("base[href]"))
    base = bases[0] if bases else response.url
    title_node = tree.css_first("title")
    title = one_line(title_node.text(), 200) if title_node else ""
    feeds = _addresses(base, tree.css(_FEEDS))
    tree.strip_tags(["script", "style", "template", "svg"])
    links = []
    for anchor in tree.css("a[href]")[:_MAX_LINKS]:
        href = anchor.attributes.get("href") or ""
        label = one_line(anchor.text(separator=" "), 200)
        digest = checksums.only_digest(href.partition("#sha256=")[2]) or _digest_beside(anchor)
        links.append(SearchHit(absolute(base, href), label, checksum=digest))
    for block in tree.css(_BLOCKS):
        block.insert_before("\n")
    text = tree.body.text(separator=" ") if tree.body else ""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    return _with_links(ParsedPage(response.url, title, "\n".join(lines), feeds=feeds), links)


def _addresses(base: str, nodes: list[LexborNode]) -> tuple[str, ...]:
    found = (absolute(base, node.attributes.get("href") or "") for node in nodes)
    return tuple(filter(None, found))


def _digest_beside(anchor: LexborNode) -> str:
    """Return the digest in the nearest enclosing row that holds no other link."""
    row = anchor.parent
    for _ in range(_MAX_ROW_DEPTH):
        if row is None:
            break
        # Counting children first keeps a listing of thousands of links from being quadratic.
        children = list(islice(row.iter(), _MAX_ROW_CHILDREN + 1))
        if len(children) > _MAX_ROW_CHILDREN or len(row.css("a[href]")) > 1:
            break
        text = row.text(separator=" ")
        digest = checksums.only_digest(text) if len(text) < 2000 else ""
        # Forty digits with no label are more likely a commit.
        if digest and (digest.startswith(("sha256", "sha512")) or checksums.is_mentioned(text)):
            return digest
        row = row.parent
    return ""


def _with_links(page: ParsedPage, links: list[SearchHit]) -> ParsedPage:
    """Return the page with one hit for each address, and what the page says of its checksum."""
    links = [link for link in links if link.url]
    checksum_files = [link.url for link in links if checksums.is_checksum_file(link.url)][:400]
    digests = checksums.digests_by_name(page.text)
    is_mentioned = bool(checksum_files) or checksums.is_mentioned(page.text)
    hits: dict[str, SearchHit] = {}
    for link in links:
        if link.url == page.url or (link.url in hits and hits[link.url].title):
            continue
        name = file_name(link.url)
        hits[link.url] = link.replace(
            found_on=page.url,
            context=page.title,
            checksum=digests.get(name) or link.checksum,
            checksum_files=checksums.files_for(link.url, checksum_files) if "." in name else (),
            mentions_checksum=is_mentioned,
        )
    return page.replace(hits=tuple(hits.values()))


def read_xml(url: str, body: bytes) -> ParsedPage:
    """Read a sitemap, a sitemap index, RSS or Atom. What precedes a fault or a cut is kept."""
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


def _entry_hits(document: str, entry: Element) -> list[SearchHit]:
    title = ""
    urls = []
    for child in entry:
        link = child.get("href") or child.get("url") or child.text
        if _tag(child) == "title":
            title += child.text or ""
        elif link and _tag(child) in ("loc", "link", "enclosure"):
            urls.append(absolute(document, link))
    return [SearchHit(url, one_line(title, 200), document) for url in urls if url]


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def read_skill_index(response: WebResponse) -> ParsedPage:
    """Read the skills that `add` would take. Raises UnknownIndexVersion."""
    try:
        skills = parse_index(response.url, response.body)
    except NotAnIndex:
        skills = []
    index = response.chain[0]
    hits = []
    faults = []
    for skill in skills:
        if skill.fault:
            faults.append(f"{index}: {one_line(skill.name, 80)} is left out: {skill.fault}.")
        elif is_skill_option(skill.name):
            hit = SearchHit(skill.url, skill.name, index, skill.description, kind="skill")
            # Given a checksum, `add` takes only the file that it covers.
            if skill.sha256 and not skill.files:
                hit = hit.replace(checksum=f"sha256:{skill.sha256}")
            if skill.files is None:
                # The index gives `add` the type and the digest, now and at each update.
                hits.append(hit.replace(source=index, skill=skill.name))
            else:
                hits.append(hit.replace(source=add_source(skill.url)))
    return ParsedPage(response.url, hits=tuple(hits), faults=tuple(faults))


def without_markup(text: str) -> str:
    return one_line(LexborHTMLParser(one_line(text, 2000)).text(), 300)
