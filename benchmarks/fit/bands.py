"""Fit the three chances of the ranker, each a logistic regression."""

from collections import Counter

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

FEATURES = {
    "WANTED": (
        "bias",
        "asked",
        "keenest word",
        "request length",
        "follow-up",
        "in summary",
        "pairs",
    ),
    "FITS": (
        *("bias", "score", "asked", "keenest word", "covered", "in summary", "unknown", "one word"),
        *("pairs", "request length", "follow-up", "library size", "score by library size"),
        *("small", "lead if small", "name if small", "in summary if small"),
        *("thin", "unknown if thin", "slight", "covered if slight"),
    ),
    "FIRST": ("bias", "margin", "share of three", "thin", "small"),
}
# What each group of trials counts for, however many it holds.
KINDS = {
    "labelled": 1,
    "casual": 0.1,
    "everyday": 1,
    "ordinary": 0.7,
    "foreign": 0.2,
    "removed": 0.4,
}
SHAPES = {"whole": 3, "pool 500": 0.6, "pool 5000": 0.4, "1": 0.7, "3": 0.7, "10": 0.7}
# Cut to one line, a skill no longer describes many of its own prompts. Those count for less.
THIN_WANTED, THIN_UNWANTED = 0.3, 0.4
PULL = 2e-4


def fit_bands(trials, suite_weights):
    trials = [trial for trial in trials if trial.evidence]
    sizes = Counter(map(_group, trials))

    def weight(trial):
        thin = (THIN_WANTED if trial.wanted else THIN_UNWANTED) if trial.thin else 1
        share = KINDS[trial.kind] * SHAPES[trial.shape] * suite_weights[trial.suite]
        return share * thin / sizes[_group(trial)]

    lessons = {
        # A prompt whose skill is gone looks like a paraphrase, which is what the planner is for.
        "WANTED": [(it, it.kind not in ("everyday", "ordinary")) for it in trials],
        # A prompt whose skill was missed says nothing about whether to speak.
        "FITS": [(it, it.wanted) for it in trials if not it.wanted or it.place in (0, 1, 2)],
        "FIRST": [(it, it.place == 0) for it in trials if it.wanted and it.place is not None],
    }
    return {model: _regress(FEATURES[model], lessons[model], weight) for model in FEATURES}


def _group(trial):
    return trial.suite, trial.shape, trial.thin, trial.kind


def _regress(names, lessons, weight):
    features = np.array([[trial.evidence[name] for name in names] for trial, _ in lessons])
    truth = np.array([answer for _, answer in lessons], float)
    shares = np.array([weight(trial) for trial, _ in lessons])
    shares /= shares.sum()

    def objective(values):
        odds = features @ values
        loss = shares @ (np.logaddexp(0, odds) - truth * odds) + PULL * values @ values
        return loss, (shares * (expit(odds) - truth)) @ features + 2 * PULL * values

    values = minimize(objective, np.zeros(len(names)), jac=True, method="BFGS").x
    return dict(zip(names, values.round(2).tolist(), strict=True))
