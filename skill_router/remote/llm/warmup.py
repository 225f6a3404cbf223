"""Let Ollama finish loading a model after the hook has stopped waiting.

Ollama abandons the loading when its client hangs up, so a model that loads more slowly than the
hook's deadline would never answer. A detached process asks for the model with no text, and waits.
"""

import os
import threading
import time
from typing import Any

from skill_router.base import cache, detach, files, places
from skill_router.base.locks import Lock
from skill_router.remote.llm.client import chat
from skill_router.remote.llm.endpoint import Endpoint
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.messages import ChatRequest

_LOAD_TIMEOUT_S = 300  # Ollama's own limit


def start(endpoint: Endpoint, timeout_s: float, failures_path: str) -> None:
    """Start loading the endpoint's model, unless another process is at it."""
    name = cache.digest(f"{endpoint.address} {endpoint.model}")
    with Lock(os.path.join(places.cache_dir(), f"loading-{name}.lock")) as lock:
        if lock.held:
            job = {"endpoint": endpoint.as_dict(), "timeout_s": timeout_s, "path": failures_path}
            detach.start(__name__, job, lock.descriptor)


def run_detached(job: dict[str, Any]) -> None:
    os.chdir(os.path.abspath(os.sep))  # so as not to keep the user's folder busy
    threading.Thread(target=_keep_waiting, daemon=True).start()
    started = time.monotonic()
    try:
        chat(Endpoint(**job["endpoint"]), ChatRequest("", (), max_tokens=1), _LOAD_TIMEOUT_S)
    except LlmError:
        return
    # Slow loading explains the failures so far, and is over. A model that was loaded already is
    # too slow itself, and its failures must still lead to a pause.
    if time.monotonic() - started > job["timeout_s"]:
        files.remove_quietly(job["path"])


def _keep_waiting() -> None:
    """Keep the wait from counting as a stall: it is this job's work, and has its own deadline."""
    while True:
        detach.note_progress()
        time.sleep(1)
