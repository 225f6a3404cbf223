"""What Claude Code's agent files say of a subagent: its tools, and the skills that it preloads."""

from __future__ import annotations

import os

from skill_router.base import files, places, textfile
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES, split_front_matter
from skill_router.hosts.actions import Subagent
from skill_router.hosts.claude.configuration import managed_dir
from skill_router.hosts.claude.layout import project_plugins
from skill_router.hosts.claude.paths import claude_dir, user_skills_dir
from skill_router.hosts.host import text_field, texts_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_FILES = 1000
_HARMLESS_TOOLS = {
    *("Read", "Grep", "Glob", "LS", "LSP", "NotebookRead", "WebFetch", "WebSearch", "Skill"),
    *("ToolSearch", "TodoWrite", "TodoRead", "AskUserQuestion", "BashOutput", "KillShell"),
}
_CHANGING_TOOLS = {"Write", "Edit", "Bash"}


def read_agent(agent_type: str, project: str) -> Subagent | None:
    """Return what the file that defines an agent says, or None if none does."""
    plugin = agent_type.rpartition(":")[0].partition(":")[0]
    name = agent_type.rpartition(":")[2].lower()
    if plugin:
        tops = _plugin_paths(plugin, project)
    else:  # the folder that wins comes first
        bases = [managed_dir(), *places.folders_up_to_git_root(project)]
        tops = [os.path.join(base, ".claude", "agents") for base in bases]
        tops.append(os.path.join(claude_dir(), "agents"))
    for count, path in enumerate(_agent_files(tops)):
        if count == _MAX_FILES:
            break
        try:
            front_matter = split_front_matter(textfile.read_text(path, MAX_SKILL_BYTES, "utf-8"))[0]
        except files.UnreadableFile:
            continue
        declared = " ".join(_listed(front_matter, "name"))
        if plugin and not declared:
            declared = os.path.basename(path).removesuffix(".md")
        if declared.lower() == name:
            preloads = tuple(_listed(front_matter, "skills"))
            return Subagent(only_searches=_changes_nothing(front_matter), preloads=preloads)
    return None


def _plugin_paths(name: str, project: str) -> list[str]:
    """Return the folders and files in which a plugin keeps its agents."""
    roots = {plugin.root: plugin.name for plugin in project_plugins(project)}
    roots[os.path.join(user_skills_dir(), os.path.basename(name))] = name
    for root, installed_as in roots.items():
        declared = files.read_json_object(os.path.join(root, ".claude-plugin", "plugin.json"))
        if (text_field(declared, "name") or installed_as) == name:
            paths = texts_field(declared, "agents") or [text_field(declared, "agents") or "agents"]
            return [os.path.join(root, path) for path in paths]
    return []


def _agent_files(tops: list[str]) -> Iterator[str]:
    for top in tops:
        if top.endswith(".md"):
            yield top
        for folder, _, names in os.walk(top):
            for name in sorted(names):
                if name.endswith(".md"):
                    yield os.path.join(folder, name)


def _changes_nothing(front_matter: str) -> bool:
    """Tell whether the agent is left with no tool that changes anything. It has all by default."""
    tools = set(_listed(front_matter, "tools"))
    denied = set(_listed(front_matter, "disallowedTools"))
    if not tools or "*" in tools:
        return denied >= _CHANGING_TOOLS
    return tools - denied <= _HARMLESS_TOOLS


def _listed(front_matter: str, key: str) -> list[str]:
    """Return the words of a key's value, in any form of list. The hook cannot afford PyYAML."""
    first, *rest = f"\n{front_matter}".partition(f"\n{key}:")[2].split("\n")
    text = first.partition("#")[0]
    for line in rest:
        if line[:1].isalpha():  # the next key
            break
        text += " " + line.partition("#")[0]
    for mark in ",[]\"'":
        text = text.replace(mark, " ")
    return [word for word in text.split() if word != "-"]
