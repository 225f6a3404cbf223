"""Read a SKILL.md as leniently as the host does. Judging it is `validate`'s job."""

from __future__ import annotations

import os
import re

from skill_router.base import files, textfile, yamlfile
from skill_router.base.record import Record
from skill_router.base.textfile import truth_of
from skill_router.base.yamlfile import (
    Block,
    Fields,
    Items,
    Node,
    Text,
    split_blocks,
    without_paste_damage,
)
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES, split_front_matter

MAX_FRONT_MATTER_CHARACTERS = 64_000
MAX_DESCRIPTION_CHARACTERS = 1536  # where the host cuts one too
DEPENDENCY_KEYS = ("depends_on", "depends-on", "requires", "depends", "dependencies")
KEYWORD_KEYS = ("triggers", "tags", "keywords")
_PROSE_KEYS = ("description", "when_to_use")
_COMMENT = re.compile(r"(?:^\s?|\s\s)#(?:\s|$)")
_MAX_DEPENDENCIES = 200
_MAX_KEYS_PARSED_ALONE = 100
_MAX_ARGUMENTS = 50
_HOST_VARIABLES = (
    "${CLAUDE_SESSION_ID}",
    "${CLAUDE_EFFORT}",
    "${CLAUDE_PLUGIN_DATA}",
    "${user_config.",
)
_EMBEDDED_COMMAND = re.compile(r"!(?<!\S!)`[^`\n]+`|(?:```|~~~)[ \t]?!")


class SkillFile(Record):
    fields: Fields
    body: str
    name: str
    description: str
    when_to_use: str
    keywords: tuple[str, ...]
    dependencies: tuple[tuple[str, int], ...]  # with their lines; many are not skills at all
    paths: tuple[str, ...]  # as written: an item may hold several globs, parted by commas
    arguments: tuple[str, ...]  # their names
    needs_loader: str
    hidden: bool
    faults: tuple[tuple[int, str], ...]  # what strict reading would have stopped at
    user_invocable: bool = True
    first_line: int = 0  # of the front matter's keys; 0 if there is none
    cut_short: tuple[tuple[int, str, str], ...] = ()  # the line, the key and what YAML drops of it
    codec: str = "utf-8"
    is_garbled: bool = False
    text: str = ""  # the whole file


def read_skill(path: str) -> SkillFile:
    """Raises UnreadableFile."""
    # A cloned project could otherwise have the user's keys inlined into a prompt.
    if os.path.islink(path) and not os.path.realpath(path).lower().endswith(".md"):
        raise files.UnreadableFile(
            path, "links to a file that is not Markdown. Link to a .md file."
        )
    data = files.read_bytes(path, MAX_SKILL_BYTES)
    codec = textfile.marked_encoding(data)
    text = textfile.decode(data, codec)
    return parse_skill(text).replace(codec=codec, is_garbled=textfile.is_garbled(data), text=text)


def parse_skill(text: str) -> SkillFile:
    front_matter, first_line, body = split_front_matter(text)
    faults: list[tuple[int, str]] = []
    fields = _read_fields(front_matter, first_line, faults)
    cut_short = _restore_cut_prose(fields, front_matter, first_line)
    metadata = fields.field("metadata")
    scopes = [fields, metadata] if isinstance(metadata, Fields) else [fields]
    description = _prose(fields.field("description")) or _first_line_of(body)
    return SkillFile(
        fields=fields,
        body=body,
        name=_prose(fields.field("name")),
        description=description[:MAX_DESCRIPTION_CHARACTERS],
        when_to_use=_prose(fields.field("when_to_use"))[:MAX_DESCRIPTION_CHARACTERS],
        keywords=tuple(
            str(word)
            for scope in scopes
            for key in KEYWORD_KEYS
            for word in _texts(scope.field(key))
        ),
        dependencies=_dependencies(scopes),
        paths=_conditions(fields),
        arguments=_argument_names(fields),
        needs_loader=_loader_feature(fields, body),
        hidden=_truth(fields.field("disable-model-invocation")) is True,
        faults=tuple(faults),
        user_invocable=_truth(fields.field("user-invocable")) is not False,
        first_line=first_line,
        cut_short=cut_short,
    )


def _read_fields(front_matter: str, first_line: int, faults: list[tuple[int, str]]) -> Fields:
    within_limits = len(front_matter) <= MAX_FRONT_MATTER_CHARACTERS
    if within_limits:
        try:
            document = yamlfile.parse(front_matter, first_line)
            if isinstance(document, Fields):
                return document
            if document is not None:
                faults.append((first_line, "not a list of 'key: value' lines"))
        except yamlfile.YamlError as error:
            faults.append((error.line, str(error)))
            within_limits = not isinstance(error, yamlfile.YamlLimitError)
    else:
        faults.append((first_line, f"over the limit of {MAX_FRONT_MATTER_CHARACTERS:,} characters"))
    fields = Fields()
    blocks = split_blocks(without_paste_damage(front_matter), first_line)
    for position, block in enumerate(blocks):
        as_yaml = within_limits and position < _MAX_KEYS_PARSED_ALONE
        fields.update((as_yaml and _parse_alone(block)) or _take_literally(block))
    return fields


