"""Set the LLM mode in config.yaml, and say what that sends where."""

from __future__ import annotations

from skill_router.base import places
from skill_router.base.errors import Problem, RouterError
from skill_router.core.settings import MAX_CONFIG_BYTES, PREFIX, Settings
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.tools.editors import user_files
from skill_router.tools.editors.yamledit import Uneditable, YamlEditor

_WHEN = {
    "shadow": "After each request, in the background and with no effect on routing,",
    "assist": "When names and triggers miss and the ranker is not sure,",
    "strict": "For every request,",
}


def write_llm_mode(mode: str) -> str:
    """Set that one value in config.yaml, and return the file's path."""
    path = places.config_file()
    user_files.edit(path, lambda data: _with_mode(path, data, mode), MAX_CONFIG_BYTES, 0o600)
    return path


def disclosure(settings: Settings) -> str:
    if settings.llm_mode == "off":
        return "The hook sends nothing anywhere."
    endpoint = endpoint_for(settings, "planner")
    asks_first = settings.llm_mode == "assist" and settings.llm_first
    text = (
        f"{_WHEN['strict' if asks_first else settings.llm_mode]} the hook sends to "
        f"{endpoint.model} at {endpoint.address} ({endpoint.provider}):\n"
        "  - your prompt, trimmed to 2,000 characters, with key-like strings removed\n"
        "  - the end of the agent's last answer, with key-like strings removed\n"
        f"  - the names and descriptions of up to {settings.max_candidates} shortlisted skills "
        "and tasks"
    )
    if settings.clarify_llm:
        text += "\n  - an unclear reply to one of the router's questions, with the options"
    return text


def _with_mode(path: str, data: bytes, mode: str) -> bytes:
    try:
        editor = YamlEditor(data)
        spellings = [key for key in editor.values if _setting_name(key) == "llm_mode"]
        editor.update((), dict.fromkeys(spellings or ["llm_mode"], mode))
        return editor.result()
    except Uneditable as error:
        message = f"{error}. It was left alone. Mend it, or set 'llm_mode: {mode}' in it by hand."
        raise RouterError(str(Problem(path, error.line, message))) from None


def _setting_name(key: str) -> str:
    return key.lower().replace("-", "_").removeprefix(PREFIX.lower())
