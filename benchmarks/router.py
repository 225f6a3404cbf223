"""The whole router on a library in a scratch home, and the figures of what it did."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest import mock

from benchmarks.data import write_skills
from benchmarks.peers import scratch_environment
from skill_router.core.skills.library import open_library
from skill_router.core.turn import take_turn
from skill_router.tools.eval.cases import Case
from skill_router.tools.eval.figures import TITLES, RoutedCase, figures_of

FIGURES = ("first", "top_10", "delivered", "noise", "sure", "sure_precision")


@contextmanager
def scratch_home(skills):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        (home / "project" / ".git").mkdir(parents=True)
        write_skills(home / ".claude" / "skills", skills)
        yield home


@contextmanager
def library_of(skills):
    with (
        scratch_home(skills) as home,
        mock.patch.dict(os.environ, scratch_environment(home), clear=True),
    ):
        yield open_library(str(home / "project"))


def route_all(cases, library, sensitivity="balanced"):
    library.settings = library.settings.replace(sensitivity=sensitivity)
    return [RoutedCase(case, take_turn(case.prompt, library).trace.route) for case in cases]


def cases_of(rows, silent_prompts=()):
    labelled = (
        Case(row["prompt"], tuple(row["expect"]), (), tuple(row.get("also_ok", ()))) for row in rows
    )
    return [*labelled, *(Case(prompt, ()) for prompt in silent_prompts)]


def percentages(outcomes):
    figures = figures_of(outcomes)
    found = {name: 100 * figures[name].share for name in FIGURES if figures[name].total}
    # An agent acts on the first skill that it is shown, where `eval` counts three.
    if labelled := [outcome for outcome in outcomes if outcome.case.expect]:
        right = [{*one.case.expect, *one.case.also_ok} & set(one.output[:1]) for one in labelled]
        found["delivered"] = 100 * sum(map(bool, right)) / len(labelled)
    return found


def mean_over(rows):
    rows = list(rows)
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: round(mean(row[name] for row in rows if name in row), 1) for name in names}


def print_table(heading, rows):
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    print(f"\n| {heading} |", " | ".join(TITLES.get(name, name) for name in columns), "|")
    print("|---|" + "--:|" * len(columns))
    for label, row in rows.items():
        cells = (f"{row[name]:.1f}" if name in row else "-" for name in columns)
        print(f"| {label} |", " | ".join(cells), "|", flush=True)
