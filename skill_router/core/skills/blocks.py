"""Rescue YAML that does not parse, so that a broken entry costs only itself."""

from __future__ import annotations

from skill_router.base.record import Record


class Block(Record):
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
    """One block for each key at the indentation of the first."""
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
