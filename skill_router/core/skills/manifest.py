"""Read one manifest.yaml. A fault costs only the entry or key that holds it."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TypeVar

from skill_router.base import files, textfile, yamlfile
from skill_router.base.errors import Problem, did_you_mean
from skill_router.base.textfile import truth_of
from skill_router.base.yamlfile import Fields, Node, Text, split_blocks, without_paste_damage
from skill_router.core.skills.entries import Category, Declared, SkillEntry, Task
from skill_router.core.skills.model import Manifest

FORMAT_VERSION = 1
MAX_MANIFEST_BYTES = 2 << 20
TOP_KEYS = ("version", "skills", "tasks", "categories", "fallback_task", "muted")
SKILL_KEYS = (
    *("description", "path", "depends_on", "aliases", "triggers", "never_on", "auto"),
    *("paths", "commands", "always", "required", "examples", "not_examples"),
)
TASK_KEYS = ("description", "triggers", "skills")
CATEGORY_KEYS = ("description", "tasks", "skills")
_MAX_PROBLEMS = 500
_Entry = TypeVar("_Entry")


def read_manifest(path: str) -> Manifest:
    return _ManifestReader(os.path.abspath(path)).read()


def read_document(path: str) -> Node | None:
    """Return as much of a manifest's YAML as can be read, with the line of each value."""
    return _ManifestReader(path).document()


