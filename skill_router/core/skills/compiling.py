"""Pack manifests into the form that `compiled.py` reads."""

from __future__ import annotations

import marshal
import os
from array import array
from collections import Counter
from collections.abc import Iterable
from typing import Any

from skill_router.base.lookup import lookup_key
from skill_router.base.record import Record
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.labels import SPELLING, entry_spellings, example_labels, phrase_labels
from skill_router.core.skills.manifests import load_manifests, skill_file_at
from skill_router.core.skills.model import Example, Manifest, ManifestFile
from skill_router.core.text.words import content_stems, split_words


def compile_files(places: tuple[ManifestFile, ...]) -> dict[str, Any]:
    # Taken first, so that a link that changes meanwhile is seen by the next reader.
    links = _links_in(places)
    return {**compile_manifest(load_manifests(places)), "links": links}


def compile_manifest(manifest: Manifest) -> dict[str, Any]:
    phrases = [phrase for task in manifest.tasks.values() for phrase in task.triggers]
    for entry in manifest.skills.values():
        phrases += entry.triggers + entry.never_on
    phrases_with_stem = Counter(stem for phrase in phrases for stem in set(content_stems(phrase)))

    def labels(name: str, forms: Iterable[str], phrases: Iterable[str]) -> set[str]:
        found = {name, *(SPELLING + form for form in forms)}
        for phrase in phrases:
            found |= phrase_labels(split_words(phrase), phrases_with_stem)
        return found

    return {
        "skills": _packed(
            (entry, labels(name, entry_spellings(entry), entry.triggers + entry.never_on))
            for name, entry in manifest.skills.items()
        ),
        "tasks": _packed(
            (task, labels(name, [spelling(name)], task.triggers))
            for name, task in manifest.tasks.items()
        ),
        "categories": _packed((category, {name}) for name, category in manifest.categories.items()),
        "examples": _packed((example, set(example.labels)) for example in _examples(manifest)),
        "muted": manifest.muted,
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


def _packed(records: Iterable[tuple[Record, set[str]]]) -> tuple[bytes, bytes, bytes]:
    entries, offsets, rows = [], array("Q", [0]), bytearray()
    for number, (record, labels) in enumerate(records):
        entries += [lookup_key(label) + number for label in labels]
        rows += marshal.dumps(record.as_tuple())
        offsets.append(len(rows))
    return array("Q", sorted(entries)).tobytes(), offsets.tobytes(), bytes(rows)


def _links_in(places: tuple[ManifestFile, ...]) -> dict[str, str]:
    """Where each path in a project's manifest really leads."""
    links = {}
    for place in places:
        if place.confined_to:
            for entry in load_manifests((place.replace(confined_to=""),)).skills.values():
                for path in (entry.path, skill_file_at(entry.path)) if entry.path else ():
                    links[path] = os.path.realpath(path)
    return links
