"""The catalogue's vocabulary."""

from __future__ import annotations

from skill_router.base.errors import Problem
from skill_router.base.record import Record

# A name as a file declares it: the name, the file and the line.
Declared = tuple[str, str, int]


class Skill(Record):
    name: str
    path: str  # of its SKILL.md
    stamp: int
    description: str
    depends_on: tuple[Declared, ...] = ()
    aliases: tuple[str, ...] = ()
    needs_loader: str = ""  # the feature that only the host's own loader honours
    hidden: str = ""  # why it must never reach the model
    host_knows: bool = True  # the host's Skill tool takes its name
    user_invocable: bool = True
    plugin_root: str = ""
    origin: str = ""  # "user", "project", "plugin", "manifest" or "starter"
    paths: tuple[str, ...] = ()  # the host lists it only once a file that matches has been read


class SkillEntry(Record):
    """What manifests say about one skill."""

    name: str
    manifest: str
    line: int
    description: str = ""
    path: str = ""  # absolute
    depends_on: tuple[Declared, ...] = ()
    aliases: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    never_on: tuple[str, ...] = ()
    auto: bool = True
    paths: tuple[str, ...] = ()  # globs from the project's root
    commands: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    not_examples: tuple[str, ...] = ()


class Task(Record):
    name: str
    manifest: str
    line: int
    description: str = ""
    triggers: tuple[str, ...] = ()
    skills: tuple[Declared, ...] = ()


class Category(Record):
    name: str
    description: str = ""
    tasks: tuple[Declared, ...] = ()
    skills: tuple[Declared, ...] = ()


class Source(Record):
    """A folder that a host reads skills from."""

    # "skills" holds skill folders, "tree" holds them at any depth, "skill" is one, and "commands"
    # holds *.md files.
    kind: str
    folder: str
    origin: str
    plugin: str = ""
    plugin_root: str = ""
    # Only for a host that loads plugins from inside a skills folder: those it must not load.
    disabled_plugins: tuple[str, ...] | None = None


class ManifestFile(Record):
    path: str
    confined_to: str = ""  # a project's manifest may point only at files inside the project


class Layout(Record):
    """Where one host looks for skills in one project. Earlier entries win."""

    sources: tuple[Source, ...]
    manifests: tuple[ManifestFile, ...]
    hidden: dict[str, str]  # skill name to the host setting that hides it
    has_skill_tool: bool
    project: str


class Manifest(Record):
    skills: dict[str, SkillEntry]
    tasks: dict[str, Task]
    categories: dict[str, Category]
    fallback_task: Declared | None = None
    problems: tuple[Problem, ...] = ()


class Choice(Record):
    name: str
    kind: str = "skill"  # or "task"
