"""Replay real users' conversations in `assist`, with a stand-in for the planner's model.

`perfect` answers from the labels. `record` writes a sample of the requests into a folder, for a
model to answer, and `score` plays those answers back.
"""

import json
import os
import random
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

from benchmarks import router
from benchmarks.data import parser_with_data
from benchmarks.replay import planner_files
from benchmarks.replay.players import in_process
from benchmarks.replay.scoring import measure, percentages, pooled, replay, tallies
from benchmarks.replay.users import HELD_OUT, parse_with_users, read_users
from skill_router.remote.llm import pause
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.messages import Reply

# This provider needs no key. Nothing is sent: the stand-in takes the place of the call.
_SETTINGS = {"SKILL_ROUTER_LLM_MODE": "assist", "SKILL_ROUTER_PROVIDER": "ollama"}
_SEED = 1


@dataclass
class Played:
    turns: dict  # each user's scored turns
    asked: set  # the keys of the turns that waited for the planner


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("mode", choices=("perfect", "record", "score"))
    parser.add_argument("folder", nargs="?", type=Path, help="of the requests and their answers")
    parser.add_argument("--each", type=int, default=60, help="with record: requests for each user")
    args = parse_with_users(parser)
    if args.mode != "perfect" and not args.folder:
        parser.error(f"{args.mode} needs a folder")
    if args.mode == "score":
        score(args.data, args.folder)
        return
    users = read_users(args.data, HELD_OUT if args.held_out else args.users)
    if args.mode == "record":
        record(users, args.folder, args.each)
    else:
        report_perfect(users)


def play(users, model):
    """`model` takes a turn and the planner's request. It returns a reply, or None to fail."""
    played = Played({}, set())
    current = {}

    def followed(turns):
        for turn in turns:
            current["turn"] = turn
            yield turn

    def chat(_endpoint, request, _timeout_s, _send):
        played.asked.add(current["turn"]["key"])
        reply = model(current["turn"], request)
        if reply is None:
            raise LlmError("refusal", "there is no answer for this turn")
        return Reply(json.dumps(reply))

    for user in map(with_keys, users):
        conversations = [{**row, "turns": followed(row["turns"])} for row in user.conversations]
        with (
            in_process(user) as player,
            mock.patch.dict(os.environ, _SETTINGS),
            mock.patch.object(pause, "chat_unless_paused", chat),
        ):
            user = replace(user, conversations=conversations)
            played.turns[user.name] = list(replay(user, player))
    return played


def with_keys(user):
    """Return the user with a key in each turn, which no change to the router alters."""
    conversations = []
    for number, row in enumerate(user.conversations):
        turns = [
            {**turn, "key": f"{user.name}/{number}/{at}"} for at, turn in enumerate(row["turns"])
        ]
        conversations.append({**row, "turns": turns})
    return replace(user, conversations=conversations)


def perfect(turn, request):
    """Choose what the agent went on to load, or else a needed skill, if the request shows it."""
    message = request.messages[0]
    text = message.preamble + message.text
    shown = [entry["name"] for entry in planner_files.section(text, "skills")]
    held = planner_files.section(text, "known")[0]["held"]
    for name in [*turn["loaded"], *turn.get("need", ())]:
        if name in shown and name not in held:
            return {"decision": "select", "type": "skill", "name": name}
    return {"decision": "none"}


def report_perfect(users):
    played = play(users, perfect)
    rows = {}
    for name, turns in {**played.turns, "Pooled": pooled(played.turns)}.items():
        figures = percentages(turns)
        rows[name] = {title: figures[title] for title in ("Caught", "Needed") if title in figures}
        waited = sum(scored.turn["key"] in played.asked for scored in turns)
        rows[name]["Waited"] = 100 * waited / len(turns)
    router.print_table("User", rows)


def record(users, folder, each):
    """Draw labelled turns at random until `each` of a user's have reached the planner."""
    requests = {}

    def note(turn, request):
        if "need" in turn:
            requests[turn["key"]] = request

    played = play(users, note)
    drawn, kept = [], {}
    for name, turns in played.turns.items():
        keys = [scored.turn["key"] for scored in turns if "Wrong" in scored.counts()]
        random.Random(_SEED).shuffle(keys)
        kept[name] = {}
        for key in keys:
            if len(kept[name]) < each:
                drawn.append(key)
                if key in requests:
                    kept[name][key] = requests[key]
    planner_files.write(folder, kept, drawn)
    print(f"{sum(map(len, kept.values()))} requests, of {len(drawn)} turns drawn, are in {folder}")


def score(data, folder):
    """Turns with no answer get the local result, as they would if the model had failed."""
    drawn, answers = planner_files.read(folder)
    users = read_users(data, {key.partition("/")[0] for key in drawn})
    played = play(users, lambda turn, _request: answers.get(turn["key"]))
    routers = {"local": measure(map(with_keys, users)), "planner": played.turns}
    samples = {"Answered turns": played.asked & answers.keys(), "All turns drawn": set(drawn)}
    print("| Turns | Router | Needed | Wrong |\n|---|---|--:|--:|")
    for title, keys in samples.items():
        for name, turns in routers.items():
            counts = tallies([scored for scored in pooled(turns) if scored.turn["key"] in keys])
            cells = [title, name, _share(*counts["Needed"]), _share(*counts["Wrong"])]
            print("|", " | ".join(cells), "|")
    unanswered = played.asked.intersection(drawn) - answers.keys()
    print(f"\n{len(unanswered)} of the turns drawn reached the planner and had no answer.")
    print(f"{len(answers.keys() - played.asked)} answers are for turns that did not reach it.")


def _share(count, of):
    return f"{100 * count / of:.1f} ({count} of {of})" if of else "-"


if __name__ == "__main__":
    main()
