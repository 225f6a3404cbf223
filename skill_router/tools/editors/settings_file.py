"""A host's JSON settings, read strictly and written back in their owner's style."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import NoReturn

from skill_router.base import files
from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.tools.editors import json_edit, user_files
from skill_router.tools.setup.entries import Document

_BYTE_ORDER_MARK = "\ufeff"


class SettingsFile(Record):
    path: str
    data: bytes | None  # None if there is no file
    document: Document

    @property
    def has_comments(self) -> bool:
        return json_edit.has_comments((self.data or b"").decode())

    def render(self, document: Document) -> bytes:
        old = (self.data or b"").decode()
        indent = re.search(r'\n([ \t]+)"', old)
        step = indent[1] if indent else "  "
        if self.has_comments:
            text = self._edited(old.removeprefix(_BYTE_ORDER_MARK), document, step)
        else:
            text = json.dumps(document, indent=step, ensure_ascii=False) + "\n"
            text = text.replace("\n", "\r\n") if "\r\n" in old else text
        mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else ""
        # A lone surrogate turns back into the escape that it was read from.
        return (mark + text).encode("utf-8", "backslashreplace")

    def _edited(self, old: str, document: Document, indent: str) -> str:
        try:
            text = json_edit.edited(old, document, indent)
            is_right = json.loads(json_edit.without_comments(text)) == document
        except (ValueError, LookupError):
            is_right = False
        if not is_right:
            _refuse(self.path, "cannot be edited around its comments (is a key there twice?)")
        return text

    def require_room_for(self, events: Iterable[str]) -> None:
        hooks = self.document.get("hooks")
        if not isinstance(hooks, dict | None):
            _refuse(self.path, '"hooks" is not an object')
        for event in events:
            if not isinstance((hooks or {}).get(event), list | None):
                _refuse(self.path, f'"hooks.{event}" is not a list')


def read_settings_file(path: str, *, allows_comments: bool = False) -> SettingsFile:
    data = user_files.read(path, files.MAX_JSON_BYTES)
    if data is None:
        return SettingsFile(path, None, {})
    try:
        text = data.decode().removeprefix(_BYTE_ORDER_MARK)
        if allows_comments:
            text = json_edit.without_comments(text)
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
