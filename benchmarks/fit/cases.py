"""Route prompts whose right skills are known, and keep the features that the model was given."""

import json
import random
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import yaml

from benchmarks import router
from benchmarks.data import document_of
from benchmarks.fit.suites import HERE, one_liner, ordinary_prompts
from benchmarks.kinds.examples import WRITTEN, written
from benchmarks.replay.players import answer_in, user_library
from benchmarks.replay.scoring import Scored, replay
from benchmarks.scratch import REPO
from skill_router.core import local
from skill_router.core.evidence.habits.memory import Memory
from skill_router.core.evidence.words.fields import claims_and_exclusions
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.evidence.words.traits import listed_phrases
from skill_router.core.state.conversation import LastPrompt
from skill_router.core.text.words import content_stems
from skill_router.tools.eval.history import Player

REPLY = "That is done, and both files are saved."
# Tidy prompts get these, or the fit would learn that no real request comes in mid-conversation.
CASUAL = ("ok now ", "yeah, let's do this: ", "great, can we also ", "thanks. next, ", "", "")
AROUND_A_PHRASE = (
    *("{}", "ok, {} please", "now the {}", "redo the {} too", "and what about the {}?"),
    *("can you have a look at the {} next", "the {} needs another pass", "I'm getting {} here"),
    *("thanks. one more thing before lunch: {}", "hmm, the second one shows {} again"),
    "good, that reads much better. while you have that file open, could you deal with the {} so "
    "that we can show it to the others this afternoon",
    "I talked it over with the team and they agree with most of it, except for the {}, so let's "
    "spend a little time there before we move on",
)
SUITE_CASES = 250
QUIET_CASES = 200
SUBSET_SIZES = (1, 3, 10) * 6
WRITTEN_LIBRARIES = 12
POOL_LIBRARIES = (5, 12, 30, 60) * 4


@dataclass
class Case:
    """One prompt in one library."""

    source: str  # what sort of case it is, which sets its weight
    group: str  # of users or suites that are left out of a fit together
    prompt: str
    features: dict[str, dict[str, dict[str, float]]]  # by skill and kind of evidence
    right: set[str]
    scored: Scored | None = None  # of a real turn


@contextmanager
def watching():
    """Yields a dict that holds the last turn's features, by skill."""
    seen = {}
    weigh_skills = local.weigh_skills

    def watched(*arguments):
        weighed = weigh_skills(*arguments)
        seen.update({found.choice.name: found.features for found in weighed})
        return weighed

    with mock.patch.object(local, "weigh_skills", watched):
        yield seen


class PromptPlayer:
    """Plays only prompts and loads, and stores nothing, in less than half the time of a replay."""

    def __init__(self, library, seen):
        self.visible = {skill.name for skill in library.catalog.skills() if not skill.hidden}
        self._player = Player(library, Memory.empty(1))
        self._seen = seen

    def begin(self, session, compacted=False):
        self._player.begin()
        return answer_in("")

    def prompt(self, text, reply):
        self._seen.clear()
        return answer_in(self._player.prompt(text, reply, 1).context)

    def act(self, steps):
        return answer_in("")

    def load(self, name):
        self._player.load(name, 1)


def user_cases(user):
    cases = []
    with user_library(user) as library, watching() as seen:
        for scored in replay(user, PromptPlayer(library, seen)):
            right = {*scored.turn["loaded"], *scored.turn.get("need", ())}
            cases.append(Case("real", user.group, scored.turn["prompt"], dict(seen), right, scored))
    return cases


def routed(group, skills, prompts, pointed_to=None):
    """The cases of one library. Each prompt comes with its source, a reply and its right skills.

    `pointed_to` holds, for some prompts, a skill whose pointer the agent has just ignored.
    """
    cases = []
    with router.library_of(skills) as library, watching() as seen:
        for source, prompt, reply, right in prompts:
            seen.clear()
            player = Player(library, Memory.empty(1))
            if name := (pointed_to or {}).get(prompt):
                last = LastPrompt("earlier", suggested=(name,))
                player.conversation = player.conversation.replace(
                    passed={name: 1}, last_prompt=last
                )
            player.prompt(prompt, reply, 1)
            cases.append(Case(source, group, prompt, dict(seen), set(right)))
    return cases


