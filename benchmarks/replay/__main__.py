"""Replay real users' conversations, each from nothing learnt, with the LLM off."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.data import parser_with_data
from benchmarks.replay.players import through_hook
from benchmarks.replay.scoring import BASELINE, measure, percentages, pooled, replay, report
from benchmarks.replay.tasks import routed_tasks
from benchmarks.replay.users import HELD_OUT, parse_with_users, read_users
from benchmarks.scratch import install


def main():
    parser = parser_with_data(__doc__)
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--hook", action="store_true", help="go through the installed hook")
    way.add_argument("--tasks", action="store_true", help="route what was handed to subagents")
    way.add_argument("--save-baseline", action="store_true", help="set what CI compares with")
    args = parse_with_users(parser)
    if args.held_out and args.save_baseline:
        parser.error("the baseline leaves out the users who are held out")
    users = read_users(args.data, HELD_OUT if args.held_out else args.users)
    if args.tasks:
        answers = [answer for user in users for _, answer, _ in routed_tasks(user)]
        spoke = sum(answer.spoke for answer in answers)
        inlined = sum(bool(answer.inlined) for answer in answers)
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


if __name__ == "__main__":
    main()
