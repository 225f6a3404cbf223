import pytest

from skill_router.core.trace import Candidate, Route
from skill_router.tools.eval.cases import Case
from skill_router.tools.eval.figures import Confusion, RoutedCase, confusions_of, figures_of


def route(skills="", suggested="", ranked="", matched=None, options=""):
    return Route(
        matched=matched or (skills[0] if skills else None),
        skills=tuple(skills),
        suggested=tuple(suggested),
        options=tuple(options),
        candidates=tuple(Candidate(name, "skill", 0.5) for name in ranked),
    )


@pytest.mark.parametrize(
    ("given", "holds", "fault"),
    [
        (route("a", ranked="ba"), "first top_10 delivered sure sure_precision", ""),
        (route(ranked="ab"), "first top_10", "silent"),
        (route("b", "a", "ba"), "top_10 delivered sure", "not first"),
        (route("b", "cda", "bcda"), "top_10 sure", "wrong"),
        (route("ba", matched="t"), "first delivered sure sure_precision", ""),
        (route(options="ab"), "", "wrong"),
    ],
)
def test_what_a_labelled_prompt_counts_towards(given, holds, fault):
    outcome = RoutedCase(Case("p", ("a",)), given)
    assert [name for name, value in outcome.verdicts().items() if value] == holds.split()
    assert outcome.fault() == fault


def test_each_figure_has_its_own_denominator():
    outcomes = [
        RoutedCase(Case("p", ("a",), also_ok=("b",)), route("b", ranked="b")),
        RoutedCase(Case("p", ("a",)), route(ranked="c")),
        RoutedCase(Case("p", ()), route(suggested="a")),
        RoutedCase(Case("p", ()), route(ranked="a")),
        RoutedCase(Case("p", ()), route(options="ab")),
        RoutedCase(Case("p", None, reject=("a",)), route("a")),
    ]
    assert {name: it.as_tuple() for name, it in figures_of(outcomes).items()} == {
        "first": (1, 2),
        "top_10": (1, 2),
        "delivered": (1, 2),
        "noise": (2, 3),
        "sure": (1, 2),
        "sure_precision": (1, 1),
        "rejected": (1, 1),
    }
    assert confusions_of(outcomes) == [Confusion("a", "c", 1)]
