"""One module per coding agent: its payload, output, skill folders and registration."""

from __future__ import annotations

from skill_router.base.errors import UsageError
from skill_router.hosts.host import Host

HOST_NAMES = ("claude", "codex", "gemini", "copilot")
DEFAULT_HOST = "claude"


def load_host(name: str = DEFAULT_HOST) -> Host:
    if name not in HOST_NAMES:
        raise UsageError(f"unknown host '{name}'. Use one of {', '.join(HOST_NAMES)}.")
    # __import__, because importlib is slow to load.
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host
