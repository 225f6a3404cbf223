"""What a skill uses from the rest of its source: shared folders, single files and subagents."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from skill_router.core.skills.skill_file import parse_skill
from skill_router.tools.add.sources.items import ItemFiles, PluginNeed, SourceItem, SourcePlugin
from skill_router.tools.add.sources.plugins import plugin_needs
from skill_router.tools.add.sources.tree import (
    MAX_FOLDER_BYTES,
    MAX_FOLDER_FILES,
    Files,
    Tree,
    ancestry,
    is_safe_path,
    is_skill_name,
    is_within,
)
from skill_router.tools.add.used_paths import UsedPath, is_program, used_paths

COPIES = "_shared"  # the folder in a skill that takes the copies
TEST_FOLDERS = ("test", "tests")  # which a shared folder comes without
_MAX_COPIES = 300
_MAX_COPIED_BYTES = 10_000_000
_MAX_AGENTS = 200
_UPWARD_PATH = re.compile(r"(?<![\w.])(?<!\.\./)\.\./[\w./-]{0,300}\w")
_LINKED_PATH = re.compile(r"(?<=\]\()[\w./-]{1,300}\w")
_ONLY_CITED = ("README", "LICENSE", "CHANGELOG", "CONTRIBUTING")


def with_shared_folders(
    tree: Tree, items: list[SourceItem], texts: Mapping[str, str], stem: str
) -> list[SourceItem]:
    """Return the items with each folder that a skill expects at `.claude/skills/NAME`."""
    named = {item.name: item for item in reversed(items)}
    published = [item for item in items if not item.withheld]
    holders = set()
    for item in published:
        holders.update(ancestry(item.folder)[1:])
    fits = cache(partial(_fits, tree))
    items = list(items)
    for item in published:
        for used in _calls_by_name(texts[item.folder]):
            known = named.get(used.holder)
            if known is None:
                shared = _shared(tree, item.folder, used, stem)
                if shared and fits(shared.folder):
                    named[shared.name] = shared
                    items.append(shared)
            elif known.folder in holders and not known.shares_files and fits(known.folder):
                named[known.name] = replace(known, shares_files=True)
                items[items.index(known)] = named[known.name]
    return items


def _calls_by_name(text: str) -> Iterator[UsedPath]:
    """Yield the paths into a skills folder. A bare NAME counts only as a variable's value."""
    for used in used_paths(text):
        if used.start == "skill" or not is_skill_name(used.holder):
            continue
        if "/" in used.in_skills_folder or re.search(f'="?{re.escape(used.written)}', text):
            yield used


def _fits(tree: Tree, folder: str) -> bool:
    """Return whether a folder is small enough to be installed as a shared one."""
    tests = tuple(posixpath.join(folder, name, "") for name in TEST_FOLDERS)
    sizes = [tree.entries[path].size for path in tree.under(folder) if not path.startswith(tests)]
    return len(sizes) <= MAX_FOLDER_FILES and sum(sizes) <= MAX_FOLDER_BYTES


def _shared(tree: Tree, caller: str, used: UsedPath, stem: str) -> SourceItem | None:
    """Return the folder, near the calling skill or above it, that NAME in the path stands for."""
    name, _, rest = used.in_skills_folder.partition("/")
    above = ancestry(caller)
    for folder in [posixpath.join(parent, name) for parent in above] + above:
        # Any repository has a README, so only a program or the name itself is proof.
        is_meant = name == (posixpath.basename(folder) or stem) or (rest and used.is_program)
        if is_meant and tree.under(posixpath.join(folder, rest).rstrip("/")):
            return SourceItem(name, folder, shares_files=True, is_shared=True)
    return None


class OutsideFiles:
    def __init__(self, tree: Tree, items: list[SourceItem], plugins: list[SourcePlugin]) -> None:
        self.skills = {item.folder: item for item in items if item.is_skill}
        self._named = {item.name: item for item in reversed(items)}
        self._plugins = {plugin.name: plugin for plugin in plugins}
        self._tree = tree
        self._agents = cache(partial(_agents_in, tree))

    def complete(self, item: SourceItem, found: ItemFiles) -> None:
        """Add to a skill's files the copies that it needs, and note what else it uses."""
        # Most of a shared folder's files are other skills'.
        own = {"SKILL.md": found.files["SKILL.md"]} if item.shares_files else found.files
        found.needs += plugin_needs(item, own, self._plugins, self._named)
        texts = _instructions(own)
        whole_text = "\n".join(texts.values())
        self._note_agents(item, found, whole_text)
        for used in used_paths(whole_text):
            name, _, rest = used.in_skills_folder.partition("/")
            other = self._named.get(name)
            if other and (other.shares_files or _file_at(self._tree, other.folder, rest)):
                found.neighbours.append(other)
        copied: dict[str, str] = {}
        for name, text in texts.items():
            if paths := self._follow_upward_paths(item, found, name, text):
                _point_at_copies(found.files, name, paths)
                copied |= paths
        if not copied:
            return
        copies = _copies_of(self._tree, copied.values())
        for path, file in copies.items():
            found.files.setdefault(f"{COPIES}/{path}", file)
        found.notes.append(
            f"{item.name} refers to {', '.join(list(copied)[:3])}, outside its own folder. "
            f"It gets a copy in {COPIES}/, and its paths lead there."
        )
        for path in sorted(set(copied.values()) - copies.keys()):
            found.warnings.append(f"{item.name} will lack {path}, which is too much to copy.")

    def _follow_upward_paths(
        self, item: SourceItem, found: ItemFiles, name: str, text: str
    ) -> dict[str, str]:
        """Note a file's ../ paths to a neighbour or a plugin, and return the others' targets."""
        folder = posixpath.dirname(posixpath.join(item.folder, name))
        others = {}
        for written in dict.fromkeys(_UPWARD_PATH.findall(text)):
            target = _file_at(self._tree, folder, written)
            if not target or is_within(target, item.folder):
                continue
            is_plugins = item.plugin and is_within(target, item.plugin.root)
            way = posixpath.normpath(posixpath.join(posixpath.dirname(name), written)).split("/")
            neighbour = self.skills.get(posixpath.join(posixpath.dirname(item.folder), *way[1:2]))
            if neighbour and way[:2] == ["..", neighbour.name]:
                found.neighbours.append(neighbour)
            elif is_plugins and is_program(target) and name == "SKILL.md":
                found.needs.append(PluginNeed(f"uses {written}", item.plugin))
            else:
                others[written] = target
        return others

    def _note_agents(self, item: SourceItem, found: ItemFiles, text: str) -> None:
        beside_skills = posixpath.join(posixpath.dirname(posixpath.dirname(item.folder)), "agents")
        places = item.plugin.agent_places if item.plugin else (beside_skills, ".claude/agents")
        for name, path in self._agents(places).items():
            if not _starts_agent(text, name, is_also_a_skill=name in self._named):
                continue
            if item.plugin:
                part = posixpath.basename(path).removesuffix(".md")
                found.needs.append(PluginNeed(f"starts the subagent {name}", item.plugin, part))
            else:
                found.warnings.append(
                    f"{item.name} starts the subagent {name}, which will be missing: add installs "
                    f"one only with a plugin. Copy {path} from the source to your agents folder."
                )


