"""A host's JSON settings, read strictly and written back in their owner's style."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from typing import NoReturn

from skill_router.base import files
from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.install.entries import Document

_BYTE_ORDER_MARK = "\ufeff"


class SettingsFile(Record):
    path: str
    data: bytes | None  # None if there is no file
    document: Document

    def render(self, document: Document) -> bytes:
        old = (self.data or b"").decode()
        indent = re.search(r'\n([ \t]+)"', old)
        text = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        text = text.replace("\n", "\r\n") if "\r\n" in old else text
        mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else ""
        # A lone surrogate turns back into the escape that it was read from.
        return (mark + text).encode("utf-8", "backslashreplace")

    def require_room_for(self, events: Iterable[str]) -> None:
        hooks = self.document.get("hooks")
        if not isinstance(hooks, dict | None):
            _refuse(self.path, '"hooks" is not an object')
        for event in events:
            if not isinstance((hooks or {}).get(event), list | None):
                _refuse(self.path, f'"hooks.{event}" is not a list')


def read_settings_file(path: str) -> SettingsFile:
    if not os.path.exists(path):
        return SettingsFile(path, None, {})
    data = files.read_bytes(path, files.MAX_JSON_BYTES)
    try:
        text = data.decode().removeprefix(_BYTE_ORDER_MARK)
        document = json.loads(text) if text.strip() else {}
        json.dumps(document, allow_nan=False, indent=1)
    except UnicodeDecodeError:
        _refuse(path, "is not UTF-8")
    except json.JSONDecodeError as error:
        _refuse(f"{path}:{error.lineno}", f"is not valid JSON ({error.msg})")
    except (ValueError, RecursionError):
        _refuse(path, "holds a number or nesting that cannot be written back as it is")
    if not isinstance(document, dict):
        _refuse(path, "is not a JSON object")
    return SettingsFile(path, data, document)


def _refuse(place: str, cause: str) -> NoReturn:
    raise RouterError(f"{place}: {cause}, so it was left alone. Mend it and run this again.")
