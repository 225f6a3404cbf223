"""Every request of a search: checked, counted, spaced out, and never made twice."""

import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

import httpx2
from protego import Protego

from skill_router.core.settings import Settings
from skill_router.remote.net.addresses import Guard, Outage, Refused, WebError, host_of
from skill_router.remote.net.download import follow, redirect_target
from skill_router.remote.net.exchange import ROBOT_NAME, Outgoing, WebResponse, exchange
from skill_router.tools.find.checksums import is_checksum_file
from skill_router.tools.find.links import refuse_middleman
from skill_router.tools.find.results import ConsultedSource

_NOUNS = {
    "searches": "searches",
    "fetches": "page fetches",
    "gets": "GET requests",
    "heads": "HEAD requests",
    "turns": "model turns",
    "run_bytes": "bytes",
}
_COSTS = {"search": ("searches",), "page": ("fetches", "gets"), "head": ("heads",)}
_MAX_TIMEOUT_S = 86_400

Item = TypeVar("Item")
Result = TypeVar("Result")


class OverBudget(WebError):
    pass


class SearchBudget:
    """Each resource is limited by the setting `find_max_` + its name."""

    def __init__(self, settings: Settings) -> None:
        self.limits = {name: int(getattr(settings, f"find_max_{name}")) for name in _NOUNS}
        self.exhausted: set[str] = set()
        self._spent: Counter[str] = Counter()
        self._lock = threading.Lock()

    def left(self, resource: str) -> int:
        return self.limits[resource] - self._spent[resource]

    def require(self, resource: str) -> None:
        if self.left(resource) <= 0:
            self.exhausted.add(f"find_max_{resource}")
            raise OverBudget(f"the budget of {self.limits[resource]:,} {_NOUNS[resource]} is spent")

    def spend(self, *resources: str) -> None:
        """Spend one of each, or none of any."""
        with self._lock:
            for resource in resources:
                self.require(resource)
            self._spent.update(resources)

    def take_bytes(self, wanted: int) -> int:
        """Spend up to that many bytes, and return how many may be kept."""
        with self._lock:
            granted = min(wanted, self.left("run_bytes"))
            self._spent["run_bytes"] += granted
        if granted < wanted:
            self.exhausted.add("find_max_run_bytes")
        return granted


class Redirected(Refused):
    """Refused for where it leads."""


