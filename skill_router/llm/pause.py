"""Stop making every prompt wait for a provider that keeps failing.

Each failure appends its kind to a file and a success deletes the file, so concurrent hooks need
no lock. The file is named after the whole configuration: mending a setting ends the pause.
"""

from __future__ import annotations

import os
import time

from skill_router.base import cache, files, places
from skill_router.llm.endpoint import Endpoint, api_key
from skill_router.llm.errors import REMEDIES, LlmError
from skill_router.llm.messages import ChatRequest, Reply

FAILURES_BEFORE_PAUSE = 3
PAUSE_S = 300
_FOLDER = "llm-failures-v1"
_MAX_BYTES = 8 << 20


def chat_unless_paused(endpoint: Endpoint, request: ChatRequest, timeout_s: float) -> Reply:
    if seconds_left(endpoint):
        raise LlmError("paused", f"calls to {endpoint.address} are paused after repeated failures")
    from skill_router.llm.client import chat

    path = _failures_path(endpoint)
    try:
        reply = chat(endpoint, request, timeout_s)
    except LlmError as error:
        # Neither says that the next call will fail after a wait.
        if error.kind not in ("refusal", "not_configured"):
            _write(path, os.O_APPEND, f"{error.kind}\n")
        raise
    files.remove_quietly(path)
    files.remove_quietly(f"{path}.told")
    return reply


def seconds_left(endpoint: Endpoint) -> float:
    """0 when calls may be made. After a pause, a single further failure starts the next."""
    path = _failures_path(endpoint)
    try:
        age = time.time() - os.stat(path).st_mtime
    except OSError:
        return 0
    # abs: a clock that was set back must not stretch the pause.
    left = PAUSE_S - abs(age)
    return left if left > 0 and len(_failures(path)) >= FAILURES_BEFORE_PAUSE else 0


def take_notice(endpoint: Endpoint) -> str:
    """A line for the user. One caller gets it, once, until calls have worked again."""
    path = _failures_path(endpoint)
    if not seconds_left(endpoint) or not _write(f"{path}.told", os.O_EXCL, ""):
        return ""
    kind = "".join(_failures(path)[-1:])
    return (
        f"LLM calls to {endpoint.address} are paused for {PAUSE_S // 60} minutes after "
        f"repeated failures ({kind.replace('_', ' ')}). {REMEDIES.get(kind, '')}"
    ).rstrip()


def _failures_path(endpoint: Endpoint) -> str:
    # 16 bits tell one key from the next, and give nothing of it away.
    key_mark = cache.digest(api_key(endpoint.provider))[:4]
    name = cache.digest(f"{endpoint.provider} {endpoint.address} {endpoint.model} {key_mark}")
    return os.path.join(places.state_dir(), _FOLDER, f"{endpoint.purpose}-{name}")


def _failures(path: str) -> list[str]:
    try:
        return files.read_bytes(path, _MAX_BYTES).decode("ascii", "replace").split()
    except files.UnreadableFile:
        return []


def _write(path: str, flag: int, text: str) -> bool:
    flags = os.O_WRONLY | os.O_CREAT | files.BINARY | getattr(os, "O_NONBLOCK", 0) | flag
    try:
        files.make_private_dir(os.path.dirname(path))
        with open(os.open(path, flags, 0o600), "wb", buffering=0) as file:
            file.write(text.encode())
    except OSError:
        return False
    return True
