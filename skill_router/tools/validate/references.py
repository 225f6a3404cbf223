"""Names and paths that lead to nothing that can be delivered."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

from skill_router.base.errors import Problem, did_you_mean
from skill_router.core.rules.muting import EXCEPT, is_glob
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.manifests import skill_file_at
from skill_router.core.skills.model import Declared, Manifest, SkillEntry
from skill_router.tools.validate.lines import Lines

# Each hint compares the name with every known one.
_MAX_COMPARISONS = 500_000
_TYPO_LIKENESS = 0.88


class References:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._names = catalog.names()
        self._lines = Lines()
        self._comparisons = 0

    def in_manifest(self, manifest: Manifest) -> Iterator[Problem]:
        for entry in manifest.skills.values():
            yield from self._entry(entry, manifest)
            if entry.always or entry.required:
                yield from self._rule(entry)
            for declared in entry.depends_on:
                yield from self._skill(declared, f"'{entry.name}' depends on", entry.name)
        for task in manifest.tasks.values():
            for declared in task.skills:
                yield from self._skill(declared, f"task '{task.name}' lists", task.name)
        for category in manifest.categories.values():
            where = f"category '{category.name}' lists"
            for declared in category.skills:
                yield from self._skill(declared, where, "", is_delivered=False)
            for declared in category.tasks:
                yield from self._task(declared, where)
        yield from self._muted(manifest)
        fallback = manifest.fallback_task
        if fallback and not (fallback[0] == "first" and self._catalog.tasks):
            yield from self._task(fallback, "fallback_task is")

    def in_front_matter(self) -> Iterator[Problem]:
        """It often lists packages, so only a name that is very near a skill's is worth a word."""
        by_start: dict[str, list[str]] = {}
        for name in self._names:
            by_start.setdefault(name[:2], []).append(name)
        for skill in self._catalog.skills():
            for name, path, line in skill.depends_on:
                if path != skill.path:
                    continue
                if self._catalog.resolve(name, near=skill.name):
                    if not skill.hidden:
                        yield from self._skill((name, path, line), "it depends on", skill.name)
                    continue
                others = [other for other in by_start.get(name[:2], ()) if other != skill.name]
                if self._can_afford(others):
                    for close in difflib.get_close_matches(name[:100], others, 1, _TYPO_LIKENESS):
                        message = f"dependency '{name}' is no skill, so it is ignored."
                        yield Problem(path, line, f"{message} Did you mean '{close}'?", "warning")

    def _muted(self, manifest: Manifest) -> Iterator[Problem]:
        """A muted skill may be another project's, so only a likely misspelling is worth a word."""
        for item, path, line in manifest.muted:
            name = item.removeprefix(EXCEPT)
            if is_glob(name) or self._catalog.skill(name) or name in self._catalog.tasks:
                continue
            if hint := self._skill_hint(name):
                yield Problem(path, line, f"'muted' lists unknown skill '{name}'.{hint}", "warning")

    def _rule(self, entry: SkillEntry) -> Iterator[Problem]:
        """A pin, or a required skill, that something else keeps from every conversation."""
        skill = self._catalog.skill(entry.name)
        if skill is None:
            return
        where = f"'{'always' if entry.always else 'required'}' is set for"
        yield from self._skill((entry.name, entry.manifest, entry.line), where, "")
        if entry.manifest in self._catalog.mute_causes(skill.name):
            message = f"{where} '{entry.name}', which this file also mutes. Remove one of the two."
            yield Problem(entry.manifest, entry.line, message, "warning")

    def _entry(self, entry: SkillEntry, manifest: Manifest) -> Iterator[Problem]:
        if entry.path and not os.path.exists(file := skill_file_at(entry.path)):
            message = (
                f"the path of '{entry.name}' leads to {file}, which does not exist. "
                "A path is relative to this file."
            )
            yield Problem(entry.manifest, self._lines.of(entry, "path"), message)
        elif not self._catalog.skill(entry.name):
            if any(problem.line == entry.line for problem in manifest.problems):
                return  # its path was refused, which is the better message
            hint = self._skill_hint(entry.name)
            # A plugin may be enabled in some projects only, and `teach` takes any project's skill.
            is_taught = any((entry.examples, entry.not_examples, entry.always))
            may_be_elsewhere = ":" in entry.name or is_taught
            severity = "warning" if may_be_elsewhere and not hint else "error"
            remedy = hint or " Install it, give it a 'path', or remove the entry."
            message = f"unknown skill '{entry.name}'.{remedy}"
            yield Problem(entry.manifest, entry.line, message, severity)

    def _skill(
        self, declared: Declared, where: str, near: str, *, is_delivered: bool = True
    ) -> Iterator[Problem]:
        name, path, line = declared
        skill = self._catalog.resolve(name, near=near)
        if skill is None:
            remedy = self._skill_hint(name) or " Install it, or mend the name."
            if name in self._catalog.tasks:
                remedy = " That is a task; list its skills instead."
            yield Problem(path, line, f"{where} unknown skill '{name}'.{remedy}")
        elif skill.hidden and is_delivered:
            message = f"{where} '{name}', which is never delivered: {skill.hidden.rstrip('.')}."
            yield Problem(path, line, f"{message} Change that, or remove the name.", "warning")

    def _task(self, declared: Declared, where: str) -> Iterator[Problem]:
        name, path, line = declared
        if name not in self._catalog.tasks:
            remedy = self._hint(name, list(self._catalog.tasks)) or " Define it under 'tasks'."
            yield Problem(path, line, f"{where} unknown task '{name}'.{remedy}")

    def _skill_hint(self, name: str) -> str:
        meanings = " or ".join(f"'{other}'" for other in self._catalog.spelt(spelling(name))[:4])
        return f" Did you mean {meanings}?" if meanings else self._hint(name, self._names)

    def _hint(self, name: str, known: list[str]) -> str:
        return did_you_mean(name, known) if self._can_afford(known) else ""

    def _can_afford(self, known: list[str]) -> bool:
        self._comparisons += len(known)
        return self._comparisons <= _MAX_COMPARISONS
