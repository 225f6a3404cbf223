"""The commands and manifest lines that bring a skill into a route. They are tried first."""

from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.core.rules.triggers import PromptStems, has_phrase
from skill_router.core.skills.entries import SkillEntry
from skill_router.core.skills.manifests import load_manifests
from skill_router.core.skills.model import Choice, Manifest
from skill_router.core.text.reading import read_prompt
from skill_router.core.text.words import split_words
from skill_router.core.trace import Trace
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.manifest_file import (
    is_users_own,
    project_manifest,
    user_manifest,
)
from skill_router.tools.corrections.muting import obstacles_to, with_unmuted
from skill_router.tools.corrections.teaching import example_from, telling_word
from skill_router.tools.editors.yamltext import as_yaml
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.validate.triggers import breadth_fault

_LONGEST_TRIGGER = 12  # words
_NO_MANIFEST = Manifest({}, {}, {})


class Edit(Record):
    """YAML to merge into the manifest at `path`. Each key in it replaces the one that is there."""

    path: str
    lines: str
    by_command: bool = False  # the answer's commands make this edit


class _KeyChange(Record):
    path: str
    owner: Choice | None  # None for the list `muted`
    key: str
    value: Any
    command: str = ""


def is_delivered(wanted: Choice, trace: Trace) -> bool:
    if wanted.kind == "task":
        return trace.route.matched == wanted.name
    sent = {delivery.name for delivery in trace.deliveries if delivery.delivery != "withheld"}
    return wanted.name in trace.route.execution_order and wanted.name in sent


def find_remedy(wanted: Choice, case: RoutedPrompt) -> tuple[tuple[str, ...], tuple[Edit, ...]]:
    """Return the commands and edits of the smallest change that works with the LLM off, if any."""
    finder = _RemedyFinder(wanted, case)
    for addition in [[], *finder.additions()]:
        changes = finder.lifts + addition
        if changes and finder.works(changes):
            commands = dict.fromkeys(change.command for change in changes if change.command)
            return tuple(commands), _as_edits(changes)
    return (), ()


def vetoing_phrases(entry: SkillEntry | None, text: str) -> tuple[str, ...]:
    if entry is None:
        return ()
    prompt = read_prompt(text)
    stems = PromptStems(list(prompt.tokens), prompt)
    return tuple(phrase for phrase in entry.never_on if has_phrase(stems, phrase))


def as_lines(sections: dict[str, Any]) -> str:
    return "\n".join(as_yaml(sections)) + "\n"


