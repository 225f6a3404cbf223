"""From a decision to skills: tasks expanded, dependencies first, once each, in a stable order."""

from __future__ import annotations

from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.core.decision import Decision
from skill_router.core.rules.muting import is_muted_against
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice, Skill
from skill_router.core.trace import Delivery, Edge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.skills.entries import Declared

MAX_SUGGESTED = 3
MAX_ORDERED = 500
_MOST_NEEDS_SHOWN = 6


class Selection(Record):
    primary: tuple[Skill, ...] = ()
    order: tuple[Skill, ...] = ()
    suggested: tuple[Skill, ...] = ()
    edges: tuple[Edge, ...] = ()
    withheld: tuple[Delivery, ...] = ()
    problems: tuple[Problem, ...] = ()
    reasons: dict[str, str] = {}  # noqa: RUF012 (why each skill comes)
    needs: dict[str, tuple[Skill, ...]] = {}  # noqa: RUF012 (of each suggested skill, in order)


def select_skills(decision: Decision, catalog: Catalog) -> Selection:
    """Return the skills that a decision brings, and those that are withheld."""
    walk = _DependencyWalk(decision, catalog)
    primary = walk.skills_of(decision.chosen, "primary")
    for skill in primary:
        walk.add(skill)
    suggested = walk.skills_of(decision.suggested, "suggested")
    others = [skill for skill in suggested if skill.name not in walk.order]
    muted = {name: row for name, row in walk.muted.items() if name not in walk.order}
    # However many skills a task has, they leave a line for one that fits the prompt by itself.
    least_room = 1 if decision.route_type == "task" else 0
    room = max(MAX_SUGGESTED - len(primary), least_room)
    needs = {}
    for skill in others[:room]:
        own_walk = _DependencyWalk(decision, catalog)
        own_walk.order.update(walk.order)
        own_walk.add(skill)
        added = tuple(own_walk.order.values())[len(walk.order) : -1]  # the last is the skill itself
        needs[skill.name] = added[-_MOST_NEEDS_SHOWN:]
    return Selection(
        primary=tuple(primary),
        order=tuple(walk.order.values()),
        suggested=tuple(others[:room]),
        edges=tuple(walk.edges.values()),
        withheld=tuple((muted | walk.withheld).values()),
        problems=tuple(walk.problems),
        reasons=walk.reasons,
        needs=needs,
    )


def cycle_problem(names: list[str], declared: Declared) -> Problem:
    """Return the problem of a cycle. `names` runs round it once, and `declared` closes it."""
    _, path, line = declared
    cycle = " -> ".join([*names, names[0]])
    return Problem(path, line, f"dependency cycle: {cycle}. Remove one of these dependencies.")


class _DependencyWalk:
    def __init__(self, decision: Decision, catalog: Catalog) -> None:
        self._decision = decision
        self._catalog = catalog
        self.order: dict[str, Skill] = {}
        self.edges: dict[tuple[str, str], Edge] = {}
        self.withheld: dict[str, Delivery] = {}
        self.muted: dict[str, Delivery] = {}  # what only the project asks for
        self.problems: list[Problem] = []
        self.reasons = dict(decision.reasons)

    def skills_of(self, choices: tuple[Choice, ...], role: str) -> list[Skill]:
        found = []
        for choice in choices:
            if choice.kind == "skill":
                found.append(self._catalog.skill(choice.name))
                continue
            task = self._catalog.tasks[choice.name]
            for member in task.skills[:MAX_ORDERED]:
                if skill := self._resolve(member, task.name, role):
                    found.append(skill)
                    self.reasons.setdefault(skill.name, f"the task {task.name} was chosen")
        by_name = {}
        for skill in found:
            if skill and self._is_allowed(skill, role):
                by_name[skill.name] = skill
        return list(by_name.values())

    def add(self, root: Skill) -> None:
        """Put a skill in the order, after all that it needs."""
        if root.name in self.order:
            return
        # Depth first, with a stack of its own: a chain may be longer than Python's.
        path = {root.name: (root, iter(root.depends_on))}
        while path:
            skill, remaining = path[next(reversed(path))]
            declared = next(remaining, None)
            if declared is None or len(self.order) + len(path) >= MAX_ORDERED:
                del path[skill.name]
                self.order[skill.name] = skill
                continue
            _, file, line = declared
            needed = self._resolve(declared, skill.name, "dependency")
            if needed is None or not self._is_allowed(needed, "dependency"):
                continue
            if needed.name in path:
                # A skill that "requires" the package it is named after means the package.
                if needed is not skill or file != skill.path:
                    self._report_cycle(list(path), needed.name, declared)
                continue
            edge = Edge(skill.name, needed.name, file, line)
            self.edges.setdefault((skill.name, needed.name), edge)
            self.reasons.setdefault(needed.name, f"{skill.name} needs it")
            if needed.name not in self.order:
                path[needed.name] = needed, iter(needed.depends_on)

    def _report_cycle(self, path: list[str], needed: str, closing: Declared) -> None:
        """Report a cycle from its first name, so that it is one problem wherever it was entered."""
        names = path[path.index(needed) :]
        first = names.index(min(names))
        if first:
            edge = self.edges[names[first - 1], names[first]]
            closing = (edge.needs, edge.path, edge.line)
        self.problems.append(cycle_problem(names[first:] + names[:first], closing))

    def _resolve(self, declared: Declared, user: str, role: str) -> Skill | None:
        name, path, line = declared
        skill = self._catalog.resolve(name, near=user)
        # Front matter often lists packages; only a manifest is held to naming skills.
        if skill is None and not path.lower().endswith(".md"):
            message = f"'{user}' needs '{name}', which is not installed. Add it, or mend the name."
            self.problems.append(Problem(path, line, message))
        if skill is None or skill.name in self._decision.asked:
            return skill
        if is_muted_against(skill.name, path, user, self._catalog):
            self.muted[skill.name] = Delivery(skill.name, role, "withheld", "you muted it")
            return None
        return skill

    def _is_allowed(self, skill: Skill, role: str) -> bool:
        """Tell whether the skill may go to the agent, and note the reason if it may not."""
        reason = skill.hidden
        if skill.name in self._decision.refused:
            reason = "you turned it down"
        elif role != "dependency" and skill.name in self._decision.vetoed:
            reason = "a never_on phrase, a not-example or the prompt rules it out"
            if self._catalog.mute_causes(skill.name):
                reason = "you muted it"
        if reason:
            self.withheld.setdefault(skill.name, Delivery(skill.name, role, "withheld", reason))
        return not reason
