"""Run prompts against many shapes of each library, and keep the evidence and what was right."""

import random
from dataclasses import dataclass

from benchmarks.fit.suites import one_liner, ordinary_prompts, postings_of, query_of
from skill_router.core.evidence.words.confidence import RIVALS, evidence_for
from skill_router.core.evidence.words.scoring import Shard, score

SUBSET_SIZES = (1, 3, 10)
SUBSETS = 30
MAX_CASES = 500
# The labelled prompts are tidy and the everyday ones are not. These keep the fit from learning
# that a real request never comes in the middle of a conversation.
CASUAL = ("ok now ", "yeah, let's do this: ", "great, can we also ", "thanks. next, ", "hmm, so ")


@dataclass(frozen=True)
class Trial:
    suite: str
    shape: str  # "whole", "pool 500", "pool 5000", or the size of a subset
    thin: bool
    kind: str  # "labelled", "casual", "removed", "foreign", "everyday" or "ordinary"
    prompt: str
    place: int | None  # of the first right candidate
    evidence: dict[str, float] | None  # None when the prompt is all filler

    @property
    def wanted(self):
        return self.kind in ("labelled", "casual")


def run_trials(suite, others, everyday, pools):
    chance = random.Random(0)
    unwanted = {
        "everyday": everyday,
        "ordinary": ordinary_prompts(),
        "foreign": [prompt for other in others for prompt, _ in other.cases[:40]],
    }
    for thin in (False, True):
        postings = postings_of(map(one_liner, suite.documents) if thin else suite.documents)
        for shape, shards, prompts in _libraries(
            suite, postings, [] if thin else pools, unwanted, chance
        ):
            for kind, prompt, right in prompts:
                place, evidence = _outcome(prompt, right, shards)
                yield Trial(suite.name, shape, thin, kind, prompt, place, evidence)


def _libraries(suite, postings, pools, unwanted, chance):
    def silent(kinds, most):
        for kind in kinds:
            for prompt in chance.sample(unwanted[kind], min(most, len(unwanted[kind]))):
                yield kind, prompt, ()

    def wanted(cases):
        for at, (prompt, right) in enumerate(cases):
            yield "labelled", prompt, right
            if at % 4 == 0:
                yield "casual", chance.choice(CASUAL) + prompt, right

    whole = Shard(postings, frozenset())
    yield "whole", [whole], [*wanted(suite.cases[:MAX_CASES]), *silent(unwanted, 300)]
    for pool in pools:
        # The pool may well have a skill for another suite's prompt.
        prompts = [*wanted(suite.cases[:100]), *silent(("everyday", "ordinary"), 80)]
        yield f"pool {pool.documents}", [whole, Shard(pool, frozenset())], prompts
    everything = frozenset(range(postings.documents))
    asked_for = sorted({document for _, right in suite.cases for document in right})
    for size in SUBSET_SIZES * SUBSETS:
        kept = frozenset(chance.sample(asked_for, min(size, len(asked_for) - 1)))
        ours = [case for case in suite.cases if case[1] & kept]
        gone = [("removed", prompt, ()) for prompt, right in suite.cases if not right & kept]
        prompts = [
            *wanted(chance.sample(ours, min(8, len(ours)))),
            *chance.sample(gone, min(8, len(gone))),
            *silent(unwanted, 8),
        ]
        yield str(size), [Shard(postings, everything - kept)], prompts


def _outcome(prompt, right, shards):
    scores = score(query_of(prompt), shards, RIVALS)
    places = (
        at for at, it in enumerate(scores.candidates) if not it.shard and it.document in right
    )
    return next(places, None), evidence_for(scores, shards) if scores.terms else None
