"""The proxy that the environment names for an address, and logins written into addresses."""

import os
from base64 import b64encode
from urllib.parse import SplitResult, unquote, urlsplit


def proxy_for(target: SplitResult) -> SplitResult | None:
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return None
    import urllib.request

    proxies = urllib.request.getproxies()
    address = proxies.get(target.scheme) or proxies.get("all")
    if not address or urllib.request.proxy_bypass(target.netloc.rpartition("@")[2]):
        return None
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme not in ("http", "https"):
        raise ConnectionError(f"{proxy.scheme} proxies are not supported")
    return proxy


def basic_login(header: str, url: SplitResult) -> dict[str, str]:
    if not url.username:
        return {}
    pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
    return {header: f"Basic {b64encode(pair.encode()).decode()}"}
