"""Replay real users' conversations, each from nothing learnt, with the LLM off."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import router
from benchmarks.data import parser_with_data
from benchmarks.replay.file_habits import file_habit_offers
from benchmarks.replay.players import ThroughHook
from benchmarks.replay.scoring import BASELINE, measure, percentages, pooled, replay, tallies
from benchmarks.replay.tasks import routed_tasks
from benchmarks.replay.users import read_users
from benchmarks.scratch import install
from skill_router.core.evidence import weights
from skill_router.core.evidence.kinds import table

# Each row of the table adds to the one before.
ADDED = {
    "The prompt's words": ("words", "name"),
    "+ the conversation": ("conversation",),
    "+ habits": ("habit",),
    "+ the kind of request": ("kind",),
}
_NEEDS = {"habit": ("used", "never used", "often first", "follows"), "kind": ("kind match",)}


def main():
    parser = parser_with_data(__doc__)
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--hook", action="store_true", help="go through the installed hook")
    way.add_argument("--fit", action="store_true", help="fit leaving users out, and measure those")
    way.add_argument("--tasks", action="store_true", help="route what was handed to subagents")
    way.add_argument("--files", action="store_true", help="try a habit of a kind of file")
    way.add_argument("--save-baseline", action="store_true", help="set what CI compares with")
    parser.add_argument("--evidence", action="store_true", help="with --fit: what each kind adds")
    parser.add_argument("--write", action="store_true", help="with --fit: replace the weights")
    args = parser.parse_args()
    users = read_users(args.data)
    if args.fit:
        fit(args, users)
    elif args.tasks:
        answers = [answer for user in users for _, answer, _ in routed_tasks(user)]
        spoke, inlined = sum(it.spoke for it in answers), sum(bool(it.inlined) for it in answers)
        print(f"Of {len(answers):,} tasks, {spoke:,} got output and {inlined:,} a body.")
    elif args.files:
        offers = [is_right for user in users for is_right in file_habit_offers(user)]
        print(f"{len(offers)} offers, of which {sum(offers)} were of a skill that was then loaded.")
    elif args.save_baseline:
        figures = percentages(pooled(measure(users)))
        BASELINE.write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
    else:
        report(through_hook(users) if args.hook else measure(users))


def through_hook(users):
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        python = install(Path(folder, "venv"))

        def play(user):
            return list(replay(user, ThroughHook(user, Path(folder, user.name), python)))

        return dict(zip([user.name for user in users], pool.map(play, users), strict=True))


def fit(args, users):
    from benchmarks.fit.folds import EVERYONE, Folds

    folds = Folds(args.data, users)
    if args.write:
        write(folds.classifiers[EVERYONE], folds.weights_without(EVERYONE))
    report(folds.left_out())
    if args.evidence:
        rows, used = {}, ()
        for title, added in ADDED.items():
            used += added
            unused = [name for kind in _NEEDS if kind not in used for name in _NEEDS[kind]]
            rows[title] = percentages(pooled(folds.left_out(used=used, unused_features=unused)))
        router.print_table("Evidence", rows)


def write(classifiers, tables):
    for name, data in classifiers.items():
        Path(table.FOLDER, f"{name}.weights").write_bytes(data)
    command = "python -m benchmarks.replay --fit --write"
    lines = [f'"""Written by `{command}`. See docs/internals/ranking.md."""', "", "WEIGHTS = {"]
    for evidence, values in tables.items():
        lines.append(f'    "{evidence}": {{')
        lines += [f'        "{name}": {value},' for name, value in values.items()]
        lines.append("    },")
    Path(weights.__file__).write_bytes("\n".join([*lines, "}", ""]).encode())


def report(turns):
    rows = {name: percentages(scored) for name, scored in turns.items()}
    router.print_table("User", {**rows, "Pooled": percentages(pooled(turns))})
    counts = tallies(pooled(turns))
    print("\n" + ", ".join(f"{name} {it:,} of {of:,}" for name, (it, of) in counts.items()))


if __name__ == "__main__":
    main()
