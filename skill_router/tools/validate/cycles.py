"""Dependency cycles. Removing every edge that is reported leaves none."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from skill_router.base.errors import Problem
from skill_router.core.delivery.order import cycle_problem
from skill_router.core.skills.catalog import Catalog

_MAX_CYCLES = 200


def cycle_problems(catalog: Catalog) -> list[Problem]:
    return list(islice(_cycles(catalog), _MAX_CYCLES))


def _cycles(catalog: Catalog) -> Iterator[Problem]:
    done: set[str] = set()
    for root in catalog.skills():
        path = {} if root.name in done else {root.name: (root, iter(root.depends_on))}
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
