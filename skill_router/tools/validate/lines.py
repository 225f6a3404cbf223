"""Find the line of a manifest's value. The compiled manifest keeps only its entry's."""

from __future__ import annotations

from skill_router.base.yamlfile import Fields, Items, Node, Text
from skill_router.core.skills.manifest import read_document
from skill_router.core.skills.model import SkillEntry, Task


class Lines:
    def __init__(self) -> None:
        self._documents: dict[str, Node | None] = {}

    def of(self, entry: SkillEntry | Task, key: str, value: str = "") -> int:
        """The line of an entry's `key`, or of `value` under it; failing that, the entry's own."""
        if entry.manifest not in self._documents:
            self._documents[entry.manifest] = read_document(entry.manifest)
        node = self._documents[entry.manifest]
        for name in ("tasks" if isinstance(entry, Task) else "skills", entry.name, key):
            node = node.field(name) if isinstance(node, Fields) else None
        for item in node if isinstance(node, Items) else [node]:
            if isinstance(item, Text) and (not value or _holds(item, value)):
                return item.line
        return entry.line


def _holds(item: Text, value: str) -> bool:
    """Several names may share one item, parted by commas."""
    return item == value or value in map(str.strip, item.split(","))
