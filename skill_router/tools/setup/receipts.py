"""What `setup` did to each file, so that it can be told, and undone exactly."""

from __future__ import annotations

import json
import os
from typing import Any

from skill_router.base import files, places
from skill_router.base.record import Record

FORMAT_VERSION = 1


class Receipt(Record):
    host: str
    backup: str = ""  # the file as its owner last left it; "" if setup created it
    written: str = ""  # the digest of what setup last wrote
    created_folders: tuple[str, ...] = ()
    # While the listing is lean: the settings that it replaced, or {} if there were none.
    before_lean: dict[str, Any] | None = None
    lean: dict[str, float] | None = None  # what it wrote; if not given, that was names only


class Outcome(Record):
    changed: bool
    backup: str = ""
    deleted: bool = False
    kept_for_git: bool = False  # it would have been deleted, but is tracked


def receipts_path() -> str:
    return os.path.join(places.state_dir(), "setup.json")


def read_receipts() -> dict[str, Receipt]:
    """By the path of the settings file."""
    stored = files.read_json_object(receipts_path()).get("files")
    receipts = {}
    for path, fields in stored.items() if isinstance(stored, dict) else ():
        # One receipt from another release, or a damaged one, must not cost the others.
        if isinstance(fields, dict) and isinstance(fields.get("host"), str):
            known = {name: value for name, value in fields.items() if name in Receipt._fields}
            receipts[path] = Receipt(**known)
    return receipts


def store_receipt(path: str, receipt: Receipt | None) -> None:
    receipts = {**read_receipts(), path: receipt}
    kept = {name: value.as_dict() for name, value in receipts.items() if value}
    if not kept:
        files.remove_quietly(receipts_path())
        return
    text = json.dumps({"version": FORMAT_VERSION, "files": kept}, indent=2)
    files.write_user_file(receipts_path(), text.encode(), 0o600)


def removal_report(path: str, outcome: Outcome) -> str:
    if not outcome.changed:
        return f"Nothing to remove in {path}"
    report = f"Removed the hooks from {path}"
    if outcome.deleted:
        report += ", and deleted that file: setup had made it, and it held nothing else"
    if outcome.kept_for_git:
        report += ". It holds nothing else, but was kept because git tracks it"
    return f"{report}\nBackup: {outcome.backup}" if outcome.backup else report
