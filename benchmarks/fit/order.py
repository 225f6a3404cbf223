"""Fit the weights that put candidates in order, by maximising the softmax of the right one."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from benchmarks.fit.suites import postings_of
from skill_router.core.evidence.words import weights
from skill_router.core.evidence.words.build import saturations
from skill_router.core.evidence.words.fields import FieldReader
from skill_router.core.evidence.words.postings import Shard
from skill_router.core.evidence.words.query import query_for
from skill_router.core.evidence.words.ranker import rank, term_features

# The fit starts here and is drawn back here: eight families of libraries are easy to overfit.
START_FIELDS = {
    "name": 1.0,
    "description": 0.7,
    "opening": 0.3,
    "exclusions": 0.0,
    "keywords": 1.0,
    "lead": 0.1,
    "uses": 0.2,
    "text": 1.0,
    "text pairs": 1.0,
}
START_TERMS = {
    "word": 0.0,
    "pair": -1.0,
    "compound": -1.0,
    "distinctness": 1.0,
    "rarity": 0.3,
    "pair rarity": 0.0,
    "topicality": 0.2,
    "naming": 0.1,
    "position": -0.2,
    "request length": -0.5,
    "library size": -0.3,
}
PULL = 0.01
LABEL_NOISE = 0.01
CANDIDATES = 24
MAX_CASES = 800


@dataclass(frozen=True)
class Table:
    """One row for each term of a prompt that one of its candidates has."""

    saturations: np.ndarray
    term: np.ndarray
    slot: np.ndarray
    term_features: np.ndarray
    right: np.ndarray  # prompts by candidates


def tabulate(suite):
    weights.FIELDS.update(START_FIELDS)
    weights.TERMS.update(START_TERMS)
    shards = [Shard(postings_of(suite.documents), frozenset())]
    cases = suite.cases[:MAX_CASES]
    wanted = {term.keys[0][0] for prompt, _ in cases for term in query_for(prompt).terms}
    reader = FieldReader()
    documents = [_saturations(reader.fields(document), wanted) for document in suite.documents]
    rows, features, right = [], [], np.zeros((len(cases), CANDIDATES), bool)
    for at, (prompt, expected) in enumerate(cases):
        ranking = rank(prompt, shards, CANDIDATES)
        found = [hit.place[1] for hit in ranking.hits]
        right[at, : len(found)] = [document in expected for document in found]
        for weighed in ranking.terms:
            key, portion = weighed.term.keys[0][0], weighed.term.portion
            rows += [
                (
                    portion * np.array(documents[document][key]),
                    len(features),
                    at * CANDIDATES + place,
                )
                for place, document in enumerate(found)
                if key in documents[document]
            ]
            named = term_features(weighed.term, weighed.spread, ranking.query, ranking.library_size)
            features.append([named.get(name, 0.0) for name in START_TERMS])
    saturated, term, slot = map(np.array, zip(*rows, strict=True))
    return Table(saturated, term, slot, np.array(features), right)


def fit_order(weighted_tables):
    start = np.array([*START_FIELDS.values(), *START_TERMS.values()])
    total = sum(weight for weight, _ in weighted_tables)

    def objective(values):
        loss, slope = PULL * np.sum((values - start) ** 2), 2 * PULL * (values - start)
        for weight, table in weighted_tables:
            more_loss, more_slope = _loss(values, table)
            loss, slope = loss + more_loss * weight / total, slope + more_slope * weight / total
        return loss, slope

    values = minimize(objective, start, jac=True, method="L-BFGS-B").x.round(2).tolist()
    return {
        "FIELDS": dict(zip(START_FIELDS, values, strict=False)),
        "TERMS": dict(zip(START_TERMS, values[len(START_FIELDS) :], strict=True)),
    }


def _saturations(fields, wanted):
    found = {}
    for name, counts, half in saturations(fields):
        column = list(START_FIELDS).index(name)
        for key in wanted.intersection(counts):
            row = found.setdefault(key, [0.0] * len(START_FIELDS))
            row[column] = counts[key] / (counts[key] + half)
    return found


def _loss(values, table):
    strength = table.saturations @ values[: len(START_FIELDS)]
    term_weight = np.exp(table.term_features @ values[len(START_FIELDS) :])
    weight = term_weight[table.term]
    scores = np.bincount(table.slot, weight * strength, table.right.size).reshape(-1, CANDIDATES)
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    won = (shares * table.right).sum(axis=1, keepdims=True)
    pull = (shares * (won - table.right) / (won + LABEL_NOISE) / len(won)).ravel()[table.slot]
    by_term = np.bincount(table.term, pull * strength, len(term_weight)) * term_weight
    slope = np.concatenate([(pull * weight) @ table.saturations, by_term @ table.term_features])
    return -np.log(won + LABEL_NOISE).mean(), slope
