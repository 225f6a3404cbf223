"""Names, paths and rules in manifests that lead to nothing, to two things, or round a cycle."""

import difflib
import os
from collections.abc import Iterator

from skill_router.base.errors import Problem, did_you_mean
from skill_router.base.yamlfile import Fields, Items, Node, Text
from skill_router.core.delivery.order import cycle_problem
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.entries import Declared, SkillEntry, Task
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.manifest import read_document
from skill_router.core.skills.manifests import skill_file_at
from skill_router.core.skills.model import Manifest
from skill_router.core.skills.mute_lists import EXCEPT, is_glob
from skill_router.core.skills.receipts import has_receipt
from skill_router.tools.validate.triggers import SWITCHED_OFF, example_fault, trigger_fault

# Each hint compares the name with every known one.
_MAX_COMPARISONS = 500_000
_TYPO_LIKENESS = 0.88


class References:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._names = catalog.names()
        self._documents: dict[str, Node | None] = {}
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

    def idle_rules(self, manifest: Manifest) -> Iterator[Problem]:
        """Yield a warning for each value that can do nothing, or does too much."""
        owners: list[SkillEntry | Task] = [*manifest.skills.values(), *manifest.tasks.values()]
        for owner in owners:
            is_automatic = isinstance(owner, Task) or owner.auto
            for trigger in owner.triggers:
                if fault := trigger_fault(trigger, is_automatic=is_automatic):
                    message = f"trigger '{trigger}' of '{owner.name}' {fault}"
                    line = self._line_of(owner, "triggers", trigger)
                    yield Problem(owner.manifest, line, message, "warning")
        for entry in manifest.skills.values():
            for line, message in (*self._shadowed_values(entry), *self._idle_values(entry)):
                yield Problem(entry.manifest, line, message, "warning")

    def in_front_matter(self) -> Iterator[Problem]:
        """Check dependencies there. They are often packages, so only a near miss is reported."""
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

    def _shadowed_values(self, entry: SkillEntry) -> Iterator[tuple[int, str]]:
        name = entry.name
        catalog = self._catalog
        winner = _winner_over(skill_file_at(entry.path), name, catalog) if entry.path else ""
        if winner:
            fault = f"the path of '{name}' is shadowed by {winner} and never used."
            yield self._line_of(entry, "path"), f"{fault} Rename the entry, or remove its path."
        for alias in entry.aliases:
            fault = _alias_fault(alias, name, catalog)
            if fault and catalog.skill(name):
                message = f"alias '{alias}' of '{name}' {fault}. Choose another."
                yield self._line_of(entry, "aliases", alias), message

    def _idle_values(self, entry: SkillEntry) -> Iterator[tuple[int, str]]:
        for key in ("paths", "commands", "always"):
            if getattr(entry, key) and not entry.auto:
                yield entry.line, f"'{key}' of '{entry.name}' {SWITCHED_OFF}"
        merged = self._catalog.manifest.skills.get(entry.name, entry)
        if entry.required and not (merged.paths or merged.commands):
            remedy = "Give it 'commands' or 'paths', or use 'always: true' for every conversation."
            yield entry.line, f"'required' of '{entry.name}' holds nothing back. {remedy}"
        for example in entry.examples:
            if fault := example_fault(example, entry):
                message = f"example '{example}' of '{entry.name}' can never count: {fault}"
                yield self._line_of(entry, "examples", example), message

    def _muted(self, manifest: Manifest) -> Iterator[Problem]:
        """Yield only likely misspellings, since a muted skill may be another project's."""
        for item, path, line in manifest.muted:
            name = item.removeprefix(EXCEPT)
            if is_glob(name) or self._catalog.skill(name) or name in self._catalog.tasks:
                continue
            if hint := self._skill_hint(name):
                yield Problem(path, line, f"'muted' lists unknown skill '{name}'.{hint}", "warning")

    def _rule(self, entry: SkillEntry) -> Iterator[Problem]:
        """Yield what keeps a pinned or required skill from every conversation."""
        skill = self._catalog.skill(entry.name)
        if skill is None:
            return
        where = "'always' is set for" if entry.always else "'required' is set for"
        yield from self._skill((entry.name, entry.manifest, entry.line), where, "")
        if entry.manifest in self._catalog.mute_causes(skill.name):
            message = f"{where} '{entry.name}', which this file also mutes. Remove one of the two."
            yield Problem(entry.manifest, entry.line, message, "warning")

    def _entry(self, entry: SkillEntry, manifest: Manifest) -> Iterator[Problem]:
        if entry.path and not os.path.exists(skill_file_at(entry.path)):
            message = (
                f"the path of '{entry.name}' leads to {skill_file_at(entry.path)}, which does not "
                "exist. A path is relative to this file."
            )
            yield Problem(entry.manifest, self._line_of(entry, "path"), message)
        elif not self._catalog.skill(entry.name):
            if any(problem.line == entry.line for problem in manifest.problems):
                return  # its path was refused, which is the better message
            if has_receipt(entry.manifest, "skills", entry.name):
                return  # the user taught or pinned it in the project that has it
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

    def _line_of(self, entry: SkillEntry | Task, key: str, value: str = "") -> int:
        """Return the line of an entry's `key`, or of `value` under it, or else the entry's own."""
        if entry.manifest not in self._documents:
            self._documents[entry.manifest] = read_document(entry.manifest)
        node = self._documents[entry.manifest]
        section = "tasks" if isinstance(entry, Task) else "skills"
        for name in (section, entry.name, key):
            node = node.field(name) if isinstance(node, Fields) else None
        items = node if isinstance(node, Items) else [node]
        for item in items:
            # Several names may share one item, parted by commas.
            if isinstance(item, Text) and value in ("", item, *map(str.strip, item.split(","))):
                return item.line
        return entry.line

    def _skill_hint(self, name: str) -> str:
        meanings = " or ".join(f"'{other}'" for other in self._catalog.spelt(spelling(name))[:4])
        return f" Did you mean {meanings}?" if meanings else self._hint(name, self._names)

    def _hint(self, name: str, known: list[str]) -> str:
        return did_you_mean(name, known) if self._can_afford(known) else ""

    def _can_afford(self, known: list[str]) -> bool:
        self._comparisons += len(known)
        return self._comparisons <= _MAX_COMPARISONS


