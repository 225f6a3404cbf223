"""The skills that one source holds, and what they need from it."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from skill_router.acquire.record import Key
from skill_router.acquire.source import Origin
from skill_router.acquire.source_manifest import read_source_manifests
from skill_router.acquire.tree import (
    FileContent,
    Tree,
    destination,
    is_skill_name,
    is_within,
    read_skill_files,
)
from skill_router.base import textfile
from skill_router.base.errors import RouterError, did_you_mean
from skill_router.catalog.front_matter import MAX_SKILL_BYTES
from skill_router.catalog.index.source_index import spelling
from skill_router.catalog.skill_file import SkillFile, parse_skill

MAX_SOURCE_BYTES = 300_000_000
_USUAL_PLACES = ("skills", "", ".claude/skills")


class SourceContents:
    def __init__(self, origin: Origin, tree: Tree) -> None:
        self.origin = origin
        self._tree = tree
        self._staged: dict[str, dict[str, FileContent]] = {}
        self._bytes_read = 0
        self._found = _skill_folders(tree, origin.source.within)
        self.manifest = read_source_manifests(tree, self._found)
        self.folders: dict[str, str] = {}
        self.duplicates: list[str] = []  # folders that lost their name to an earlier one
        listed = {folder: name for name, folder in self.manifest.folders.items()}
        for folder in self._found:
            name = listed.get(folder) or self._name_of(folder)
            if self.folders.setdefault(name, folder) != folder:
                self.duplicates.append(folder)
        self.escapes = self._escapes()

    def everything(self) -> list[str]:
        """The skills that the source's address points at."""
        within = self.origin.source.within
        for folder, reason in self.escapes.values():
            if is_within(folder, within):
                raise self._refusal(reason)
        names = [name for name, folder in self.folders.items() if is_within(folder, within)]
        if not names:
            place = f" under {within}" if within else ""
            raise RouterError(
                f"{self.origin}: holds no skill{place}. A skill is a folder with a SKILL.md in it."
            )
        return sorted(names)

    def choose(self, wanted: Sequence[str]) -> list[str]:
        """A task's name stands for its skills."""
        names = []
        for word in wanted:
            if name := self.resolve(word):
                names.append(name)
            elif word in self.escapes:
                raise self._refusal(self.escapes[word][1])
            elif task := self.entries.get(("tasks", word)):
                names += [name for name in task["skills"] if name in self.folders]
            else:
                hint = did_you_mean(word, list(self.folders)) or " See its skills with --list."
                raise RouterError(f"{self.origin}: has no skill '{word}'.{hint}")
        return list(dict.fromkeys(names))

    def resolve(self, word: str) -> str:
        return word if word in self.folders else self._other_names.get(spelling(word), "")

    @cached_property
    def entries(self) -> dict[Key, Any]:
        return self.manifest.renamed(lambda word: self.resolve(word) or word)

    def needs(self, name: str) -> list[str]:
        """Its direct dependencies that this source has."""
        words = [*self.entries.get(("skills", name), {}).get("depends_on", ())]
        words += [word for word, _ in self.skill(name).dependencies]
        return [
            found for found in dict.fromkeys(map(self.resolve, words)) if found not in ("", name)
        ]

    def skill(self, name: str) -> SkillFile:
        return self._parsed.get(self.folders[name]) or parse_skill(
            textfile.decode(self.files(name)["SKILL.md"].data)
        )

    def summary(self, name: str) -> str:
        parsed = self._parsed.get(self.folders[name])
        return parsed.description if parsed else ""

    def files(self, name: str) -> dict[str, FileContent]:
        if name not in self._staged:
            try:
                staged = self._stage(name)
            except RouterError as error:
                raise self._refusal(f"the skill '{name}': {error}") from None
            self._count(sum(len(file.data) for file in staged.values()))
            self._staged[name] = staged
        return self._staged[name]

    def submodules(self, name: str) -> list[str]:
        paths = self._tree.under(self.folders[name])
        return [path for path in paths if self._tree.entries[path].kind == "submodule"]

    def _stage(self, name: str) -> dict[str, FileContent]:
        if not is_skill_name(name):
            raise RouterError("its name cannot be a folder's")
        staged = read_skill_files(self._tree, self.folders[name])
        if "SKILL.md" not in staged or len(staged["SKILL.md"].data) > MAX_SKILL_BYTES:
            raise RouterError(f"its SKILL.md is not a file of up to {MAX_SKILL_BYTES:,} bytes")
        return staged

    @cached_property
    def _parsed(self) -> dict[str, SkillFile]:
        """By folder; without those whose SKILL.md is a link or too large."""
        paths = {folder: posixpath.join(folder, "SKILL.md") for folder in self._found}
        entries = {folder: self._tree.entries[path] for folder, path in paths.items()}
        plain = [f for f, e in entries.items() if e.kind == "file" and e.size <= MAX_SKILL_BYTES]
        self._count(sum(entries[folder].size for folder in plain))
        texts = map(textfile.decode, self._tree.read([paths[folder] for folder in plain]))
        return dict(zip(plain, map(parse_skill, texts), strict=True))

    @cached_property
    def _other_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for name, folder in self.folders.items():
            aliases = self.manifest.entries.get(("skills", name), {}).get("aliases", [])
            own = [self._parsed[folder].name] if folder in self._parsed else []
            names |= {spelling(other): name for other in (*aliases, *own) if other}
        return names | {spelling(name): name for name in self.folders}

    def _name_of(self, folder: str) -> str:
        """The host goes by the folder, but a whole source's folder is an accident: repo-main."""
        source = self.origin.source
        is_wrapper = source.kind == "archive" and "/" not in folder and self._found == [folder]
        if folder and not is_wrapper:
            return posixpath.basename(folder)
        own = self._parsed[folder].name if folder in self._parsed else ""
        return own if is_skill_name(own) and " " not in own else folder or source.stem

    def _escapes(self) -> dict[str, tuple[str, str]]:
        """What stands where a skill would, but leads out of the source: its place, and why."""
        escapes = {
            name: ("", f"'{name}': its manifest gives a path that leads outside the source")
            for name, folder in self.manifest.folders.items()
            if folder is None
        }
        parents = {posixpath.dirname(folder) for folder in self._found} | set(_USUAL_PLACES)
        parents -= set() if any("/" not in folder for folder in self._found) else {""}
        for path, entry in self._tree.entries.items():
            parent, name = posixpath.split(path)
            is_placed = entry.kind == "link" and parent in parents and not name.startswith(".")
            if is_placed and destination(path, entry.link) is None:
                escapes[name] = (path, f"{path}: it is a link that leads outside, to {entry.link}")
        return escapes

    def _count(self, size: int) -> None:
        self._bytes_read += size
        if self._bytes_read > MAX_SOURCE_BYTES:
            raise self._refusal(f"skills of over {MAX_SOURCE_BYTES:,} bytes in all")

    def _refusal(self, reason: str) -> RouterError:
        remedy = "Have that corrected in the source, or choose other skills with --skill."
        return RouterError(f"{self.origin}: refused {reason}. {remedy}")


def _skill_folders(tree: Tree, within: str) -> list[str]:
    """Best first, for when two have one name. A SKILL.md inside a skill is one of its files."""
    splits = map(posixpath.split, tree.entries)
    folders = {folder for folder, name in splits if name == "SKILL.md"}

    def is_skill(folder: str) -> bool:
        parts = folder.split("/") if folder else []
        above = {"/".join(parts[:depth]) for depth in range(len(parts))}
        is_placed = folder == within or parts[-2:-1] == ["skills"]
        return "node_modules" not in parts and (is_placed or above.isdisjoint(folders))

    def rank(folder: str) -> tuple[bool, int, int, str]:
        usual = (*_USUAL_PLACES, posixpath.dirname(folder)).index(posixpath.dirname(folder))
        return not is_within(folder, within), usual, folder.count("/"), folder

    return sorted(filter(is_skill, folders), key=rank)
