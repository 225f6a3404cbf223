"""A skill that a site publishes as loose files, which only its index lists."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from urllib.parse import quote, unquote

from skill_router.acquire.download import download
from skill_router.acquire.source import InstallSource
from skill_router.acquire.tree import MAX_SKILL_BYTES, is_left_out, is_safe_path
from skill_router.base.errors import RouterError
from skill_router.net.addresses import Guard

MAX_INDEX_BYTES = 5_000_000
MAX_FILES = 200  # each is a request
_INDEXED = re.compile(r"([^?#]+/\.well-known/(?:agent-)?skills)/([^/?#]+)/SKILL\.md")


def other_files(source: InstallSource, guard: Guard | None) -> dict[str, bytes]:
    """Those beside the SKILL.md at `source`; none if a checksum vouches for that file alone."""
    if source.checksum or not (match := _INDEXED.fullmatch(source.address)):
        return {}
    base, folder = match.groups()
    index = replace(source, address=f"{base}/index.json")
    found: dict[str, bytes] = {}
    for path in _listed(index, download(index, MAX_INDEX_BYTES, guard), unquote(folder)):
        room = MAX_SKILL_BYTES - sum(map(len, found.values()))
        file = replace(source, address=f"{base}/{folder}/{quote(path)}")
        found[path] = download(file, room, guard)
    return found


def _listed(index: InstallSource, data: bytes, name: str) -> list[str]:
    def refusal(reason: str) -> RouterError:
        return RouterError(f"{index.location}: refused, because {reason}. Tell its publisher.")

    try:
        entries = [entry for entry in json.loads(data)["skills"] if isinstance(entry, dict)]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise refusal("it is not a list of skills") from None
    paths = next((entry.get("files") for entry in entries if entry.get("name") == name), None) or []
    if not isinstance(paths, list) or len(paths) > MAX_FILES:
        raise refusal(f"the files of '{name}' are not a list of up to {MAX_FILES}")
    for path in paths:
        if not (isinstance(path, str) and is_safe_path(path)):
            raise refusal(f"the path {path!r} is not inside '{name}'")
    return [path for path in dict.fromkeys(paths) if path != "SKILL.md" and not is_left_out(path)]
