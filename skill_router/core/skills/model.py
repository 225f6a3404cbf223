"""The catalogue's vocabulary."""

from __future__ import annotations

import time

from skill_router.base.attempt import FOR_EVER
from skill_router.base.errors import Problem
from skill_router.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from skill_router.core.skills.entries import Category, Declared, Example, SkillEntry, Task


# Files that the agent may not read: a path, a glob below it ("" for all), the exceptions, each a
# path and a glob too, and the host's rule.
ClosedFiles = tuple[str, str, tuple[tuple[str, str], ...], str]
# Front matter that confines or checks the agent. A body would arrive without it, under any host.
LOADER_KEYS = ("context: fork", "disallowed-tools", "hooks")
SMALL_LIBRARY = 150  # skills; up to here every prompt checks every file and waits for the index
_SHORTEST_WAIT_S = 0.1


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
    origin: str = ""  # "user", "project", "managed", "synced", "plugin", "manifest" or "starter"
    paths: tuple[str, ...] = ()  # the host lists it only once a file that matches has been read
    is_garbled: bool = False  # its file has bytes that are not text
    arguments: tuple[str, ...] = ()  # the names that its body uses as `$name`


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
    # The project that its links may not leave. For the origin "project" it is found if not given.
    confined_to: str = ""
    renamed: tuple[tuple[str, str], ...] = ()  # a folder's name, and the host's for its skill
    # A host's own rules about one folder in this one. Each takes the folder and the listing's
    # watched paths, to which it adds those that its answer rests on.
    is_withheld: Callable[[str, dict[str, int]], bool] | None = None
    inner_sources: Callable[[Source, str, dict[str, int]], list[Source]] | None = None

    @property
    def identity(self) -> str:
        """Equal, in any process, for two sources that list the same skills by the same names."""
        rules = [rule.__name__ for rule in (self.is_withheld, self.inner_sources) if rule]
        where = (self.kind, self.folder, self.origin, self.plugin, self.plugin_root)
        return repr((where, self.disabled_plugins, self.confined_to, self.renamed, rules))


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
    # A pattern, in which `*` stands for any text, and the host's rule that denies what it matches.
    denied: tuple[tuple[str, str], ...] = ()
    takes_project_skills: bool = True  # an administrator's policy can forbid them all
    slow_plugins: tuple[str, ...] = ()  # did not answer in time, so they have no sources here
    closed: tuple[ClosedFiles, ...] = ()

    def is_projects(self, place: ManifestFile) -> bool:
        """Whether the manifest came with the project, and not from the user or a plugin."""
        plugins = (source.plugin_root for source in self.sources if not source.confined_to)
        return bool(place.confined_to) and place.confined_to not in plugins


class Manifest(Record):
    skills: Mapping[str, SkillEntry]
    tasks: Mapping[str, Task]
    categories: Mapping[str, Category]
    fallback_task: Declared | None = None
    problems: tuple[Problem, ...] = ()
    muted: tuple[Declared, ...] = ()  # names and globs; see `mute_lists.py`


class ManifestLookup:
    """What a prompt asks of the manifests. These answers hold without any; see `compiled.py`."""

    version: object = ()  # equal for equal manifests; None if they are not those on disk
    pinned: tuple[str, ...] = ()  # the entries with `always: true`
    manifest = Manifest({}, {}, {})

    def known_among(self, forms: list[str]) -> set[str]:
        """Return those that may spell a task or an entry."""
        return set()

    def task_spelt(self, form: str) -> str:
        """The name of the task with that `spelling`; "" if there is none."""
        return ""

    def skills_spelt(self, form: str) -> list[str]:
        """The entries that have an alias, or bring a file, with that `spelling`."""
        return []

    def examples_for(self, words: Sequence[str]) -> list[Example]:
        """The examples that have enough in common with these words to be worth comparing."""
        return []

    def manifest_for(self, words: Sequence[str]) -> Manifest:
        """The manifest without the tasks and entries whose phrases these words cannot match."""
        return self.manifest


class Choice(Record):
    name: str
    kind: str = "skill"  # or "task"


def is_users_skill(source: Source, own_entry: SkillEntry | None) -> bool:
    """Whether a skill is there without the project. `own_entry` is from the user's manifests."""
    if source.origin == "manifest":
        return bool(own_entry and own_entry.path)
    return source.origin != "project" and not source.confined_to


def description_of(entry: SkillEntry, own_entry: SkillEntry | None, source: Source) -> str:
    """What the manifests say that a skill is for. A project has no say on one of the user's."""
    if not is_users_skill(source, own_entry):
        return entry.description
    return own_entry.description if own_entry else ""


def matches(pattern: str, name: str) -> bool:
    """Whether `name` fits a pattern whose only special character is `*`."""
    from skill_router.base.globs import fits

    return fits(pattern, name, only_stars=True)


class WaitLimits(Record):
    files_to_check: float = FOR_EVER  # for edits; skills that come or go are always noticed
    deadline: float = FOR_EVER  # monotonic; with one, larger jobs are left to a detached process
    progress: Callable[[str, int, int], None] | None = None  # the folder, files read, total
    # Only for a caller that has no deadline:
    reading_ends: float = FOR_EVER  # monotonic; what has been read by then is published
    parallel: bool = True  # a large build may start more processes

    def share(self, fraction: float) -> float:
        """The deadline for one step, which leaves the rest of the time to the others."""
        now = time.monotonic()
        return now + max((self.deadline - now) * fraction, _SHORTEST_WAIT_S)
