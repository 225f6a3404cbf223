"""What manifests add to the ranker's view: tasks, and the skills that they describe or bring."""

from __future__ import annotations

from skill_router.base import cache, files
from skill_router.core.skills.index.source_index import TASK_MARK, IndexScope, Overlay
from skill_router.core.skills.index.state import IndexState, remembered_for
from skill_router.core.skills.model import Layout, Manifest, Source, description_of

_Overlays = dict[str, Overlay]


def _source(manifest: str) -> Source:
    return Source("manifest", manifest, "manifest")


class ManifestOverlays:
    """Worked out only when an index has to be checked against them, since that visits them all."""

    def __init__(
        self, manifest: Manifest, of_user: Manifest, layout: Layout, host_states: list[IndexState]
    ) -> None:
        self._manifest = manifest
        self._of_user = of_user
        self._layout = layout
        self._states = host_states
        self._by_manifest: dict[str, _Overlays] | None = None

    def scopes(self, manifest_version: object) -> list[IndexScope]:
        """One for each manifest that adds anything. Those of plugins share one."""
        signatures = remembered_for(
            "overlays", self._layout, self._states, manifest_version, self._signatures
        )
        return [self._scope(path, signature) for path, signature in signatures.items()]

    def _scope(self, path: str, signature: str) -> IndexScope:
        source = _source(path)
        return IndexScope(f"manifest {path}", signature, (source,), lambda: self._all()[path])

    def _signatures(self) -> dict[str, str]:
        signatures = {}
        for manifest, overlays in self._all().items():
            stamps = [files.stamp(path) for path, _, _ in overlays.values() if path]
            signatures[manifest] = cache.digest(repr((overlays, stamps)))
        return signatures

    def _all(self) -> dict[str, _Overlays]:
        if self._by_manifest is None:
            self._by_manifest = self._plugins_together(self._collect())
        return self._by_manifest

    def _collect(self) -> dict[str, _Overlays]:
        found: dict[str, _Overlays] = {}
        for name, entry in self._manifest.skills.items():
            keywords = entry.triggers + entry.aliases
            owner = next((state for state in self._states if state.path_of(name)), None)
            path = ""
            source = _source(entry.manifest)
            if owner:
                path = owner.path_of(name) or ""
                source = owner.index.scope.source_of(name, path)
            description = description_of(entry, self._of_user.skills.get(name), source)
            if path and not (description or keywords):
                continue
            if not path and entry.path:
                from skill_router.core.skills.manifests import skill_file_at

                path = skill_file_at(entry.path)
            if path:
                found.setdefault(entry.manifest, {})[name] = (path, description, keywords)
        for name, task in self._manifest.tasks.items():
            overlay = ("", task.description, task.triggers)
            found.setdefault(task.manifest, {})[TASK_MARK + name] = overlay
        return found

    def _plugins_together(self, found: dict[str, _Overlays]) -> dict[str, _Overlays]:
        """With the overlays of all plugins under the first one's manifest."""
        roots = tuple(source.plugin_root for source in self._layout.sources if source.plugin_root)
        in_plugins = [path for path in found if path.startswith(roots)]
        for path in in_plugins[1:]:
            found[in_plugins[0]].update(found.pop(path))
        return found
