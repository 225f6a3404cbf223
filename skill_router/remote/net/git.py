"""Hold git to the address checks."""

from __future__ import annotations

from skill_router.remote.net.addresses import Guard, origin_of, public_addresses

FORGES = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")


def git_settings(address: str, guard: Guard) -> list[str]:
    """What keeps git at the address that was checked. A forge redirects a renamed repository."""
    url = guard.check(address)
    host, port = origin_of(url)
    if host in FORGES:
        return []
    settings = ["http.followRedirects=false"]
    if not guard.is_exempt(url):
        found = ",".join(f"[{ip}]" if ":" in ip else ip for ip in public_addresses(url))
        settings.append(f"http.curloptResolve={url.raw_host.decode()}:{port}:{found}")
    return settings
