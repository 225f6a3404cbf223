"""Measure routing quality through the whole router, with the LLM off, and beside other routers."""

import json
import random
from collections import defaultdict
from pathlib import Path

from benchmarks import router
from benchmarks.data import parser_with_data
from benchmarks.peers import VENVS, installed_peers
from skill_router.core.evidence.verdict import THRESHOLDS
from skill_router.tools.eval.figures import RoutedCase

BASELINE = Path(__file__).with_name("baseline.json")
BASELINE_CASES = 300  # of each suite, to keep the check in CI short
PEER_CASES, PEER_EVERYDAY = 40, 25
SUBSETS = 10
SUBSET_CASES = 15
POOLED_CASES = 150


def sample(items, size, seed=""):
    return random.Random(seed).sample(items, min(size, len(items)))


def measure_suite(data, suite, sensitivity="balanced"):
    cases = router.cases_of(sample(data.labelled(suite), BASELINE_CASES), data.everyday())
    with router.library_of(data.skills(suite)) as library:
        return router.percentages(router.route_all(cases, library, sensitivity))


def measure_baseline(data, sensitivity="balanced"):
    return router.mean_over(measure_suite(data, suite, sensitivity) for suite in data.suites())


def report_suites(args):
    rows = {sensitivity: measure_baseline(args.data, sensitivity) for sensitivity in THRESHOLDS}
    router.print_table("Sensitivity", rows)


def report_sizes(args):
    data, rows = args.data, defaultdict(list)
    for suite in data.suites():
        skills, labelled = data.skills(suite), data.labelled(suite)
        others = [
            it["prompt"]
            for name in data.suites()
            if name[:5] != suite[:5]
            for it in data.labelled(name)
        ]
        for size in (1, 3, 10):
            rows[f"{size}"].append(_subsets(skills, labelled, data.everyday(), others, size))
    router.print_table("Skills", {name: router.mean_over(row) for name, row in rows.items()})


def report_padded(args):
    data = args.data
    rows = defaultdict(list)
    for suite in data.suites():
        skills = data.skills(suite)
        labelled = data.labelled(suite)
        for size in (500, 5000):
            names = {skill["name"] for skill in skills}
            pool = [skill for skill in data.pool(size) if skill["name"] not in names]
            cases = router.cases_of(sample(labelled, POOLED_CASES), data.everyday())
            with router.library_of(skills + pool) as library:
                rows[f"Suite + {size:,}"].append(
                    router.percentages(router.route_all(cases, library))
                )
    router.print_table("Skills", {name: router.mean_over(row) for name, row in rows.items()})


def _subsets(skills, labelled, everyday, others, size):
    asked_for = sorted({name for case in labelled for name in case["expect"]})
    outcomes, removed, foreign = [], [], []
    for seed in range(SUBSETS):
        kept = set(sample(asked_for, size, f"subset {seed}"))
        ours = [case for case in labelled if kept & set(case["expect"])]
        gone = [case["prompt"] for case in labelled if not kept & set(case["expect"])]
        with router.library_of([skill for skill in skills if skill["name"] in kept]) as library:
            cases = router.cases_of(sample(ours, SUBSET_CASES, seed), sample(everyday, 40, seed))
            outcomes += router.route_all(cases, library)
            for found, prompts in ((removed, gone), (foreign, others)):
                cases = router.cases_of([], sample(prompts, SUBSET_CASES, seed))
                found += router.route_all(cases, library)
    return router.percentages(outcomes) | {
        "Other suites": router.percentages(foreign)["noise"],
        "Removed": router.percentages(removed)["noise"],
        "Removed, loaded": 100 * sum(bool(it.chosen) for it in removed) / len(removed),
    }


def report_peers(args):
    from benchmarks.bm25 import bm25_router

    data, peers, rows = args.data, installed_peers(args.venvs), defaultdict(list)
    for suite in data.suites():
        skills, everyday = data.skills(suite), sample(data.everyday(), PEER_EVERYDAY, suite)
        cases = router.cases_of(sample(data.labelled(suite), PEER_CASES), everyday)
        with router.library_of(skills) as library:
            outcomes = {"skill-router": router.route_all(cases, library)}
        bm25 = bm25_router(skills, data.everyday())
        outcomes["bm25s"] = [RoutedCase(case, bm25(case.prompt)) for case in cases]
        for peer in peers:
            with router.scratch_home(skills) as home:
                peer.index(home)
                found = [RoutedCase(case, peer.route(case.prompt, home)) for case in cases]
            outcomes[f"{peer.name} {peer.version}"] = found
        for name, found in outcomes.items():
            rows[name].append(router.percentages(found))
    means = {name: router.mean_over(row) for name, row in rows.items()}
    router.print_table("Router", means)
    if args.chart:
        from benchmarks.chart import draw_chart

        draw_chart(means, args.chart)


REPORTS = {
    "suites": report_suites,
    "sizes": report_sizes,
    "padded": report_padded,
    "peers": report_peers,
}


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=REPORTS, help="print one of the reports")
    parser.add_argument("--venvs", type=Path, default=VENVS, help="where to install the peers")
    parser.add_argument("--chart", type=Path, help="draw the comparison into this file")
    parser.add_argument("--save-baseline", action="store_true", help="set what CI compares with")
    args = parser.parse_args()
    if args.save_baseline:
        BASELINE.write_text(json.dumps(measure_baseline(args.data), indent=2) + "\n", "utf-8")
        return
    for name in [args.only] if args.only else REPORTS:
        REPORTS[name](args)


if __name__ == "__main__":
    main()
