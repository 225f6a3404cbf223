"""The labelled examples that the two classifiers of kinds are fitted on."""

import random
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import document_of
from benchmarks.fit.suites import ordinary_prompts
from benchmarks.replay.users import group_of
from skill_router.core.evidence.kinds.requests import AGREEMENT
from skill_router.core.evidence.kinds.skills import GENERAL, skill_features
from skill_router.core.text.phrasing import prompt_features, proposal_features
from skill_router.core.text.proposal import assents, chosen_option, proposal_in
from skill_router.core.text.reading import read_prompt

HERE = Path(__file__).parent
WRITTEN = "written"
# Real turns are often arguable. Short written ones are not, and should be recognised firmly.
_SHORT, _PLAIN_WEIGHT = 90, 2.5
_BUSY_USER = 500  # turns; one who has more counts for no more than this


@dataclass(frozen=True)
class Example:
    features: set[str]
    labels: frozenset[str]
    group: str = ""  # of the users that it comes from
    weight: float = 1.0
    unknown: frozenset[str] = frozenset()  # labels that it says nothing about


def sections(name):
    """Each line of a file of examples, with the words of the heading that it stands under."""
    heading = None
    for line in (HERE / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            heading = [word for word in line.split()[1:] if word != "none"]
        elif line.strip() and heading is not None:
            yield heading, line.replace("\\n", "\n")


def written(name):
    """The model-written examples. A quarter of them make a group, which a fit can leave out."""
    for at, (kinds, text) in enumerate(sections(name)):
        yield kinds, text, "" if at % 4 else WRITTEN


def turn_labels():
    """The kinds of each real turn, by user, conversation and turn."""
    labels = {}
    for (user,), line in sections("turn_labels"):
        place, *kinds = line.split()
        labels[user, *map(int, place.split("."))] = kinds
    return labels


def request_examples(users):
    examples = []
    for kinds, text, group in written("prompts"):
        weight = _PLAIN_WEIGHT if len(text) < _SHORT else 1.0
        examples.append(
            Example(prompt_features(read_prompt(text)), frozenset(kinds), group, weight)
        )
    for text in ordinary_prompts():
        examples.append(Example(prompt_features(read_prompt(text)), frozenset(), weight=0.3))
    for kinds, text, group in written("replies"):
        features = proposal_features(proposal_in(text) or text)
        examples.append(Example(features, frozenset(kinds), group, _PLAIN_WEIGHT))
    labels = turn_labels()
    for user in users:
        turns = sum(len(conversation["turns"]) for conversation in user.conversations)
        weight = min(1.0, _BUSY_USER / turns) ** 0.5
        for number, conversation in enumerate(user.conversations):
            reply = ""
            for at, turn in enumerate(conversation["turns"]):
                if not turn.get("slash"):
                    kinds = labels.get((user.name, number, at), [])
                    for features, truth in _lessons_of(turn["prompt"], reply, kinds):
                        examples.append(Example(features, frozenset(truth), user.group, weight))
                reply = turn.get("reply") or ""
    return examples


def _lessons_of(text, reply, kinds):
    prompt = read_prompt(text)
    said = [kind for kind in kinds if not kind.startswith("^")]
    accepted = [kind[1:] for kind in kinds if kind.startswith("^")]
    option = chosen_option(reply, prompt.typed)
    is_bare_yes = bool(prompt.gated) and assents(prompt.typed)
    agrees = bool(accepted) or is_bare_yes or (bool(option) and not said)
    yield prompt_features(prompt), [*said, AGREEMENT] if agrees else said
    if agrees and (proposal := option or proposal_in(reply)):
        yield proposal_features(proposal), accepted


def skill_examples(users, pool):
    examples = []
    for kinds, line, group in written("skills"):
        name, _, description = line.partition(": ")
        truth = frozenset([*kinds, GENERAL] if kinds else [])
        examples.append(Example(skill_features(name, description), truth, group))
        examples.append(Example(skill_features("", description), truth, group, 0.5))
    libraries = {"pool": pool, **{user.name: user.skills for user in users}}
    unlabelled = set(range(len(pool)))
    for (library,), line in sections("skill_labels"):
        row, *kinds = line.split()
        truth = {kind.lstrip("~") for kind in kinds}
        if kinds and not kinds[0].startswith("~"):
            truth.add(GENERAL)
        if library == "pool":
            unlabelled.discard(int(row))
        group = "" if library == "pool" else group_of(library)
        unknown = frozenset() if kinds else frozenset([GENERAL])
        skill = libraries[library][int(row)]
        examples.append(Example(_features_of(skill), frozenset(truth), group, unknown=unknown))
        # Or the name would do all the work, and a skill with a nickname would serve nothing.
        nameless = _features_of({**skill, "name": ""})
        examples.append(Example(nameless, frozenset(truth), group, 0.7, unknown))
    # No word in these skills' names hints at a kind, and nearly none of them serves one.
    for row in random.Random(0).sample(sorted(unlabelled), 1200):
        examples.append(Example(_features_of(pool[row]), frozenset(), weight=0.4))
    return examples


def _features_of(skill):
    document = document_of(skill)
    return skill_features(document.name, document.description)