class _RemedyFinder:
    def __init__(self, wanted: Choice, case: RoutedPrompt) -> None:
        self._wanted = wanted
        self._case = case
        catalog = case.library.catalog
        self._catalog = catalog
        self._host = case.library.host.name
        self._files = {file.path: load_manifests((file,)) for file in catalog.layout.manifests}
        self._own = [path for path in self._files if is_users_own(path, catalog.layout)]
        self.lifts = self._lifts()

    def _lifts(self) -> list[_KeyChange]:
        """Return what lifts each obstacle that stands in a file of the user's own."""
        wanted = self._wanted
        changes = []
        for obstacle in obstacles_to(wanted.name, self._catalog, self._host):
            if obstacle.manifest and obstacle.kind == "muted":
                items = [item for item, _, _ in self._files[obstacle.manifest].muted]
                items = with_unmuted(items, wanted.name, self._catalog)
                change = _KeyChange(obstacle.manifest, None, "muted", items, obstacle.command)
                changes.append(change)
            elif obstacle.manifest:
                change = _KeyChange(obstacle.manifest, wanted, "auto", True, obstacle.command)
                changes.append(change)
        for path in self._own:
            entry = self._entry(path, wanted.name)
            if phrases := vetoing_phrases(entry, self._case.text):
                kept = [phrase for phrase in entry.never_on if phrase not in phrases]
                changes.append(_KeyChange(path, wanted, "never_on", kept))
        return changes

    def additions(self) -> list[list[_KeyChange]]:
        """Return what to try: the prompt as an example or, where a name decided, a dependency."""
        wanted = self._wanted
        try:
            example = example_from(self._case.text)
        except RouterError:
            return []
        if wanted.kind == "task":  # which has no examples, so the prompt must do as a trigger
            task = self._catalog.tasks[wanted.name]
            is_short = 2 < len(split_words(example)) <= _LONGEST_TRIGGER
            if is_short and not breadth_fault(example) and task.manifest in self._own:
                return [[_KeyChange(task.manifest, wanted, "triggers", [*task.triggers, example])]]
            return []
        additions = [self._as_example(example) + self._on_telling_word(example)]
        trace = self._case.trace
        is_named = any(step.tier == "names" and step.decided for step in trace.steps)
        if is_named and trace.route.skills and wanted.name not in trace.route.skills:
            winner = trace.route.skills[0]
            path = self._manifest_for(winner, wanted.name)
            needed = [name for name, _, _ in self._entry(path, winner).depends_on]
            needed.append(wanted.name)
            additions.append([_KeyChange(path, Choice(winner), "depends_on", needed)])
        return additions

    def works(self, changes: list[_KeyChange]) -> bool:
        """Tell whether the prompt gets the skill once these changes are made."""
        files = dict(self._files)
        for change in changes:
            files[change.path] = _changed(files.get(change.path, _NO_MANIFEST), change)
        catalog = self._catalog.under(files)
        turn = self._case.routed_again(catalog)
        # The only problem that these changes can add is a cycle.
        has_new_problem = len(turn.problems) > len(catalog.problems)
        makes_cycle = changes[-1].key == "depends_on" and has_new_problem
        return is_delivered(self._wanted, turn.trace) and not makes_cycle

    def _as_example(self, example: str) -> list[_KeyChange]:
        """Add the example, in the manifest where its words are a not-example if there is one."""
        wanted = self._wanted
        words = split_words(example)
        path = self._manifest_for(wanted.name)
        in_project = project_manifest(self._catalog.layout)
        if words in map(split_words, self._entry(in_project, wanted.name).not_examples):
            path = in_project
        command = self._teach_command(path, example)
        entry = self._entry(path, wanted.name)
        changes = [_KeyChange(path, wanted, "examples", [*entry.examples, example], command)]
        kept = [text for text in entry.not_examples if split_words(text) != words]
        if len(kept) < len(entry.not_examples):
            changes.append(_KeyChange(path, wanted, "not_examples", kept, command))
        return changes

    def _on_telling_word(self, example: str) -> list[_KeyChange]:
        """Add the word that would carry the example to other wordings, if it works by itself."""
        name = self._wanted.name
        word = telling_word(example, name, self._catalog)
        path = self._manifest_for(name)
        command = self._teach_command(path, "--on", word)
        triggers = [*self._entry(path, name).triggers, word]
        change = _KeyChange(path, self._wanted, "triggers", triggers, command)
        if word and self.works([*self.lifts, change]):
            return [change]
        return []

    def _teach_command(self, path: str, *words: str) -> str:
        name = self._wanted.name
        in_project = path != user_manifest()
        return command_line("teach", name, *words, host=self._host, in_project=in_project)

    def _manifest_for(self, *names: str) -> str:
        """Return the project's manifest if one of the skills is the project's, else the user's."""
        for skill in map(self._catalog.skill, names):
            if skill and skill.origin == "project":
                return project_manifest(self._catalog.layout)
        return user_manifest()

    def _entry(self, path: str, name: str) -> SkillEntry:
        return self._files.get(path, _NO_MANIFEST).skills.get(name) or SkillEntry(name, path, 0)


def _changed(manifest: Manifest, change: _KeyChange) -> Manifest:
    value = tuple(change.value) if isinstance(change.value, list) else change.value
    if change.key in ("muted", "depends_on"):
        value = tuple((name, change.path, 0) for name in value)
    if change.owner is None:
        return manifest.replace(muted=value)
    name = change.owner.name
    if change.owner.kind == "task":
        task = manifest.tasks[name].replace(**{change.key: value})
        return manifest.replace(tasks={**manifest.tasks, name: task})
    entry = manifest.skills.get(name) or SkillEntry(name, change.path, 0)
    return manifest.replace(skills={**manifest.skills, name: entry.replace(**{change.key: value})})


def _as_edits(changes: list[_KeyChange]) -> tuple[Edit, ...]:
    documents: dict[tuple[str, bool], dict[str, Any]] = {}
    for change in changes:
        fields = documents.setdefault((change.path, bool(change.command)), {})
        if owner := change.owner:
            fields = fields.setdefault(f"{owner.kind}s", {}).setdefault(owner.name, {})
        fields[change.key] = change.value
    edits = []
    for (path, by_command), sections in documents.items():
        edits.append(Edit(path, as_lines(sections), by_command))
    return tuple(edits)
