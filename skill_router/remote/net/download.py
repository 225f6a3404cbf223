"""The one download: redirects are followed and counted here, and `exchange` caps each body."""

from collections.abc import Callable
from urllib.parse import urlsplit

import httpx2

from skill_router.remote.net.addresses import (
    Guard,
    Outage,
    Refused,
    WebError,
    absolute,
    origin_of,
    parse_url,
    public_addresses,
)
from skill_router.remote.net.exchange import Outgoing, WebResponse, exchange
from skill_router.remote.net.proxies import basic_login, proxy_for

TIMEOUT_S = 300
SILENCE_S = 30
MAX_REDIRECTS = 5

# From an address, and those that redirected to it, to its response. It may raise WebError.
Ask = Callable[[str, tuple[str, ...]], WebResponse]


class BadStatus(WebError):
    """The server works, and has nothing to give at that address."""


def follow(address: str, ask: Ask) -> WebResponse:
    """Return the first response that is not a redirect. `ask` checks each address."""
    via: tuple[str, ...] = ()
    while len(via) <= MAX_REDIRECTS:
        response = ask(address, via)
        if not response.location:
            return response.replace(via=via)
        via += (response.url,)
        address = redirect_target(response)
    raise WebError(f"it redirects more than {MAX_REDIRECTS} times")


def redirect_target(response: WebResponse) -> str:
    return absolute(response.url, response.location) or response.location


def download(address: str, limit: int, guard: Guard | None = None, typed: str = "") -> WebResponse:
    """Return a whole file of up to `limit` bytes, exactly as it was sent. Raises WebError.

    `guard` comes with an address that the user did not type, and applies to every request.
    `typed` is the user's own address, if that only named this one. It counts as a redirect.
    """
    start = parse_url(typed or address)
    login = {} if guard else basic_login("authorization", urlsplit(str(start)))

    def ask(address: str, via: tuple[str, ...]) -> WebResponse:
        previous = parse_url(via[-1]) if via else start
        url = redirected(previous, address)
        is_exempt = guard.is_exempt(guard.check(str(url))) if guard else goes_by_name(start, url)
        outgoing = Outgoing(
            method="GET",
            url=url.copy_with(userinfo=b""),
            headers=login if origin_of(url) == origin_of(start) else {},
            is_exempt=is_exempt,
            reads_binary=True,
            is_verbatim=True,
            silence_s=SILENCE_S,
        )
        return exchange(outgoing, TIMEOUT_S, limit)

    try:
        response = follow(address, ask)
    except (ConnectionError, httpx2.InvalidURL) as error:  # an unusable proxy or redirect
        raise WebError(str(error)) from None
    if response.status != 200:
        failure = Outage if response.is_outage else BadStatus
        raise failure(f"the server answered {response.status}")
    if response.is_cut:
        raise WebError(f"it is over the limit of {limit:,} bytes")
    return response


def redirected(url: httpx2.URL, location: str) -> httpx2.URL:
    target = parse_url(str(url.join(location)))
    if target.scheme not in ("https", url.scheme):
        raise Refused(f"it redirects from {url.scheme} to {target.scheme}")
    return target


def goes_by_name(typed: httpx2.URL, url: httpx2.URL) -> bool:
    """Tell whether a connection may skip the address check. Raises Refused for a private one."""
    if url.host == typed.host or _is_private(typed):
        return True
    if _is_private(url):
        raise Refused(f"it redirects to {url.host}, which is not a public address")
    # Many a proxy admits only names, and behind one no name may resolve.
    return proxy_for(urlsplit(str(url))) is not None


def _is_private(url: httpx2.URL) -> bool:
    try:
        public_addresses(Guard().check(str(url.copy_with(userinfo=b"", raw_path=b"/"))))
    except WebError as error:
        return isinstance(error, Refused)
    return False
