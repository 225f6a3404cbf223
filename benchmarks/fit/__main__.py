"""Fit the ranker's weights, and measure them on libraries that they were not fitted on."""

from pathlib import Path

from benchmarks import router
from benchmarks.data import document_of, parser_with_data
from benchmarks.fit.bands import fit_bands
from benchmarks.fit.order import fit_order, tabulate
from benchmarks.fit.suites import own_suites, postings_of, public_suites
from benchmarks.fit.trials import run_trials
from skill_router.core.evidence.words import weights


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    args = parser.parse_args()
    pool = [document_of(skill) for skill in args.data.pool()]
    public, everyday = public_suites(args.data), args.data.everyday()
    suites = public + own_suites(pool)
    tables = {suite.name: tabulate(suite) for suite in suites}
    suite_weights = {suite.name: suite.weight for suite in suites}

    def order_without(family):
        return fit_order([(it.weight, tables[it.name]) for it in suites if it.family != family])

    use(order_without(None))
    pools = [postings_of(pool[:500]), postings_of(pool)]
    trials = []
    for suite in suites:
        # The bands must learn from rankings as they come out on a library not seen before.
        use(order_without(suite.family))
        others = [it for it in public if it.family != suite.family]
        trials += run_trials(suite, others, everyday, pools if suite in public else [])

    rows = {}
    for suite in public:
        kin = {it.name for it in suites if it.family == suite.family}
        use(order_without(suite.family))
        unrelated = [it for it in trials if it.suite not in kin]
        rows[suite.name] = measure_left_out(args.data, suite.name, unrelated, suite_weights)
    router.print_table("Left out", {**rows, "Mean": router.mean_over(rows.values())})
    if args.write:
        write({**order_without(None), **fit_bands(trials, suite_weights)})


def measure_left_out(data, name, trials, suite_weights):
    """The suite's figures, each half of the everyday prompts judged by a fit to the other."""
    outcomes = []
    with router.library_of(data.skills(name)) as library:
        for half in (0, 1):
            unseen = set(data.everyday()[half::2])
            use(fit_bands([it for it in trials if it.prompt not in unseen], suite_weights))
            cases = router.cases_of(data.labelled(name)[half::2], unseen)
            outcomes += router.route_all(cases, library)
    return router.percentages(outcomes)


def use(tables):
    for name, table in tables.items():
        setattr(weights, name, table)


def write(tables):
    lines = [
        '"""Written by `python -m benchmarks.fit --write`. See docs/internals/ranking.md."""',
        "",
    ]
    for name, table in tables.items():
        lines += [f"{name} = {{", *(f'    "{key}": {value},' for key, value in table.items()), "}"]
    Path(weights.__file__).write_bytes("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    main()
