"""Change JSON that has comments in place, so that the comments and the layout stay."""

import json
import re
from collections.abc import Iterator
from typing import Any

from skill_router.base.record import Record

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/|[][{}:,]|[^][{}:,\s"/]+', re.DOTALL)


class _JsonMember(Record):
    """A key with its value, or an item of a list."""

    key: str | int
    start: int
    value_start: int
    end: int
    comma: int  # where the one that follows it is; 0 if none does


def without_comments(text: str) -> str:
    """Return plain JSON whose lines have the same numbers."""

    def plain(token: re.Match[str]) -> str:
        return " " + "\n" * token[0].count("\n") if _is_comment(token) else token[0]

    return _TOKEN.sub(plain, text)


def has_comments(text: str) -> bool:
    return any(map(_is_comment, _TOKEN.finditer(text)))


def edited(text: str, new: dict[str, Any], indent: str) -> str:
    """Return `text`, changed only as far as needed to hold `new`, or raise ValueError."""
    if not without_comments(text).strip():
        text += "\n{}\n"
    editor = _JsonEditor(text, indent)
    editor.change_object(next(_tokens(text, 0)).start(), json.loads(without_comments(text)), new)
    if json.loads(without_comments(editor.text)) != new:
        raise ValueError("the edit went wrong")
    return editor.text


class _JsonEditor:
    """An edit inside a value never moves that value's start, so starts identify values."""

    def __init__(self, text: str, indent: str) -> None:
        self.text = text
        self.indent = indent
        self.line_end = "\r\n" if "\r\n" in text else "\n"

    def change_object(self, start: int, old: dict[str, Any], new: dict[str, Any]) -> None:
        for key, value in old.items():
            if key not in new:
                self._remove(start, key)
            elif new[key] != value:
                members, _ = _members(self.text, start)
                member = {member.key: member for member in members}[key]
                self._change_value(member, value, new[key])
        for key in new:
            if key not in old:
                self._append(start, f"{json.dumps(key)}: ", new[key])

    def _change_value(self, member: _JsonMember, old: Any, new: Any) -> None:
        start = member.value_start
        if isinstance(old, dict) and isinstance(new, dict):
            self.change_object(start, old, new)
        elif isinstance(old, list) and isinstance(new, list):
            self._change_list(start, old, new)
        else:
            written = self._written(new, self._margin(member.start))
            self._splice(start, member.end, self._comments(member, start) + written)

    def _change_list(self, start: int, old: list[Any], new: list[Any]) -> None:
        position = 0
        for item in old:
            if new[position : position + 1] == [item]:
                position += 1
            else:
                self._remove(start, position)
        for item in new[position:]:
            self._append(start, "", item)

    def _append(self, start: int, label: str, value: Any) -> None:
        members, closing = _members(self.text, start)
        outer = self._margin(start)
        margin = outer + self.indent
        added = f"{self.line_end}{margin}{label}{self._written(value, margin)}"
        # After any comment on the last member's line.
        end = len(self.text[:closing].rstrip())
        self._splice(end, closing, added + self.line_end + outer)
        if members:
            self._splice(members[-1].end, members[-1].end, ",")

    def _remove(self, start: int, key: str | int) -> None:
        members, _ = _members(self.text, start)
        index = [member.key for member in members].index(key)
        member = members[index]
        if member.comma:
            self._splice(member.comma, member.comma + 1, "")
        comments = self._comments(member, member.start)
        first = member.start
        if self.text.startswith(("\r", "\n"), member.end) and not comments:
            first = len(self.text[:first].rstrip())  # so that no empty line is left
        self._splice(first, member.end, comments)
        if index and not member.comma:
            self._splice(members[index - 1].comma, members[index - 1].comma + 1, "")

    def _comments(self, member: _JsonMember, start: int) -> str:
        """Return the comments in a member from `start` on, to stand in its place."""
        inside = _TOKEN.finditer(self.text, start, member.end)
        new_line = self.line_end + self._margin(member.start)
        return "".join(token[0] + new_line for token in inside if _is_comment(token))

    def _written(self, value: Any, margin: str) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.line_end + margin)

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]


def _members(text: str, start: int) -> tuple[list[_JsonMember], int]:
    """Return the members of the object or list that opens at `start`, and where it closes."""
    members: list[_JsonMember] = []
    tokens: list[re.Match[str]] = []
    depth = 0
    for token in _tokens(text, start + 1):
        if depth or token[0] not in (",", "]", "}"):
            depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(token[0], 0)
            tokens.append(token)
            continue
        comma = token.start() if token[0] == "," else 0
        if tokens:
            key = len(members)
            value = tokens[0]
            if text[start] == "{":
                key = json.loads(tokens[0][0])
                value = tokens[2]
            end = tokens[-1].end()
            members.append(_JsonMember(key, tokens[0].start(), value.start(), end, comma))
        if not comma:
            return members, token.start()
        tokens = []
    raise ValueError("a bracket is not closed")


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if not _is_comment(token))


def _is_comment(token: re.Match[str]) -> bool:
    return token[0].startswith("/")
