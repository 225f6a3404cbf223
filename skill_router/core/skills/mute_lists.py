"""Read the manifests' `muted` lists. What follows from them is decided in `rules/muting.py`."""

from __future__ import annotations

from skill_router.core.skills.entries import Declared

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

EXCEPT = "!"  # before an item: these are not muted, whatever a glob of the same list says


def is_glob(item: str) -> bool:
    return "*" in item or "?" in item or "[" in item


def covers(pattern: str, name: str) -> bool:
    """Whether a name or glob fits. A glob that names no plugin also fits `plugin:NAME`."""
    pattern = _folded(pattern)
    name = _folded(name)
    if not is_glob(pattern):
        return pattern == name
    from skill_router.base.globs import fits

    if ":" in name and ":" not in pattern and fits(pattern, name.rpartition(":")[2]):
        return True
    return fits(pattern, name)


def _folded(name: str) -> str:
    """Return it in lower case and composed: a Mac may store a folder's "é" as "e" and an accent."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFC", name).lower()


class MuteList:
    """One manifest's list. A whole name beats any glob, and a later glob beats an earlier one."""

    def __init__(self, items: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        self._globs: list[str] = []
        for item in items:
            if is_glob(item):
                self._globs.append(item)
            else:
                self._names[_folded(item.removeprefix(EXCEPT))] = item

    def item_for(self, name: str) -> str:
        """Return the item that mutes the name, or "" if it is not muted."""
        deciding = self._names.get(_folded(name), "")
        if not deciding:
            for glob in self._globs:
                if covers(glob.removeprefix(EXCEPT), name):
                    deciding = glob
        return "" if deciding.startswith(EXCEPT) else deciding


class Muting:
    """The lists of all manifests. Any one is enough, so no project can unmute for its user."""

    def __init__(self, declared: Iterable[Declared]) -> None:
        by_manifest: dict[str, list[str]] = {}
        for item, path, _ in declared:
            by_manifest.setdefault(path, []).append(item)
        self._lists = {path: MuteList(items) for path, items in by_manifest.items()}

    def causes(self, name: str) -> dict[str, str]:
        """Return each manifest that mutes the name, with the item that does it."""
        causes = {}
        for path, mute_list in self._lists.items():
            if item := mute_list.item_for(name):
                causes[path] = item
        return causes


def written_by_user(declared: Iterable[Declared]) -> tuple[Declared, ...]:
    """Return the items that the user's `mute --project` wrote, and any exceptions to them."""
    from skill_router.core.skills.receipts import has_receipt

    written = []
    for item, path, line in declared:
        if item.startswith(EXCEPT) or has_receipt(path, "muted", item):
            written.append((item, path, line))
    return tuple(written)
