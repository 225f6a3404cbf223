"""Open the indexes and manifests of one host in one project, and say what state they are in."""

from __future__ import annotations

import os

from skill_router.base import files
from skill_router.base.attempt import attempt
from skill_router.base.errors import Problem
from skill_router.core.evidence.words.postings import Shard
from skill_router.core.skills.index.refresh import refresh
from skill_router.core.skills.index.segment import IS_GARBLED
from skill_router.core.skills.index.source_index import TASK_MARK, host_scopes, open_index
from skill_router.core.skills.index.state import IndexState, remembered_for, unindexed_spellings
from skill_router.core.skills.model import Layout, ManifestFile, ManifestLookup, Skill, WaitLimits

_SLOW = (
    "is left out for as long as its folder is slow to answer. "
    "Check the drive that it is on, or disable the plugin."
)


class Indexes:
    """What could be opened within the limits. `Catalog` adds the answers by name."""

    def __init__(self, layout: Layout, limits: WaitLimits) -> None:
        self.layout = layout
        self._project_manifests = {
            place.path for place in layout.manifests if layout.is_projects(place)
        }
        self._host_states = refresh(host_scopes(layout.sources), limits)
        self._slow_plugins = self._find_slow_plugins()
        # The folders and files that did not answer in time, so that their skills are missing.
        self.late = [state.index.scope.label for state in self._host_states if state.late]
        self.late += [f"plugin {name}" for name in self._slow_plugins]
        # All manifests, and those that are not the project's.
        self._compiled, self._own = self._load_manifests(limits)
        overlay_states = self._overlay_states(limits)
        self.late += [state.index.scope.label for state in overlay_states if state.late]
        self._states = self._host_states + overlay_states
        self._segments = [segment for state in self._states for segment in state.index.segments]
        self._owners: dict[str, IndexState | None] = {}
        self._unindexed: dict[str, list[str]] | None = None
        self._exclusions: list[frozenset[int]] | None = None

    @property
    def is_behind(self) -> bool:
        """Some skills are missing, or known by name alone or by an older text."""
        return bool(self.late) or any(state.behind for state in self._states)

    @property
    def is_checked(self) -> bool:
        """Every file was looked at for edits."""
        return all(state.checked for state in self._states)

    @property
    def is_stored(self) -> bool:
        """The next process will find the index as this one has it."""
        indexes = [state.index for state in self._states if state.size]
        return all(open_index(index.scope).table.parts == index.table.parts for index in indexes)

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Slow plugins, faults in manifests, what was skipped in a folder, and garbled skills."""
        problems = [Problem(f"plugin {name}", 0, _SLOW) for name in self._slow_plugins]
        problems += self._compiled.manifest.problems
        for state in self._host_states:
            problems += state.problems
        for state in self._states:
            for indexed in state.under(IS_GARBLED):
                if files.stamp(indexed.skill.path) == indexed.skill.stamp:
                    from skill_router.base.textfile import garbled_file

                    problems.append(garbled_file(indexed.skill.path))
        return tuple(problems)

    @property
    def unreadable(self) -> dict[str, str]:
        """The skill files and folders that the system refuses to read, each with the cause."""
        causes: dict[str, str] = {}
        for state in self._states:
            causes.update(state.index.table.unreadable)
        return causes

    def names(self) -> list[str]:
        """Of all skills, hidden ones and copies included."""
        found = {name for state in self._states for name in state.names()}
        return sorted(name for name in found if not name.startswith(TASK_MARK))

    def index_stamps(self) -> dict[str, int]:
        """Stamps of a few files, one of which changes whenever an index here is published."""
        paths = (state.index.scope.table_path for state in self._states)
        return {path: files.stamp(path) for path in paths}

    def shadowed(self) -> list[tuple[str, str]]:
        """Each name and file that loses to an earlier skill of the same name."""
        from skill_router.core.skills.listing import list_source

        taken: set[str] = set()
        losers = []
        for source in self.layout.sources:
            paths = list_source(source).paths
            losers += [(name, path) for name, path in paths.items() if name in taken]
            taken.update(paths)
        return losers

    def _unindexed_names(self) -> dict[str, list[str]]:
        if self._unindexed is None:
            self._unindexed = unindexed_spellings(self._host_states)
        return self._unindexed

    def _owner(self, name: str) -> IndexState | None:
        if name not in self._owners:
            self._owners[name] = None
            for state in self._states:
                if state.path_of(name) is not None:
                    self._owners[name] = state
                    break
        return self._owners[name]

    def _shards(self, barred: set[str]) -> list[Shard]:
        """Return each segment for the ranker, with the documents that it must pass over."""
        always_excluded = iter(self._excluded())
        shards = []
        for state in self._states:
            places = [place for name in barred for place in state.index.places_of(name)]
            for position, segment in enumerate(state.index.segments):
                excluded = next(always_excluded)
                if places:
                    excluded |= {document for at, document in places if at == position}
                shards.append(Shard(segment.postings, excluded))
        return shards

    def _excluded(self) -> list[frozenset[int]]:
        def compute() -> list[frozenset[int]]:
            from skill_router.core.skills.hiding import excluded_documents

            return excluded_documents(self._states, self.layout, self._compiled.manifest)

        if self._exclusions is None:
            version = self._compiled.version
            self._exclusions = remembered_for("ranked", self.layout, self._states, version, compute)
        return self._exclusions

    def _find_slow_plugins(self) -> list[str]:
        slow = list(self.layout.slow_plugins)
        for state in self._host_states:
            slow += state.slow_plugins
            scope = state.index.scope
            if state.is_left_out and scope.origin == "plugin":
                slow += dict.fromkeys(source.plugin for source in scope.sources)
        return slow

    def _load_manifests(self, limits: WaitLimits) -> tuple[ManifestLookup, ManifestLookup]:
        """Return all manifests, and those that are not the project's.

        Those of a folder that is left out are missing, and so are any that answer late.
        """
        left_out = [source for source in self.layout.sources if source.plugin in self._slow_plugins]
        for state in self._host_states:
            if state.is_left_out:
                left_out += state.index.scope.sources
        folders = {source.folder for source in left_out}
        places = [
            place for place in self.layout.manifests if os.path.dirname(place.path) not in folders
        ]
        if confined := [place for place in places if place.confined_to]:
            if both := attempt(lambda: self._compile(places), limits.share(3 / 4)):
                return both
            self.late.append(confined[0].path)
        return self._compile([place for place in places if not place.confined_to])

    def _compile(self, places: list[ManifestFile]) -> tuple[ManifestLookup, ManifestLookup]:
        of_user = []
        of_project = []
        for place in places:
            if place.path not in self._project_manifests:
                of_user.append(place)
            elif files.stamp(place.path) and not self._read_rule_against(place.path):
                of_project.append(place)
        if not of_project and not any(files.stamp(place.path) for place in of_user):
            nothing = ManifestLookup()
            return nothing, nothing
        from skill_router.core.skills.compiled import load_compiled

        own = load_compiled(of_user, self.layout.project)
        if not of_project:
            return own, own
        return load_compiled(of_user + of_project, self.layout.project, known=own), own

    def _overlay_states(self, limits: WaitLimits) -> list[IndexState]:
        """Return the indexes of what the manifests add to the ranker's view."""
        manifest = self._compiled.manifest
        if not manifest.skills and not manifest.tasks:
            return []
        from skill_router.core.skills.overlays import ManifestOverlays

        overlays = ManifestOverlays(manifest, self._own.manifest, self.layout, self._host_states)
        return refresh(overlays.scopes(self._compiled.version), limits)

    def _hiding_setting(self, skill: Skill) -> str:
        """Return the host's setting that hides the skill, under its name or its folder's.

        Or a manifest could bring a hidden skill back under another name.
        """
        if not self.layout.hidden and not self.layout.denied:
            return ""
        from skill_router.core.skills.hiding import setting_against

        if reason := setting_against(skill, self.layout):
            return reason
        folder = os.path.basename(os.path.dirname(skill.path))
        state = self._owner(folder)
        if state is None or state.path_of(folder) != skill.path:
            return ""
        return setting_against(skill.replace(name=folder), self.layout)

    def _read_rule_against(self, path: str) -> str:
        if not self.layout.closed:
            return ""
        from skill_router.core.skills.hiding import rule_against

        return rule_against(path, self.layout.closed)
