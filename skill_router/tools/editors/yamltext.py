"""The text of a YAML file, cut and spliced where PyYAML says that its values lie.

This is the lower half of `yamledit.YamlEditor`, which checks the result. A key that is not written
out in the text, as when an anchor supplies it, is left alone here and fails that check.
"""

import json
import re
from typing import Any, NamedTuple

import yaml

Keys = tuple[str, ...]

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")


class _Pair(NamedTuple):
    """PyYAML's nodes for a key, its value and the mapping that holds them."""

    mapping: Any
    key: Any
    value: Any


class _Dumper(yaml.SafeDumper):
    """Writes each list and each text on one line, and never an anchor."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: Any = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)

    def choose_scalar_style(self) -> str:
        return '"' if super().choose_scalar_style() else ""


def as_yaml(entries: dict[str, Any], *, unicode: bool = True, indent: int = 2) -> list[str]:
    """Return the lines that the editor would write for these entries."""
    layout: dict[str, Any] = {"allow_unicode": unicode, "indent": indent, "width": 1 << 30}
    dumped: str = yaml.dump(entries, Dumper=_Dumper, sort_keys=False, **layout)
    return dumped.rstrip("\n").split("\n")


class YamlText:
    def __init__(self, text: str, *, unicode: bool) -> None:
        self.text = text
        self._unicode = unicode  # whether the file's encoding can hold any character
        ends = _LINE_END.findall(text)
        self._newline = max(dict.fromkeys(ends), key=ends.count, default="\n")

    def add(self, keys: Keys, entries: dict[str, Any]) -> None:
        """Add entries at the end of the mapping under `keys`."""
        root = self._compose()
        trail = _trail(root, keys)
        for key in reversed(keys[len(trail) :]):
            entries = {key: entries}
        if not trail:
            self._add_to_root(root, entries)
        elif not (isinstance(trail[-1].value, yaml.MappingNode) and trail[-1].value.value):
            self._fill(trail, entries)
        elif trail[-1].value.flow_style:
            self._add_in_flow(trail[-1].value, entries)
        else:
            column = trail[-1].value.value[0][0].start_mark.column
            step = column - trail[-1].key.start_mark.column
            self._insert(self._span(trail[-1])[1], self._block(entries, column, step))

    def replace(self, keys: Keys, value: Any) -> None:
        trail = _trail(self._compose(), keys)
        if len(trail) < len(keys):
            return
        pair = trail[-1]
        start = pair.value.start_mark
        end = pair.value.end_mark
        is_in_line = start.index >= pair.key.end_mark.index and start.line == end.line
        is_plain = not pair.key.style and end.index > start.index
        if pair.mapping.flow_style and is_plain and is_in_line and not isinstance(value, dict):
            self._splice(start.index, end.index, self._inline([value])[1:-1])
        elif pair.mapping.flow_style:
            self._splice(pair.key.start_mark.index, end.index, self._flow({keys[-1]: value})[1:-1])
        elif is_in_line and not isinstance(value, dict):
            gap = " " if self.text[start.index - 1] == ":" else ""
            self._splice(start.index, end.index, gap + self._inline(value))
        else:
            written = self._block({keys[-1]: value}, pair.key.start_mark.column, _step(trail))
            self._replace_lines(self._span(pair), written)

    def delete(self, keys: Keys) -> None:
        pair = self._find(keys)
        if pair and pair.mapping.flow_style:
            self._cut_in_flow(pair.key.start_mark.index, pair.value.end_mark.index)
        elif pair:
            self._replace_lines(self._span(pair), "")

    def has_comment(self, keys: Keys) -> bool:
        pair = self._find(keys)
        return pair is not None and "#" in self.text[slice(*self._span(pair))]

    def append_item(self, keys: Keys, item: str) -> None:
        """Add an item to a list that has one already, in the style of that list."""
        pair = self._find(keys)
        if not pair:
            return
        last = pair.value.value[-1]
        if pair.value.flow_style:
            written = self._flow(item) if last.style == '"' else self._inline([item])[1:-1]
            self._splice(last.end_mark.index, last.end_mark.index, f", {written}")
        else:
            start, end = self._item_span(last)
            margin = self.text[start : self.text.find("-", start)]
            self._insert(end, f"{margin}- {self._inline(item)}{self._newline}")

    def delete_item(self, keys: Keys, position: int) -> None:
        pair = self._find(keys)
        if not pair:
            return
        item = pair.value.value[position]
        if pair.value.flow_style:
            self._cut_in_flow(item.start_mark.index, item.end_mark.index)
        else:
            self._replace_lines(self._item_span(item), "")

    def _compose(self) -> Any:
        try:
            return yaml.compose(_parsable(self.text), Loader=_Loader)
        except yaml.YAMLError:
            return None  # an earlier edit went wrong, which the final check reports

    def _find(self, keys: Keys) -> _Pair | None:
        trail = _trail(self._compose(), keys)
        return trail[-1] if len(trail) == len(keys) else None

    def _add_to_root(self, root: Any, entries: dict[str, Any]) -> None:
        if getattr(root, "flow_style", False):
            self._add_in_flow(root, entries)
        elif isinstance(root, yaml.MappingNode):
            closing = re.search(r"(?<=[\r\n])(\.\.\.|---)\s*\Z", self.text)
            column = root.value[0][0].start_mark.column
            at = closing.start() if closing else len(self.text)
            self._insert(at, self._block(entries, column, 2))
        else:
            self._insert(len(self.text), self._block(entries, 0, 2))

    def _add_in_flow(self, mapping: Any, entries: dict[str, Any]) -> None:
        written = self._flow(entries)[1:-1]
        at = mapping.start_mark.index + 1
        if mapping.value:
            at = mapping.value[-1][1].end_mark.index
            written = f", {written}"
        self._splice(at, at, written)

    def _fill(self, trail: list[_Pair], entries: dict[str, Any]) -> None:
        """Give its first entries to a key whose value is null or `{}`."""
        pair = trail[-1]
        step = _step(trail)
        start = pair.value.start_mark.index
        end = pair.value.end_mark.index
        if pair.mapping.flow_style:
            self._splice(start, end, f" {self._flow(entries)}")
            return
        written = self._block(entries, pair.key.start_mark.column + step, step)
        self._insert(self._span(pair)[1], written)
        if end > start:
            self._splice(len(self.text[:start].rstrip(" ")), end, "")

    def _cut_in_flow(self, start: int, end: int) -> None:
        """Cut out a member of `[...]` or `{...}` with one of its commas."""
        before = self.text[:start]
        after = self.text[end:]
        if before.rstrip().endswith(",") and "#" not in _last_line(before.rstrip()):
            self.text = before.rstrip()[:-1] + after
        else:
            self.text = before + re.sub(r"\A\s*, ?", "", after)

    def _replace_lines(self, span: tuple[int, int], written: str) -> None:
        """Replace whole lines. Each comment in them stays, on a line of its own."""
        start, end = span
        masked = list(self.text[start:end])
        if "#" in masked:
            for token in yaml.scan(_parsable(self.text), Loader=_Loader):
                is_scalar = isinstance(token, yaml.ScalarToken)
                if not (is_scalar and token.start_mark and token.end_mark):
                    continue
                first = token.start_mark.index - start
                last = token.end_mark.index - start
                if 0 <= first < len(masked):
                    masked[first:last] = "x" * len(masked[first:last])
            for line in _LINE.finditer("".join(masked)):
                if comment := _COMMENT.search(line[0]):
                    margin = line[0][: len(line[0]) - len(line[0].lstrip(" \t"))]
                    written += margin + comment[0] + self._newline
        self._splice(start, end, written)

    def _span(self, pair: _Pair) -> tuple[int, int]:
        """Return where a key's line starts, and where the last line that belongs to it ends."""
        column = pair.key.start_mark.column
        start = pair.key.start_mark.index - column
        lines = _LINE.finditer(self.text, start)
        end = next(lines).end()
        for line in lines:
            content = line[0].lstrip(" \t")
            indent = len(line[0]) - len(content)
            # A list's dashes, and a closing bracket, may stand right under the key.
            is_part = indent > column or (indent == column and re.match(r"-\s|[]}]", content))
            if content.strip() and is_part:
                end = line.end()
            elif content.strip()[:1] not in ("", "#"):
                break
        return start, end

    def _item_span(self, item: Any) -> tuple[int, int]:
        """Return the whole lines of an item in a list that has one to a line."""
        dash = self.text.rfind("-", 0, item.start_mark.index)
        start = dash - len(_last_line(self.text[:dash]))
        last = len(self.text[: item.end_mark.index].rstrip())
        line_end = _LINE_END.search(self.text, last)
        return start, line_end.end() if line_end else len(self.text)

    def _block(self, entries: dict[str, Any], column: int, step: int) -> str:
        lines = as_yaml(entries, unicode=self._unicode, indent=step)
        return "".join(" " * column + line + self._newline for line in lines)

    def _inline(self, value: Any) -> str:
        return as_yaml({"key": value}, unicode=self._unicode)[0].removeprefix("key: ")

    def _flow(self, value: Any) -> str:
        """Return the value as JSON, so that a file written as JSON stays so."""
        written = ""
        for char in json.dumps(value, ensure_ascii=False):
            if char.isprintable() and (self._unicode or char.isascii()):
                written += char
            elif char <= "\uffff":
                written += f"\\u{ord(char):04x}"
            else:
                written += f"\\U{ord(char):08x}"
        return written

    def _insert(self, at: int, lines: str) -> None:
        if at > 0 and self.text[at - 1] not in "\r\n":
            lines = self._newline + lines
        self._splice(at, at, lines)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def _trail(mapping: Any, keys: Keys) -> list[_Pair]:
    """Return each key's pair, as far down as the text has them. Of equal keys, the last counts."""
    trail: list[_Pair] = []
    for name in keys:
        pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
        matching = [_Pair(mapping, key, value) for key, value in pairs if key.value == name]
        if not matching:
            break
        trail.append(matching[-1])
        mapping = matching[-1].value
    return trail


def _step(trail: list[_Pair]) -> int:
    """Return by how many spaces the file indents there."""
    if len(trail) < 2:
        return 2
    return max(2, int(trail[-1].key.start_mark.column - trail[-2].key.start_mark.column))


def _parsable(text: str) -> str:
    """Replace each undecodable byte with one ordinary character, so that positions hold."""
    return re.sub("[\ud800-\udfff]", "?", text)


def _last_line(text: str) -> str:
    return text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]
