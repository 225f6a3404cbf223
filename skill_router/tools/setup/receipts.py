"""What `setup` did to each file, so that it can be undone exactly."""

import json
import os
from typing import Any

from skill_router.base import files, places
from skill_router.base.record import Record
from skill_router.hosts.host import object_field

FORMAT_VERSION = 1


class Receipt(Record):
    host: str
    backup: str = ""  # the file as its owner last left it; "" if setup created it
    written: str = ""  # the digest of what setup last wrote
    created_folders: tuple[str, ...] = ()
    # While the listing is lean: the settings that it replaced, or {} if there were none.
    before_lean: dict[str, Any] | None = None
    lean: dict[str, float] | None = None  # what it wrote; if not given, that was names only


def receipts_path() -> str:
    return os.path.join(places.state_dir(), "setup.json")


def read_receipts() -> dict[str, Receipt]:
    """Return the receipts by the path of their settings file."""
    stored = object_field(files.read_json_object(receipts_path()), "files")
    receipts = {}
    for path, fields in stored.items():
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
