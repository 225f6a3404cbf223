"""The merged manifests in a form that a prompt consults without unpacking all of it."""

from __future__ import annotations

import marshal
import os
from _collections_abc import Mapping  # which `os` has loaded, unlike `collections`

from skill_router.base import cache, files
from skill_router.base.errors import Problem, ReadFailures
from skill_router.base.record import Record
from skill_router.core.evidence.words.postings import FORMAT
from skill_router.core.skills.entries import Category, Example, SkillEntry, Task
from skill_router.core.skills.index.segment import labels_among, lookup_key, numbers_under
from skill_router.core.skills.index.source_index import SPELLING, spelling
from skill_router.core.skills.model import Manifest, ManifestFile, ManifestLookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

_CACHED_FORM = 4  # raise it when what is cached of a manifest changes
_MOST_EXAMPLES = 20  # that one prompt is compared with
_LEAST_SHARED_LABELS = 0.25
_RECORD_KINDS = ("skills", "tasks", "categories", "examples")
_NO_RECORDS = (b"", bytes(8), b"")
_NOTHING: dict[str, Any] = {
    "skills": _NO_RECORDS,
    "tasks": _NO_RECORDS,
    "categories": _NO_RECORDS,
    "examples": _NO_RECORDS,
    "muted": (),
    "pinned": (),
    "fallback_task": None,
    "problems": [],
    "links": {},
}


class PackedRecords(Mapping[str, "Any"]):
    """Records by name, each unpacked when it is first asked for."""

    def __init__(self, kind: type[Record], packed: tuple[bytes, bytes, bytes]) -> None:
        labels, offsets, self._rows = packed
        self._labels = memoryview(labels).cast("Q")
        self._offsets = memoryview(offsets).cast("Q")
        self._kind = kind
        self._unpacked: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[str]:
        return (self._at(number).name for number in range(len(self)))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        record = self.get(name)
        if record is None:
            raise KeyError(name)
        return record

    def get(self, name: str, default: Any = None) -> Any:
        for record in self.under(name):
            if record.name == name:
                return record
        return default

    def under(self, *labels: str) -> list[Any]:
        """In the manifest's order: those filed under any of the labels, and rarely another."""
        if not self._labels:
            return []
        numbers = set()
        for label in labels:
            numbers.update(numbers_under(self._labels, lookup_key(label)))
        return [self._at(number) for number in sorted(numbers)]

    def spellings_among(self, forms: list[str]) -> list[str]:
        return labels_among(self._labels, forms, SPELLING)

    def _at(self, number: int) -> Any:
        if number not in self._unpacked:
            row = self._rows[self._offsets[number] : self._offsets[number + 1]]
            self._unpacked[number] = self._kind(*marshal.loads(row))
        return self._unpacked[number]


class CompiledManifest(ManifestLookup):
    def __init__(self, packed: dict[str, Any], version: object = None) -> None:
        self.version = version
        self.stamps: dict[ManifestFile, int] = {}  # of its files, if all of them could be read
        self.links: dict[str, str] = packed.get("links", {})  # where confined paths really lead
        self.pinned = packed["pinned"]
        self._skills = PackedRecords(SkillEntry, packed["skills"])
        self._tasks = PackedRecords(Task, packed["tasks"])
        self._examples = PackedRecords(Example, packed["examples"])
        self.manifest = Manifest(
            skills=self._skills,
            tasks=self._tasks,
            categories=PackedRecords(Category, packed["categories"]),
            fallback_task=packed["fallback_task"],
            problems=tuple(Problem(**fields) for fields in packed["problems"]),
            muted=packed["muted"],
        )

    def known_among(self, forms: list[str]) -> set[str]:
        return {*self._skills.spellings_among(forms), *self._tasks.spellings_among(forms)}

    def task_spelt(self, form: str) -> str:
        tasks = self._tasks.under(SPELLING + form)
        return next((task.name for task in reversed(tasks) if spelling(task.name) == form), "")

    def skills_spelt(self, form: str) -> list[str]:
        if not self._skills:
            return []
        from skill_router.core.skills.labels import entry_spellings

        entries = self._skills.under(SPELLING + form)
        return [entry.name for entry in entries if form in entry_spellings(entry)]

    def examples_for(self, words: Sequence[str]) -> list[Example]:
        if not self._examples:
            return []
        from skill_router.core.skills.labels import example_labels

        labels = example_labels(words) | example_labels(())
        shares = {
            example: len(labels.intersection(example.labels)) / len(example.labels)
            for example in self._examples.under(*labels)
        }
        likeliest = sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_EXAMPLES]
        return [example for example in likeliest if shares[example] >= _LEAST_SHARED_LABELS]

    def manifest_for(self, words: Sequence[str]) -> Manifest:
        if not self._skills and not self._tasks:
            return self.manifest
        from skill_router.core.skills.labels import prompt_labels

        labels = prompt_labels(words)
        return self.manifest.replace(
            skills={entry.name: entry for entry in self._skills.under(*labels)},
            tasks={task.name: task for task in self._tasks.under(*labels)},
        )


def load_compiled(
    places: list[ManifestFile], project: str, known: CompiledManifest | None = None
) -> CompiledManifest:
    """Return the manifests merged, from the cache for as long as none of them changes.

    `known` holds the first of them, which then need no second parsing.
    """
    stamps = {place: stamp for place in places if (stamp := files.stamp(place.path))}
    if not stamps:
        return CompiledManifest(_NOTHING, ())
    present = tuple(stamps)
    key = repr([place.as_tuple() for place in present])
    version = (FORMAT, _CACHED_FORM, *stamps.values())
    owner = project if any(place.confined_to for place in present) else present[0].path
    is_sound = True

    def compile_now() -> tuple[dict[str, Any], bytes]:
        from skill_router.core.skills.manifests import compile_files

        nonlocal is_sound
        first = CompiledManifest(_NOTHING)
        if known and known.stamps and known.stamps.items() <= stamps.items():
            first = known
        with ReadFailures() as failures:
            unread = [place for place in present if place not in first.stamps]
            packed = compile_files(unread, first.manifest)
        is_sound = not failures.causes
        packed["links"].update(first.links)
        return _without_bytes(packed)

    def load() -> dict[str, Any]:
        packed, data = cache.remembered_with_bytes("manifests", key, version, compile_now, owner)
        return _with_bytes(packed, data)

    packed = load()
    # A link can change while the manifest does not, and a project's may not lead outside it.
    if any(os.path.realpath(path) != target for path, target in packed["links"].items()):
        files.remove_quietly(cache.path_for("manifests", key))
        packed = load()
    if not is_sound:
        return CompiledManifest(packed)
    compiled = CompiledManifest(packed, (key, version, packed["links"]))
    compiled.stamps = stamps
    return compiled


def _without_bytes(packed: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
    """Return it with sizes in place of the records' bytes, and those bytes in one piece."""
    sizes = {kind: tuple(map(len, packed[kind])) for kind in _RECORD_KINDS}
    return packed | sizes, b"".join([part for kind in _RECORD_KINDS for part in packed[kind]])


def _with_bytes(packed: dict[str, Any], data: memoryview) -> dict[str, Any]:
    parts: dict[str, list[memoryview]] = {kind: [] for kind in _RECORD_KINDS}
    for kind in _RECORD_KINDS:
        for size in packed[kind]:
            parts[kind].append(data[:size])
            data = data[size:]
    return packed | parts
