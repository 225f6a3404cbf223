"""Part a SKILL.md into front matter and body. Needs no YAML, so delivery can afford it."""

from __future__ import annotations

from skill_router.base import files, textfile

MAX_SKILL_BYTES = 1 << 20


def split_front_matter(text: str) -> tuple[str, int, str]:
    """Return the front matter, the number of its first line (0 if there is none) and the body.

    Blank lines and HTML comments may stand above it. Claude Code then misses it, but the author
    meant it, and it may say that the skill is not for the model.
    """
    content = _without_leading_comments(text)
    opening, _, rest = content.partition("\n")
    if opening.rstrip() == "---":
        rest = "\n" + rest
        end = rest.find("\n---")
        while end >= 0:
            line_end = rest.find("\n", end + 1)
            if line_end < 0:
                line_end = len(rest)
            if not rest[end:line_end].strip("\n- \t\xa0"):
                first_line = text.count("\n", 0, len(text) - len(content)) + 2
                return rest[1 : end + 1], first_line, _trimmed(rest[line_end:])
            end = rest.find("\n---", line_end)
    return "", 0, _trimmed(text)


def front_matter_of(path: str) -> str:
    """Return the front matter of a skill file; "" if it has none or cannot be read."""
    return split_front_matter(_read(path))[0]


def declared_name(path: str) -> str:
    """Return the `name` in a skill file's front matter, if it has one."""
    return _value_in(front_matter_of(path), "name")


def peek_value(path: str, key: str) -> str:
    """Return a one-line value in a YAML file; "" if the key or the file is not there."""
    return _value_in(_read(path), key)


def _value_in(text: str, key: str) -> str:
    """Return the outermost key's value, without the YAML reader, which a prompt cannot afford."""
    lines = [line for line in text.split("\n") if line.lstrip().startswith(f"{key}:")]
    line = min(lines, key=lambda line: line.index(key), default="")
    return line.partition(":")[2].partition(" #")[0].strip().strip("\"'")


def _read(path: str) -> str:
    """Read the file as UTF-8, which is how the hosts read these names and switches."""
    try:
        return textfile.read_text(path, MAX_SKILL_BYTES, "utf-8")
    except files.UnreadableFile:
        return ""


def _without_leading_comments(text: str) -> str:
    position = 0
    while True:
        while text[position : position + 1].isspace():
            position += 1
        if not text.startswith("<!--", position):
            return text[position:]
        end = text.find("-->", position)
        if end < 0:
            return text[position:]
        position = end + len("-->")


def _trimmed(body: str) -> str:
    return body.lstrip("\n").rstrip()
