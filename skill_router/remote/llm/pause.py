"""Stop making every prompt wait for a provider that keeps failing.

Each failure appends its kind to a file and a success deletes the file, so concurrent hooks need
no lock. The file is named after the whole configuration: mending a setting ends the pause.
"""

import os
import time
from collections.abc import Callable

from skill_router.base import cache, files, places, told
from skill_router.remote.llm.endpoint import Endpoint, api_key
from skill_router.remote.llm.errors import REMEDIES, LlmError, ModelGone
from skill_router.remote.llm.messages import ChatRequest, Reply

FAILURES_BEFORE_PAUSE = 3
PAUSE_S = 300
_FOLDER = "llm-failures-v1"
_MODEL_GONE = "model_gone"


def chat_unless_paused(
    endpoint: Endpoint,
    request: ChatRequest,
    timeout_s: float,
    send: Callable[[Endpoint, ChatRequest, float], Reply] | None = None,
) -> Reply:
    """Call `client.chat`, or `send` in its place, but fail at once during a pause."""
    if seconds_left(endpoint):
        raise LlmError("paused", f"calls to {endpoint.address} are paused after repeated failures")
    if send is None:
        from skill_router.remote.llm import client

        send = client.chat
    path = _failures_path(endpoint)
    try:
        reply = send(endpoint, request, timeout_s)
    except LlmError as error:
        # Neither says that the next call will fail after a wait.
        if error.kind not in ("refusal", "not_configured"):
            _note_failure(path, _MODEL_GONE if isinstance(error, ModelGone) else error.kind)
        if error.kind == "timeout" and endpoint.provider == "ollama":
            from skill_router.remote.llm import warmup

            warmup.start(endpoint, timeout_s, path)
        raise
    files.remove_quietly(path)
    told.forget(path)
    told.forget(f"{path} {_MODEL_GONE}")
    return reply


def seconds_left(endpoint: Endpoint) -> float:
    """Return what is left of a pause. After one, a single further failure starts the next."""
    path = _failures_path(endpoint)
    try:
        age = time.time() - os.stat(path).st_mtime
    except OSError:
        return 0
    # abs: a clock that was set back must not stretch the pause.
    left = PAUSE_S - abs(age)
    if left > 0 and len(_failures(path)) >= FAILURES_BEFORE_PAUSE:
        return left
    return 0


def last_failure(endpoint: Endpoint) -> str:
    """Return the kind of error that the last call ended in, or "" if it worked."""
    failures = _failures(_failures_path(endpoint))
    return failures[-1] if failures else ""


def missing_model(endpoint: Endpoint) -> str:
    """Return a line that names the setting to change, if the last call found the model gone."""
    if last_failure(endpoint) != _MODEL_GONE:
        return ""
    return f"{endpoint.address} has no model {endpoint.model}. {endpoint.model_remedy}"


def take_notice(endpoint: Endpoint) -> str:
    """Return a line for the user if the model is gone or calls are paused; otherwise "".

    One caller gets it, once, until calls have worked again.
    """
    path = _failures_path(endpoint)
    if notice := missing_model(endpoint):
        return notice if told.is_news(f"{path} {_MODEL_GONE}") else ""
    if not seconds_left(endpoint) or not told.is_news(path):
        return ""
    kind = last_failure(endpoint)
    remedy = "See: skill-router doctor" if endpoint.provider == "host" else REMEDIES.get(kind, "")
    return (
        f"LLM calls to {endpoint.address} are paused for {PAUSE_S // 60} minutes after "
        f"repeated failures ({kind.replace('_', ' ')}). {remedy}"
    ).rstrip()


def _failures_path(endpoint: Endpoint) -> str:
    # 16 bits tell one key from the next, and give nothing of it away.
    key_mark = cache.digest(api_key(endpoint.provider))[:4]
    name = cache.digest(f"{endpoint.provider} {endpoint.address} {endpoint.model} {key_mark}")
    return os.path.join(places.state_dir(), _FOLDER, f"{endpoint.purpose}-{name}")


def _failures(path: str) -> list[str]:
    return files.read_or_nothing(path).decode("ascii", "replace").split()


def _note_failure(path: str, kind: str) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | files.BINARY | files.NO_WAIT
    try:
        files.make_private_dir(os.path.dirname(path))
        with open(os.open(path, flags, 0o600), "wb", buffering=0) as file:
            file.write(f"{kind}\n".encode())
    except OSError:
        pass