def suite_cases(data):
    """Tidy prompts in their whole library, and in small parts of it that may lack their skill."""
    chance = random.Random(0)
    quiet = data.everyday() + ordinary_prompts()
    libraries = list(_libraries(data))
    cases = []
    for group, skills, labelled in libraries:
        source = "suite" if group in data.suites() else "short"
        prompts = []
        for at, (prompt, right) in enumerate(_some(labelled, SUITE_CASES, chance)):
            prompts.append((source, prompt, "", right))
            if at % 5 == 0 or source == "short":
                prompts.append((f"later {source}", chance.choice(CASUAL) + prompt, REPLY, right))
        prompts += [("quiet", text, "", ()) for text in _some(quiet, QUIET_CASES, chance)]
        prompts += [("later quiet", text, REPLY, ()) for text in _some(quiet, 60, chance)]
        cases += routed(group, skills, prompts)

        others = [text for name, _, rows in libraries if name[:5] != group[:5] for text, _ in rows]
        asked_for = sorted({name for _, right in labelled for name in right})
        for at, size in enumerate(SUBSET_SIZES):
            kept = set(chance.sample(asked_for, size))
            ours = [case for case in labelled if kept & case[1]]
            gone = [text for text, right in labelled if not kept & right]
            part = [skill for skill in skills if skill["name"] in kept]
            prefix = ""
            if at % 4 == 0 and source == "suite":
                part = [_skill(skill["name"], one_liner(document_of(skill))) for skill in part]
                prefix = "thin "
            prompts = [(f"{prefix}part", *_opening(*case)) for case in _some(ours, 8, chance)]
            for name, texts in (("removed", gone), ("foreign", others), ("quiet part", quiet)):
                prompts += [(name, text, "", ()) for text in _some(texts, 8, chance)]
            prompts += [("later part", text, REPLY, own) for text, own in _some(ours, 2, chance)]
            prompts += [("later removed", text, REPLY, ()) for text in _some(gone, 2, chance)]
            prompts += [("later quiet", text, REPLY, ()) for text in _some(quiet, 6, chance)]
            cases += routed(group, part, prompts)
    return cases


def proposal_cases(data):
    """A "yes" to an agent that offers what a short prompt asks for, or something ordinary."""
    chance = random.Random(0)
    cases = []
    for group, skills, labelled in _libraries(data):
        if group not in data.suites():
            ordinary = [(text, ()) for text in _some(ordinary_prompts(), 120, chance)]
            prompts = []
            for text, right in labelled + ordinary:
                offer = chance.choice(["Shall I", "Want me to"])
                prompts.append(("proposal", "yes", f"{REPLY} {offer} {text.rstrip('.?')}?", right))
            cases += routed(group, skills, prompts)
    return cases


def kind_cases():
    """Model-written prompts and proposals of each kind, among skills that each serve one kind."""
    chance = random.Random(0)
    skills = defaultdict(list)
    for kinds, line, group in written("skills"):
        if kinds and group == WRITTEN and line.isascii():
            skills[kinds[0]].append(_skill(*line.split(": ", 1)))
    turns = []
    for name, replies in (("prompts", ("", REPLY, REPLY)), ("issues", ("",))):
        for kinds, text, group in written(name):
            if group == WRITTEN:
                turns.append((name, text, chance.choice(replies), kinds))
    for kinds, text, group in written("replies"):
        if group == WRITTEN:
            turns.append(("replies", "yes", text, kinds))
    chance.shuffle(turns)
    cases = []
    for part in range(WRITTEN_LIBRARIES):
        library = {kind: chance.choice(skills[kind]) for kind in chance.sample(sorted(skills), 15)}
        prompts = []
        pointed_to = {}
        for name, text, reply, kinds in turns[part::WRITTEN_LIBRARIES]:
            right = [library[kind]["name"] for kind in kinds if kind in library]
            is_report = reply == REPLY and "bug" in kinds
            source = "written reports" if is_report else f"written {name}"
            prompts.append((source, text, reply, right))
            # A request that went unheeded is often made again.
            if reply == REPLY and chance.random() < 0.4:
                is_again = right and chance.random() < 0.7
                other = chance.choice(list(library.values()))["name"]
                pointed_to[text] = right[0] if is_again else other
        cases += routed(WRITTEN, list(library.values()), prompts, pointed_to)
    return cases


