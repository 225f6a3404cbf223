"""Registration with a host that loads a file of code, which is ours alone."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from skill_router.base import files
from skill_router.base.errors import RouterError
from skill_router.install.command import is_ours
from skill_router.install.receipts import Receipt, read_receipts, store_receipt

_COMMAND = re.compile(r"^const COMMAND = (\[.*\])\s*$", re.MULTILINE)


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
    if os.path.lexists(path) and not registered_words(path):
        raise RouterError(
            f"{path}: was not written by setup, so it was left alone. Move it and run this again."
        )


def write_plugin(host_name: str, path: str, source: str) -> bool:
    """False if the file is already right."""
    require_replaceable(path)
    if read_source(path) == source:
        return False
    missing = tuple(str(folder) for folder in Path(path).parents if not folder.exists())
    store_receipt(path, read_receipts().get(path) or Receipt(host_name, created_folders=missing))
    files.write_user_file(path, source.encode())
    return True


def remove_plugin(path: str) -> bool:
    """False if there is no file of ours. Folders that were made for it go too, if empty."""
    receipt, is_there = read_receipts().get(path), bool(registered_words(path))
    if is_there:
        os.unlink(path)
        with suppress(OSError):
            for folder in receipt.created_folders if receipt else ():
                os.rmdir(folder)
    store_receipt(path, None)
    return is_there
