"""Skill files that are read in some other way than their author meant, or not at all."""

import difflib
import os
from collections.abc import Iterator
from functools import lru_cache

from skill_router.base import files
from skill_router.base.errors import Problem
from skill_router.base.terminal import shorten
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Skill
from skill_router.core.skills.skill_file import DEPENDENCY_KEYS, KEYWORD_KEYS, SkillFile, read_skill
from skill_router.tools.add.used_paths import missing_programs
from skill_router.tools.validate.writing import OTHERS_ORIGINS, missing_occasion, unfinished_parts

_KEYS = (
    *("name", "description", "when_to_use", "disable-model-invocation", "user-invocable"),
    *("allowed-tools", "metadata", *DEPENDENCY_KEYS, *KEYWORD_KEYS),
)
# Other tools have keys of their own, so only a near miss counts as a misspelling.
_TYPO_LIKENESS = 0.8
_NOT_TYPOS = ("disallowed-tools",)
_MAX_KEYS = 100
_MAX_KEYS_SHOWN = 12
_MAX_MISSING_SHOWN = 10


def skill_file_problems(catalog: Catalog, *, strict: bool) -> Iterator[Problem]:
    for skill in catalog.skills():
        is_own = skill.origin not in OTHERS_ORIGINS
        try:
            file = read_skill(skill.path)
        except files.UnreadableFile as error:
            severity = "error" if is_own else "warning"
            yield Problem(skill.path, 0, error.reason, severity)
            continue
        if not is_own:
            continue
        faults = [*_faults(skill, file, catalog), *_host_losses(file)]
        faults += unfinished_parts(skill, file, catalog.layout.project)
        if strict:
            faults += missing_occasion(skill, file, catalog)
        for line, message in faults:
            yield Problem(skill.path, line, message, "warning")
        yield from _missing_programs(skill, file, catalog.layout.project)


def _missing_programs(skill: Skill, file: SkillFile, project: str) -> Iterator[Problem]:
    remedy = "Put it there, or mend the path. If add installed the skill, run update."
    missing = missing_programs(file.text, os.path.dirname(skill.path), project)
    for used in missing[:_MAX_MISSING_SHOWN]:
        if used.is_hook:
            message = f"its hook runs {used.written}, which is missing, so the hook does nothing."
            yield Problem(skill.path, used.line, f"{message} {remedy}")
        elif f"${{CLAUDE_SKILL_DIR}}/{used.path}" not in file.body:  # that is a dead link
            message = f"it runs {used.written}, which is missing."
            yield Problem(skill.path, used.line, f"{message} {remedy}", "warning")


def unread_file_problems(catalog: Catalog) -> Iterator[Problem]:
    read = {place.path for place in catalog.layout.manifests}
    read |= {skill.path for skill in catalog.skills()}
    read |= {path for _, path in catalog.shadowed()}
    for source in catalog.layout.sources:
        if source.kind != "skills" or source.origin in OTHERS_ORIGINS:
            continue
        for path in _children(source.folder):
            for stray, remedy in _strays(path):
                if stray not in read:
                    yield Problem(stray, 0, f"is never read. {remedy}", "warning")


def _faults(skill: Skill, file: SkillFile, catalog: Catalog) -> Iterator[tuple[int, str]]:
    for line, fault in file.faults:
        remedy = "Quote text that holds ': ' or starts with a bracket."
        yield line, f"the front matter is {fault}, so it was read leniently. {remedy}"
    for key in file.fields.repeated:
        yield key.line, f"duplicate key '{key}' in the front matter; the last counts. Keep one."
    for key in list(file.fields)[:_MAX_KEYS]:
        meant = _meant_key(key[:100])
        if meant and meant not in file.fields:
            yield key.line, f"unknown key '{key}' in the front matter. Did you mean '{meant}'?"
    entry = catalog.manifest.skills.get(skill.name)
    is_described = file.fields.field("description") or (entry and entry.description)
    if not file.fields and file.body.startswith("---"):
        yield 1, "the front matter never ends, so it is read as the body. Close it with '---'."
    elif not (is_described or skill.hidden) and os.path.basename(skill.path) == "SKILL.md":
        yield 1, "has no description, so its first line stands in. Add 'description: …'."


def _host_losses(file: SkillFile) -> Iterator[tuple[int, str]]:
    """Yield what the router makes out, and Claude Code does not."""
    if file.codec != "utf-8":
        yield 0, f"is saved as {file.codec}, which Claude Code cannot read. Save it as UTF-8."
    if file.first_line > 2 and file.fields:
        keys = ", ".join(f"'{key}'" for key in list(file.fields)[:_MAX_KEYS_SHOWN])
        loss = f"so Claude Code ignores all of it: {keys}."
        if file.hidden:
            loss += " It will offer the skill to the model, though the router keeps it hidden."
        yield 1, f"a comment or blank line stands above the front matter, {loss} Put '---' first."
    if file.faults:
        return  # the host then quotes each value itself, and so cuts none
    for line, key, dropped in file.cut_short:
        loss = f"Claude Code takes '#' for a comment and loses \"{shorten(dropped, 80)}\""
        yield line, f"'{key}' is cut short: {loss}. Put the text in quotes."


@lru_cache(maxsize=1000)
def _meant_key(key: str) -> str:
    if key in _KEYS or key in _NOT_TYPOS:
        return ""
    close = difflib.get_close_matches(key.lower(), _KEYS, 1, _TYPO_LIKENESS)
    return close[0] if close else ""


def _strays(path: str) -> Iterator[tuple[str, str]]:
    """Yield each misplaced file at, or in, one entry of a skills folder, with the remedy."""
    folder, name = os.path.split(path)
    if name.lower() in ("manifest.yml", "manifest.yaml", "manifest.json"):
        proper = os.path.join(folder, "manifest.yaml")
        # Some file systems ignore case.
        if not (os.path.exists(path) and os.path.exists(proper) and os.path.samefile(path, proper)):
            yield path, "Rename it to manifest.yaml."
    elif name.lower() == "skill.md":
        yield path, "Move it into a folder named after the skill."
    elif os.path.islink(path) and not os.path.exists(path):
        yield path, "It links to nothing; mend or remove the link."
    elif not any(os.path.exists(os.path.join(path, own)) for own in ("SKILL.md", ".claude-plugin")):
        for inner in _children(path):
            name = os.path.basename(inner)
            nested = os.path.join(inner, "SKILL.md")
            if name == "SKILL.md":
                yield inner, "It links to nothing."
            elif name.lower() in ("skill.md", "skills.md", "skill.md.txt"):
                yield inner, "Rename it to SKILL.md."
            # `add` puts a source's skills beside the folder whose files they share.
            elif os.path.isfile(nested) and not os.path.isdir(os.path.join(folder, name)):
                yield nested, "Move its folder up one level, or give it a 'path' in the manifest."


def _children(folder: str) -> list[str]:
    """Return the paths in a folder that are not hidden, or none if it cannot be listed."""
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder) if name[0] != "."]
    except OSError:
        return []
