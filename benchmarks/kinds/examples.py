"""The labelled examples that the two classifiers of kinds are fitted on."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import document_of
from benchmarks.fit.suites import ordinary_prompts
from benchmarks.replay.users import group_of
from skill_router.core.evidence.kinds.requests import AGREEMENT, ISSUE, KINDS_OF_ISSUE
from skill_router.core.evidence.kinds.skills import GENERAL, skill_features
from skill_router.core.text.phrasing import prompt_features, proposal_features
from skill_router.core.text.proposal import assents, chosen_option, proposal_in
from skill_router.core.text.reading import read_prompt

HERE = Path(__file__).parent
WRITTEN = "written"
# A short written prompt is seldom arguable, and should be recognised firmly.
_SHORT, _PLAIN_WEIGHT = 90, 2.5
_LENGTHENED = 1200
_SNIPPET = re.compile(r"```\w+\s.*?```", re.DOTALL)
_REAL_WEIGHT = 2.0
_BUSY_USER = 500  # turns; one who has more counts for no more than this


@dataclass(frozen=True)
class Example:
    features: list[set[str]]  # of each part of the text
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
            yield heading, line.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t")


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
        features = prompt_features(read_prompt(text))
        examples.append(Example(features, frozenset(kinds), group, weight, _unknown(text, kinds)))
    for kinds, text, group in _issues():
        features = prompt_features(read_prompt(text))
        examples.append(Example(features, frozenset([*kinds, ISSUE]), group, _PLAIN_WEIGHT))
    for kinds, text, group in _lengthened():
        features = prompt_features(read_prompt(text))
        examples.append(Example(features, frozenset(kinds), group, 0.3, _unknown(text, kinds)))
    for text in ordinary_prompts():
        examples.append(Example(prompt_features(read_prompt(text)), frozenset(), weight=0.3))
    for kinds, text, group in written("replies"):
        features = proposal_features(proposal_in(text) or text)
        examples.append(Example(features, frozenset(kinds), group, _PLAIN_WEIGHT))
    labels = turn_labels()
    for user in users:
        turns = sum(len(conversation["turns"]) for conversation in user.conversations)
        weight = _REAL_WEIGHT * min(1.0, _BUSY_USER / turns) ** 0.5
        for number, conversation in enumerate(user.conversations):
            reply = ""
            for at, turn in enumerate(conversation["turns"]):
                if not turn.get("slash"):
                    kinds = labels.get((user.name, number, at), [])
                    for features, truth in _lessons_of(turn["prompt"], reply, kinds):
                        unknown = _unknown(turn["prompt"], truth)
                        examples.append(
                            Example(features, frozenset(truth), user.group, weight, unknown)
                        )
                reply = turn.get("reply") or ""
    return examples


def _issues():
    """Each issue as written, and half again with others' text after them: real ones run longer."""
    chance = random.Random(0)
    issues = list(written("issues"))
    bodies = defaultdict(list)
    for kinds, text, group in issues:
        bodies[*kinds, group].append(text.partition("\n")[2])
    for kinds, text, group in issues:
        yield kinds, text, group
        more = chance.choices(bodies[*kinds, group], k=chance.randint(1, 5))
        if chance.random() < 0.5:
            yield kinds, "\n".join([text, *more]), group


def _lengthened():
    """Short prompts, each as the title of a text that asks for nothing more.

    Without them nearly all that has a title or a snippet would be an issue.
    """
    chance = random.Random(0)
    prompts = list(written("prompts"))
    quiet = [text for kinds, text, group in prompts if not kinds and not group]
    bodies = [text.split("\n", 1)[-1] for text in quiet if len(text) > _SHORT]
    snippets = [it for _, text, _ in written("issues") for it in _SNIPPET.findall(text)]
    short = [it for it in prompts if "\n" not in it[1] and 15 < len(it[1]) < _SHORT]
    for kinds, text, group in chance.sample(short, _LENGTHENED):
        body = chance.choice(bodies).strip()
        if chance.random() < 0.15:
            body += f"\n\n{chance.choice(snippets)}"
        yield kinds, f"{text[0].upper()}{text[1:].rstrip('.')}\n\n{body}", group


def _unknown(text, kinds):
    """No label says whether a long report or wish was pasted from a tracker."""
    may_be_issue = "\n" in text and not set(kinds).isdisjoint([*KINDS_OF_ISSUE, "feature"])
    return frozenset([ISSUE] if may_be_issue else [])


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
