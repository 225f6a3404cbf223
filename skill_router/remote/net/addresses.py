"""Which addresses may be contacted."""

import re
import socket
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.record import Record

_MAX_URL_LENGTH = 4096
_PORTS = {"http": 80, "https": 443}
_LOCAL_DOMAINS = ("localhost", "local", "internal", "localdomain", "lan", "home.arpa")
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
# Resolvers read 127.1, 0x7f.1 and 0177.0.0.1 as addresses. No real domain ends in a number.
_ENDS_IN_NUMBER = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)$")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global
FORGES = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")


class WebError(RouterError):
    """An address gave nothing. The message says why, without repeating the address."""


class Outage(WebError):
    """The network or the server failed, so what the address holds is unknown."""


class Refused(WebError):
    """The address must be neither contacted nor offered."""


class Guard(Record):
    exempt: frozenset[tuple[str, int]] = frozenset()  # hosts and ports that the user configured
    allowed_domains: tuple[str, ...] = ()

    def is_exempt(self, url: httpx2.URL) -> bool:
        return origin_of(url) in self.exempt

    def check(self, address: str) -> httpx2.URL:
        """Parse the address, raising Refused for all that can be told without a name lookup."""
        url = parse_url(address)
        if url.userinfo:
            raise Refused("the address carries a login")
        if self.is_exempt(url):
            return url
        host = host_of(url)
        if ip := _as_ip(host):
            if not is_public(ip):
                raise Refused(f"{host} is not a public address")
        elif not _HOST_NAME.fullmatch(host) or _ENDS_IN_NUMBER.search(host):
            raise Refused(f"{host} is not a plain host name")
        elif _is_local_name(host):
            raise Refused(f"{host} is a local name")
        if self.allowed_domains and not is_under(host, self.allowed_domains):
            raise Refused(f"{host} is not among the allowed domains")
        return url


@lru_cache(maxsize=1 << 15)
def parse_url(address: str) -> httpx2.URL:
    """Parse with the parser that also makes the request, so that the two cannot differ."""
    try:
        url = httpx2.URL(address.strip().partition("#")[0])
        is_sound = bool(url.host) and (url.port is None or 0 < url.port < 65536)
    except (httpx2.InvalidURL, ValueError):
        raise Refused("not a valid address") from None
    if url.scheme not in _PORTS:
        raise Refused("only http and https are allowed")
    if not is_sound or len(address) > _MAX_URL_LENGTH:
        raise Refused("not a valid address")
    port = None if url.port == _PORTS[url.scheme] else url.port
    return url.copy_with(raw_path=url.raw_path, port=port)


def absolute(base: str, link: str) -> str:
    """Return one spelling for each address, or "" if `link` is not a web address."""
    try:
        return str(parse_url(str(httpx2.URL(base).join(link.strip()))))
    except (Refused, httpx2.InvalidURL, ValueError):
        return ""


def parse_site(text: str) -> httpx2.URL:
    """Parse a host, a host and port, or a whole URL."""
    try:
        url = parse_url(text if "://" in text else f"https://{text}")
        host = host_of(url)
        if url.userinfo or not (_as_ip(host) or _HOST_NAME.fullmatch(host)):
            raise Refused("not a host name")
    except Refused as error:
        raise UsageError(
            f"'{text.rpartition('@')[2]}' is not a site: {error}. "
            "Write a host such as example.org, or a URL without a login."
        ) from None
    is_local = _as_ip(host) or _is_local_name(host)
    if "://" not in text and is_local and not text.endswith(":443"):
        return parse_url(f"http://{text}")
    return url


def origin_of(url: httpx2.URL) -> tuple[str, int]:
    return host_of(url), url.port or _PORTS[url.scheme]


def host_of(url: httpx2.URL) -> str:
    return url.raw_host.decode("ascii").lower().removesuffix(".")


def parse_domains(text: str) -> tuple[str, ...]:
    names = (name.removeprefix("*").removeprefix(".") for name in text.replace(",", " ").split())
    return tuple(host_of(parse_site(name)) for name in names)


def is_under(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def public_addresses(url: httpx2.URL) -> list[str]:
    """Look the host up once. The caller connects to these, so a second answer cannot differ."""
    host, port = origin_of(url)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Outage(f"the name {host} cannot be resolved") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    for address in addresses:
        if not is_public(ip_address(address)):
            raise Refused(f"{host} resolves to {address}, which is not a public address")
    # A broken IPv6 route is common, and costs a whole timeout.
    return sorted(addresses, key=lambda address: ":" in address)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return (
            address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
        )
    if address.ipv4_mapped or address in _NAT64:
        return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
    is_tunnel = address.sixtofour is not None or address.teredo is not None
    return address in _GLOBAL_UNICAST and address.is_global and not is_tunnel


def _is_local_name(host: str) -> bool:
    return "." not in host or is_under(host, _LOCAL_DOMAINS)


def _as_ip(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def git_settings(address: str, guard: Guard) -> list[str]:
    """Return the settings that keep git at the address that was checked."""
    url = guard.check(address)
    host, port = origin_of(url)
    if host in FORGES:  # which redirect a renamed repository
        return []
    settings = ["http.followRedirects=false"]
    if not guard.is_exempt(url):
        found = []
        for ip in public_addresses(url):
            found.append(f"[{ip}]" if ":" in ip else ip)
        settings.append(f"http.curloptResolve={url.raw_host.decode()}:{port}:{','.join(found)}")
    return settings
