"""A host's JSON settings, read strictly and written back in their owner's style."""

import json
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.tools.editors import json_edit, user_files

_BYTE_ORDER_MARK = "\ufeff"


class SettingsFile(Record):
    path: str
    data: bytes | None  # None if there is no file
    document: dict[str, Any]

    @property
    def has_comments(self) -> bool:
        return json_edit.has_comments((self.data or b"").decode())

    def render(self, document: dict[str, Any]) -> bytes:
        """Return the file as it would be if it held `document`."""
        old = (self.data or b"").decode()
        found = re.search(r'\n([ \t]+)"', old)
        indent = found[1] if found else "  "
        if self.has_comments:
            try:
                text = json_edit.edited(old.removeprefix(_BYTE_ORDER_MARK), document, indent)
            except (ValueError, LookupError):
                _refuse(self.path, "cannot be edited around its comments (is a key there twice?)")
        else:
            text = json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
            if "\r\n" in old:
                text = text.replace("\n", "\r\n")
        if old.startswith(_BYTE_ORDER_MARK):
            text = _BYTE_ORDER_MARK + text
        # A lone surrogate turns back into the escape that it was read from.
        return text.encode("utf-8", "backslashreplace")

    def require_room_for(self, events: Iterable[str]) -> None:
        hooks = self.document.get("hooks")
        if not isinstance(hooks, dict | None):
            _refuse(self.path, '"hooks" is not an object')
        for event in events:
            if not isinstance((hooks or {}).get(event), list | None):
                _refuse(self.path, f'"hooks.{event}" is not a list')


def read_settings_file(path: str, *, allows_comments: bool = False) -> SettingsFile:
    data = user_files.read(path)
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