def phrase_cases(data):
    """Passing remarks with a phrase or a technical term from a public skill's description.

    The same libraries get prompts that need nothing, and what their skills say they are not for.
    """
    chance = random.Random(0)
    quiet = data.everyday() + ordinary_prompts()
    pool = [(skill, document_of(skill).description) for skill in data.pool(2500)]
    pool = [pair for pair in pool if pair[1].isascii()]
    cases = []
    for number, size in enumerate(POOL_LIBRARIES):
        library = chance.sample(pool, size)
        prompts = [("later quiet", text, REPLY, ()) for text in _some(quiet, 60, chance)]
        prompts += [("quiet", text, "", ()) for text in _some(quiet, 40, chance)]
        for skill, description in library:
            claims, _ = claims_and_exclusions(description)
            for source, phrases in (("listed", _listed(claims)), ("term", _terms(claims))):
                for phrase in _some(phrases, 2, chance):
                    text = chance.choice(AROUND_A_PHRASE).format(phrase)
                    prompts.append((source, text, chance.choice(["", REPLY]), [skill["name"]]))
        cases += routed(f"pool {number % 4}", [skill for skill, _ in library], prompts)
    disclaiming = [pair for pair in pool if claims_and_exclusions(pair[1])[1]]
    for skill, description in _some(disclaiming, 80, chance):
        words = claims_and_exclusions(description)[1].split(",")[0].split("(")[0].split()
        prompts = [("disclaimed", " ".join(words[3:12]), "", ())]
        cases += routed("disclaimed", [skill], prompts)
    return cases


def _listed(claims):
    """The quoted phrases that tell something: more than one word, or one that is not ordinary."""
    listed = listed_phrases(claims)
    telling = []
    for phrase in claims.replace("'", '"').replace(",", '"').split('"'):
        stems = content_stems(phrase)
        if stems in listed and (stems[1:] or not is_ordinary(usage_of(stems[0]).rarity)):
            telling.append(phrase.strip())
    return telling


def _terms(claims):
    """The rare words that are written as "CrashLoopBackOff" is."""
    words = {word.strip(".,()") for word in claims.split()}
    shaped = [word for word in words if word.isalnum() and not word[1:].islower() and word[3:]]
    return sorted(word for word in shaped if _is_rare(word))


def _is_rare(word):
    return all(usage_of(stem).rarity > 1.3 for stem in content_stems(word) or ["the"])


def _libraries(data):
    """Yields each library's group and skills, and its prompts with their right skills."""
    for name in data.suites():
        rows = data.labelled(name)
        labelled = [(row["prompt"], {*row["expect"], *row.get("also_ok", ())}) for row in rows]
        yield name, data.skills(name), labelled
    first = yaml.safe_load((HERE / "first_skills.yaml").read_text(encoding="utf-8"))
    skills = [_skill(name, row["description"], row["body"]) for name, row in first.items()]
    labelled = [(prompt, {name}) for name, row in first.items() for prompt in row["prompts"]]
    yield "first", skills, labelled
    for path in sorted((REPO / "skills").glob("*/SKILL.md")):
        skills = [*skills, {"name": path.parent.name, "text": path.read_text("utf-8")}]
    yield "first", skills, labelled
    mixed = yaml.safe_load((HERE / "mixed_skills.yaml").read_text(encoding="utf-8"))
    labelled = [(prompt, {name}) for name, prompts in mixed.items() for prompt in prompts]
    yield "mixed", [skill for skill in data.pool() if skill["name"] in mixed], labelled


def _opening(prompt, right):
    return prompt, "", right


def _skill(name, description, body=""):
    return {"name": name, "text": f"---\ndescription: {json.dumps(description)}\n---\n{body}\n"}


def _some(items, most, chance):
    return chance.sample(items, min(most, len(items)))
