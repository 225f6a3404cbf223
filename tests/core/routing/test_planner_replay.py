"""The replay's stand-ins for the planner, on a made-up user."""

import json

from benchmarks.replay import planner, planner_files
from benchmarks.replay.users import User

TEXT = "---\nname: {0}\ndescription: {1}\n{2}---\nThe body.\n"
SKILLS = [
    {"name": name, "origin": "user", "text": TEXT.format(name, about, front)}
    for name, about, front in [
        ("apiary", "Keeps bees in a hive.", ""),
        ("orchard", "Prunes apple trees.", "disable-model-invocation: true\n"),
    ]
]


def conversation(prompt, need):
    turn = {"prompt": prompt, "need": need, "ok": [], "loaded": [], "loaded_later": [], "steps": []}
    return {"loaded_before": [], "turns": [turn]}


CONVERSATIONS = [
    conversation("I want to sell honey next year", ["apiary"]),
    conversation("I want to sell cider next year", ["orchard"]),  # not shown
    conversation("ok", ["apiary"]),  # not asked
]
USER = User("farmer", SKILLS, [], CONVERSATIONS)


def test_the_perfect_planner_chooses_only_when_asked_and_among_what_it_is_shown():
    played = planner.play([USER], planner.perfect)

    assert [scored.answer.first for scored in played.turns["farmer"]] == ["apiary", "", ""]
    assert played.asked == {"farmer/0/0", "farmer/1/0"}


def test_recorded_requests_hold_no_label_and_their_answers_find_their_turns(tmp_path):
    folder = tmp_path / "recorded"
    planner.record([USER], folder, each=5)
    requests = (folder / "a" / "farmer-requests-1.txt").read_text()
    assert "apiary" not in requests and "orchard" not in requests

    [honey] = [part for part in requests.split("=== id: ") if "honey" in part]
    answer = {"id": honey.split()[0], "decision": "none"}
    (folder / "a" / "answers.jsonl").write_text(json.dumps(answer))
    drawn, answers = planner_files.read(folder)
    assert len(drawn) == 3 and answers == {"farmer/0/0": answer}
