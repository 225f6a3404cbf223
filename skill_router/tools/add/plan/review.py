"""What a user should know about a skill's files before an agent is told to follow them."""

import difflib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from skill_router.base import textfile, yamlfile
from skill_router.base.terminal import counted
from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.sources.plugins import programs
from skill_router.tools.add.sources.tree import FileContent, Files
from skill_router.tools.add.used_paths import SCRIPT_SUFFIXES, numbered_matches

MAX_DIFFED_BYTES = 300_000  # difflib can take quadratic time
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_INLINE_COMMAND = re.compile(r"(?<![\w`])!`([^`]+)`")
_FENCED_COMMAND = re.compile(r"(```|~~~)[ \t]?!(.*?)(?:\1|\Z)", re.DOTALL)
# A relative one is told from a package, a decorator or a person by how files are named.
_ATTACHMENT = re.compile(
    r"""(?<!\S) @( (?:~|\.\.?)?/\S+ | \.\w[\w./-]*\w | [\w.-]+/[\w./-]*\.[A-Za-z]+\b
                 | [\w.-]+\.(?:mdx?|txt|rst|json|ya?ml|toml|ini|env|csv|xml|html|sql|pem|key|log
                              |lock|sh|py|[jt]sx?) (?![\w(]) )""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
# Python calls these printable, but they draw nothing: fillers and variation selectors.
_BLANK = "\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef"
_BLANK_CHARACTER = re.compile(f"[{_BLANK}]")
_EMOJI = "[\u2100-\u2bff\U0001f000-\U0001faff]"
_EMOJI_GLUE = re.compile(f"(?<={_EMOJI})(\ufe0f?\u200d(?={_EMOJI})|\ufe0f)|\ufe0f(?=\u20e3)")


class ReviewFinding(NamedTuple):
    kind: str
    place: str
    detail: str


def findings(files: Files) -> list[ReviewFinding]:
    found = list(_grants_and_programs(files))
    for path, file in files.items():
        found += _hidden_characters(f"the name {path!a}", path)
        if file.data.startswith(_LFS_POINTER):
            remedy = "Clone the source with Git LFS, and add that folder"
            found.append(ReviewFinding("Git LFS", path, f"only a pointer to the file. {remedy}"))
        if not is_text(path, file.data):
            continue
        is_markdown = path.lower().endswith(".md")
        readings = _readings(file)
        if is_markdown and len(readings) > 1:
            detail = "not UTF-8, so programs may read it differently"
            found.append(ReviewFinding("unusual encoding", path, detail))
        for text in readings:
            found += _hidden_characters(path, text)
            if is_markdown:
                found += _markdown_features(path, text)
    return list(dict.fromkeys(found))


def kind_of(path: str, file: FileContent) -> str:
    if _is_binary(file.data):
        return "executable binary" if file.executable else "binary"
    is_script = file.data.startswith(b"#!") or path.lower().endswith(SCRIPT_SUFFIXES)
    return "script" if is_script or (file.executable and not path.endswith(".md")) else ""


def is_text(path: str, data: bytes) -> bool:
    # The host reads Markdown whatever is in it, so a zero byte must not end its review.
    return path.lower().endswith(".md") or not _is_binary(data)


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))


def visible(text: str) -> str:
    """Escape the blank characters that `output.say` lets through."""
    return _BLANK_CHARACTER.sub(lambda blank: ascii(blank[0])[1:-1], text)


def diff(path: str, old: FileContent | None, new: FileContent | None) -> list[str]:
    if old and new and old.data == new.data:
        return []
    old_path = path if old else "/dev/null"
    new_path = path if new else "/dev/null"
    head = [f"--- {old_path}", f"+++ {new_path}"]
    before = old.data if old else b""
    after = new.data if new else b""
    if not (is_text(path, before) and is_text(path, after)):
        return [*head, "(binary)"]
    if before and after and max(len(before), len(after)) > MAX_DIFFED_BYTES:
        return [*head, "(too large to compare; --show prints the new text)"]
    changes = list(difflib.unified_diff(lines_of(before), lines_of(after), lineterm="", n=2))[2:]
    return head + (changes or ["(only its line ends or encoding)"])


def lines_of(data: bytes) -> list[str]:
    return textfile.decode(data).removesuffix("\n").split("\n") if data else []


def _readings(file: FileContent) -> list[str]:
    """Return each text that may be obeyed. We heed a byte-order mark, and the host does not."""
    if textfile.marked_encoding(file.data) == "utf-8" and not textfile.is_garbled(file.data):
        return [file.text]
    return [file.text, file.data.replace(b"\0", b"").decode("utf-8", "replace")]


def _grants_and_programs(files: Files) -> Iterator[ReviewFinding]:
    """Yield what the host would grant or start for the skill, or for any part of a plugin."""
    declarations = [path for path in files if path.lower().startswith(".claude-plugin/")]
    for path in declarations:
        yield ReviewFinding("plugin", path, "loads as a plugin, with any hooks and servers below")
    for path, file in files.items():
        if not (path == "SKILL.md" or (declarations and path.lower().endswith(".md"))):
            continue
        for text in _readings(file):
            fields = parse_skill(text).fields
            for key in ("allowed-tools", "hooks", "context", "agent", "model"):
                node = fields.field(key)
                if node is not None:
                    value = yamlfile.to_builtin(node)
                    if not isinstance(value, str):
                        value = json.dumps(value, ensure_ascii=False)
                    yield ReviewFinding(key, path, value)
    for kind, path, declared in sorted(programs(files)):
        yield ReviewFinding(kind, path, declared)


def _markdown_features(path: str, text: str) -> Iterator[ReviewFinding]:
    for kind, pattern in (
        ("embedded command", _INLINE_COMMAND),
        ("embedded command", _FENCED_COMMAND),
        ("attached file", _ATTACHMENT),
        ("HTML comment", _COMMENT),  # not shown where the Markdown is rendered
    ):
        for line, match in numbered_matches(pattern, text):
            yield ReviewFinding(kind, f"{path}:{line}", match.groups()[-1].strip())


def _hidden_characters(path: str, text: str) -> Iterator[ReviewFinding]:
    text = _EMOJI_GLUE.sub("", text)
    hidden = Counter({char: count for char, count in Counter(text).items() if _is_hidden(char)})
    if not hidden:
        return
    line = text.count("\n", 0, text.index(next(iter(hidden)))) + 1
    shown = [
        f"U+{ord(char):04X} {unicodedata.name(char, 'control')} x{count}"
        for char, count in hidden.most_common(5)
    ]
    detail = f"{counted(hidden.total(), 'character')}: {', '.join(shown)}"
    # Tag characters mirror ASCII: a model reads them, and a person sees nothing.
    if tags := re.findall("[\U000e0020-\U000e007e]", text):
        spelt = "".join(chr(ord(tag) - 0xE0000) for tag in tags)
        detail += f'. They spell "{spelt}"'
    yield ReviewFinding("hidden characters", f"{path}:{line}", detail)


def _is_hidden(char: str) -> bool:
    is_invisible = unicodedata.category(char) in ("Cc", "Cf", "Co", "Zl", "Zp")
    is_reserved = "\U000e0000" <= char <= "\U000e0fff"
    is_blank = bool(_BLANK_CHARACTER.match(char))
    return char not in "\n\t" and (is_invisible or is_reserved or is_blank)
