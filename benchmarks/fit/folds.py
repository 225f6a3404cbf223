"""Fit without a third of the users and suites at a time, and measure those that were left out."""

import pickle
from collections import Counter
from contextlib import contextmanager
from unittest import mock

from benchmarks import router
from benchmarks.fit import cases
from benchmarks.fit.evidence import Table, as_tables
from benchmarks.kinds.examples import WRITTEN, request_examples, skill_examples
from benchmarks.kinds.regression import fit_classifiers
from benchmarks.quality import measure_suite
from benchmarks.replay import scoring
from benchmarks.replay.users import read_users
from skill_router.core.evidence import weights
from skill_router.core.evidence.kinds import requests, skills, table

FOLDS = 3


class Folds:
    """The evidence is fitted on what classifiers of kinds say of users that they have not seen."""

    def __init__(self, data, cache=None):
        self._data = data
        self._cache = cache
        self.users = read_users(data)
        turns = Counter()
        for user in self.users:
            for conversation in user.conversations:
                turns[user.group] += sum("need" in turn for turn in conversation["turns"])
        groups = [group for group, _ in turns.most_common()]
        self.groups = [groups[fold::FOLDS] for fold in range(FOLDS)]
        # A suite and its translation are left out together.
        families = sorted({name.partition("-")[0] for name in data.suites()})
        for name in data.suites():
            self.groups[families.index(name.partition("-")[0]) % FOLDS].append(name)
        self.classifiers = self._cached("classifiers", self._fit_classifiers)

    def cases(self):
        found = self._cached("real", self._real_cases)
        found += self._cached("suite", lambda: cases.suite_cases(self._data))
        found += self._cached("phrase", lambda: cases.phrase_cases(self._data))
        found += self._cached("proposal", lambda: cases.proposal_cases(self._data))
        with classifying_by({"requests": self.classifiers[0]["requests"]}):
            return found + self._cached("kind", cases.kind_cases)

    def measure_left_out(self, fitted: Table):
        """Each user's scored turns and each suite's figures, under weights that saw neither."""
        turns = {}
        suites = {}
        for groups, classifiers in zip(self.groups, self.classifiers, strict=True):
            with (
                mock.patch.object(weights, "WEIGHTS", as_tables(fitted.fit(without=groups))),
                classifying_by(classifiers),
            ):
                turns |= scoring.measure([user for user in self.users if user.group in groups])
                for name in set(groups).intersection(self._data.suites()):
                    suites[name] = measure_suite(self._data, name)
        suites = dict(sorted(suites.items()))
        return dict(sorted(turns.items())), suites | {"Mean": router.mean_over(suites.values())}

    def _fit_classifiers(self):
        of_requests = request_examples(self.users)
        of_skills = skill_examples(self.users, self._data.pool())
        # The first has not seen a quarter of the written prompts either, and so can route them.
        left_out = [[*self.groups[0], WRITTEN], *self.groups[1:]]
        return [fit_classifiers(of_requests, of_skills, groups) for groups in left_out]

    def _real_cases(self):
        """The habits that a replay learns depend a little on what the present weights offer."""
        found = []
        for groups, classifiers in zip(self.groups, self.classifiers, strict=True):
            with classifying_by(classifiers):
                for user in self.users:
                    if user.group in groups:
                        found += cases.user_cases(user)
        return found

    def _cached(self, name, compute):
        if self._cache is None:
            return compute()
        path = self._cache / f"{name}.pickle"
        if not path.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(compute()))
        return pickle.loads(path.read_bytes())


@contextmanager
def classifying_by(fitted):
    labels = {"requests": requests.LABELS, "skills": skills.LABELS}
    opened = {name: table.Classifier(data, labels[name]) for name, data in fitted.items()}
    with mock.patch.dict(table.opened, opened):
        yield
