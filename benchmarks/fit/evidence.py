"""Fit the weights of the four kinds of evidence together: a skill fits unless all of them fail."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from skill_router.core.evidence.features import CEILING
from skill_router.core.evidence.kinds.table import KINDS

# Each weight starts at its number and is drawn back to it. A sign keeps it on that side of zero:
# a few hundred loads are too few to be believed against common sense.
_STARTS = {
    "words": """bias ~-1, fits +0.8, fits if opening +0, opening +0, question ~0, length ~0,
        pasted ~0, chatty -0, agreement -0, other kind -0, asked ~0, covered +0, in summary +0,
        pairs +0, unknown -0, thin ~0, library size ~0, often first -0,
        named like the project -1, used +0""",
    "name": """bias ~-3, whole name said +0, name alone +3, name as a phrase +2,
        word share +0.3, used +0, related +0, question ~0, length ~0,
        often first -0, named like the project -1""",
    "kind": """bias ~-0.5, asked +0.8, served +1, general +1, behind the best +0,
        share of the kind +0, a likelier kind -0, asked before +0, topic elsewhere -0,
        name said +0, whole name said +0, name first +0, related +0, never used -0, opening +0,
        question ~0, length ~0, """
    + ", ".join(f"{kind} ~0" for kind in KINDS),
    "habit": """bias ~-3, best phrase +2, best three +0.3, alike +2, established +1, follows +2,
        habit of the kind +1, kind match +0, name said +0, related +0, agreement ~0,
        question ~0, opening +0""",
    "conversation": """bias ~-1, agreement +1, proposal fits +0.7, name proposed +0,
        whole name proposed +0, related +0, follows +0, used +0,
        kind match +0""",
}
START = {
    evidence: dict(item.strip().rsplit(" ", 1) for item in text.split(","))
    for evidence, text in _STARTS.items()
}
_BOUNDS = {"+": (0, None), "-": (None, 0), "~": (None, None)}
PULL, PULL_OF_A_KIND = 0.7, 5.0


@dataclass(frozen=True)
class Pair:
    """One skill on one turn."""

    features: dict[str, dict[str, float]]
    truth: float
    weight: float
    group: str  # of users or suites


def fit_evidence(pairs, used=tuple(START), unused_features=()):
    names = [(kind, name) for kind in used for name in START[kind] if name not in unused_features]
    given = [START[kind][name] for kind, name in names]
    start = np.array([float(it.lstrip("~")) for it in given])
    bounds = [_BOUNDS[it[0]] for it in given]
    pull = np.array([PULL_OF_A_KIND if name in KINDS else PULL for _, name in names])
    truth, shares = np.array([it.truth for it in pairs]), np.array([it.weight for it in pairs])
    blocks = [_block(pairs, names, kind) for kind in used]

    def objective(values):
        failing, chances = np.full(len(pairs), 1e-6), []  # minus the logarithm of all failing
        for rows, columns, features, ceilings in blocks:
            chances.append(expit(features @ values[columns]) * (1 - 1e-9))
            failing[rows] -= np.log1p(-ceilings * chances[-1])
        loss = shares @ ((1 - truth) * failing - truth * np.log(-np.expm1(-failing)))
        by_pair = shares * ((1 - truth) - truth / np.expm1(failing))
        slope = 2 * pull * (values - start)
        for (rows, columns, features, ceilings), own in zip(blocks, chances, strict=True):
            by_odds = ceilings * own * (1 - own) / (1 - ceilings * own)
            slope[columns] += (by_pair[rows] * by_odds) @ features
        return loss + pull @ (values - start) ** 2, slope

    options = {"maxiter": 200}
    fitted = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    tables = defaultdict(dict)
    for (kind, name), value in zip(names, fitted.x.round(2).tolist(), strict=True):
        if value:
            tables[kind][name] = value
    return dict(tables)


def _block(pairs, names, kind):
    rows = [at for at, pair in enumerate(pairs) if kind in pair.features]
    columns = [at for at, (owner, _) in enumerate(names) if owner == kind]
    own = [names[column][1] for column in columns]
    features = [[pairs[row].features[kind].get(name, 0.0) for name in own] for row in rows]
    ceilings = np.array([pairs[row].features[kind].get(CEILING, 1.0) for row in rows])
    table = np.array(features).reshape(-1, len(columns))
    return np.array(rows, int), np.array(columns), table, ceilings
