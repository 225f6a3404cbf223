"""What is wanted, the hits (addresses) that have turned up, and how well the two agree."""

import math
import re
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote

import httpx2

from skill_router.base.record import Record
from skill_router.core.text.words import content_stems, split_words, word_set
from skill_router.remote.net.addresses import host_of, is_under, parse_url
from skill_router.tools.find.links import ARCHIVES, DOWNLOADS, add_source, file_name, has_type

# Said of any download, so they tell none from another.
_GENERIC = frozenset(
    content_stems("latest newest current official download release skill find get file help")
)
_DOWNLOAD_WORDS = frozenset(
    content_stems("download release skill dist files latest stable install get")
)
_PAGE_NAMES = frozenset(content_stems("index html htm php en"))
_UNFINISHED = re.compile(r"(?<![a-z])(alpha|beta|rc|nightly|daily|snapshot|preview)(?![a-z])")
# The makers of the hosts and of the large platforms, as their accounts on GitHub are named.
KNOWN_PUBLISHERS = word_set(
    """anthropics openai google google-gemini github microsoft aws awslabs cloudflare hashicorp
    huggingface vercel vercel-labs"""
)
_DIGITS_OF_FULL_USE = 5  # 100,000 installs

Sites = tuple[httpx2.URL, ...]


class SearchCriteria(Record):
    query: str
    sites: Sites
    file_types: tuple[str, ...]
    max_results: int


class SearchHit(Record):
    """An address that a search or a page offered. Nothing about it has been checked."""

    url: str
    title: str
    found_on: str = ""
    about: str = ""
    context: str = ""  # the title of the page that links to it
    service_rank: float = 0.0  # 0 to 1, by a search service's order; 0 for a link on a page
    kind: str = "page"  # as FoundLink.kind
    source: str = ""
    skill: str = ""
    checksum: str = ""
    checksum_files: tuple[str, ...] = ()
    mentions_checksum: bool = False
    publisher: str = ""  # of a skill in a catalogue: its account or domain, in lower case
    installs: int = 0
    popularity: float = 0.0  # 0 to 1
    relevance: float = 0.0  # 0 to 1, once the hit has been chosen


def classified(hit: SearchHit, criteria: SearchCriteria) -> SearchHit:
    """Return the hit with its kind: "page" unless it is the sort of download that is wanted."""
    name = file_name(hit.url)
    if criteria.file_types:
        kind = "file" if has_type(name, criteria.file_types) else "page"
        return hit.replace(kind=kind, source="", skill="")
    if hit.kind == "skill":
        return hit
    source = add_source(hit.url)
    # A named site may offer any file, and most pages link to some repository.
    is_expected = not criteria.sites and (hit.service_rank > 0 or has_type(name, ARCHIVES))
    said = f"{hit.url} {hit.title} {hit.about} {hit.context} {criteria.query}".lower()
    if source and (is_expected or "skill" in said):
        return hit.replace(kind="skill", source=source)
    if criteria.sites and has_type(name, DOWNLOADS):
        return hit.replace(kind="file")
    return hit


def keywords(query: str) -> list[str]:
    words = dict.fromkeys(split_words(query))
    return [word for word in words if set(content_stems(word)) - _GENERIC]


def coverage(hit: SearchHit, query: str) -> float:
    """Return the share of the query's words that the hit has. Words around it count for less."""
    wanted = set(content_stems(query)) - _GENERIC
    if not wanted:
        return 1.0
    own = set(content_stems(f"{hit.title} {_path(hit)}"))
    nearby = set(content_stems(f"{hit.about} {hit.context} {host_of(parse_url(hit.url))}"))
    found = 0.0
    for stem in wanted:
        if _has(own, stem):
            found += 1
        elif _has(nearby, stem):
            found += 0.6
    return found / len(wanted)


def relevance(hit: SearchHit, query: str) -> float:
    """Return how well the hit fits: an order for a person to choose from, not a probability."""
    fit = coverage(hit, query)
    if hit.publisher:
        # Use outweighs the service's order, and a word or so of a long query. It counts for less
        # the worse the skill fits, so that a popular skill does not answer every query.
        weighted = hit.popularity * (0.4 + 0.6 * fit)
        return 0.1 + 0.5 * fit + 0.38 * weighted + 0.02 * hit.service_rank
    score = 0.2 + 0.6 * fit + 0.2 * hit.service_rank
    unfinished = _UNFINISHED.search(_path(hit).lower())
    if hit.kind == "file" and unfinished and unfinished[0] not in query.lower():
        score *= 0.8
    return score


@lru_cache(maxsize=1 << 15)  # the crawl sorts the same sitemap before each batch
def page_priority(hit: SearchHit, query: str) -> float:
    """Return how likely a page is to link to what is wanted; 0 if nothing suggests it."""
    own = set(content_stems(f"{hit.title} {_path(hit)}")) - _PAGE_NAMES
    asked = set(content_stems(query))
    wanted = asked - _GENERIC - set(content_stems(parse_url(hit.url).host))
    matched = len([stem for stem in wanted if _has(own, stem)]) / max(1, len(wanted))
    bonus = 0.7 if own & _DOWNLOAD_WORDS else 0.0
    # /download must beat a thousand posts that mention the product among other words.
    stray = len([stem for stem in own - asked - _DOWNLOAD_WORDS if not stem[0].isdigit()])
    return (matched + bonus) / (1 + stray / 2) + hit.service_rank


def version_of(url: str) -> tuple[int, ...]:
    """Return the highest version number in the address's path."""
    highest: tuple[int, ...] = ()
    for version in re.findall(r"\d{1,9}(?:\.\d{1,9})+", parse_url(url).path):
        highest = max(highest, tuple(map(int, version.split("."))))
    return highest


def is_on(url: str, sites: Sites) -> bool:
    domains = [host_of(site).removeprefix("www.") for site in sites]
    return is_under(host_of(parse_url(url)), domains)


def _path(hit: SearchHit) -> str:
    return unquote(parse_url(hit.url).path)


def _has(stems: set[str], wanted: str) -> bool:
    """Match a stem: 24.04 also matches 24.04.1 and v24.04, and postgres matches postgresql."""
    if wanted in stems:
        return True
    if wanted[0].isdigit():
        return any(f"{stem.removeprefix('v')}.".startswith(f"{wanted}.") for stem in stems)
    return len(wanted) >= 5 and any(stem.startswith(wanted) for stem in stems)


def _use_of(installs: int) -> float:
    """Return a score from 0 to 1, in which each tenfold rise in installs counts the same."""
    return min(1.0, math.log10(max(1, installs)) / _DIGITS_OF_FULL_USE)


def with_popularity(hits: list[SearchHit], query: str) -> list[SearchHit]:
    """Return one search's results, scored mostly by their own use and partly by their publisher.

    A publisher counts in full if it is a known one or the query names it, as "stripe webhooks"
    does. Otherwise it counts by the use of its other skills among the results.
    """
    installs: Counter[str] = Counter()
    for hit in hits:
        installs[hit.publisher] += hit.installs
    known = KNOWN_PUBLISHERS.union(keywords(query))
    scored = []
    for hit in hits:
        others = installs[hit.publisher] - hit.installs
        reputation = 1.0 if hit.publisher in known else _use_of(others)
        scored.append(hit.replace(popularity=0.75 * _use_of(hit.installs) + 0.25 * reputation))
    return scored
