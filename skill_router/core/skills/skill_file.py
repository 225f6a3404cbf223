"""Read a SKILL.md as leniently as the host does. Judging it is `validate`'s job."""

from __future__ import annotations

import os
import re

from skill_router.base import files, textfile, yamlfile
from skill_router.base.record import Record
from skill_router.base.textfile import truth_of
from skill_router.base.yamlfile import Block, Fields, Items, Node, Text, split_blocks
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
    """Read and parse a skill file, or raise UnreadableFile."""
    # A cloned project could otherwise have the user's keys inlined into a prompt.
    if os.path.islink(path) and not os.path.realpath(path).lower().endswith(".md"):
        reason = "links to a file that is not Markdown. Link to a .md file."
        raise files.UnreadableFile(path, reason)
    data = files.read_bytes(path, MAX_SKILL_BYTES)
    codec = textfile.marked_encoding(data)
    text = textfile.decode(data, codec)
    return parse_skill(text).replace(codec=codec, is_garbled=textfile.is_garbled(data), text=text)


def parse_skill(text: str) -> SkillFile:
    front_matter, first_line, body = split_front_matter(text)
    fields, faults = _read_fields(front_matter, first_line)
    cut_short = _restore_cut_prose(fields, front_matter, first_line)
    keywords = []
    for node in _values_under(KEYWORD_KEYS, fields):
        keywords += [str(text) for text in _texts(node)]
    globs = tuple(str(text) for text in _texts(fields.field("paths")))
    if set(globs) == {"**"}:  # which the host takes as no condition at all
        globs = ()
    description = _prose(fields.field("description")) or _first_line_of(body)
    return SkillFile(
        fields=fields,
        body=body,
        name=_prose(fields.field("name")),
        description=description[:MAX_DESCRIPTION_CHARACTERS],
        when_to_use=_prose(fields.field("when_to_use"))[:MAX_DESCRIPTION_CHARACTERS],
        keywords=tuple(keywords),
        dependencies=_dependencies(fields),
        paths=globs,
        arguments=_argument_names(fields),
        needs_loader=_loader_feature(fields, body),
        hidden=_truth(fields.field("disable-model-invocation")) is True,
        faults=tuple(faults),
        user_invocable=_truth(fields.field("user-invocable")) is not False,
        first_line=first_line,
        cut_short=cut_short,
    )


def _read_fields(front_matter: str, first_line: int) -> tuple[Fields, list[tuple[int, str]]]:
    """Return the fields and their faults. If the whole is not sound YAML, read it key by key."""
    faults = []
    keys_to_parse = _MAX_KEYS_PARSED_ALONE
    try:
        if len(front_matter) > MAX_FRONT_MATTER_CHARACTERS:
            message = f"over the limit of {MAX_FRONT_MATTER_CHARACTERS:,} characters"
            raise yamlfile.YamlLimitError(first_line, message)
        document = yamlfile.parse(front_matter, first_line)
        if isinstance(document, Fields):
            return document, []
        if document is not None:
            faults.append((first_line, "not a list of 'key: value' lines"))
    except yamlfile.YamlError as error:
        faults.append((error.line, str(error)))
        if isinstance(error, yamlfile.YamlLimitError):
            keys_to_parse = 0
    fields = Fields()
    blocks = split_blocks(yamlfile.without_paste_damage(front_matter), first_line)
    for block in blocks[:keys_to_parse]:
        fields.update(yamlfile.fields_in(block.text, block.line) or _take_literally(block))
    for block in blocks[keys_to_parse:]:
        fields.update(_take_literally(block))
    return fields, faults


def _take_literally(block: Block) -> dict[Text, Node]:
    start = block.head.partition(":")[2]
    if start.strip() in (">", "|", ">-", "|-"):
        start = ""
    key = Text(block.key)
    value = Text(f"{start}\n{block.rest}".strip().strip("\"'"))
    key.line = value.line = block.line
    return {key: value}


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
        lines = [block.head.partition(":")[2]]
        lines += [line for line in block.rest.split("\n") if not line.startswith("#")]
        words: list[str] = []
        for line in lines:
            words += _COMMENT.split(line)[0].split()  # a real comment is set apart from the text
        whole = " ".join(words)
        read = _prose(node)
        dropped = whole[len(read) :].strip()
        if whole.startswith(read) and dropped.startswith("#"):
            fields[Text(key)] = text = Text(whole)
            text.line = node.line
            restored.append((block.line, key, dropped))
    return tuple(restored)


def _values_under(keys: tuple[str, ...], fields: Fields) -> list[Node | None]:
    """Return the value of each key at the top, and then of each under `metadata`."""
    values = [fields.field(key) for key in keys]
    metadata = fields.field("metadata")
    if isinstance(metadata, Fields):
        values += [metadata.field(key) for key in keys]
    return values


def _texts(node: Node | None) -> list[Text]:
    """Return all the text in a node, keys included."""
    texts = []
    if isinstance(node, Fields):
        for key, value in node.items():
            texts += [key, *_texts(value)]
    elif isinstance(node, Items):
        for item in node:
            texts += _texts(item)
    elif node:
        texts.append(node)
    return texts


def _prose(node: Node | None) -> str:
    return " ".join(" ".join(_texts(node)).split())


def _first_line_of(body: str) -> str:
    for line in body[:20_000].split("\n"):
        if any(map(str.isalnum, line)):
            return " ".join(line.lstrip("# \t").split())
    return ""


def _truth(node: Node | None) -> bool | None:
    return truth_of(_prose(node).partition("#")[0])


def _dependencies(fields: Fields) -> tuple[tuple[str, int], ...]:
    lines: dict[str, int] = {}
    for node in _values_under(DEPENDENCY_KEYS, fields):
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
    items = yamlfile.as_list(fields.field("arguments"))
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
