"""Registration with a host that loads a file of code, which is ours alone."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from skill_router.base import files
from skill_router.base.errors import RouterError
from skill_router.tools.editors import user_files
from skill_router.tools.setup import git
from skill_router.tools.setup.command import is_ours
from skill_router.tools.setup.receipts import Outcome, Receipt, read_receipts, store_receipt

_COMMAND = re.compile(r"^const COMMAND = (\[.*\])\s*$", re.MULTILINE)
_EMPTIED = "// skill-router's plugin was removed from this file, which can be deleted.\n"


class ForeignFile(RouterError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path}: was not written by setup, so it was left alone. Move it and run this again."
        )


def registered_words(path: str) -> list[str]:
    """The command that the file runs; empty if it is missing or not ours."""
    found = _COMMAND.search(read_source(path))
    try:
        words = [str(word) for word in json.loads(found[1])] if found else []
    except (ValueError, RecursionError):
        return []
    return words if is_ours(" ".join(words)) else []


def read_source(path: str) -> str:
    try:
        return files.read_bytes(path, files.MAX_JSON_BYTES).decode("utf-8", "replace")
    except files.UnreadableFile:
        return ""


def require_replaceable(path: str) -> None:
    if os.path.lexists(path) and not registered_words(path) and read_source(path) != _EMPTIED:
        raise ForeignFile(path)


def write_source(path: str, text: str) -> None:
    user_files.edit(path, lambda _: text.encode(), files.MAX_JSON_BYTES)


def write_plugin(host_name: str, path: str, source: str) -> Outcome:
    old = user_files.read(path, files.MAX_JSON_BYTES)
    require_replaceable(path)
    if old == source.encode():
        return Outcome(False)
    missing = tuple(str(folder) for folder in Path(path).parents if not folder.exists())
    store_receipt(path, read_receipts().get(path) or Receipt(host_name, created_folders=missing))
    user_files.replace(path, old, source.encode())
    return Outcome(True)


def remove_plugin(path: str) -> Outcome:
    """Folders that were made for the file go too, if empty."""
    if not registered_words(path):
        return Outcome(False)
    if git.is_tracked(path):
        write_source(path, _EMPTIED)
        return Outcome(True, kept_for_git=True)
    os.unlink(path)
    receipt = read_receipts().get(path)
    with suppress(OSError):
        for folder in receipt.created_folders if receipt else ():
            os.rmdir(folder)
    return Outcome(True, deleted=True)
