"""Find the line of a manifest's value. The compiled manifest keeps only its entry's."""

from __future__ import annotations

from skill_router.base import files, textfile
from skill_router.catalog.manifest import MAX_MANIFEST_BYTES
from skill_router.catalog.model import SkillEntry, Task

_MAX_ENTRY_LINES = 500


class Lines:
    def __init__(self) -> None:
        self._files: dict[str, list[str]] = {}

    def of(self, entry: SkillEntry | Task, key: str, value: str = "") -> int:
        """The entry's own line if the value is written in some other way."""
        lines = self._read(entry.manifest)[entry.line - 1 : entry.line + _MAX_ENTRY_LINES]
        is_under_key = False
        for offset, line in enumerate(lines):
            content = line.strip()
            if offset and content[:1] not in ("", "#") and _indent(line) <= _indent(lines[0]):
                break
            if not is_under_key:
                _, found, line = line.partition(f"{key}:")
                is_under_key = bool(found)
            if is_under_key and (not value or value in _items(line)):
                return entry.line + offset
        return entry.line

    def _read(self, path: str) -> list[str]:
        if path not in self._files:
            try:
                self._files[path] = textfile.read_text(path, MAX_MANIFEST_BYTES).split("\n")
            except files.UnreadableFile:
                self._files[path] = []
        return self._files[path]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _items(line: str) -> list[str]:
    text = line.partition(" #")[0]
    return [item.strip("-[]{}\"' \t") for item in (text, *text.split(","))]
