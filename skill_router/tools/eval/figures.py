"""From what each case was given to the figures, the misses and the confusions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from skill_router.base.record import Record
from skill_router.core.trace import Route
from skill_router.tools.eval.cases import Case

TITLES = {
    "first": "First",
    "top_10": "Top 10",
    "delivered": "Delivered",
    "noise": "Noise",
    "sure": "Sure",
    "sure_precision": "Sure precision",
    "rejected": "Rejected",
}
LOWER_IS_BETTER = ("noise", "rejected")
_DELIVERED_DEPTH = 3


class Figure(Record):
    count: int
    total: int

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None


class RoutedCase(Record):
    case: Case
    route: Route
    subject: str = ""  # the one skill that is being tested; any other may come

    @property
    def chosen(self) -> tuple[str, ...]:
        """The primary skills, after the task that brought them, if one did."""
        matched = (self.route.matched,) if self.route.matched else ()
        return tuple(dict.fromkeys(matched + self.route.skills))

    @property
    def first(self) -> str | None:
        names = self.chosen + tuple(candidate.name for candidate in self.route.candidates[:1])
        return names[0] if names else None

    @property
    def output(self) -> tuple[str, ...]:
        return self.chosen + self.route.suggested + self.route.options

    def verdicts(self) -> dict[str, bool]:
        """For each figure that this case counts towards, whether it adds to the count."""
        case = self.case
        verdicts = {}
        if case.expect:
            verdicts = self._verdicts_on({*case.expect, *case.also_ok})
        elif self.subject:
            verdicts["noise"] = self.subject in self.output
        elif case.expect is not None:
            verdicts["noise"] = bool(set(self.output) - set(case.also_ok))
        if case.reject:
            verdicts["rejected"] = bool(set(case.reject) & set(self.chosen))
        return verdicts

    def _verdicts_on(self, right: set[str]) -> dict[str, bool]:
        route = self.route
        leading = {self.first}
        delivered = set((route.skills + route.suggested)[:_DELIVERED_DEPTH])
        if route.matched and route.matched not in route.skills:
            # A task is right if the case names it, or any skill that it brings.
            leading.update(route.skills)
            delivered.add(route.matched)
        verdicts = {
            "first": bool(right & leading),
            "top_10": any(candidate.name in right for candidate in route.candidates),
            "delivered": bool(right & delivered),
            "sure": bool(route.skills),
        }
        if route.skills:
            verdicts["sure_precision"] = bool(right.intersection(self.chosen))
        return verdicts

    def fault(self) -> str:
        """The worst thing wrong with it, as `--json` names it; "" if nothing is."""
        verdicts = self.verdicts()
        if verdicts.get("noise"):
            return "noise"
        if verdicts.get("rejected"):
            return "rejected"
        if not verdicts.get("delivered", True):
            return "wrong" if self.output else "silent"
        is_behind = not verdicts.get("first", True)
        return "not first" if is_behind and not self.subject else ""


class Confusion(Record):
    expected: str
    got: str
    count: int


def figures_of(outcomes: Sequence[RoutedCase]) -> dict[str, Figure]:
    counts: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for verdicts in (outcome.verdicts() for outcome in outcomes):
        totals.update(verdicts.keys())
        counts.update(name for name, holds in verdicts.items() if holds)
    return {name: Figure(counts[name], totals[name]) for name in TITLES}


def confusions_of(outcomes: Sequence[RoutedCase]) -> list[Confusion]:
    pairs = Counter(
        (outcome.case.expect[0], outcome.first)
        for outcome in outcomes
        if outcome.case.expect and outcome.first and not outcome.verdicts()["first"]
    )
    return [Confusion(expected, got, count) for (expected, got), count in pairs.most_common()]
