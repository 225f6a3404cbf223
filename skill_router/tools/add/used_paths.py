"""The installed files that a skill's text calls on, and which of its programs are not there."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from skill_router.base import places, yamlfile
from skill_router.core.skills.skill_file import parse_skill

SCRIPT_SUFFIXES = (
    ".sh", ".bash", ".zsh", ".fish", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php",
    ".lua", ".ps1", ".bat", ".cmd", ".vbs", ".exe", ".jar", ".applescript", "makefile",
)  # fmt: skip
_PROGRAM_FOLDERS = ("bin", "dist", "hooks", "scripts")
_SIGNS = ("{CLAUDE_", "{baseDir}", ".claude/", ".agents/")  # quicker to look for than the pattern
_USED = re.compile(
    r"""(?: (?: (?P<skill> \$\{CLAUDE_SKILL_DIR\} | \{baseDir\} )
              | (?P<plugin> \$\{CLAUDE_PLUGIN_ROOT\} ) ) [\\"']{0,2} /
          | (?: (?P<home> ~ | \$\{?HOME\}? ) [\\"']{0,2} / | (?<![\w-]) )
            (?= \.(?:claude|agents)/(?:skills|hooks|scripts)/\w ) )
        (?P<path> [\w./-]{1,300}\w ) (?! [\w./-]{0,300}[*{<$\[] )  # a pattern names no one file
    """,
    re.VERBOSE,
)
_RUNS = re.compile(r"(command\W{0,2}:|\b(exec|bash|sh|python3?|node|source))[\s\\\"']+$")
_RELATIVE_SCRIPT = re.compile(r"(?<=[\s\"'])(?:\./)?((?:bin|hooks|scripts)/[\w./-]{1,300}\w)")


@dataclass(frozen=True)
class UsedPath:
    start: str  # "skill", "plugin", "home" or "project"
    path: str  # from there
    written: str
    line: int
    is_program: bool
    is_hook: bool = False

    @property
    def in_skills_folder(self) -> str:
        """Return NAME/REST if the path leads to a folder among the skills by its name, else ""."""
        way = r"\.\./" if self.start == "skill" else r"\.\w+/skills/"
        inside = re.fullmatch(rf"{way}(\w.*)", self.path)
        return inside[1] if inside else ""

    @property
    def holder(self) -> str:
        """Return that NAME alone."""
        return self.in_skills_folder.partition("/")[0]


def is_program(path: str) -> bool:
    """Return whether a file's name and place say that it is run."""
    folder, name = posixpath.split(path.lower())
    is_among_programs = posixpath.basename(folder) in _PROGRAM_FOLDERS
    return name.endswith(SCRIPT_SUFFIXES) or ("." not in name and is_among_programs)


def numbered_matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each match after the number of its line."""
    line = 1
    position = 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield line, match


def used_paths(text: str, hooks: str = "") -> list[UsedPath]:
    """Return each path from the skill's own folder, through a skills folder, or in a hook."""
    if not any(sign in text for sign in _SIGNS):
        return []
    found: dict[tuple[str, str], UsedPath] = {}
    for line, match in numbered_matches(_USED, text):
        position = match.start()
        path = match["path"]
        start = "project"
        for name in ("skill", "plugin", "home"):
            if match[name]:
                start = name
        is_run = is_program(path) or bool(_RUNS.search(text[max(0, position - 16) : position]))
        used = UsedPath(start, path, match[0], line, is_run, is_hook=path in hooks)
        # Outside a hook, any other path is as likely to be an example.
        if used.is_hook or used.in_skills_folder or start == "skill":
            found.setdefault((start, path), used)
    return list(found.values())


def missing_programs(
    text: str, folder: str, project: str, exists: Callable[[str], bool] = os.path.exists
) -> list[UsedPath]:
    """Return the hooks and scripts that the SKILL.md in `folder` runs and will not find."""
    node = parse_skill(text).fields.field("hooks")
    hooks = json.dumps(yamlfile.to_builtin(node), ensure_ascii=False) if node else ""
    paths = used_paths(text, hooks)
    # Each project may supply a hook's scripts/x.sh, so such a one is no lost hook.
    for path in _RELATIVE_SCRIPT.findall(hooks):
        line = text.partition(path)[0].count("\n") + 1
        for start in ("skill", "project"):
            paths.append(UsedPath(start, path, path, line, is_program(path)))
    # A skill may try several places for one file, and one of them is enough.
    spellings: dict[str, list[UsedPath]] = {}
    for used in paths:
        if used.is_program:
            spellings.setdefault(used.in_skills_folder or used.path, []).append(used)
    starts = {"skill": folder, "home": places.home(), "project": project}
    plugin = os.path.dirname(os.path.dirname(folder))
    starts["plugin"] = plugin if exists(os.path.join(plugin, ".claude-plugin/plugin.json")) else ""
    missing = []
    for tried in spellings.values():
        files = [
            os.path.join(starts[used.start], used.path) for used in tried if starts[used.start]
        ]
        if not any(map(exists, files)):
            missing.append(max(tried, key=lambda used: used.is_hook))
    return missing
