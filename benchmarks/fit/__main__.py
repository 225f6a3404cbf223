"""Fit one part of the router, and measure it on users and libraries that the fit left out."""

from pathlib import Path

from benchmarks import router
from benchmarks.data import document_of, parser_with_data
from benchmarks.fit.evidence import Table, as_tables
from benchmarks.fit.folds import Folds
from benchmarks.fit.order import fit_order, tabulate
from benchmarks.fit.suites import own_suites, postings_of, public_suites
from benchmarks.kinds.examples import request_examples, skill_examples
from benchmarks.kinds.regression import fit_classifiers
from benchmarks.replay import scoring
from benchmarks.replay.users import read_users
from skill_router.core.evidence import weights as evidence_weights
from skill_router.core.evidence.kinds import table
from skill_router.core.evidence.words import weights as word_weights
from skill_router.core.evidence.words.postings import Shard
from skill_router.core.evidence.words.ranker import rank


def fit_words(args):
    """The weights of fields and terms, by which the ranker scores."""
    public = public_suites(args.data)
    suites = public + own_suites([document_of(skill) for skill in args.data.pool()])
    tables = {suite.name: tabulate(suite) for suite in suites}

    def without(family):
        return fit_order([(s.weight, tables[s.name]) for s in suites if s.family != family])

    rows = {}
    for suite in public:
        vars(word_weights).update(without(suite.family))
        shards = [Shard(postings_of(suite.documents), frozenset())]
        firsts = [(rank(prompt, shards, 1).hits, right) for prompt, right in suite.cases]
        count = sum(hit.place[1] in right for hits, right in firsts for hit in hits)
        rows[suite.name] = {"First by words": 100 * count / len(suite.cases)}
    router.print_table("Left out", {**rows, "Mean": router.mean_over(rows.values())})
    if args.write:
        write(word_weights, "words", without(None))


def fit_kinds(args):
    """The two classifiers of kinds. `python -m benchmarks.kinds` measures them."""
    users = read_users(args.data)
    fitted = fit_classifiers(request_examples(users), skill_examples(users, args.data.pool()))
    for name, data in fitted.items():
        print(f"{name}: {len(data):,} bytes")
        if args.write:
            Path(table.FOLDER, f"{name}.weights").write_bytes(data)


def fit_evidence(args):
    """The model that gives each skill its chance."""
    folds = Folds(args.data, args.cache)
    fitted = Table(folds.cases())
    if args.write:
        write(evidence_weights, "evidence", {"WEIGHTS": as_tables(fitted.fit())})
        return
    router.print_table("Chance", fitted.calibration(folds.groups))
    turns, suites = folds.measure_left_out(fitted)
    scoring.report(turns)
    router.print_table("Suite", suites)


def write(module, part, tables):
    command = f"python -m benchmarks.fit {part} --write"
    lines = [f'"""Written by `{command}`. See docs/internals/ranking.md."""', ""]
    for name, values in tables.items():
        lines += [f"{name} = {{", *_items(values, "    "), "}"]
    Path(module.__file__).write_bytes("".join(f"{line}\n" for line in lines).encode())


def _items(values, indent):
    for name, value in values.items():
        if isinstance(value, dict):
            yield f'{indent}"{name}": {{'
            yield from _items(value, indent + "    ")
            yield f"{indent}}},"
        else:
            yield f'{indent}"{name}": {value},'


PARTS = {"words": fit_words, "kinds": fit_kinds, "evidence": fit_evidence}


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the evidence's features")
    args = parser.parse_args()
    PARTS[args.part](args)


if __name__ == "__main__":
    main()
