"""One POST with the standard library alone: an SDK takes longer to import than a hook may run."""

import http.client
import os
import ssl
import sys
import time
from urllib.parse import SplitResult

from skill_router import __version__
from skill_router.base.record import Record
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.net.proxies import basic_login, proxy_for

MAX_REPLY_BYTES = 2 << 20
_MACOS_CERTIFICATES = "/etc/ssl/cert.pem"


class ApiResponse(Record):
    status: int
    body: bytes
    retry_after: str


def post(
    target: SplitResult, headers: dict[str, str], body: bytes, deadline: float, *, use_proxy: bool
) -> ApiResponse:
    """Post, following no redirect. Run it under `attempt.within`, or it can overrun `deadline`."""
    path = f"{target.path}?{target.query}" if target.query else target.path
    headers = {
        "accept": "application/json",
        "content-type": "application/json",
        "user-agent": f"skill-router/{__version__}",
        **headers,
        **basic_login("authorization", target),
    }
    proxy = proxy_for(target) if use_proxy else None
    connection = _connection(target, proxy, max(deadline - time.monotonic(), 0.01))
    if proxy and target.scheme == "http":
        path = f"http://{target.netloc.rpartition('@')[2]}{path}"
        headers |= basic_login("proxy-authorization", proxy)
    try:
        connection.connect()
        if time.monotonic() > deadline:  # nobody is waiting for the answer any more
            raise TimeoutError
        connection.request("POST", path, body, headers)
        with connection.getresponse() as response:
            content = bytearray()
            while chunk := response.read1(65536):
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    cause = f"the model's reply is over {MAX_REPLY_BYTES:,} bytes"
                    raise LlmError("bad_reply", cause)
                if time.monotonic() > deadline:
                    raise TimeoutError
            retry_after = response.getheader("retry-after", "")
            return ApiResponse(response.status, bytes(content), retry_after)
    except (http.client.HTTPException, ValueError) as error:
        # Only its name: the text can quote a header, and so a key.
        raise ConnectionError(type(error).__name__) from None
    finally:
        connection.close()


def _connection(
    target: SplitResult, proxy: SplitResult | None, timeout_s: float
) -> http.client.HTTPConnection:
    peer = proxy or target
    host = peer.hostname or ""
    port = peer.port or (443 if peer.scheme == "https" else 80)
    if "https" not in (target.scheme, peer.scheme):
        return http.client.HTTPConnection(host, port, timeout=timeout_s)
    connection = http.client.HTTPSConnection(host, port, timeout=timeout_s, context=_tls())
    if proxy and target.scheme == "https":
        if proxy.scheme == "https":
            raise ConnectionError("a proxy that is itself reached over https is not supported")
        login = basic_login("Proxy-Authorization", proxy)
        connection.set_tunnel(target.hostname or "", target.port or 443, login)
    return connection


def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # The python.org builds for macOS come with no certificates.
    lacks_certificates = sys.platform == "darwin" and not context.get_ca_certs()
    if lacks_certificates and os.path.exists(_MACOS_CERTIFICATES):
        context.load_verify_locations(_MACOS_CERTIFICATES)
    return context