class _ManifestReader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._problems: list[Problem] = []

    def read(self) -> Manifest:
        top = self._fields(self.document(), "the manifest", TOP_KEYS)
        version = top.field("version")
        if version is not None and version not in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0"):
            self._report(
                version.line,
                f"this release reads version {FORMAT_VERSION} only and skips what it does not "
                "know. Upgrade skill-router, or correct the version.",
            )
        fallback = None
        if fallback_name := self._text(top, "fallback_task"):
            fallback = (fallback_name, self._path, top[Text("fallback_task")].line)
        muted = self._texts(top, "muted")
        return Manifest(
            skills=self._section(top, "skills", SKILL_KEYS, self._skill),
            tasks=self._section(top, "tasks", TASK_KEYS, self._task),
            categories=self._section(top, "categories", CATEGORY_KEYS, self._category),
            fallback_task=fallback,
            muted=tuple((item.strip(), self._path, item.line) for item in muted),
            problems=tuple(sorted(self._problems, key=lambda problem: problem.line)),
        )

    def document(self) -> Node | None:
        try:
            data = files.read_bytes(self._path, MAX_MANIFEST_BYTES)
        except files.UnreadableFile as error:
            self._report(0, error.reason)
            return None
        text, guess = textfile.decode_guessing(data, self._path)
        self._problems += guess
        try:
            return yamlfile.parse(text)
        except yamlfile.YamlLimitError as error:
            self._report(error.line, f"{error}. Simplify it; until then it is ignored.")
            return None
        except yamlfile.YamlError as error:
            salvaged = self._salvage(without_paste_damage(text), 1, levels=2)
            if self._problems == guess:
                self._report_syntax(error)
            return salvaged

    def _salvage(self, text: str, first_line: int, *, levels: int) -> Fields:
        """Return the entries that parse alone, and those within a broken one, `levels` deep."""
        fields = Fields()
        for block in split_blocks(text, first_line):
            try:
                entry = yamlfile.parse(block.text, block.line)
            except yamlfile.YamlError as error:
                key, _, value = block.head.partition(":")
                known = len(self._problems)
                if levels and not value.partition("#")[0].strip():
                    section = Text(key.strip())
                    section.line = block.line
                    fields[section] = self._salvage(block.rest, block.line + 1, levels=levels - 1)
                if len(self._problems) == known:
                    last_line = block.line + block.text.rstrip().count("\n")
                    self._report_syntax(yamlfile.YamlError(min(error.line, last_line), str(error)))
                if isinstance(error, yamlfile.YamlLimitError):
                    break
                continue
            if isinstance(entry, Fields):
                fields.repeated += entry.repeated
                fields.repeated += [key for key in entry if key in fields]
                fields.update(entry)
        return fields

    def _report_syntax(self, error: yamlfile.YamlError) -> None:
        remedy = "Use plain spaces, close brackets, drop code fences and quote text with ': '."
        self._report(error.line, f"{error}. {remedy}")

    def _skill(self, name: Text, fields: Fields) -> SkillEntry:
        path = os.path.expanduser(self._text(fields, "path").replace("\\", "/").replace("\0", ""))
        if path:
            path = os.path.normpath(os.path.join(os.path.dirname(self._path), path))
        return SkillEntry(
            name=str(name),
            manifest=self._path,
            line=name.line,
            description=self._text(fields, "description"),
            path=path,
            depends_on=self._names(fields, "depends_on"),
            aliases=tuple(alias for alias, _, _ in self._names(fields, "aliases")),
            triggers=self._strings(fields, "triggers"),
            never_on=self._strings(fields, "never_on"),
            auto=self._truth(fields, "auto") is not False,
            paths=self._strings(fields, "paths"),
            commands=self._strings(fields, "commands"),
            examples=self._strings(fields, "examples"),
            not_examples=self._strings(fields, "not_examples"),
            always=self._truth(fields, "always"),
            required=self._truth(fields, "required"),
        )

    def _task(self, name: Text, fields: Fields) -> Task:
        skills = self._names(fields, "skills")
        if not skills:
            self._report(name.line, f"task '{name}' has no skills. List them under 'skills'.")
        triggers = self._strings(fields, "triggers")
        description = self._text(fields, "description")
        return Task(str(name), self._path, name.line, description, triggers, skills)

    def _category(self, name: Text, fields: Fields) -> Category:
        return Category(
            name=str(name),
            description=self._text(fields, "description"),
            tasks=self._names(fields, "tasks"),
            skills=self._names(fields, "skills"),
        )

    def _section(
        self, top: Fields, title: str, keys: tuple[str, ...], read: Callable[[Text, Fields], _Entry]
    ) -> dict[str, _Entry]:
        """Return each entry under a top-level key by its name, as `read` makes it."""
        checked = {}
        for name, node in self._fields(top.field(title), f"'{title}'", ()).items():
            checked[name] = self._fields(node, f"'{name}'", keys)
        return {str(name): read(name, fields) for name, fields in checked.items()}

    def _fields(self, node: Node | None, what: str, keys: tuple[str, ...]) -> Fields:
        """Return the node as fields, and report its faults. With no `keys`, any key is fine."""
        if not isinstance(node, Fields):
            if node is not None and not yamlfile.is_null(node):
                self._report(node.line, f"{what} must hold indented 'key: value' lines.")
            return Fields()
        for key in node.repeated:
            self._report(key.line, f"duplicate key '{key}' in {what}; the last counts. Keep one.")
        for key in node:
            if keys and key not in keys and len(self._problems) < _MAX_PROBLEMS:
                hint = did_you_mean(key, list(keys)) or f" The keys are {', '.join(keys)}."
                self._report(key.line, f"unknown key '{key}' in {what}.{hint}")
        return node

    def _text(self, fields: Fields, key: str) -> str:
        node = fields.field(key)
        if isinstance(node, Text):
            return " ".join(node.split()) if key == "description" else node.strip()
        if node is not None:
            self._report(node.line, f"'{key}' must be text. Put it in quotes.")
        return ""

    def _texts(self, fields: Fields, key: str) -> list[Text]:
        texts = []
        for item in yamlfile.as_list(fields.field(key)):
            if not isinstance(item, Text):
                self._report(item.line, f"'{key}' must list text. Quote an item that holds ': '.")
            elif item.strip():
                texts.append(item)
        return texts

    def _strings(self, fields: Fields, key: str) -> tuple[str, ...]:
        return tuple(str(text) for text in self._texts(fields, key))

    def _names(self, fields: Fields, key: str) -> tuple[Declared, ...]:
        names = []
        for text in self._texts(fields, key):
            for name in text.split(","):
                if name.strip():
                    names.append((name.strip(), self._path, text.line))
        return tuple(names)

    def _truth(self, fields: Fields, key: str) -> bool | None:
        text = self._text(fields, key).lower()
        truth = truth_of(text)
        if text and truth is None:
            self._report(fields[Text(key)].line, f"'{key}' cannot be '{text}'. Use true or false.")
        return truth

    def _report(self, line: int, message: str) -> None:
        if len(self._problems) < _MAX_PROBLEMS:
            self._problems.append(Problem(self._path, line, message))
