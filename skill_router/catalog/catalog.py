"""Every skill and task that a host can see in one project, read from the index on demand."""

from __future__ import annotations

import os

from skill_router.base import files
from skill_router.catalog.index.refresh import IndexState, WaitLimits, refresh
from skill_router.catalog.index.source_index import (
    TASK_MARK,
    IndexScope,
    Overlay,
    open_index,
    other_spellings,
    spelling,
)
from skill_router.catalog.manifests import load_manifests, skill_file_at
from skill_router.catalog.model import Layout, Manifest, Skill, Source, Task
from skill_router.ranking.ranker import Shard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


class Catalog:
    def __init__(self, layout: Layout, limits: WaitLimits) -> None:
        self.layout = layout
        self.manifest: Manifest = load_manifests(layout.manifests)
        self.tasks: dict[str, Task] = self.manifest.tasks
        self._skills: dict[str, Skill | None] = {}
        self._states = refresh([IndexScope(source) for source in layout.sources], limits)
        self._host_states = len(self._states)
        size = sum(state.size for state in self._states)
        self._states += refresh(self._manifest_scopes(), limits, size)
        self._spellings = self._unindexed_spellings()

    @property
    def is_behind(self) -> bool:
        """Some skills are known by name alone, or by an older text."""
        return any(state.behind for state in self._states)

    @property
    def is_checked(self) -> bool:
        """Every file was looked at for edits."""
        return all(state.checked for state in self._states)

    @property
    def is_stored(self) -> bool:
        """The next process will find the index as this one has it."""
        indexes = [state.index for state in self._states if state.size]
        return all(open_index(index.scope).table.slots == index.table.slots for index in indexes)

    def under(self, manifest: Manifest) -> Catalog:
        """The same index with other triggers, vetoes and dependencies, to try an edit unsaved."""
        import copy

        trial = copy.copy(self)
        trial.manifest, trial.tasks, trial._skills = manifest, manifest.tasks, {}
        return trial

    def names(self) -> list[str]:
        """Of all skills, hidden ones included."""
        found = {name for state in self._states for name in _members(state)}
        return sorted(name for name in found if not name.startswith(TASK_MARK))

    def skills(self) -> list[Skill]:
        return [skill for skill in map(self.skill, self.names()) if skill]

    def skill(self, name: str) -> Skill | None:
        """The skill as it is on disk now, whatever the index remembers."""
        if name not in self._skills:
            self._skills[name] = self._load(name)
        return self._skills[name]

    def spelt(self, form: str) -> list[str]:
        """The skills that a `spelling` can mean. One whose own name it is has no rivals."""
        names = list(self._spellings.get(form, ()))
        for state in self._states[: self._host_states]:
            if form in state.index.table.slots and self.skill(form):
                return [form]
            names += state.index.table.spellings.get(form, ())
        if not names:
            return names
        names = [name for name in dict.fromkeys(names) if self.skill(name)]
        return [name for name in names if spelling(name) == form] or names

    def resolve(self, name: str, near: str = "") -> Skill | None:
        """The skill that a file means by `name`. In a plugin, `near` prefers a sibling."""
        plugin = near.rpartition(":")[0]
        skill = (self.skill(f"{plugin}:{name}") if plugin else None) or self.skill(name)
        if skill is None and len(others := self.spelt(spelling(name))) == 1:
            return self.skill(others[0])
        return skill

    def shadowed(self) -> list[tuple[str, str]]:
        """Each name and file that loses to an earlier skill of the same name."""
        return [
            (name, self._path_in(state, name))
            for state in self._states[: self._host_states]
            for name in _members(state)
            if self._owner(name) is not state
        ]

    def shards(self, without: Collection[str] = ()) -> list[Shard]:
        """What the ranker may choose from. Tasks in `without` carry TASK_MARK."""
        barred = {*without, *self.layout.hidden}
        barred.update(name for name, entry in self.manifest.skills.items() if not entry.auto)
        # A manifest's version of a skill stands in for the plain one, and earlier sources win.
        earlier: list[Collection[str]] = [barred]
        by_state = {}
        for state in self._states[self._host_states :] + self._states[: self._host_states]:
            index, slots = state.index, state.index.table.slots
            excluded = [set(documents) for _, _, documents in index.table.parts]
            for names in (*earlier, state.behind.removed if state.behind else ()):
                for name in slots.keys() & names:
                    segment, document = index.place_of(name)
                    excluded[segment].add(document)
            earlier.append((slots if index.scope.overlays else _members(state)).keys())
            by_state[id(state)] = [
                Shard(segment.postings, frozenset(documents))
                for segment, documents in zip(index.segments, excluded, strict=True)
            ]
        return [shard for state in self._states for shard in by_state[id(state)]]

    def name_at(self, shard: int, document: int) -> str:
        """The name behind one of the ranker's hits."""
        segments = [segment for state in self._states for segment in state.index.segments]
        return segments[shard].skill(document).name

    def _owner(self, name: str) -> IndexState | None:
        return next((state for state in self._states if name in _members(state)), None)

    def _path_in(self, state: IndexState, name: str) -> str:
        return state.listing.paths[name] if state.listing else state.index.skill(name).path

    def _load(self, name: str) -> Skill | None:
        state = None if name.startswith(TASK_MARK) else self._owner(name)
        if state is None:
            return None
        path, source = self._path_in(state, name), state.index.scope.source
        stamp = files.stamp(path)
        if not stamp:
            return None
        skill = state.index.skill(name) if name in state.index.table.slots else None
        if skill is None or skill.stamp != stamp:
            from skill_router.catalog.index.reading import read_entry

            roots = state.listing.plugin_roots if state.listing else {}
            root = skill.plugin_root if skill else roots.get(name, "")
            skill = read_entry(source, name, path, root)[0]
        skill = skill.replace(
            origin="plugin" if skill.plugin_root else source.origin,
            hidden=skill.hidden or self._hiding_setting(name, path),
            host_knows=skill.host_knows
            and self.layout.has_skill_tool
            and source.kind != "manifest",
        )
        if entry := self.manifest.skills.get(name):
            return skill.replace(
                description=entry.description or skill.description,
                depends_on=entry.depends_on + skill.depends_on,
                aliases=entry.aliases + skill.aliases,
            )
        return skill

    def _hiding_setting(self, name: str, path: str) -> str:
        """A manifest cannot bring a hidden skill back under another name."""
        folder = os.path.basename(os.path.dirname(path))
        if folder != name and folder in self.layout.hidden and (state := self._owner(folder)):
            name = folder if self._path_in(state, folder) == path else name
        return self.layout.hidden.get(name, "")

    def _manifest_scopes(self) -> list[IndexScope]:
        """Whatever manifests add to the ranker's view: tasks, and skills that they describe."""
        overlays: dict[str, dict[str, Overlay]] = {}
        for name, entry in self.manifest.skills.items():
            keywords = entry.triggers + entry.aliases
            if state := self._owner(name):
                path = self._path_in(state, name) if entry.description or keywords else ""
            else:
                path = entry.path and skill_file_at(entry.path)
            if path:
                overlays.setdefault(entry.manifest, {})[name] = (path, entry.description, keywords)
        for name, task in self.tasks.items():
            overlay = ("", task.description, task.triggers)
            overlays.setdefault(task.manifest, {})[TASK_MARK + name] = overlay
        return [
            IndexScope(Source("manifest", path, "manifest"), overlays[path]) for path in overlays
        ]

    def _unindexed_spellings(self) -> dict[str, list[str]]:
        """Those of manifest entries, and of skills that the index has yet to read."""
        forms = [
            (form, name)
            for name, entry in self.manifest.skills.items()
            if entry.aliases or entry.path
            for form in (name, *other_spellings(name, entry.aliases))
        ]
        for state in self._states[: self._host_states]:
            for name in state.behind.to_read if state.behind else ():
                forms += [(form, name) for form in (name, *other_spellings(name))]
        names: dict[str, list[str]] = {}
        for form, name in forms:
            names.setdefault(form, []).append(name)
        return names


def _members(state: IndexState) -> dict[str, str] | dict[str, int]:
    return state.listing.paths if state.listing else state.index.table.slots
