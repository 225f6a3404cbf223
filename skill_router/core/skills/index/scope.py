"""What one index covers: a folder of the host's, all plugins together, or what a manifest adds."""

from __future__ import annotations

from skill_router.base import cache
from skill_router.base.record import Record
from skill_router.core.evidence.words.postings import FORMAT
from skill_router.core.skills.model import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The skill file, if any, and the description and keywords that a manifest adds.
Overlay = tuple[str, str, tuple[str, ...]]


class IndexScope(Record):
    key: str  # the same in every project that shares the index
    signature: str  # changes with anything, other than the files, that the index depends on
    sources: tuple[Source, ...]
    overlays: Callable[[], dict[str, Overlay]] | None = None  # only for a manifest

    @property
    def table_path(self) -> str:
        return cache.path_for("index", f"{FORMAT} {self.key}")

    @property
    def origin(self) -> str:
        return self.sources[0].origin

    @property
    def label(self) -> str:
        """For messages."""
        return "plugins" if len(self.sources) > 1 else self.sources[0].folder

    def without(self, plugins: tuple[str, ...]) -> IndexScope:
        """Return the scope of the other plugins, of which there must be one."""
        return _host_scope(tuple(source for source in self.sources if source.plugin not in plugins))

    def source_of(self, name: str, path: str) -> Source:
        for source in self.sources:
            if path.startswith(source.folder) and name.startswith(f"{source.plugin}:"):
                return source
        return self.sources[0]

    def precedence(self, name: str) -> tuple[int, str]:
        """Sorts names as the host meets them: plugin by plugin, and a plain skill before any."""
        plugin, colon, _ = name.partition(":")
        if not colon:
            return -1, name
        plugins = [source.plugin for source in self.sources]
        return plugins.index(plugin) if plugin in plugins else len(plugins), name


def host_scopes(sources: tuple[Source, ...]) -> list[IndexScope]:
    """In the order of the sources. Plugins share one, since every index costs a prompt time."""
    groups: list[list[Source]] = []
    for source in sources:
        if groups and source.origin == groups[-1][0].origin == "plugin":
            groups[-1].append(source)
        else:
            groups.append([source])
    return [_host_scope(tuple(group)) for group in groups]


def _host_scope(sources: tuple[Source, ...]) -> IndexScope:
    first = sources[0]
    if first.origin == "plugin":
        # Not by folder, which changes with each version of a plugin.
        key = " ".join(["plugins", *(source.plugin for source in sources)])
    else:
        key = f"{first.kind} {first.plugin} {first.folder} {first.renamed}"
    described = " ".join(source.identity for source in sources)
    return IndexScope(key, cache.digest(described), sources)
