"""Fit a classifier of kinds, one logistic regression for each label, and pack it."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from skill_router.core.evidence.kinds import requests, skills
from skill_router.core.evidence.kinds.table import BIAS, WEIGHT_UNIT, hash_of, scale_for

REQUEST_PULL, SKILL_PULL = 0.14, 0.05
MIN_EXAMPLES = 3
LEAST_WEIGHT = 2  # a feature with none as great is left out of the file


def fit_classifiers(of_requests, of_skills, without=()):
    """Both files' bytes, by name, leaving out the examples of some groups."""
    of_requests = [example for example in of_requests if example.group not in without]
    of_skills = [example for example in of_skills if example.group not in without]
    return {
        "requests": fit_classifier(of_requests, requests.LABELS, REQUEST_PULL),
        "skills": fit_classifier(of_skills, skills.LABELS, SKILL_PULL),
    }


def fit_classifier(examples, labels, pull):
    """The bytes of its file."""
    seen = Counter()
    for example in examples:
        seen.update(map(hash_of, set().union(*example.features)))
    hashes = sorted([hash_of(BIAS), *(key for key in seen if seen[key] >= MIN_EXAMPLES)])
    features = _matrix(examples, {key: column for column, key in enumerate(hashes)})
    truth = np.array([[label in it.labels for label in labels] for it in examples], float)
    shares = np.array([[label not in it.unknown for label in labels] for it in examples], float)
    shares *= np.array([[it.weight] for it in examples])
    columns = [_regress(features, truth[:, at], shares[:, at], pull) for at in range(len(labels))]
    rows = np.clip(np.round(np.array(columns).T * WEIGHT_UNIT), -127, 127).astype("i1")
    matters = np.abs(rows.astype(int)).max(axis=1) >= LEAST_WEIGHT
    return np.array(hashes, "<u4")[matters].tobytes() + rows[matters].tobytes()


def _matrix(examples, columns):
    cells = []
    for row, example in enumerate(examples):
        for part in example.features:
            scale = scale_for(len(part))
            keys = sorted(map(hash_of, part))
            cells += [(scale, row, columns[key]) for key in keys if key in columns]
        cells.append((1.0, row, columns[hash_of(BIAS)]))
    values, rows, places = zip(*cells, strict=True)
    return sparse.csr_array((values, (rows, places)), shape=(len(examples), len(columns)))


def _regress(features, truth, shares, pull):
    """A feature is held back less the more one-sided it is, which suits so few examples."""
    present = features.sign()
    among_true, among_false = present.T @ (shares * truth), present.T @ (shares * (1 - truth))
    prior = among_true.sum() / among_false.sum()
    lean = np.abs(
        np.log((among_true + 0.5 * prior**0.5) / (among_false * prior + 0.5 * prior**0.5))
    )
    freedom = 0.4 + 0.4 * lean
    scaled = features @ sparse.diags_array(freedom)
    transposed = scaled.T.tocsr()

    def objective(values):
        odds = scaled @ values
        loss = shares @ (np.logaddexp(0, odds) - truth * odds) + pull * values @ values
        return loss, transposed @ (shares * (expit(odds) - truth)) + 2 * pull * values

    start = np.zeros(features.shape[1])
    options = {"maxiter": 40, "maxcor": 5}
    return freedom * minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
