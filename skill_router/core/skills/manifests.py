"""Read the manifests in force, merge them, and pack them as `compiled.py` caches them."""

from __future__ import annotations

import marshal
import os
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from skill_router.base import files, places
from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.core.skills.entries import Category, Declared, Example, SkillEntry, Task
from skill_router.core.skills.index.segment import lookup_key
from skill_router.core.skills.index.source_index import SPELLING, spelling
from skill_router.core.skills.labels import entry_spellings, example_labels, phrase_labels
from skill_router.core.skills.model import Manifest, ManifestFile
from skill_router.core.text.words import content_stems, split_words


def load_manifests(manifest_files: Iterable[ManifestFile]) -> Manifest:
    """Return those of the files that exist, merged."""
    return merged(_read(place)[0] for place in manifest_files if files.stamp(place.path))


def compile_files(manifest_files: Iterable[ManifestFile], known: Manifest) -> dict[str, Any]:
    """Pack the files after the manifests that are `known`, with where their paths really lead."""
    manifests = [known]
    links: dict[str, str] = {}
    for place in manifest_files:
        manifest, its_links = _read(place)
        manifests.append(manifest)
        links.update(its_links)
    return {**compile_manifest(merged(manifests)), "links": links}


def merged(manifests: Iterable[Manifest]) -> Manifest:
    """Return them as one. Lists add up, and otherwise the earlier wins, as the host's skills do."""
    skills: dict[str, SkillEntry] = {}
    tasks: dict[str, Task] = {}
    categories: dict[str, Category] = {}
    fallback = None
    problems: list[Problem] = []
    muted: list[Declared] = []
    for manifest in manifests:
        fallback = fallback or manifest.fallback_task
        problems += manifest.problems
        muted += manifest.muted
        for name, entry in manifest.skills.items():
            skills[name] = _merge_entries(skills[name], entry) if name in skills else entry
        for name, task in manifest.tasks.items():
            first = tasks.setdefault(name, task)
            if first is not task:
                message = f"task '{name}' is shadowed by the one in {first.manifest}. Rename one."
                problems.append(Problem(task.manifest, task.line, message, "warning"))
        for name, category in manifest.categories.items():
            known = categories.get(name, Category(name))
            categories[name] = known.replace(
                description=known.description or category.description,
                tasks=known.tasks + category.tasks,
                skills=known.skills + category.skills,
            )
    return Manifest(skills, tasks, categories, fallback, tuple(problems), tuple(muted))


def skill_file_at(path: str) -> str:
    """Return the skill file for a manifest's `path`, which may name the folder or the file."""
    is_file = path.lower().endswith(".md") and not os.path.isdir(path)
    return path if is_file else os.path.join(path, "SKILL.md")


def _read(place: ManifestFile) -> tuple[Manifest, dict[str, str]]:
    """Return a manifest without what leaves its project, and where its paths really lead."""
    from skill_router.core.skills.manifest import read_manifest  # PyYAML is slow to import

    project = place.confined_to
    if not project:
        return read_manifest(place.path), {}
    if os.path.islink(place.path) and not places.is_inside(os.path.realpath(place.path), project):
        message = "leads outside the project, so it is skipped. Copy the file into the project."
        return Manifest({}, {}, {}, problems=(Problem(place.path, 0, message),)), {}
    manifest = read_manifest(place.path)
    skills = dict(manifest.skills)
    problems = list(manifest.problems)
    links = {}
    for entry in manifest.skills.values():
        if not entry.path:
            continue
        file = skill_file_at(entry.path)
        links[entry.path] = os.path.realpath(entry.path)
        links[file] = os.path.realpath(file)
        if not places.is_inside(links[file], project):
            skills[entry.name] = entry.replace(path="")
            message = (
                f"the path of '{entry.name}' leads outside the project. "
                "Move the skill inside, or name it in your own manifest."
            )
            problems.append(Problem(entry.manifest, entry.line, message))
    return manifest.replace(skills=skills, problems=tuple(problems)), links


def _merge_entries(first: SkillEntry, second: SkillEntry) -> SkillEntry:
    return first.replace(
        description=first.description or second.description,
        path=first.path or second.path,
        depends_on=first.depends_on + second.depends_on,
        aliases=first.aliases + second.aliases,
        triggers=first.triggers + second.triggers,
        never_on=first.never_on + second.never_on,
        auto=first.auto and second.auto,
        paths=first.paths + second.paths,
        commands=first.commands + second.commands,
        examples=first.examples + second.examples,
        not_examples=first.not_examples + second.not_examples,
        always=second.always if first.always is None else first.always,
        required=second.required if first.required is None else first.required,
    )


def compile_manifest(manifest: Manifest) -> dict[str, Any]:
    """Pack each record under the labels that a prompt could find it by."""
    phrases_with_stem: Counter[str] = Counter()
    for task in manifest.tasks.values():
        for phrase in task.triggers:
            phrases_with_stem.update(set(content_stems(phrase)))
    for entry in manifest.skills.values():
        for phrase in entry.triggers + entry.never_on:
            phrases_with_stem.update(set(content_stems(phrase)))

    def labels(record: SkillEntry | Task) -> set[str]:
        if isinstance(record, Task):
            found = {record.name, SPELLING + spelling(record.name)}
            phrases = record.triggers
        else:
            found = {record.name} | {SPELLING + form for form in entry_spellings(record)}
            phrases = record.triggers + record.never_on
        for phrase in phrases:
            found |= phrase_labels(split_words(phrase), phrases_with_stem)
        return found

    return {
        "skills": _packed(manifest.skills.values(), labels),
        "tasks": _packed(manifest.tasks.values(), labels),
        "categories": _packed(manifest.categories.values(), lambda category: [category.name]),
        "examples": _packed(_examples(manifest), lambda example: example.labels),
        "muted": manifest.muted,
        "pinned": tuple(name for name, entry in manifest.skills.items() if entry.always),
        "fallback_task": manifest.fallback_task,
        "problems": [vars(problem) for problem in manifest.problems],
    }


def _examples(manifest: Manifest) -> list[Example]:
    examples = []
    for name, entry in manifest.skills.items():
        for texts, is_for in ((entry.examples, True), (entry.not_examples, False)):
            for text in texts:
                labels = tuple(sorted(example_labels(split_words(text))))
                examples.append(Example(name, text, is_for, labels))
    return examples


def _packed(
    records: Iterable[Record], labels_of: Callable[[Any], Iterable[str]]
) -> tuple[bytes, bytes, bytes]:
    """Return the sorted labels, each record's offset, and the records."""
    entries = []
    offsets = array("Q", [0])
    rows = bytearray()
    for number, record in enumerate(records):
        entries += [lookup_key(label) + number for label in labels_of(record)]
        rows += marshal.dumps(record.as_tuple())
        offsets.append(len(rows))
    return array("Q", sorted(entries)).tobytes(), offsets.tobytes(), bytes(rows)
