"""Every skill and task that a host can see in one project, read from the index on demand."""

from __future__ import annotations

from skill_router.core.evidence.words.postings import Shard
from skill_router.core.skills.index.segment import HAS_PATHS
from skill_router.core.skills.index.source_index import TASK_MARK, spelling
from skill_router.core.skills.indexes import Indexes
from skill_router.core.skills.model import (
    Choice,
    Layout,
    Manifest,
    ManifestLookup,
    Skill,
    WaitLimits,
    description_of,
    is_users_skill,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from skill_router.core.skills.entries import Example
    from skill_router.core.skills.mute_lists import Muting


class Catalog(Indexes):
    _muting: Muting | None
    _users_view: Catalog | None

    def __init__(self, layout: Layout, limits: WaitLimits) -> None:
        super().__init__(layout, limits)
        self._activated: set[str] = set()
        self._with_project: ManifestLookup | None = None  # only in `without_project()`
        self._use(self._compiled, self._own)

    @property
    def muting(self) -> Muting:
        from skill_router.core.skills.mute_lists import Muting

        self._muting = self._muting or Muting(self.manifest.muted)
        return self._muting

    def under(self, manifests: Mapping[str, Manifest]) -> Catalog:
        """The same index under other manifests, given by path, to try an edit unsaved."""
        from skill_router.core.skills.compiled import CompiledManifest
        from skill_router.core.skills.manifests import compile_manifest, merged

        of_user = [manifests[path] for path in manifests if path not in self._project_manifests]
        of_project = [manifests[path] for path in manifests if path in self._project_manifests]
        return self._view(
            CompiledManifest(compile_manifest(merged(of_user + of_project))),
            CompiledManifest(compile_manifest(merged(of_user))),
        )

    def without_project(self) -> Catalog:
        """The same skills under the user's manifests alone; itself if the project has none."""
        if self._own is self._compiled:
            return self
        if self._users_view is None:
            view = self._view(self._own, self._own)
            view._with_project = self._compiled
            view._exclusions = self._excluded()  # or each would replace the other's in the cache
            # The project's items are merged after the user's.
            if of_project := self.manifest.muted[len(view.manifest.muted) :]:
                from skill_router.core.skills.mute_lists import written_by_user

                muted = view.manifest.muted + written_by_user(of_project)
                view.manifest = view.manifest.replace(muted=muted)
            self._users_view = view
        return self._users_view

    def is_users(self, choice: Choice) -> bool:
        """Whether the skill or task would be there without the project."""
        if choice.kind == "task":
            return choice.name in self._own.manifest.tasks
        skill = self.skill(choice.name)
        state = self._owner(choice.name)
        if skill is None or state is None:
            return False
        source = state.index.scope.source_of(skill.name, skill.path)
        return is_users_skill(source, self._own.manifest.skills.get(skill.name))

    def is_projects_word(self, path: str, owner: str) -> bool:
        """Whether the file that lists what the skill or task `owner` needs is the project's."""
        skill = self.skill(owner)
        if skill and skill.path == path:
            return not self.is_users(Choice(owner))
        return path in self._project_manifests

    def activate(self, names: Collection[str]) -> None:
        """Note that the host now lists these skills, since a file in their `paths` was read."""
        self._activated.update(names)
        self._originals.clear()
        for name in names:
            self._skills.pop(name, None)

    def names_with_paths(self) -> list[str]:
        """Of the skills whose front matter has `paths`."""
        found: set[str] = set()
        for state in self._states:
            found.update(indexed.skill.name for indexed in state.under(HAS_PATHS))
        return sorted(name for name in found if (skill := self.skill(name)) and skill.paths)

    def skills(self) -> list[Skill]:
        return [skill for skill in map(self.skill, self.names()) if skill]

    def skill(self, name: str) -> Skill | None:
        """The skill as it is on disk now, whatever the index remembers."""
        if name not in self._skills:
            self._skills[name] = self._load(name)
        return self._skills[name]

    def copies(self, name: str) -> list[str]:
        """The names of all skills with this one's text, its own too, by the host's precedence."""
        text = self._text_of(name)
        if not text:
            return [name]
        found: list[str] = []
        for state in self._states:
            names = [indexed.skill.name for indexed in state.under(text)]
            if len(names) > 1:
                names.sort(key=state.index.scope.precedence)
            found += names
        if len(found) < 2:
            return [name]
        return [other for other in dict.fromkeys(found) if self._text_of(other) == text]

    def original(self, name: str) -> str:
        """The name of the copy that stands for all: the first that is not hidden."""
        if name not in self._originals:
            self._originals[name] = name
            for skill in map(self.skill, self.copies(name)):
                if skill and not skill.hidden:
                    self._originals[name] = skill.name
                    break
        return self._originals[name]

    def precedence(self, name: str) -> tuple[int, int, str]:
        """Sorts skills as the host meets them."""
        state = self._owner(name)
        if state is None:
            return len(self._states), 0, name
        return self._states.index(state), *state.index.scope.precedence(name)

    def spelt(self, form: str) -> list[str]:
        """The skills that a `spelling` can mean. One whose own name it is has no rivals."""
        names = self._compiled.skills_spelt(form) + self._unindexed_names().get(form, [])
        for state in self._host_states:
            for indexed in state.index.under(form).values():
                if indexed.skill.name == form and self.skill(form):
                    return [self.original(form)]
                names.append(indexed.skill.name)
        if not names:
            return names
        names = [name for name in dict.fromkeys(names) if self.skill(name)]
        closest = [name for name in names if spelling(name) == form] or names
        return list(dict.fromkeys(map(self.original, closest)))

    def known_among(self, forms: list[str]) -> set[str]:
        """Return those that may spell a skill or a task. Far cheaper than asking for each."""
        known = self._compiled.known_among(forms) | (self._unindexed_names().keys() & forms)
        for state in self._host_states:
            for segment in state.index.segments:
                known.update(segment.labels_among(forms))
        return known

    def task_spelt(self, form: str) -> str:
        """The name of the task with that `spelling`; "" if there is none."""
        return self._compiled.task_spelt(form)

    def manifest_for(self, words: Sequence[str]) -> Manifest:
        """The manifest without the tasks and entries whose phrases these words cannot match."""
        return self._compiled.manifest_for(words)

    def examples_for(self, words: Sequence[str]) -> list[Example]:
        examples = self._compiled.examples_for(words)
        if self._with_project is None:
            return examples
        from skill_router.core.skills.receipts import has_receipt

        # What `teach --not --project` wrote is the user's, though it stands in the project's file.
        for example in self._with_project.examples_for(words):
            if not example.is_for and any(
                has_receipt(path, "not_examples", example.skill, example.text)
                for path in self._project_manifests
            ):
                examples.append(example)
        return examples

    def mute_causes(self, name: str) -> dict[str, str]:
        """Each manifest that mutes this name or a copy's, with the item that does it."""
        causes: dict[str, str] = {}
        if self.manifest.muted:
            for copy in self.copies(name):
                causes |= self.muting.causes(copy)
        return causes

    def is_automatic(self, name: str) -> bool:
        """Whether the skill may come without being named."""
        entries = map(self.manifest.skills.get, self.copies(name))
        return all(entry.auto for entry in entries if entry) and not self.mute_causes(name)

    def pinned(self) -> list[str]:
        """The skills that every conversation gets: the user's first, then the project's."""
        if not self._compiled.pinned:
            return []
        names = []
        # The user's are judged without the project, so that it cannot switch them off.
        for view in (self.without_project(), self):
            for name in view._compiled.pinned:
                skill = view.resolve(name)
                if skill and not skill.hidden and view.is_automatic(skill.name):
                    names.append(skill.name)
        return list(dict.fromkeys(names))

    def resolve(self, name: str, near: str = "") -> Skill | None:
        """The skill that a file means by `name`. In a plugin, `near` prefers a sibling."""
        plugin = near.rpartition(":")[0]
        sibling = self.skill(f"{plugin}:{name}") if plugin else None
        if skill := sibling or self.skill(name):
            return self.skill(self.original(skill.name))
        others = self.spelt(spelling(name))
        return self.skill(others[0]) if len(others) == 1 else None

    def members_of(self, choice: Choice) -> list[str]:
        """Return the installed skills of a task, and nothing for a skill."""
        if choice.kind != "task" or choice.name not in self.tasks:
            return []
        declared = self.tasks[choice.name].skills
        skills = [self.resolve(name, near=choice.name) for name, _, _ in declared]
        return [skill.name for skill in skills if skill]

    def shards(self, without: Collection[str] = ()) -> list[Shard]:
        """What the ranker may choose from. Tasks in `without` carry TASK_MARK."""
        return self._shards({copy for name in without for copy in self.copies(name)})

    def claims(self) -> dict[str, dict[str, int]]:
        """For each action of an agent's: the rankable skills that it calls for, and how surely."""
        claims: dict[str, dict[str, int]] = {}
        for segment, excluded in zip(self._segments, self._excluded(), strict=True):
            names = segment.roster().names
            for action, strengths in segment.claims().items():
                for document in sorted(strengths.keys() - excluded):
                    claims.setdefault(action, {})[names[document]] = strengths[document]
        return claims

    def name_at(self, shard: int, document: int) -> str:
        """The name behind one of the ranker's hits."""
        return self.original(self._segments[shard].at(document).skill.name)

    def _view(self, compiled: ManifestLookup, own: ManifestLookup) -> Catalog:
        """Return a catalogue that shares these indexes, under other manifests."""
        view = object.__new__(Catalog)  # `copy` is slow to import
        vars(view).update(vars(self))
        view._use(compiled, own)
        return view

    def _use(self, compiled: ManifestLookup, own: ManifestLookup) -> None:
        self._compiled = compiled
        self._own = own
        self._users_view = None
        self.manifest: Manifest = compiled.manifest
        self.tasks = compiled.manifest.tasks
        self._skills: dict[str, Skill | None] = {}
        self._muting = None
        self._originals: dict[str, str] = {}
        self._exclusions = None

    def _text_of(self, name: str) -> str:
        """The digest of the skill's text; "" if its file has changed since it was indexed."""
        state = self._owner(name)
        indexed = state.index.named(name) if state else None
        if indexed and (skill := self.skill(name)) and skill.stamp == indexed.skill.stamp:
            return indexed.text
        return ""

    def _load(self, name: str) -> Skill | None:
        state = None if name.startswith(TASK_MARK) else self._owner(name)
        skill = state.current(name) if state else None
        if state is None or skill is None:
            return None
        origin = state.index.scope.origin
        is_listed = skill.host_knows or (bool(skill.paths) and name in self._activated)
        closed = self._read_rule_against(skill.path)
        skill = skill.replace(
            origin="plugin" if skill.plugin_root else origin,
            # A project can name any file as a skill, whose first line would be its description.
            description="" if closed else skill.description,
            hidden=skill.hidden or self._hiding_setting(skill) or closed,
            host_knows=is_listed and self.layout.has_skill_tool and origin != "manifest",
        )
        if entry := self.manifest.skills.get(name):
            source = state.index.scope.source_of(name, skill.path)
            description = description_of(entry, self._own.manifest.skills.get(name), source)
            return skill.replace(
                description=description or skill.description,
                depends_on=entry.depends_on + skill.depends_on,
                aliases=entry.aliases + skill.aliases,
            )
        return skill


def is_available(choice: Choice, catalog: Catalog) -> bool:
    """Whether choosing it could deliver anything."""
    if choice.kind != "task":
        skill = catalog.skill(choice.name)
        return skill is not None and not skill.hidden
    task = catalog.tasks.get(choice.name)
    skills = (catalog.resolve(name) for name, _, _ in (task.skills if task else ()))
    return any(skill and not skill.hidden for skill in skills)
