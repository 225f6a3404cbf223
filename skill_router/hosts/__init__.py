"""One module per coding agent: its payload, output, skill folders and registration."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.base.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hosts.host import Host

HOST_NAMES = ("claude", "codex", "gemini", "copilot", "opencode")
DEFAULT_HOST = "claude"  # the one that a command means when it is given no --host
# Claude Code names the folder that it was started in by this variable, and other hosts copy it.
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"


def load_host(name: str = DEFAULT_HOST) -> Host:
    if name not in HOST_NAMES:
        raise UsageError(f"unknown host '{name}'. Use one of {', '.join(HOST_NAMES)}.")
    # __import__, because importlib is slow to load.
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def host_dir(variable: str, name: str) -> str:
    """A host's own folder: the one that `variable` names, or else `name` in the home folder."""
    return os.path.abspath(os.environ.get(variable) or os.path.join(places.home(), name))


def start_folder() -> str:
    """The folder that a command is about: where the host was started, or else the current one."""
    return os.environ.get(PROJECT_VARIABLE) or os.getcwd()


def host_option(name: str) -> str:
    """What a command that we print needs at its end to mean this host."""
    return "" if name == DEFAULT_HOST else f" --host {name}"
