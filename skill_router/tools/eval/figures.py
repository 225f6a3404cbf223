"""From what each case was given to the figures, the misses and the confusions."""

from collections import Counter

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
        names = [self.route.matched, *self.route.skills]
        return tuple(dict.fromkeys(name for name in names if name))

    @property
    def first(self) -> str | None:
        if self.chosen:
            return self.chosen[0]
        return self.route.candidates[0].name if self.route.candidates else None

    @property
    def output(self) -> tuple[str, ...]:
        return self.chosen + self.route.suggested + self.route.options

    def verdicts(self) -> dict[str, bool]:
        """Return, for each figure that this case counts towards, whether it adds to the count."""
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
        """Return the worst thing wrong with it, as `--json` names it, or "" if nothing is."""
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


def figures_of(outcomes: list[RoutedCase]) -> dict[str, Figure]:
    verdicts = [outcome.verdicts() for outcome in outcomes]
    figures = {}
    for name in TITLES:
        figures[name] = figure_of([verdict[name] for verdict in verdicts if name in verdict])
    return figures


def figure_of(verdicts: list[bool]) -> Figure:
    return Figure(sum(verdicts), len(verdicts))


def confusions_of(outcomes: list[RoutedCase]) -> list[Confusion]:
    pairs: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        if outcome.case.expect and outcome.first and not outcome.verdicts()["first"]:
            pairs[outcome.case.expect[0], outcome.first] += 1
    return [Confusion(expected, got, count) for (expected, got), count in pairs.most_common()]
