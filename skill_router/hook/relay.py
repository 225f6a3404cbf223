"""What the mod leaves for the ordinary hook: that it ran, and the model's result if it asked."""

from __future__ import annotations

import time

from skill_router.base import cache, files, quickjson
from skill_router.base.redact import redact
from skill_router.core.decision import Relay
from skill_router.core.state import session_files
from skill_router.hosts import DEFAULT_HOST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skill_router.hosts.host import Event, Host
    from skill_router.remote.llm.endpoint import Endpoint
    from skill_router.remote.llm.messages import ChatRequest, Reply

FORMAT_VERSION = 1
_FRESH_FOR_S = 60


def relay_for(host: Host, event: Event) -> Relay | None:
    """Return what the mod has left for this prompt, or None if it did not run. Notes which."""
    path = _left_path(host, event)
    left = files.read_json_object(path)
    files.remove_quietly(path)
    left_at = left.get("time")
    is_fresh = isinstance(left_at, float) and time.time() - left_at < _FRESH_FOR_S
    has_run = is_fresh and left.get("prompt") == _mark_of(event)
    if host.name == DEFAULT_HOST:
        _write(session_files.mod_status_path(), {"ran": has_run})
    return relay_of(left) if has_run else None


def relay_of(left: dict[str, Any]) -> Relay:
    """Return a relay that answers with the result which the mod got."""

    def send(endpoint: Endpoint, _request: ChatRequest, _timeout_s: float) -> Reply:
        from skill_router.remote.llm import host_wire
        from skill_router.remote.llm.errors import LlmError

        if left.get("purpose") != endpoint.purpose:
            raise LlmError("not_configured", "the mod did not ask this")
        return host_wire.decode(left["result"])

    return Relay(send, left.get("waited_s", 0.0))


def leave(host: Host, event: Event, fields: dict[str, Any]) -> None:
    _write(_left_path(host, event), {"time": time.time(), "prompt": _mark_of(event), **fields})


def _left_path(host: Host, event: Event) -> str:
    return f"{session_files.conversation_path(host.name, event.session)}.mod"


def _mark_of(event: Event) -> str:
    return cache.digest(redact(event.text[:600])[:300])


def _write(path: str, fields: dict[str, Any]) -> None:
    try:
        files.write_private(path, quickjson.dumps({"version": FORMAT_VERSION, **fields}).encode())
    except OSError:
        pass  # the prompt gets the local result
