"""Change values in a YAML file, so that every other byte stays as its owner wrote it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from skill_router.base import textfile, yamlfile
from skill_router.tools.editors.yamltext import Keys, YamlText


class Uneditable(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line  # 0 if no line is to blame


class YamlEditor:
    """Edits the bytes of a file whose top is a mapping. Any method may raise Uneditable.

    A value is addressed by its keys from the top, as in ("tasks", "shop", "triggers").
    Comments, order, indentation, encoding and line ends stay.
    """

    def __init__(self, data: bytes) -> None:
        self.values = values_of(data)  # kept up to date with the edits
        self._encoding = textfile.guessed_encoding(data)
        is_wide = self._encoding.startswith(("utf-16", "utf-32"))
        self._errors = "surrogatepass" if is_wide else "surrogateescape"
        try:
            whole = data.decode(self._encoding, self._errors)
        except UnicodeError:
            raise Uneditable(0, "damaged: it ends in the middle of a character") from None
        # Some code pages have two spellings of a character, and the guess may be wrong.
        if whole.encode(self._encoding, self._errors) != data:
            raise Uneditable(0, "not saved as UTF-8, and an edit would change other characters")
        text = whole.lstrip("\ufeff").rstrip(textfile.PADDING)
        self._before, self._after = whole.split(text, 1) if text else (whole, "")
        self._text = YamlText(text, unicode=self._encoding.startswith("utf"))

    def get(self, keys: Keys) -> Any:
        """Return the value as `values_of` reads it; None if there is none."""
        value: Any = self.values
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def set(self, keys: Keys, value: Any) -> None:
        """Set a value, and make the mappings above it if they are missing."""
        self.update(keys[:-1], {keys[-1]: value})

    def update(self, keys: Keys, entries: Mapping[str, Any]) -> None:
        """Set several values in one mapping, which is quicker than one at a time. None deletes."""
        mapping = self.values
        for key in keys:
            if not mapping.get(key):
                mapping[key] = {}
            mapping = mapping[key]
            if not isinstance(mapping, dict):
                raise Uneditable(0, f"'{key}' is not a mapping of names")
        new = {key: value for key, value in entries.items() if value is not None}
        added = {key: value for key, value in new.items() if key not in mapping}
        if added:
            self._text.add(keys, added)
        for key, value in new.items():
            if key in mapping:
                self._text.replace((*keys, key), value)
        mapping.update(as_read(new))
        for key, value in entries.items():
            if value is None:
                self.delete((*keys, key))

    def delete(self, keys: Keys) -> None:
        """Delete a key, and each mapping above it that is left with neither value nor comment."""
        mapping = self.get(keys[:-1])
        if not isinstance(mapping, dict) or keys[-1] not in mapping:
            return
        self._text.delete(keys)
        del mapping[keys[-1]]
        if not mapping and keys[:-1] and not self._text.has_comment(keys[:-1]):
            self.delete(keys[:-1])

    def append(self, keys: Keys, item: str) -> None:
        """Add an item to a list unless it is there. A missing list is made."""
        items = self._items(keys)
        if item in items:
            return
        if items and items is self.get(keys):
            self._text.append_item(keys, item)
            items.append(item)
        else:
            self.set(keys, [*items, item])

    def remove(self, keys: Keys, item: str) -> None:
        """Take an item out of a list, and delete a list that is left empty."""
        items = self._items(keys)
        if items and all(other == item for other in items):
            self.delete(keys)
            return
        while item in items:
            self._text.delete_item(keys, items.index(item))
            items.remove(item)

    def result(self) -> bytes:
        """Return the edited file, having parsed it to check that it says just what was meant."""
        whole = self._before + self._text.text + self._after
        with suppress(Uneditable, UnicodeError):
            data = whole.encode(self._encoding, self._errors)
            if _normalized(values_of(data)) == _normalized(self.values):
                return data
        raise Uneditable(0, "laid out in a way that cannot be edited safely, such as with anchors")

    def _items(self, keys: Keys) -> list[Any]:
        """Return the list there. A lone value counts as a list of one."""
        value = self.get(keys)
        if isinstance(value, list):
            return value
        if value and isinstance(value, dict):
            raise Uneditable(0, f"'{keys[-1]}' is not a list")
        return [value] if value else []


def values_of(data: bytes) -> dict[str, Any]:
    """Return the file as plain values, with every scalar as text."""
    try:
        document = yamlfile.parse(textfile.decode(data, textfile.guessed_encoding(data)))
    except yamlfile.YamlError as error:
        raise Uneditable(error.line, str(error)) from None
    if document is None:
        return {}
    if not isinstance(document, yamlfile.Fields):
        raise Uneditable(document.line, "not a mapping of 'name: value' lines")
    return dict(yamlfile.to_builtin(document))


def as_read(value: Any) -> Any:
    """Return what `values_of` gives for a value once it is written."""
    if isinstance(value, dict):
        return {key: as_read(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [as_read(item) for item in value]
    if isinstance(value, (bool, int, float)):
        return str(value).lower()
    return value


def _normalized(value: Any) -> Any:
    """Return the value less what an edit nearby may change: empty keys, trailing white space."""
    if isinstance(value, dict):
        reduced = {key: _normalized(item) for key, item in value.items()}
        return {key: item for key, item in reduced.items() if item is not None} or None
    if isinstance(value, list):
        return [_normalized(item) for item in value] or None
    return value.rstrip() if isinstance(value, str) else value
