"""Change entries of a manifest as text, so that every other byte stays as its owner wrote it."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

from skill_router.base import textfile, yamlfile

Key = tuple[str, str]  # a section and a name in it
_Pair = tuple[Any, Any]  # PyYAML's nodes for a key and its value

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")


class Uneditable(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def values_of(data: bytes) -> dict[str, Any]:
    """The manifest as plain values, every scalar text."""
    try:
        document = yamlfile.parse(textfile.decode(data))
    except yamlfile.YamlError as error:
        raise Uneditable(error.line, str(error)) from None
    if document is None:
        return {}
    if not isinstance(document, yamlfile.Fields):
        raise Uneditable(document.line, "not a mapping of sections such as 'skills:'")
    return dict(yamlfile.to_builtin(document))


def edit(data: bytes, changes: dict[Key, Any]) -> bytes:
    """Set each entry to its value, or delete it for None. The result is parsed as a check."""
    expected = values_of(data)
    encoding = textfile.encoding_of(data)
    errors = "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    try:
        whole = data.decode(encoding, errors)
        text = whole.lstrip("\ufeff").rstrip("\x00\x1a")
        before, after = whole.split(text, 1) if text else (whole, "")
        editor = _Editor(text, unicode=encoding.startswith("utf"))
        for section in dict.fromkeys(section for section, _ in changes):
            entries = {name: value for (where, name), value in changes.items() if where == section}
            expected[section] = _edit_section(editor, section, expected.get(section) or {}, entries)
        result = (before + editor.text + after).encode(encoding, errors)
    except (yaml.YAMLError, UnicodeError):
        result = None
    if result is None or not _means(result, expected):
        raise Uneditable(0, "laid out in a way that cannot be edited safely, such as with anchors")
    return result


def as_yaml(entries: dict[str, Any], *, unicode: bool = True, indent: int = 2) -> list[str]:
    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def one_line_text(dumper: Dumper, text: str) -> yaml.Node:
        style = None if text.isprintable() else '"'
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)

    Dumper.add_representer(str, one_line_text)
    Dumper.add_representer(
        list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True)
    )
    layout: dict[str, Any] = {"allow_unicode": unicode, "indent": indent, "width": 1 << 30}
    dumped: str = yaml.dump(entries, Dumper=Dumper, sort_keys=False, **layout)
    return dumped.rstrip("\n").split("\n")


def as_read(value: Any) -> Any:
    """What `values_of` gives for a value once it is written, but for trailing white space."""
    if isinstance(value, dict):
        return {key: as_read(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_read(item) for item in value]
    if isinstance(value, bool):
        return str(value).lower()
    return value.rstrip() if isinstance(value, str) else value


def _edit_section(
    editor: _Editor, section: str, present: Any, changes: dict[str, Any]
) -> dict[str, Any]:
    """Returns what the section should now hold."""
    if not isinstance(present, dict):
        raise Uneditable(0, f"'{section}' is not a mapping of names")
    gone = {name for name, value in changes.items() if value is None}
    if new := {name: changes[name] for name in changes if name not in present and name not in gone}:
        editor.append(section, new)
    for name in filter(present.__contains__, changes):
        editor.replace(section, name, changes[name])
    return {name: value for name, value in (present | changes).items() if name not in gone}


def _means(data: bytes, expected: dict[str, Any]) -> bool:
    try:
        found = values_of(data)
    except Uneditable:
        return False
    return all(
        as_read(found.get(key) or None) == as_read(expected.get(key) or None)
        for key in found.keys() | expected.keys()
    )


class _Editor:
    def __init__(self, text: str, *, unicode: bool) -> None:
        self.text = text
        self._unicode = unicode
        ends = _LINE_END.findall(text)
        self._newline = max(dict.fromkeys(ends), key=ends.count, default="\n")

    def append(self, section: str, entries: dict[str, Any]) -> None:
        root = self._compose()
        header = _find(root, section)
        if header is None:
            self._add(root, {section: entries}, None)
        elif isinstance(header[1], yaml.MappingNode) and header[1].value:
            self._add(header[1], entries, header[0])
        else:
            self._fill(root, header, entries)

    def replace(self, section: str, name: str, value: Any) -> None:
        header = _find(self._compose(), section)
        if header is None or (pair := _find(header[1], name)) is None:
            return  # it comes from a merge key, and the final check will refuse
        if header[1].flow_style:
            self._replace_in_flow(header[1], pair, value)
        else:
            self._replace_in_block(header, pair, value)

    def _compose(self) -> Any:
        # Undecodable bytes become one ordinary character each, so positions still hold.
        return yaml.compose(re.sub("[\ud800-\udfff]", "?", self.text), Loader=_Loader)

    def _add(self, mapping: Any, entries: dict[str, Any], parent: Any) -> None:
        pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
        if getattr(mapping, "flow_style", False):
            at = pairs[-1][1].end_mark.index if pairs else mapping.start_mark.index + 1
            self._splice(at, at, (", " if pairs else "") + self._flow(entries))
        elif parent is not None:
            column = pairs[0][0].start_mark.column
            step = column - parent.start_mark.column
            self._insert(self._span(parent)[1], self._block(entries, column, step))
        else:
            closing = re.search(r"(?<=[\r\n])(\.\.\.|---)\s*\Z", self.text) if pairs else None
            column = pairs[0][0].start_mark.column if pairs else 0
            at = closing.start() if closing else len(self.text)
            self._insert(at, self._block(entries, column, 2))

    def _fill(self, root: Any, header: _Pair, entries: dict[str, Any]) -> None:
        """Give its first entries to a section that is null or `{}`."""
        key, empty = header
        start, end = empty.start_mark.index, empty.end_mark.index
        if root.flow_style:
            self._splice(start, end, f" {{{self._flow(entries)}}}")
            return
        if end > start:
            self._splice(len(self.text[:start].rstrip(" ")), end, "")
        self._insert(self._span(key)[1], self._block(entries, key.start_mark.column + 2, 2))

    def _replace_in_block(self, header: _Pair, pair: _Pair, value: Any) -> None:
        key = pair[0]
        start, end = self._span(key)
        lines = _LINE.findall(self.text[start:end])
        kept = "".join(line for line in lines if line.strip()[:1] in ("", "#"))
        column, top = key.start_mark.column, header[0].start_mark
        written = (
            "" if value is None else self._block({key.value: value}, column, column - top.column)
        )
        self._splice(start, end, written + kept)
        if value is None and len(header[1].value) == 1:
            start, end = self._span(header[0])
            if "#" not in self.text[start:end]:
                self._splice(start, end, "")

    def _replace_in_flow(self, mapping: Any, pair: _Pair, value: Any) -> None:
        start, end = pair[0].start_mark.index, pair[1].end_mark.index
        if value is not None:
            self._splice(start, end, self._flow({pair[0].value: value}))
        elif pair is not mapping.value[0] and (comma := re.search(r",\s*\Z", self.text[:start])):
            self._splice(comma.start(), end, "")
        else:
            self.text = self.text[:start] + re.sub(r"\A\s*, ?", "", self.text[end:])

    def _span(self, key: Any) -> tuple[int, int]:
        """From the start of a key's line to the end of the last line indented under it."""
        column = key.start_mark.column
        start = key.start_mark.index - column
        lines = _LINE.finditer(self.text, start)
        end = next(lines).end()
        for line in lines:
            content = line[0].lstrip(" \t")
            if content.strip() and len(line[0]) - len(content) > column:
                end = line.end()
            elif content.strip()[:1] not in ("", "#"):
                break
        return start, end

    def _block(self, entries: dict[str, Any], column: int, step: int) -> str:
        lines = as_yaml(entries, unicode=self._unicode, indent=step)
        return "".join(" " * column + line + self._newline for line in lines)

    def _flow(self, entries: dict[str, Any]) -> str:
        """As JSON, so that a manifest written as JSON stays so."""
        text = json.dumps(entries, ensure_ascii=False)[1:-1]
        return "".join(
            char if char.isprintable() and (self._unicode or char.isascii()) else _escaped(char)
            for char in text
        )

    def _insert(self, at: int, lines: str) -> None:
        is_open = at > 0 and self.text[at - 1] not in "\r\n"
        self._splice(at, at, self._newline + lines if is_open else lines)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def _escaped(char: str) -> str:
    return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"


def _find(mapping: Any, name: str) -> _Pair | None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    # Of repeated keys, the last one counts.
    return next((pair for pair in reversed(pairs) if pair[0].value == name), None)
