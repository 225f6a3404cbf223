"""Replay real users' conversations, each from nothing learnt, with the LLM off."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import router
from benchmarks.data import parser_with_data
from benchmarks.replay.players import through_hook
from benchmarks.replay.scoring import BASELINE, measure, percentages, pooled, replay, tallies
from benchmarks.replay.tasks import routed_tasks
from benchmarks.replay.users import HELD_OUT, read_users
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
    way.add_argument("--save-baseline", action="store_true", help="set what CI compares with")
    parser.add_argument("--evidence", action="store_true", help="with --fit: what each kind adds")
    parser.add_argument("--write", action="store_true", help="with --fit: replace the weights")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--users", nargs="+", default=(), metavar="NAME", help="replay only these")
    who.add_argument("--held-out", action="store_true", help="replay the users that no fit reads")
    args = parser.parse_args()
    if set(args.users) & set(HELD_OUT):
        parser.error("users who are held out are replayed only together, by --held-out")
    if args.held_out and (args.fit or args.save_baseline):
        parser.error("nothing may be fitted on users who are held out")
    users = read_users(args.data, HELD_OUT if args.held_out else args.users)
    if args.fit:
        fit(args, users)
    elif args.tasks:
        answers = [answer for user in users for _, answer, _ in routed_tasks(user)]
        spoke, inlined = sum(it.spoke for it in answers), sum(bool(it.inlined) for it in answers)
        print(f"Of {len(answers):,} tasks, {spoke:,} got output and {inlined:,} a body.")
    elif args.save_baseline:
        figures = percentages(pooled(measure(users)))
        BASELINE.write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
    else:
        report(measure_through_hook(users) if args.hook else measure(users))


def measure_through_hook(users):
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        python = install(Path(folder, "venv"))

        def play(user):
            with through_hook(user, python) as player:
                return list(replay(user, player))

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
