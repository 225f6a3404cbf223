"""What a source holds. An item is one folder once installed: a skill, a plugin or shared files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from skill_router.base.errors import RouterError
from skill_router.base.textfile import truth_of
from skill_router.base.yamlfile import Fields
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES
from skill_router.core.skills.skill_file import SkillFile, parse_skill
from skill_router.tools.add.sources.source import Origin
from skill_router.tools.add.sources.source_manifest import SourceManifest
from skill_router.tools.add.sources.tree import PLUGIN_FILE, FileContent, Files
from skill_router.tools.interaction import with_progress

MAX_SOURCE_BYTES = 300_000_000
INTERNAL = "internal"


@dataclass(frozen=True)
class SourcePlugin:
    name: str
    root: str
    skill_places: tuple[str, ...]  # skills, or folders of skills
    agent_places: tuple[str, ...]
    parts: frozenset[str]  # its skills, commands and agents, as in `name:part`
    is_declared: bool  # it has a plugin.json, so that it loads from a skills folder
    marketplace: str = ""  # the source's own, if that lists it


@dataclass(frozen=True)
class SourceItem:
    name: str  # the one that it would like; two items may want the same
    folder: str
    description: str = ""
    own_name: str = ""  # from its front matter
    withheld: str = ""  # why it is installed only when asked for by name
    plugin: SourcePlugin | None = None  # the one that it is, or belongs to
    is_copy: bool = False  # an earlier item has the same name and the same SKILL.md
    is_plugin: bool = False
    shares_files: bool = False  # skills call its files by its name, so those inside it stay there
    is_shared: bool = False  # it shares files, and is no skill itself

    @property
    def is_skill(self) -> bool:
        return not (self.is_plugin or self.is_shared)

    @property
    def why_left(self) -> str:
        """Why it does not come with the whole source; "" if it does."""
        if self.is_copy and not self.withheld:
            return "a copy of another skill"
        return self.withheld

    @property
    def part(self) -> str:
        """What follows the colon when it is called as a plugin's skill."""
        return self.folder.rpartition("/")[2] or self.name


@dataclass(frozen=True)
class PluginNeed:
    use: str  # what a skill does that only a plugin can answer
    plugin: SourcePlugin | None  # None if the source does not have it
    called: str = ""  # the part that it calls, which works from outside the plugin too


@dataclass
class ItemFiles:
    files: Files
    warnings: list[str] = field(default_factory=list)  # about what was left out
    notes: list[str] = field(default_factory=list)  # about what was changed
    needs: list[PluginNeed] = field(default_factory=list)
    neighbours: list[SourceItem] = field(default_factory=list)  # whose files it expects beside it

    @cached_property
    def skill(self) -> SkillFile:
        return parse_skill(self.files.get("SKILL.md", FileContent(b"")).text)


class SourceReader(ABC):
    """Reads each item once, so that what is installed is what was shown."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.items: list[SourceItem] = []  # of two that want one name, the earlier gets it
        self.manifest = SourceManifest()
        self.skipped: dict[str, str] = {}  # by name: why something is not among the items
        self._results: dict[SourceItem, ItemFiles | RouterError] = {}
        self._bytes_read = 0

    def read(self, item: SourceItem) -> ItemFiles:
        if item not in self._results:
            try:
                self._results[item] = self._read_within_limits(item)
            except RouterError as error:
                noun = "plugin" if item.is_plugin else "skill"
                self._results[item] = self.refusal(f"the {noun} '{item.name}': {error}")
        result = self._results[item]
        if isinstance(result, RouterError):
            raise result
        return result

    def read_ahead(self, items: Sequence[SourceItem]) -> None:
        """Read them with the progress shown. A failure is left for `read` to report."""
        unread = [item for item in items if item not in self._results]
        for item in with_progress("Reading", unread):
            if not self.can_read(item):
                break

    def can_read(self, item: SourceItem) -> bool:
        try:
            self.read(item)
        except RouterError:
            return False
        return True

    def earlier_forms(self, item: SourceItem) -> Iterable[Files]:
        """Return the item's files as earlier releases installed and recorded them."""
        return ()

    def refusal(self, reason: str) -> RouterError:
        remedy = "Have that corrected in the source, or choose other skills with --skill."
        return RouterError(f"{self.origin}: refused {reason}. {remedy}")

    @abstractmethod
    def _read(self, item: SourceItem) -> ItemFiles: ...

    def _read_within_limits(self, item: SourceItem) -> ItemFiles:
        found = self._read(item)
        needed = PLUGIN_FILE if item.is_plugin else "SKILL.md"
        is_usable = needed in found.files and len(found.files[needed].data) <= MAX_SKILL_BYTES
        if not (is_usable or item.is_shared):
            raise RouterError(f"its {needed} is not a file of up to {MAX_SKILL_BYTES:,} bytes")
        self._bytes_read += sum(len(file.data) for file in found.files.values())
        if self._bytes_read > MAX_SOURCE_BYTES:
            raise RouterError(f"the source's skills are over {MAX_SOURCE_BYTES:,} bytes in all")
        return found


def is_internal(skill: SkillFile) -> bool:
    """Return whether its author has marked it as not for publication, with `metadata.internal`."""
    metadata = skill.fields.field("metadata")
    flag = metadata.field("internal") if isinstance(metadata, Fields) else None
    return isinstance(flag, str) and truth_of(flag) is True
