"""Manifest lines that bring a skill into a route. Each is first tried on the prompt."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterator
from typing import Any, TypeVar

import yaml

from skill_router.base import places
from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.manifests import load_manifests
from skill_router.catalog.model import Choice, Manifest, SkillEntry, Task
from skill_router.language.words import content_stems
from skill_router.library import Library
from skill_router.prompt.tokens import own_tokens
from skill_router.routing.triggers import PromptStems, has_phrase
from skill_router.state.conversation import Conversation
from skill_router.trace import Route, Trace
from skill_router.turn import take_turn
from skill_router.validate.triggers import enough_to_fire

# In words that are not filler. One word alone fires too easily, so it is the last resort.
_TRIGGER_LENGTHS = (2, 3, 4, 5, 6, 8, 1)
_TRIED_PER_LENGTH = 3
_MAX_TOKENS = 300
_Entry = TypeVar("_Entry", SkillEntry, Task)


class Edit(Record):
    """YAML to merge into the manifest at `path`. Each key in it replaces the one that is there."""

    path: str
    lines: str


class _Change(Record):
    owner: Choice
    key: str
    added: str = ""
    removed: tuple[str, ...] = ()


def is_delivered(wanted: Choice, trace: Trace) -> bool:
    if wanted.kind == "task":
        return trace.route.matched == wanted.name
    sent = {delivery.name for delivery in trace.deliveries if delivery.delivery != "withheld"}
    return wanted.name in trace.route.execution_order and wanted.name in sent


def find_edits(
    wanted: Choice, prompt: str, route: Route, library: Library, conversation: Conversation | None
) -> tuple[Edit, ...]:
    """The smallest that work with the LLM off; none if nothing does."""
    catalog = library.catalog
    trial = copy.copy(library)
    trial.settings = library.settings.replace(llm_mode="off")
    lifted = _lifted_bars(wanted, prompt, catalog)
    attempts = [lifted] if lifted else []
    attempts += [[*lifted, change] for change in _additions(wanted, prompt, route, catalog)]
    for changes in attempts:
        trial.opened = catalog.under(_changed(catalog.manifest, changes))
        turn = take_turn(prompt, trial, conversation)
        makes_cycle = changes[-1].key == "depends_on" and any(
            wanted.name in problem.message for problem in turn.problems
        )
        if is_delivered(wanted, turn.trace) and not makes_cycle:
            return _as_edits(changes, catalog)
    return ()


def vetoing_phrases(entry: SkillEntry | None, prompt: str) -> tuple[str, ...]:
    stems = PromptStems(own_tokens(prompt))
    return tuple(phrase for phrase in entry.never_on if has_phrase(stems, phrase)) if entry else ()


def manifest_for(skill_path: str, catalog: Catalog) -> str:
    """The manifest of the folder that holds the skill, else the user's own."""
    paths = (place.path for place in catalog.layout.manifests)
    beside = (p for p in paths if skill_path.startswith(os.path.join(os.path.dirname(p), "")))
    return next(beside, os.path.join(places.user_skills_dir(), "manifest.yaml"))


def as_lines(sections: dict[str, dict[str, dict[str, Any]]]) -> str:
    class Dumper(yaml.SafeDumper):
        def represent_sequence(self, tag: str, sequence: Any, flow_style: Any = None) -> Any:
            return super().represent_sequence(tag, sequence, flow_style=True)

    return yaml.dump(sections, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=10_000)


def _lifted_bars(wanted: Choice, prompt: str, catalog: Catalog) -> list[_Change]:
    entry = catalog.manifest.skills.get(wanted.name) if wanted.kind == "skill" else None
    changes = [_Change(wanted, "auto")] if entry and not entry.auto else []
    if phrases := vetoing_phrases(entry, prompt):
        changes.append(_Change(wanted, "never_on", removed=phrases))
    return changes


def _additions(wanted: Choice, prompt: str, route: Route, catalog: Catalog) -> Iterator[_Change]:
    """A trigger of its own; failing that, a place beside whatever won."""
    owner = catalog.tasks[wanted.name] if wanted.kind == "task" else catalog.skill(wanted.name)
    about = f"{wanted.name} {owner.description if owner else ''}"
    for phrase in _phrases(prompt, frozenset(content_stems(about))):
        yield _Change(wanted, "triggers", phrase)
    if wanted.kind == "skill" and route.matched and route.matched != wanted.name:
        if route.matched in route.skills:
            yield _Change(Choice(route.matched), "depends_on", wanted.name)
        else:
            yield _Change(Choice(route.matched, "task"), "skills", wanted.name)


def _phrases(prompt: str, own_stems: frozenset[str]) -> Iterator[str]:
    """Runs of the prompt's words: the shortest first, and of those the nearest to the skill's."""
    tokens = own_tokens(redact(prompt[:20_000]).replace("[removed]", "/"))[:_MAX_TOKENS]
    content = [at for at, token in enumerate(tokens) if content_stems(token.text)]
    for length in _TRIGGER_LENGTHS:
        runs = (
            tokens[at : end + 1] for at, end in zip(content, content[length - 1 :], strict=False)
        )
        phrases = [
            " ".join(token.text for token in run)
            for run in runs
            if all(token.words for token in run) and not any(t.ends == "." for t in run[:-1])
        ]
        phrases = [phrase for phrase in dict.fromkeys(phrases) if not enough_to_fire(phrase)]
        phrases.sort(key=lambda p: (-len(own_stems.intersection(content_stems(p))), p.count(" ")))
        yield from phrases[:_TRIED_PER_LENGTH]


def _changed(manifest: Manifest, changes: list[_Change]) -> Manifest:
    skills, tasks = dict(manifest.skills), dict(manifest.tasks)
    for change in changes:
        name = change.owner.name
        if change.owner.kind == "task":
            tasks[name] = _applied(change, tasks[name])
        else:
            skills[name] = _applied(change, skills.get(name) or SkillEntry(name, "", 0))
    return manifest.replace(skills=skills, tasks=tasks)


def _applied(change: _Change, entry: _Entry) -> _Entry:
    if change.key == "auto":
        return entry.replace(auto=True)
    values = [value for value in getattr(entry, change.key) if value not in change.removed]
    if change.added:
        values.append(change.added if change.key == "triggers" else (change.added, "", 0))
    return entry.replace(**{change.key: tuple(values)})


def _as_edits(changes: list[_Change], catalog: Catalog) -> tuple[Edit, ...]:
    """A bar is lifted in every manifest that sets it; an addition goes into one."""
    own = {place.path: load_manifests((place,)) for place in catalog.layout.manifests}
    files: dict[str, dict[str, Any]] = {}
    for change in changes:
        name, section = change.owner.name, f"{change.owner.kind}s"
        entries = {
            p: e for p, manifest in own.items() if (e := getattr(manifest, section).get(name))
        }
        if not entries and (skill := catalog.skill(name)):
            entries = {manifest_for(skill.path, catalog): SkillEntry(name, "", 0)}
        for path, entry in list(entries.items())[: 1 if change.added else None]:
            value = getattr(_applied(change, entry), change.key)
            if value != getattr(entry, change.key):
                if isinstance(value, tuple):
                    value = [item if isinstance(item, str) else item[0] for item in value]
                fields = files.setdefault(path, {}).setdefault(section, {}).setdefault(name, {})
                fields[change.key] = value
    return tuple(Edit(path, as_lines(sections)) for path, sections in files.items())
