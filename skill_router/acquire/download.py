"""One file over HTTP, within a size and a time limit."""

from __future__ import annotations

import time
from urllib.parse import urlsplit

import httpx2

from skill_router.acquire.source import InstallSource
from skill_router.base.errors import RouterError
from skill_router.net.addresses import (
    Guard,
    Refused,
    WebError,
    origin_of,
    parse_url,
    public_addresses,
)
from skill_router.net.exchange import Outgoing, opened
from skill_router.net.proxies import basic_login, proxy_for

TIMEOUT_S = 300
SILENCE_S = 30
MAX_REDIRECTS = 5


def download(source: InstallSource, limit: int, guard: Guard | None = None) -> bytes:
    """`guard` comes with an address that the user did not type, and applies to every request."""
    try:
        return _follow(source.address, limit, guard)
    except (WebError, httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        cause = source.scrub(str(error)) or type(error).__name__
        remedy = "Check the address, or download it yourself and add the file."
        raise RouterError(f"{source.location}: was not downloaded ({cause}). {remedy}") from None


def _follow(address: str, limit: int, guard: Guard | None) -> bytes:
    start = url = parse_url(address)
    login = {} if guard else basic_login("authorization", urlsplit(str(url)))
    for _ in range(MAX_REDIRECTS + 1):
        # The bytes are taken as sent, so that a checksum matches and nothing inflates unseen.
        headers = {"accept-encoding": "identity"}
        headers |= login if origin_of(url) == origin_of(start) else {}
        is_exempt = guard.is_exempt(guard.check(str(url))) if guard else goes_by_name(start, url)
        outgoing = Outgoing("GET", url.copy_with(userinfo=b""), headers, is_exempt, True)
        with opened(outgoing, time.monotonic() + SILENCE_S) as response:
            if not response.has_redirect_location:
                return _body(response, limit)
        url = redirected(url, response.headers["location"])
    raise WebError(f"it redirects more than {MAX_REDIRECTS} times")


def redirected(url: httpx2.URL, location: str) -> httpx2.URL:
    target = parse_url(str(url.join(location)))
    if target.scheme not in ("https", url.scheme):
        raise Refused(f"it redirects from {url.scheme} to {target.scheme}")
    return target


def goes_by_name(typed: httpx2.URL, url: httpx2.URL) -> bool:
    """False if the connection must go to a checked address. Raises Refused for a private one."""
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


def _body(response: httpx2.Response, limit: int) -> bytes:
    if response.status_code != 200:
        raise WebError(f"the server answered {response.status_code}")
    deadline = time.monotonic() + TIMEOUT_S
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > limit:
            raise WebError(f"it is over the limit of {limit:,} bytes")
        if time.monotonic() > deadline:
            raise WebError(f"it takes over {TIMEOUT_S} s")
    return bytes(body)