def _restore_cut_prose(
    fields: Fields, front_matter: str, first_line: int
) -> tuple[tuple[int, str, str], ...]:
    """Put back into `fields` the prose that YAML took for a comment, and return what it was.

    Whoever writes `description: Post in the #releases channel` means all of it.
    """
    if "#" not in front_matter or len(front_matter) > MAX_FRONT_MATTER_CHARACTERS:
        return ()
    restored = []
    blocks = {block.key: block for block in split_blocks(front_matter, first_line)}
    for key, block in blocks.items():
        node = fields.get(Text(key))
        if key not in _PROSE_KEYS or not isinstance(node, Text) or node.quoted:
            continue
        read = _prose(node)
        whole = _written_prose(block)
        if whole.startswith(read) and (dropped := whole[len(read) :].strip()).startswith("#"):
            fields[Text(key)] = text = Text(whole)
            text.line = node.line
            restored.append((block.line, key, dropped))
    return tuple(restored)


def _written_prose(block: Block) -> str:
    """An unquoted value without the comments that are set apart from it, as real ones are."""
    lines = [block.head.partition(":")[2]]
    lines += [line for line in block.rest.split("\n") if not line.startswith("#")]
    words = [word for line in lines for word in _COMMENT.split(line)[0].split()]
    return " ".join(words)


def _parse_alone(block: Block) -> Fields | None:
    try:
        entry = yamlfile.parse(block.text, block.line)
    except yamlfile.YamlError:
        return None
    return entry if isinstance(entry, Fields) else None


def _take_literally(block: Block) -> dict[Text, Node]:
    start = block.head.partition(":")[2]
    start = "" if start.strip() in (">", "|", ">-", "|-") else start
    key = Text(block.key)
    value = Text(f"{start}\n{block.rest}".strip().strip("\"'"))
    key.line = value.line = block.line
    return {key: value}


def _texts(node: Node | None) -> list[Text]:
    if isinstance(node, Fields):
        return [text for key, value in node.items() for text in (key, *_texts(value))]
    if isinstance(node, Items):
        return [text for item in node for text in _texts(item)]
    return [node] if node else []


def _prose(node: Node | None) -> str:
    return " ".join(" ".join(_texts(node)).split())


def _first_line_of(body: str) -> str:
    line = next((line for line in body[:20_000].split("\n") if any(map(str.isalnum, line))), "")
    return " ".join(line.lstrip("# \t").split())


def _truth(node: Node | None) -> bool | None:
    return truth_of(_prose(node).partition("#")[0])


def _conditions(fields: Fields) -> tuple[str, ...]:
    """The globs under `paths`. The host takes a lone `**` as no condition at all."""
    globs = tuple(map(str, _texts(fields.field("paths"))))
    return () if set(globs) == {"**"} else globs


def _dependencies(scopes: list[Fields]) -> tuple[tuple[str, int], ...]:
    lines: dict[str, int] = {}
    for node in (scope.field(key) for scope in scopes for key in DEPENDENCY_KEYS):
        if isinstance(node, Fields):
            node = node.field("skills")
        # Only a lone string is parted at spaces: a list's items may be names with spaces in them.
        separators = r"[,;\s]+" if isinstance(node, Text) else r"[,;]"
        for text in _texts(node)[:_MAX_DEPENDENCIES]:
            for name in re.split(separators, text[:10_000]):
                if name := name.strip("[]\"' "):
                    lines.setdefault(name, text.line)
    return tuple(lines.items())[:_MAX_DEPENDENCIES]


def _argument_names(fields: Fields) -> tuple[str, ...]:
    node = fields.field("arguments")
    items = node if isinstance(node, Items) else [node]
    names = re.findall(r"[\w-]+", " ".join(item for item in items if isinstance(item, Text)))
    return tuple(name for name in names[:_MAX_ARGUMENTS] if not name.isdigit())


def _loader_feature(fields: Fields, body: str) -> str:
    """Return what an inlined body would lose, or "".

    `allowed-tools` only spares approvals, and the Skill tool does not apply `model`.
    """
    if _prose(fields.field("context")) == "fork":
        return "context: fork"
    for key in ("disallowed-tools", "hooks", "effort"):
        if fields.field(key):
            return key
    for variable in _HOST_VARIABLES:
        if variable in body:
            return variable.strip("${}.")
    return "an embedded command" if "!" in body and _EMBEDDED_COMMAND.search(body) else ""