class Web:
    def __init__(self, settings: Settings, guard: Guard) -> None:
        self.guard = guard
        self.budget = SearchBudget(settings)
        self.sources: dict[tuple[str, str], ConsultedSource] = {}
        self._settings = settings
        self._slots = threading.Semaphore(settings.find_concurrency)
        self._lock = threading.Lock()
        self._done: dict[tuple[str, str], Future[Any]] = {}
        self._last_start: dict[str, float] = {}
        self._crawl_delays: dict[str, float] = {}

    def fetch(self, kind: str, address: str, headers: dict[str, str] | None = None) -> WebResponse:
        """Return any response but a redirect, or raise WebError. Either way, note the source.

        `kind` is as in `ConsultedSource`. Only a search has `headers`, which may carry a key.
        """
        try:
            if headers is None:
                response = follow(address, partial(self._ask, kind))
            else:
                url = httpx2.URL(address)
                outgoing = Outgoing("GET", url, headers, is_exempt=True, reads_binary=True)
                response = self._request(kind, outgoing)
                if response.location:  # to an address like any other, which gets no key
                    response = follow(redirect_target(response), partial(self._ask, "service"))
        except WebError as error:
            self.sources[kind, address] = ConsultedSource(kind, address, 0, str(error))
            raise
        note = "cut at the size limit" if response.is_cut else ""
        self.sources[kind, address] = ConsultedSource(kind, address, response.status, note)
        return response

    def robots(self, url: httpx2.URL) -> Protego:
        address = str(url.join("/robots.txt"))

        def read() -> Protego:
            try:
                response = self.fetch("robots", address)
            except Redirected as error:
                raise WebError(f"its robots.txt cannot be read: {error}") from None
            # As in RFC 9309: no file allows everything, but a failing server allows nothing.
            if response.is_outage:
                raise Outage(f"its robots.txt answered {response.status}")
            rules = Protego.parse(response.text() if response.status == 200 else "")
            self._crawl_delays[host_of(url)] = rules.crawl_delay(ROBOT_NAME) or 0
            return rules

        return self._once(("rules", address), read)

    def unzipped(self, response: WebResponse) -> bytes:
        """Return the body. A sitemap may be a gzip file, which counts at its full size."""
        if not response.body.startswith(b"\x1f\x8b"):
            return response.body
        try:
            unzipper = zlib.decompressobj(wbits=31)
            body = unzipper.decompress(response.body, self._settings.find_max_fetch_bytes)
        except zlib.error:
            return b""
        return body[: self.budget.take_bytes(len(body))]

    def _ask(self, kind: str, address: str, via: tuple[str, ...]) -> WebResponse:
        """Make one request, if the guard and robots.txt allow it."""
        try:
            url = self.guard.check(address)
            refuse_middleman(host_of(url))
        except Refused as error:
            if via:
                raise Redirected(f"it redirects, and {error}") from None
            raise
        obeys_robots = kind not in ("robots", "service")
        if obeys_robots and not self.robots(url).can_fetch(str(url), ROBOT_NAME):
            raise WebError("robots.txt disallows it")
        method = "GET"
        if kind == "head":
            # A page that was read has already said all that a HEAD would.
            earlier = self._done.get(("GET", str(url)))
            if earlier is None or earlier.exception() is not None:
                method = "HEAD"
        reads_binary = kind != "page" or is_checksum_file(address)
        outgoing = Outgoing(method, url, {}, self.guard.is_exempt(url), reads_binary)
        return self._request("redirect" if via and kind == "page" else kind, outgoing)

    def _request(self, kind: str, outgoing: Outgoing) -> WebResponse:
        def send() -> WebResponse:
            if outgoing.method == "GET":
                self.budget.require("run_bytes")
            self.budget.spend(*_COSTS.get(kind, ("gets",)))
            with self._slots:
                self._wait_for_turn(host_of(outgoing.url))
                timeout_s = min(self._settings.find_timeout_s, _MAX_TIMEOUT_S)
                limit = self._settings.find_max_fetch_bytes
                return exchange(outgoing, timeout_s, limit, self.budget.take_bytes)

        return self._once((outgoing.method, str(outgoing.url)), send)

    def _wait_for_turn(self, host: str) -> None:
        asked = self._crawl_delays.get(host, 0)
        if asked > self._settings.find_timeout_s:
            raise WebError(f"robots.txt asks for {asked:g} s between requests, too long to wait")
        delay = max(self._settings.find_domain_delay_s, asked)
        with self._lock:
            now = time.monotonic()
            start = now
            if host in self._last_start:
                start = max(now, self._last_start[host] + delay)
            self._last_start[host] = start
        time.sleep(start - now)

    def _once(self, key: tuple[str, str], work: Callable[[], Result]) -> Result:
        """Do the work once. A second caller, on any thread, gets the same result or error."""
        mine: Future[Result] = Future()
        with self._lock:
            shared: Future[Result] = self._done.setdefault(key, mine)
        if shared is mine:
            _fulfil(mine, work)
        return shared.result()


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map on daemon threads, so that Ctrl-C waits for no server. `Web` limits how many send."""
    jobs: list[Future[Result]] = []
    for item in items:
        jobs.append(Future())
        threading.Thread(target=_fulfil, args=(jobs[-1], work, item), daemon=True).start()
    return [job.result() for job in jobs]


def _fulfil(future: Future[Result], work: Callable[..., Result], *arguments: object) -> None:
    try:
        future.set_result(work(*arguments))
    except BaseException as error:
        future.set_exception(error)
