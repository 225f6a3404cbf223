"""The user's manifest, in which `add` may change only the entries that it wrote itself."""

import hashlib
import json
import os
from typing import Any

from skill_router.base import files
from skill_router.base.errors import Problem, RouterError
from skill_router.core.skills.manifest import MAX_MANIFEST_BYTES
from skill_router.tools.add.plan.record import OwnedEntry
from skill_router.tools.add.sources.source_manifest import SECTIONS, Key
from skill_router.tools.editors.yamledit import Uneditable, YamlEditor, as_read, values_of

_NEW_MANIFEST = b"# Tasks and dependencies for skill-router. Your edits are kept.\nversion: 1\n"


def digest(value: Any) -> str:
    text = json.dumps(_trimmed(as_read(value)), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _trimmed(value: Any) -> Any:
    """Drop trailing white space, which an edit nearby can add to a block of text."""
    if isinstance(value, dict):
        return {key: _trimmed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    return value.rstrip() if isinstance(value, str) else value


class ManifestEdit:
    """Pending changes to a manifest. `owned` is kept up to date with them."""

    def __init__(self, path: str, owned: dict[Key, OwnedEntry]) -> None:
        self.path = path
        self.owned = owned
        self.changes: dict[Key, Any] = {}
        self._data = _NEW_MANIFEST
        self.sha256 = ""
        if os.path.exists(path):
            self._data = files.read_bytes(path, MAX_MANIFEST_BYTES)
            self.sha256 = hashlib.sha256(self._data).hexdigest()
        try:
            values = values_of(self._data)
        except Uneditable as error:
            raise self._left_alone(error) from None
        self.present: dict[Key, Any] = {}
        for section in SECTIONS:
            if isinstance(values.get(section), dict):
                for name, value in values[section].items():
                    self.present[Key(section, name)] = value

    def is_ours(self, key: Key) -> bool:
        value = self.present.get(key)
        owned = self.owned.get(key)
        return owned is not None and isinstance(value, dict) and digest(value) == owned.sha256

    def foreign_tasks(self) -> set[str]:
        return {k.name for k in self.present if k.section == "tasks" and not self.is_ours(k)}

    def put(self, key: Key, value: Any, location: str) -> bool:
        """Set an entry. Return False if the user, or another source, has a different one."""
        if key in self.present:
            if digest(self.present[key]) == digest(value):
                return True
            if not self.is_ours(key):
                return False
            if key.section != "skills" and self.owned[key].location != location:
                return False
        self.changes[key] = self.present[key] = value
        self.owned[key] = OwnedEntry(location, digest(value))
        return True

    def drop(self, key: Key) -> None:
        """Delete an entry of ours, and forget one that the user has made their own."""
        if self.is_ours(key):
            self.changes[key] = None
            del self.present[key]
        self.owned.pop(key, None)

    def result(self) -> bytes | None:
        """Return the new text, or None if only what we wrote to start the file would be left."""
        sections: dict[str, dict[str, Any]] = {}
        for key, value in self.changes.items():
            sections.setdefault(key.section, {})[key.name] = value
        try:
            editor = YamlEditor(self._data)
            for section, changes in sections.items():
                editor.update((section,), changes)
            data = editor.result()
        except Uneditable as error:
            raise self._left_alone(error) from None
        if len(data) > MAX_MANIFEST_BYTES:
            raise RouterError(f"{self.path}: would grow too large. Choose fewer with --skill.")
        return None if data == _NEW_MANIFEST and not os.path.islink(self.path) else data

    def _left_alone(self, error: Uneditable) -> RouterError:
        remedy = "Nothing was changed. Mend it ('skill-router validate' helps), and retry."
        return RouterError(str(Problem(self.path, error.line, f"{error}. {remedy}")))
