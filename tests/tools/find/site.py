"""A recording web site on loopback. It also plays the search services."""

import json
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from tests.support.llm_server import LoopbackServer, QuietHandler


@dataclass
class Page:
    body: bytes | str = b""
    type: str = "text/html"
    status: int = 200
    headers: dict = field(default_factory=dict)
    trickle_s: float = 0


@dataclass
class Visit:
    method: str
    path: str
    query: dict
    headers: dict
    time: float


def redirect(location):
    return Page(status=302, headers={"Location": location})


def links(*addresses, title="Downloads", text=""):
    anchors = "".join(f'<a href="{to}">{to.rpartition("/")[2]}</a>\n' for to in addresses)
    return f"<!doctype html><title>{title}</title><body>{anchors}{text}"


def sitemap(*addresses, entry="url"):
    entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


FILE = Page(b"\0" * 64, "application/octet-stream")


class Site(LoopbackServer):
    """`pages` maps a path to a Page, HTML, JSON data, or a function from a Visit to one."""

    def __init__(self):
        super().__init__(_Handler)
        self.pages = {}
        self.visits = []
        self.busy = self.busiest = 0
        self.lock = threading.Lock()

    def paths(self, method="GET"):
        return [visit.path for visit in self.visits if visit.method == method]


class _Handler(QuietHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        headers = {name.lower(): value for name, value in self.headers.items()}
        visit = Visit(self.command, url.path, query, headers, time.monotonic())
        site = self.server
        with site.lock:
            site.visits.append(visit)
            site.busy += 1
            site.busiest = max(site.busiest, site.busy)
        page = site.pages.get(url.path, Page(status=404))
        page = page(visit) if callable(page) else page
        with site.lock:
            site.busy -= 1
        if not isinstance(page, Page):
            page = Page(page) if isinstance(page, str) else Page(json.dumps(page), "text/json")
        body = page.body.encode() if isinstance(page.body, str) else page.body
        self.respond(page.status, body, {"Content-Type": page.type, **page.headers}, page.trickle_s)

    do_HEAD = do_GET
