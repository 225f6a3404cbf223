"""Two things under one name."""

from __future__ import annotations

import os
from collections.abc import Iterator

from skill_router.base.errors import Problem
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.manifests import skill_file_at
from skill_router.core.skills.model import Manifest
from skill_router.tools.validate.lines import Lines


def shadow_problems(catalog: Catalog, manifests: list[Manifest]) -> Iterator[Problem]:
    for name, path in catalog.shadowed():
        if winner := _winner_over(path, name, catalog):
            message = f"'{name}' is shadowed by {winner} and never used. Rename or remove one."
            yield Problem(path, 0, message, "warning")
    lines = Lines()
    for entry in (entry for manifest in manifests for entry in manifest.skills.values()):
        if entry.path and (winner := _winner_over(skill_file_at(entry.path), entry.name, catalog)):
            message = (
                f"the path of '{entry.name}' is shadowed by {winner} and never used. "
                "Rename the entry, or remove its path."
            )
            yield Problem(entry.manifest, lines.of(entry, "path"), message, "warning")


def alias_problems(catalog: Catalog, manifests: list[Manifest]) -> Iterator[Problem]:
    lines = Lines()
    for entry in (entry for manifest in manifests for entry in manifest.skills.values()):
        for alias in entry.aliases if catalog.skill(entry.name) else ():
            if fault := _alias_fault(alias, entry.name, catalog):
                message = f"alias '{alias}' of '{entry.name}' {fault}. Choose another."
                yield Problem(entry.manifest, lines.of(entry, "aliases", alias), message, "warning")


def _winner_over(path: str, name: str, catalog: Catalog) -> str:
    skill = catalog.skill(name)
    is_other_file = skill and os.path.realpath(skill.path) != os.path.realpath(path)
    return skill.path if skill and is_other_file else ""


def _alias_fault(alias: str, name: str, catalog: Catalog) -> str:
    form = spelling(alias)
    if not form:
        return "has no letter or digit, so no prompt can match it"
    meanings = catalog.spelt(form)
    others = ", ".join(f"'{other}'" for other in meanings[:5] if other != name)
    if others and name not in meanings:
        return f"is the name of {others}, which wins"
    return f"also means {others}, so the router has to ask which" if others else ""
