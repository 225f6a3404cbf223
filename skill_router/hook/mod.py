"""The Python side of hooks/mod.js, which asks a model on Claude Code's own login.

The mod runs `hook.py --mod` before the ordinary hook. That routes the prompt and stores nothing,
and if routing comes to ask a model, prints the question. The mod puts it to the model, and runs
`hook.py --mod` again with the result, which is left in a file for the ordinary hook. Only that hook
ever delivers, so a prompt gets one block whatever becomes of the mod.
"""

from __future__ import annotations

import os
import time

from skill_router.base import quickjson
from skill_router.core.decision import Relay
from skill_router.core.settings import Settings, read_settings
from skill_router.core.state import session_files
from skill_router.core.state.conversation import load_conversation, new_conversation
from skill_router.core.turn import take_turn
from skill_router.hook import background, dispatch, events, holdings, relay
from skill_router.hosts import load_host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skill_router.hook.watchdog import Watchdog
    from skill_router.hosts.host import Event, Host
    from skill_router.remote.llm.endpoint import Endpoint
    from skill_router.remote.llm.messages import ChatRequest, Reply


class _Asked(Exception):
    def __init__(self, purpose: str, requests: list[dict[str, Any]]) -> None:
        self.purpose = purpose
        self.requests = requests


def answer_mod(data: bytes, watchdog: Watchdog) -> str:
    """Return what the mod is to ask, as JSON, or "" if there is nothing."""
    message = quickjson.loads(data.decode("utf-8", "replace"))
    host = load_host()
    event = host.read_event(message["event"])
    settings, _ = read_settings()
    if event is None or event.kind != "prompt":
        return ""
    # A project's settings can set variables, so those may only switch it off.
    in_file, _ = read_settings(with_variables=False)
    for each in (settings, in_file):
        if each.provider != "host" or each.llm_mode == "off" or each.disable:
            return ""
    if "result" in message:
        note = message["note"]
        waited_s = time.time() - note["started"]
        left = {"purpose": note["purpose"], "result": message["result"], "waited_s": waited_s}
        if "shadow" in note:
            job = events.Job(host, settings, [], watchdog, [], None, None)
            event = event.replace(project=note["shadow"]["project"])
            library = events.open_library(event, job, new_conversation())
            background.log_shadow_plan(note["shadow"], library, relay.relay_of(left))
        else:
            relay.leave(host, event, left)
        return ""
    # With no record, the ordinary hook is not running here, and nobody would read the result.
    if not os.path.exists(session_files.conversation_path(host.name, event.session)):
        return ""
    relay.leave(host, event, {})
    question = _question(host, event, settings, watchdog)
    return quickjson.dumps(question) if question else ""


def _question(
    host: Host, event: Event, settings: Settings, watchdog: Watchdog
) -> dict[str, Any] | None:
    """Route the prompt as far as its first question to a model."""
    started = time.time()
    event, profile = dispatch.in_project(host, event)
    is_shadow = settings.llm_mode == "shadow"
    if is_shadow:
        settings = background.shadow_settings(settings)
    folders = session_files.read_list(host.name, event.session, session_files.NESTED_FOLDERS)
    conversation = load_conversation(session_files.conversation_path(host.name, event.session))
    job = events.Job(host, settings, [], watchdog, folders, None, profile)
    library = events.open_library(event, job, conversation)
    if conversation.given:
        conversation = holdings.confirm(event, library, conversation)
    circumstances = events.circumstances_of(event, host)
    stopping = circumstances.replace(relay=Relay(_stop_to_ask))
    try:
        take_turn(event.text, library, conversation, stopping)
    except _Asked as asked:
        note: dict[str, Any] = {"purpose": asked.purpose, "started": started}
        if is_shadow:
            note["shadow"] = background.shadow_job(event.text, library, conversation, circumstances)
        return {"requests": asked.requests, "note": note, "waits": not is_shadow}
    return None


def _stop_to_ask(endpoint: Endpoint, request: ChatRequest, timeout_s: float) -> Reply:
    from skill_router.remote.llm import host_wire

    raise _Asked(endpoint.purpose, host_wire.encode(endpoint, request, timeout_s))
