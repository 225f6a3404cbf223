"""Set the LLM mode in config.yaml, and say what that sends where."""

from __future__ import annotations

import os
import re

from skill_router.base import files, places, textfile, yamlfile
from skill_router.base.errors import RouterError
from skill_router.llm.endpoint import endpoint_for
from skill_router.settings import MAX_CONFIG_BYTES, PREFIX, Settings

_KEY = r"""["']?(?:skill[_-]router[_-])?llm[_-]mode["']?"""
_VALUE = r"""(?:"[^"\r\n]*"|'[^'\r\n]*'|[\w~]+)"""
_ENTRY = re.compile(
    rf"(?im)((?:^\ufeff?|^[^#\r\n]*[{{,])[ \t]*{_KEY}[ \t]*:)(?:[ \t]*{_VALUE})?",
)
_WHEN = {
    "shadow": "After each request, in the background and with no effect on routing,",
    "assist": "When names and triggers miss and the ranker is not sure,",
    "strict": "For every request,",
}


def write_llm_mode(mode: str) -> str:
    """Only that value changes: comments, order, encoding and line ends stay. Returns the path."""
    path = places.config_file()
    data = files.read_bytes(path, MAX_CONFIG_BYTES) if os.path.exists(path) else b""
    encoding = textfile.encoding_of(data)
    old = data.decode(encoding, "surrogateescape")
    before = _settings_in(path, old)
    value = '"off"' if mode == "off" else mode  # bare, other YAML readers take it for false
    new, count = _ENTRY.subn(rf"\1 {value}", old)
    if not count:
        newline = "\r\n" if "\r\n" in old else "\n"
        margin = re.search(r"(?m)^\ufeff?( *)[\w\"']", old)
        new += newline if old.lstrip("\ufeff") and not old.endswith("\n") else ""
        new += f"{margin[1] if margin else ''}llm_mode: {value}{newline}"
    try:
        is_exact = _settings_in(path, new) == {**before, "llm_mode": mode}
    except RouterError:
        is_exact = False
    if not is_exact:
        raise RouterError(
            f"{path}: cannot be edited safely. Set 'llm_mode: {value}' in it by hand."
        )
    files.write_user_file(path, new.encode(encoding, "surrogateescape"), 0o600)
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
        f"  - the names and descriptions of up to {settings.max_candidates} shortlisted skills "
        "and tasks"
    )
    if settings.clarify_llm:
        text += "\n  - an unclear reply to one of the router's questions, with the options"
    return text


def _settings_in(path: str, text: str) -> dict[str, object]:
    remedy = "It was left alone. Mend it and run this again."
    try:
        document = yamlfile.parse(textfile.decode(text.encode("utf-8", "replace")))
    except yamlfile.YamlError as error:
        raise RouterError(f"{path}:{error.line}: {error}. {remedy}") from None
    if not isinstance(document, yamlfile.Fields | None):
        raise RouterError(f"{path}: is not a list of 'name: value' lines. {remedy}")
    return {
        key.lower().replace("-", "_").removeprefix(PREFIX.lower()): value
        for key, value in (document or {}).items()
    }
