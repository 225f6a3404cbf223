"""Which folders of a source are skills, which are meant for its users, and what each is called."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from dataclasses import replace

from skill_router.tools.add.sources.items import SourceItem
from skill_router.tools.add.sources.source import InstallSource
from skill_router.tools.add.sources.tree import Tree, is_skill_name, is_within

USUAL_PLACES = ("skills", "", ".claude/skills")
FIXTURE = "a test fixture"
NESTED = "part of another skill"
_TESTS = frozenset(("test", "tests", "spec", "specs", "e2e", "evals", "mocks"))
_TEST_DATA = ("fixture", "fixtures", "testdata")
# What a skill keeps for its own use, even if there is a SKILL.md in it.
_RESOURCES = frozenset(("assets", "example", "examples", "references", "template", "templates"))


def skill_folders(tree: Tree, within: str) -> list[str]:
    """Every folder with a SKILL.md; best first, for when two want one name."""
    splits = map(posixpath.split, tree.entries)
    folders = {folder for folder, name in splits if name == "SKILL.md"}

    def rank(folder: str) -> tuple[bool, int, int, str]:
        usual = (*USUAL_PLACES, posixpath.dirname(folder)).index(posixpath.dirname(folder))
        return not is_within(folder, within), usual, folder.count("/"), folder

    return sorted((f for f in folders if "node_modules" not in f.split("/")), key=rank)


def top_folder(tree: Tree, source: InstallSource) -> str:
    """The folder that wraps a whole archive, such as repo-main; "" if there is none."""
    tops = {path.partition("/")[0] for path in tree.entries}
    is_wrapped = source.kind == "archive" and len(tops) == 1 and tops.isdisjoint(tree.entries)
    return tops.pop() if is_wrapped else ""


def why_withheld(folder: str, folders: Collection[str], top: str, within: str) -> str:
    """Why its place marks a skill as not for users; "" if it is for them."""
    if folder == within:
        return ""
    parts = _parts(folder, top, within)
    if is_fixture(folder, top, within):
        return FIXTURE
    if folder.split("/")[-2:-1] == ["skills"]:
        return ""
    parent = folder
    while parent:
        parent = posixpath.dirname(parent)
        # A SKILL.md at the top often only introduces the skills around it.
        if parent in folders and (parent not in (top, within) or _RESOURCES.intersection(parts)):
            return NESTED
    return ""


def _parts(folder: str, top: str, within: str) -> list[str]:
    """The folders on the way to it, from the one that the source's address names."""
    start = within if within and is_within(folder, within) else top
    return folder[len(start) :].strip("/").lower().split("/")


def is_fixture(folder: str, top: str, within: str) -> bool:
    parents = _parts(folder, top, within)[:-1]
    for above, name in zip(["", *parents], parents, strict=False):
        word = name.strip("_.").replace("-", "").replace("_", "")
        # In skills/test/unit, "test" is a subject.
        if word.endswith(_TEST_DATA) or (word in _TESTS and above != "skills"):
            return True
    return False


def name_of(folder: str, own_name: str, top: str, source: InstallSource) -> str:
    """The host goes by the folder, but a whole source's folder is an accident: repo-main."""
    if folder != top:
        return posixpath.basename(folder)
    return own_name if is_skill_name(own_name) and " " not in own_name else folder or source.stem


def named_apart(items: list[SourceItem]) -> list[SourceItem]:
    """Where folders share a name and their front matter differs, each takes its own name.

    The result is in the order in which names are handed out.
    """
    own_names: dict[tuple[str, bool], set[str]] = {}
    for item in items:
        own_names.setdefault(_rivalry(item), set()).add(_own_name(item))
    public = {item.name.casefold() for item in items if not item.withheld}
    kept, renamed = [], []
    for item in items:
        is_shadowed = bool(item.withheld) and item.name.casefold() in public
        if _own_name(item) != item.name and (is_shadowed or len(own_names[_rivalry(item)]) > 1):
            renamed.append(replace(item, name=_own_name(item)))
        else:
            kept.append(item)
    return sorted(kept + renamed, key=lambda item: bool(item.withheld))


def _rivalry(item: SourceItem) -> tuple[str, bool]:
    """A fixture of the same name is no reason to rename a published skill."""
    return item.name.casefold(), bool(item.withheld)


def _own_name(item: SourceItem) -> str:
    name = "-".join(item.own_name.lower().split()) if " " in item.own_name else item.own_name
    return name if is_skill_name(name) else item.name
