"""Draw some of the pointers that follow a round of tool calls, to be labelled right or wrong."""

import random
from textwrap import shorten

from benchmarks.data import parser_with_data
from benchmarks.replay.scoring import measure
from benchmarks.replay.users import read_users
from skill_router.core.skills.skill_file import parse_skill


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=100)
    args = parser.parse_args()
    users = read_users(args.data)
    show_sample(users, measure(users), args.seed, args.size)


def show_sample(users, turns, seed, size):
    pointers = [
        (user, scored, steps, answer.first)
        for user in users
        for scored in turns[user.name]
        for steps, answer in scored.during
    ]
    sample = random.Random(seed).sample(pointers, min(size, len(pointers)))
    print(f"{len(sample)} of {len(pointers)} pointers")
    for number, (user, scored, steps, name) in enumerate(sample, 1):
        text = next(skill["text"] for skill in user.skills if skill["name"] == name)
        print(f"\n{number}. {user.name}: {name}: {shorten(parse_skill(text).description, 200)}")
        print(f"   Prompt: {shorten(scored.turn['prompt'], 200)}")
        print("   Round: " + " | ".join(shorten(f"{tool} {what}", 110) for tool, what in steps))
        print(f"   Then: {shorten(scored.turn.get('reply') or '', 160)}")
        if scored.loaded:
            print(f"   The agent loaded: {', '.join(sorted(scored.loaded))}")


if __name__ == "__main__":
    main()