def _instructions(files: Files) -> dict[str, str]:
    """Return the text of a skill's Markdown and of the scripts that it starts, by path."""
    texts = {"SKILL.md": files["SKILL.md"].text}
    for name, file in files.items():
        is_started = file.executable or posixpath.basename(name) in texts["SKILL.md"]
        if name.endswith(".md") or (is_started and is_program(name)):
            texts[name] = file.text
    return texts


def _file_at(tree: Tree, folder: str, written: str) -> str:
    """Return the file that a path from `folder` leads to, unless it is only there to be cited."""
    target = tree.resolve(posixpath.join(folder, written)) or ""
    place, name = posixpath.split(target)
    is_cited = name == "SKILL.md" or (name.startswith(_ONLY_CITED) and is_within(folder, place))
    return target if tree.has_file(target) and is_safe_path(target) and not is_cited else ""


def _point_at_copies(files: Files, name: str, paths: Mapping[str, str]) -> None:
    """Change these ../ paths in one of a skill's files so that they lead to the copies."""
    to_copies = "../" * name.count("/") + COPIES
    new_paths = {written: f"{to_copies}/{target}" for written, target in paths.items()}
    text = files[name].data.decode("utf-8", "surrogateescape")
    text = _UPWARD_PATH.sub(lambda match: new_paths.get(match[0], match[0]), text)
    files[name] = replace(files[name], data=text.encode("utf-8", "surrogateescape"))


def _copies_of(tree: Tree, targets: Collection[str]) -> Files:
    """Return the files, and those that they use in turn as far as the limits allow.

    They keep the source's layout, so that the paths between them hold. Keys are source paths.
    """
    copies: Files = {}
    room = _MAX_COPIED_BYTES
    wanted = list(targets)
    while wanted:
        batch: list[str] = []
        for path in dict.fromkeys(wanted):
            size = tree.entries[path].size
            if path not in copies and len(copies) + len(batch) < _MAX_COPIES and size < room:
                batch.append(path)
                room -= size
        wanted = []
        for path, file in tree.read(batch).items():
            copies[path] = file
            folder = posixpath.dirname(path)
            text = file.text
            named = _UPWARD_PATH.findall(text) + _LINKED_PATH.findall(text)
            if is_program(path):  # it may import or start a file beside it
                beside = map(posixpath.basename, tree.under(folder)[:_MAX_COPIES])
                named += [name for name in beside if posixpath.splitext(name)[0] in text]
            for written in named:
                if target := _file_at(tree, folder, written):
                    wanted.append(target)
    return copies


def _agents_in(tree: Tree, places: Collection[str]) -> dict[str, str]:
    """Return the file of each subagent in those folders, by each of its names."""
    paths = []
    for place in places:
        for path in tree.under(place):
            is_small = tree.entries[path].size < _MAX_COPIED_BYTES // _MAX_AGENTS
            if is_small and path.endswith(".md") and _file_at(tree, "", path) == path:
                paths.append(path)
    agents = {}
    for path, file in tree.read(paths[:_MAX_AGENTS]).items():
        agents[posixpath.basename(path).removesuffix(".md")] = path
        if name := parse_skill(file.text).name:
            agents[name] = path
    return agents


def _starts_agent(text: str, name: str, *, is_also_a_skill: bool) -> bool:
    """Return whether the text names the subagent. A plain word needs "agent" beside it."""
    if name not in text:
        return False
    word = rf"(?<![\w/.-]){re.escape(name)}(?![\w/-])"
    if "-" in name and not is_also_a_skill:
        return bool(re.search(rf"{word}|@agent-{re.escape(name)}\b", text))
    before = r"(?:agent(?:_type)?[\"']?\s?[:=]\s?[\"']?|agent [`*\"']{1,3})"
    after = r"[`*\"']{0,3} (?:sub-?)?agent"
    return bool(re.search(f"{before}{word}|{word}{after}", text, re.IGNORECASE))
