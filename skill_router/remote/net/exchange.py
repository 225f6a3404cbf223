"""One request and its response: no redirect, cookie or stored login."""

import ssl
import time
from collections.abc import Callable
from email.message import Message
from functools import cache
from urllib.parse import urlsplit

import httpx2

from skill_router import __version__
from skill_router.base import textfile
from skill_router.base.attempt import within
from skill_router.base.record import Record
from skill_router.remote.net.addresses import Outage, host_of, public_addresses
from skill_router.remote.net.proxies import proxy_for

ROBOT_NAME = "skill-router"
_MAX_ADDRESSES_TRIED = 3


class Outgoing(Record):
    method: str
    url: httpx2.URL
    headers: dict[str, str]
    is_exempt: bool
    reads_binary: bool
    # The body is taken as sent, so that a checksum matches and nothing inflates unseen.
    is_verbatim: bool = False
    silence_s: float | None = None  # how long the server may pause, if less than the whole timeout


class WebResponse(Record):
    url: str
    status: int
    content_type: str = ""
    charset: str = ""
    filename: str = ""
    size: int | None = None
    location: str = ""
    body: bytes = b""
    is_cut: bool = False
    via: tuple[str, ...] = ()  # the addresses that redirected here, first to last

    @property
    def chain(self) -> tuple[str, ...]:
        """Every address on the way, from the one that was asked for to this one."""
        return (*self.via, self.url)

    @property
    def is_text(self) -> bool:
        kind = self.content_type
        return not kind or kind.startswith("text/") or kind.endswith(("json", "xml", "markdown"))

    @property
    def is_outage(self) -> bool:
        return self.status >= 500 or self.status == 429

    def text(self) -> str:
        try:
            return self.body.decode(self.charset)
        except (LookupError, ValueError):
            return textfile.decode(self.body, textfile.guessed_encoding(self.body))


def exchange(
    outgoing: Outgoing,
    timeout_s: float,
    max_bytes: int,
    take_bytes: Callable[[int], int] = lambda wanted: wanted,
) -> WebResponse:
    """Send one request, and read its body up to `max_bytes` or what `take_bytes` grants."""
    started = time.monotonic()
    silence_s = outgoing.silence_s or timeout_s

    def work() -> WebResponse:
        proxy = proxy_for(urlsplit(str(outgoing.url)))
        # Never shared: a pool would take two hosts at one checked address for the same host.
        with httpx2.HTTPTransport(verify=_tls(), proxy=proxy.geturl() if proxy else None) as pool:
            response = _send(pool, outgoing, started + silence_s)
            head = _describe(outgoing.url, response)
            is_wanted = head.is_text or outgoing.reads_binary
            if outgoing.method == "HEAD" or head.location or not is_wanted:
                return head
            if outgoing.is_verbatim and (head.size or 0) > max_bytes:
                return head.replace(is_cut=True)
            body = bytearray()
            # iter_bytes decompresses, in bounded pieces.
            chunks = response.iter_raw() if outgoing.is_verbatim else response.iter_bytes()
            for chunk in chunks:
                if time.monotonic() > started + timeout_s:
                    raise TimeoutError
                granted = take_bytes(min(len(chunk), max_bytes - len(body)))
                body += chunk[:granted]
                if granted < len(chunk):
                    return head.replace(body=bytes(body), is_cut=True)
            return head.replace(body=bytes(body))

    try:
        return within(timeout_s, work)
    except httpx2.TimeoutException:
        raise Outage(f"no answer within {silence_s:g} s") from None
    except TimeoutError:
        raise Outage(f"no answer within {timeout_s:g} s") from None
    except (httpx2.ConnectError, OSError) as error:
        raise Outage(f"cannot connect ({error})") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        # Only its name: the text can quote a header, and so a search key.
        raise Outage(f"the request failed ({type(error).__name__})") from None


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _send(transport: httpx2.HTTPTransport, outgoing: Outgoing, deadline: float) -> httpx2.Response:
    """Return the response, body unread; unless exempt, from a public address that was checked."""
    url = outgoing.url
    may_compress = outgoing.method == "GET" and not outgoing.is_verbatim
    headers = {
        "host": url.netloc.decode("ascii"),
        "user-agent": f"{ROBOT_NAME}/{__version__}",
        "accept": "*/*",
        "accept-encoding": "gzip" if may_compress else "identity",
        **outgoing.headers,
    }
    hosts = [url.host] if outgoing.is_exempt else public_addresses(url)[:_MAX_ADDRESSES_TRIED]
    for tried, host in enumerate(hosts):
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            break
        tries_left = len(hosts) - tried
        timeout = httpx2.Timeout(seconds, connect=seconds / tries_left).as_dict()
        extensions = {"timeout": timeout, "sni_hostname": host_of(url)}
        request = httpx2.Request(
            outgoing.method, url.copy_with(host=host), headers=headers, extensions=extensions
        )
        try:
            return transport.handle_request(request)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            if tries_left == 1:
                raise
    raise TimeoutError


def _describe(url: httpx2.URL, response: httpx2.Response) -> WebResponse:
    headers = response.headers
    disposition = Message()
    disposition["content-disposition"] = " ".join(headers.get("content-disposition", "").split())
    length = headers.get("content-length", "")
    size = int(length) if length.isdecimal() and len(length) < 18 else None
    return WebResponse(
        url=str(url),
        status=response.status_code,
        content_type=headers.get("content-type", "").partition(";")[0].strip().lower()[:100],
        charset=response.charset_encoding or "",
        filename=(disposition.get_filename() or "")[-255:],
        size=size,
        location=headers["location"] if response.has_redirect_location else "",
    )
