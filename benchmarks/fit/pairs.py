"""Run the router and keep the evidence that it weighed, with what was right."""

import json
import random
from collections import defaultdict
from contextlib import contextmanager
from unittest import mock

import yaml

from benchmarks import router
from benchmarks.fit.evidence import Pair
from benchmarks.fit.suites import HERE, ordinary_prompts
from benchmarks.kinds.examples import WRITTEN, written
from benchmarks.replay.players import in_process
from benchmarks.replay.scoring import replay
from benchmarks.scratch import REPO
from skill_router.core import local
from skill_router.core.evidence.habits.memory import Memory
from skill_router.tools.eval.history import Player

REASONABLE = 0.6  # the truth of a skill that is labelled as reasonable but not needed
MID_CONVERSATION = 0.04  # the share of tidy prompts that are put after an unrelated answer
LOADED = 2.5  # the weight of the agent's own choice, beside that of a label
UNLABELLED = 0.04  # the weight of a turn where nothing was loaded and nothing is known
SUITE_CASES, SUITE_WEIGHT = 150, 0.8
QUIET_CASES, QUIET_WEIGHT = 300, 0.3
WRITTEN_LIBRARIES, WRITTEN_WEIGHT = 8, 0.4


@contextmanager
def watching():
    """Yields a list that holds the last turn's weighed skills, unless a rule decided it."""
    seen, real = [], local.verdict_on

    def verdict_on(weighed, contest):
        seen[:] = weighed
        return real(weighed, contest)

    with mock.patch.object(local, "verdict_on", verdict_on):
        yield seen


def user_pairs(user):
    """The pairs of one user's replay, and its scored turns."""
    pairs, turns = [], []
    with in_process(user) as player, watching() as seen:
        answer = player.prompt

        def prompt(*arguments):
            seen.clear()
            return answer(*arguments)

        player.prompt = prompt
        for scored in replay(user, player):
            turns.append(scored)
            for it in seen:
                truth, weight = _lesson(it.contender.choice.name, scored)
                if weight:
                    pairs.append(Pair(it.features, truth, weight, user.group))
    return pairs, turns


def _lesson(name, scored):
    turn = scored.turn
    if name in scored.loaded:
        return 1.0, LOADED
    if name in turn["loaded"] or name in turn.get("need", ()):
        return 1.0, 1.0
    if name in turn.get("ok", ()):
        return REASONABLE, 1.0
    if "need" in turn:
        return 0.0, 1.0
    if name in scored.held:
        return 0.0, 0.0
    return 0.0, 0.5 if scored.loaded else UNLABELLED


def suite_pairs(data, replies):
    """Tidy prompts, each in a new conversation or after some unrelated answer."""
    chance = random.Random(0)
    quiet = data.everyday() + ordinary_prompts()
    pairs = []
    for name, skills, cases in _libraries(data):
        cases = chance.sample(cases, min(SUITE_CASES, len(cases)))
        cases += [{"prompt": prompt, "expect": []} for prompt in chance.sample(quiet, QUIET_CASES)]
        with router.library_of(skills) as library, watching() as seen:
            for case in cases:
                seen.clear()
                reply = chance.choice(replies) if chance.random() < MID_CONVERSATION else ""
                Player(library, Memory.empty(0)).prompt(case["prompt"], reply, 0)
                right = {*case["expect"], *case.get("also_ok", ())}
                weight = SUITE_WEIGHT if right else QUIET_WEIGHT
                for it in seen:
                    pairs.append(Pair(it.features, it.contender.choice.name in right, weight, name))
    return pairs


def written_pairs():
    """Model-written prompts and proposals of each kind, among skills that each serve one kind."""
    chance = random.Random(0)
    skills, turns = defaultdict(list), []
    for kinds, line, group in written("skills"):
        if kinds and group == WRITTEN and line.isascii():
            name, _, description = line.partition(": ")
            text = f"---\ndescription: {json.dumps(description)}\n---\n"
            skills[kinds[0]].append({"name": name, "text": text})
    for kinds, text, group in written("prompts"):
        turns += [(kinds, text, "")] if group == WRITTEN else []
    for kinds, text, group in written("replies"):
        turns += [(kinds, "yes", text)] if group == WRITTEN else []
    chance.shuffle(turns)
    pairs = []
    for part in range(WRITTEN_LIBRARIES):
        library = {kind: chance.choice(skills[kind]) for kind in chance.sample(sorted(skills), 13)}
        with router.library_of(list(library.values())) as opened, watching() as seen:
            for kinds, text, reply in turns[part::WRITTEN_LIBRARIES]:
                seen.clear()
                Player(opened, Memory.empty(0)).prompt(text, reply, 0)
                right = {library[kind]["name"] for kind in kinds if kind in library}
                for it in seen:
                    truth = it.contender.choice.name in right
                    pairs.append(Pair(it.features, truth, WRITTEN_WEIGHT, WRITTEN))
    return pairs


def _libraries(data):
    for name in data.suites():
        yield name, data.skills(name), data.labelled(name)
    first = yaml.safe_load((HERE / "first_skills.yaml").read_text(encoding="utf-8"))
    skills, cases = [], []
    for name, it in first.items():
        text = f"---\ndescription: {it['description']}\n---\n{it['body']}\n"
        skills.append({"name": name, "text": text})
        cases += [{"prompt": prompt, "expect": [name]} for prompt in it["prompts"]]
    yield "first", skills, cases
    starter = sorted((REPO / "skills").glob("*/SKILL.md"))
    short = [{"name": path.parent.name, "text": path.read_text("utf-8")} for path in starter]
    yield "first", skills + short, cases