def shadow_problems(catalog: Catalog) -> Iterator[Problem]:
    for name, path in catalog.shadowed():
        if winner := _winner_over(path, name, catalog):
            message = f"'{name}' is shadowed by {winner} and never used. Rename or remove one."
            yield Problem(path, 0, message, "warning")


def _winner_over(path: str, name: str, catalog: Catalog) -> str:
    skill = catalog.skill(name)
    if skill and os.path.realpath(skill.path) != os.path.realpath(path):
        return skill.path
    return ""


def _alias_fault(alias: str, name: str, catalog: Catalog) -> str:
    form = spelling(alias)
    if not form:
        return "has no letter or digit, so no prompt can match it"
    meanings = catalog.spelt(form)
    others = ", ".join(f"'{other}'" for other in meanings[:5] if other != name)
    if not others:
        return ""
    if name not in meanings:
        return f"is the name of {others}, which wins"
    return f"also means {others}, so the router has to ask which"


def cycle_problems(catalog: Catalog) -> Iterator[Problem]:
    """Yield dependency cycles. Removing every edge that is reported leaves none."""
    done: set[str] = set()
    for root in catalog.skills():
        if root.name in done:
            continue
        # The skills on the way down from the root, each with the dependencies still to follow.
        path = {root.name: (root, iter(root.depends_on))}
        while path:
            skill, remaining = path[next(reversed(path))]
            declared = next(remaining, None)
            if declared is None:
                done.add(path.popitem()[0])
                continue
            needed = catalog.resolve(declared[0], near=skill.name)
            if needed is None or needed.name in done:
                continue
            if needed.name not in path:
                path[needed.name] = needed, iter(needed.depends_on)
            # A skill that "requires" the package it is named after means the package.
            elif needed is not skill or declared[1] != skill.path:
                names = list(path)
                yield cycle_problem(names[names.index(needed.name) :], declared)
