"""YAML with limits, line numbers and no guessing: every scalar stays text.

PyYAML's own loaders read `no` as False and `3.10` as 3.1, drop duplicate keys silently and expand
aliases without bound, so values are built here from its parser's events.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml

from skill_router.base.record import Record

MAX_DEPTH = 20
MAX_NODES = 100_000  # counted after aliases are expanded
MAX_EXPANDED_CHARACTERS = 4_000_000

_TOO_DEEP = f"nested past the limit of {MAX_DEPTH} levels"
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class YamlLimitError(YamlError):
    pass


class Text(str):
    line = 0
    quoted = False


class Items(list["Node"]):
    line = 0


class Fields(dict[Text, "Node"]):
    line = 0

    def __init__(self) -> None:
        super().__init__()
        self.repeated: list[Text] = []  # keys that came again; the last value stands

    def field(self, name: str) -> Node | None:
        """Return the value under `name`, unless it is absent or null."""
        value = self.get(Text(name))
        return None if value is None or is_null(value) else value


Node = Text | Items | Fields


def parse(source: str, first_line: int = 1) -> Node | None:
    """Return the one document in `source`; None if there is none."""
    try:
        documents = _Builder(yaml.parse(source, Loader=_Loader), first_line).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = first_line + mark.line if mark else first_line
        if "nesting depth" in str(error.problem):  # libyaml's own limit, met while it looks ahead
            raise YamlLimitError(line, _TOO_DEEP) from None
        raise YamlError(line, f"not valid YAML: {error.problem or error.context}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        before = source.encode("utf-8", "replace")[: getattr(error, "position", 0)]
        line = first_line + before.count(b"\n")
        raise YamlError(line, "not valid YAML: it holds a control character") from None
    documents = [document for document in documents if not is_null(document)]
    if len(documents) > 1:
        raise YamlError(documents[1].line, "not one YAML document: a '---' line starts another")
    return documents[0] if documents else None


def fields_in(source: str, first_line: int) -> Fields | None:
    """Return the keys and values in `source`, or None if it is broken or holds anything else."""
    try:
        document = parse(source, first_line)
    except YamlError:
        return None
    if document is None:
        return Fields()
    return document if isinstance(document, Fields) else None


def as_list(node: Node | None) -> list[Node]:
    """Return the items of a list. A lone value stands for a list of one."""
    if node is None:
        return []
    return node if isinstance(node, Items) else [node]


def is_null(node: Node) -> bool:
    return isinstance(node, Text) and not node.quoted and node in ("", "~", "null", "Null", "NULL")


def to_builtin(node: Node) -> Any:
    """Return the node as plain dicts, lists, strings and None."""
    if isinstance(node, Fields):
        return {str(key): to_builtin(value) for key, value in node.items()}
    if isinstance(node, Items):
        return [to_builtin(item) for item in node]
    return None if is_null(node) else str(node)


class _Builder:
    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self._events = events
        self._first_line = first_line
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._nodes = self._characters = self._deepest = 0

    def documents(self) -> list[Node]:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                documents.append(self._node(next(self._events), 1))
        return documents

    def _node(self, event: Any, depth: int) -> Node:
        line = self._first_line + event.start_mark.line
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError(line, f"not valid YAML: *{event.anchor} refers to no anchor")
            target, nodes, characters, height = self._anchors[event.anchor]
            self._count(line, nodes, characters, depth + height)
            return target
        nodes = self._nodes
        characters = self._characters
        deepest = self._deepest
        self._deepest = 0
        self._count(line, 1, len(getattr(event, "value", "")), depth)
        node = self._content(event, depth)
        node.line = line
        if event.anchor:
            size = (self._nodes - nodes, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = (node, *size)
        self._deepest = max(deepest, self._deepest)
        return node

    def _content(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.ScalarEvent):
            text = Text(event.value)
            text.quoted = bool(event.style)
            return text
        children = Items()
        for child in self._events:
            if isinstance(child, yaml.CollectionEndEvent):
                break
            children.append(self._node(child, depth + 1))
        return children if isinstance(event, yaml.SequenceStartEvent) else _pair_up(children)

    def _count(self, line: int, nodes: int, characters: int, depth: int) -> None:
        self._nodes += nodes
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise YamlLimitError(line, _TOO_DEEP)
        if self._nodes > MAX_NODES or self._characters > MAX_EXPANDED_CHARACTERS:
            raise YamlLimitError(
                line,
                f"over the limit of {MAX_NODES:,} values or {MAX_EXPANDED_CHARACTERS:,} "
                "characters once aliases are expanded",
            )


def _pair_up(children: list[Node]) -> Fields:
    fields = Fields()
    merged: list[Node] = []
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Text):
            raise YamlError(key.line, "not valid here: a key must be plain text")
        if key == "<<" and not key.quoted:
            merged += as_list(value)
            continue
        if key in fields:
            fields.repeated.append(key)
        fields[key] = value
    for defaults in merged:
        if isinstance(defaults, Fields):
            for key, value in defaults.items():
                fields.setdefault(key, value)
    return fields


class Block(Record):
    """One key of YAML that does not parse, so that a broken entry costs only itself."""

    line: int
    head: str  # the line with the key
    rest: str  # the lines that belong to it

    @property
    def key(self) -> str:
        return self.head.partition(":")[0].strip("\"' \t")

    @property
    def text(self) -> str:
        return f"{self.head}\n{self.rest}"


def without_paste_damage(text: str) -> str:
    """Mend what copying from a page or a chat does to YAML. Every line keeps its number."""
    lines = []
    for line in text.replace("\xa0", " ").split("\n"):
        content = line.lstrip(" \t")
        indent = line[: len(line) - len(content)].expandtabs(4)
        lines.append("" if line.startswith("```") else indent + content)
    return "\n".join(lines)


def split_blocks(text: str, first_line: int) -> list[Block]:
    """Return one block for each key at the indentation of the first."""
    groups: list[tuple[int, list[str]]] = []
    margin = 0
    for number, line in enumerate(text.split("\n"), first_line):
        content = line.lstrip()
        indent = len(line) - len(content)
        is_key = ":" in content and not content.startswith(("#", "- ", "---"))
        if is_key and not groups:
            margin = indent
        if is_key and indent <= margin:
            groups.append((number, [line]))
        elif groups:
            groups[-1][1].append(line)
    return [Block(number, lines[0], "\n".join(lines[1:])) for number, lines in groups]
