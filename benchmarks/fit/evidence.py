"""Fit the weights of all kinds of evidence together: a skill fits unless all of them fail."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from skill_router.core.evidence.features import SHARED
from skill_router.core.evidence.kinds.table import KINDS

# Each weight starts at its number and is drawn back to it. A sign keeps it on that side of zero:
# a few hundred loads are too few to be believed against common sense.
_STARTS = {
    SHARED: """insists +0, disclaimed -8, own stack +0.3, related +0, name in the last reply +0,
        pointed to before +0, never used -0""",
    "words": """bias ~-3, opening +0, question -0, length ~0, asked ~0, keenest word ~0, stems ~0,
        chatty -0, unknown -0, library size ~0, small library ~0, displaced -2, score +0.5,
        score by library size ~0, share +0.5, lead +0, covered +0, in summary +0,
        in summary if small +0, pairs +0, name if small +0, missed -0, one summary word -0,
        a lone word -0.5, slight -0.5, only everyday words -2, thin +0, thin if small +0,
        unknown if thin +0, share if opening +0, lead if opening +0, covered if opening +0,
        in summary if opening +0, asked if opening ~0, stems if opening ~0, chatty if opening -2,
        thin if opening +0, library size if opening ~0, other kind -0, word of another kind -2,
        kind match +0, often first -0, pasted -0, agreement -0, follow-up +2""",
    "name": """bias ~-4, opening ~0, question -0, length ~0, name said +0, whole name said +1,
        name as a phrase +2, name alone +3, used +0, share +0.3, often first -0, library size ~0,
        for a kind -0""",
    "phrase": """bias ~-3, opening ~0, question -0, length ~0, listed ~0, listed rarity +2,
        several words +0, listed rare word +1,
        part of the request +1, rarity +0, technical +1, in summary +1,
        share +0.3, often first -0, library size ~0, chatty -0, missed -0""",
    "kind": """bias ~-1, opening ~0, question -0, length ~0, asked +0.5, asked chance +0,
        asked if opening +0, a likelier kind -0, proposed ~0, served +1, general +1, wanted +0,
        unwanted -0, share of the kind +0, best of the kind +0, pasted ~0, word share +0,
        topic elsewhere -0, topic elsewhere if opening -0, name said +0, whole name said +0,
        just pointed to +0, later report +1, """
    + ", ".join(f"{kind} ~0" for kind in KINDS),
    "habit": """bias ~-4, opening ~0, question -0, length ~0, best phrase +1, best three +0.3,
        alike +2, established +1, follows +2, habit of the kind +1, kind match +0, agreement ~0""",
    "conversation": """bias ~-4, agreement +1, name proposed +1, whole name proposed +1,
        follows +0, kind match +0, score +0.5, share +1, summary words +1""",
}
START = {}
for _evidence, _text in _STARTS.items():
    for _item in _text.split(","):
        _name, _start = _item.strip().rsplit(" ", 1)
        START[_evidence, _name] = _start
_BOUNDS = {"+": (0, None), "-": (None, 0), "~": (None, None)}
PULL = np.array([4.0 if name in KINDS else 1.0 for _, name in START])

# What one case of each source counts for.
SOURCES = {
    "suite": 3.6,
    "later suite": 0.1,
    "short": 1.4,
    "later short": 0.3,
    "quiet": 1.9,
    "later quiet": 0.3,
    "part": 1.3,
    "thin part": 0.6,
    "later part": 0.15,
    "later removed": 0.3,
    "removed": 0.9,
    "foreign": 2.0,
    "quiet part": 0.8,
    "written prompts": 0.35,
    "written reports": 1.6,
    "written issues": 0.3,
    "written replies": 0.3,
    "proposal": 0.4,
    "listed": 1.5,
    "term": 0.75,
    "disclaimed": 3.0,
}
# A suite names one right skill, where a label on a real turn would call its neighbours reasonable.
_TIDY = ("suite", "later suite", "part", "thin part")
SIBLING = 0.1
NEEDED = 2.5  # on a real turn with a label
NOT_NEEDED = 2.7
LOADED = 3.75  # the agent's own choice
NOT_LOADED = 1.35  # on a turn with no label, where the agent loaded another skill
UNLABELLED = 0.08  # on a turn with no label and no load


def lesson(case, name):
    """Whether the skill fits the case, and what that counts for."""
    scored = case.scored
    if scored is None:
        is_sibling = case.right and name not in case.right and case.source in _TIDY
        return name in case.right, SOURCES[case.source] * (SIBLING if is_sibling else 1)
    if name in scored.loaded:
        return True, LOADED
    if name in case.right:
        return True, NEEDED
    if name in scored.fitting:
        return True, 0.0  # reasonable but not needed: an offer neither helps nor harms
    if "need" in scored.turn:
        return False, NOT_NEEDED
    if name in scored.held:
        return False, 0.0
    return False, NOT_LOADED if scored.loaded else UNLABELLED


class Table:
    """A row for each skill of each case, and in `features` one for each kind of its evidence."""

    def __init__(self, cases):
        columns = {key: column for column, key in enumerate(START)}
        self.cases = cases
        lessons = []
        owners = []
        cells = []
        for case in cases:
            for name, features in case.features.items():
                for evidence in features.keys() - {SHARED}:
                    for table in (SHARED, evidence):
                        for feature, value in features[table].items():
                            if value and (table, feature) in columns:
                                cells.append((value, len(owners), columns[table, feature]))
                    owners.append(len(lessons))
                lessons.append((*lesson(case, name), case.group))
        values, rows, places = zip(*cells, strict=True)
        self.features = sparse.csr_array((values, (rows, places)), (len(owners), len(columns)))
        self.owners = np.array(owners)
        self.truth, self.weights, self.groups = map(np.array, zip(*lessons, strict=True))

    def chances(self, values):
        return -np.expm1(-self._failing(self.features @ values))

    def fit(self, without=(), first=None):
        """The weights, in the order of START, from all cases but those of some groups."""
        start = np.array([float(given.lstrip("~")) for given in START.values()])
        shares = self.weights * ~np.isin(self.groups, list(without))
        fitting = shares * self.truth
        unfitting = shares - fitting
        # Scaled to be alike, since the search is otherwise many times as slow.
        scale = (self.features.power(2).T @ shares[self.owners] / 50 + 2 * PULL) ** -0.5

        def objective(scaled):
            values = scaled * scale
            odds = self.features @ values
            failing = self._failing(odds)
            loss = unfitting @ failing - fitting @ np.log(-np.expm1(-failing))
            by_skill = unfitting - fitting / np.expm1(failing)
            slope = (by_skill[self.owners] * expit(odds)) @ self.features
            away = values - start
            return loss + PULL @ away**2, (slope + 2 * PULL * away) * scale

        found = minimize(
            objective,
            (start if first is None else first) / scale,
            jac=True,
            method="L-BFGS-B",
            bounds=[_BOUNDS[given[0]] for given in START.values()],
            options={"maxiter": 300, "maxcor": 30, "ftol": 1e-6},
        )
        return (found.x * scale).round(2)

    def calibration(self, folds):
        """By the chance of the leading skill on a labelled real turn: how often it did fit."""
        chances = np.zeros(len(self.truth))
        for groups in folds:
            left_out = np.isin(self.groups, groups)
            chances[left_out] = self.chances(self.fit(without=groups))[left_out]
        bands = defaultdict(list)
        start = 0
        for case in self.cases:
            end = start + len(case.features)
            if end > start and case.scored and ("need" in case.scored.turn or case.scored.loaded):
                leader = start + chances[start:end].argmax()
                bands[min(4, int(5 * chances[leader]))].append(leader)
            start = end
        return {
            f"{20 * band} to {20 * band + 20}": {
                "Turns": len(bands[band]),
                "Mean chance": 100 * chances[bands[band]].mean(),
                "Did fit": 100 * self.truth[bands[band]].mean(),
            }
            for band in sorted(bands)
        }

    def _failing(self, odds):
        """For each skill, minus the logarithm of the chance that all its evidence fails."""
        return np.bincount(self.owners, np.logaddexp(0, odds), len(self.truth)) + 1e-6


def as_tables(values):
    """The weights as the product holds them."""
    tables = defaultdict(dict)
    for (evidence, name), value in zip(START, values.tolist(), strict=True):
        if value:
            tables[evidence][name] = value
    return dict(tables)
