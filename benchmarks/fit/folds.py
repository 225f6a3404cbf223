"""Fit the kinds and the evidence once on everyone, and once without each group of users."""

from collections import defaultdict

from benchmarks.fit.evidence import fit_evidence
from benchmarks.fit.pairs import suite_pairs, user_pairs, written_pairs
from benchmarks.kinds.examples import WRITTEN, request_examples, skill_examples
from benchmarks.kinds.regression import fit_classifiers
from skill_router.core.evidence import weights
from skill_router.core.evidence.kinds import requests, skills, table

EVERYONE = None


class Folds:
    """The evidence is fitted on what classifiers say of users that they have not seen."""

    def __init__(self, data, users):
        self.users = users
        self.groups = sorted({user.group for user in users})
        examples = request_examples(users), skill_examples(users, data.pool())
        self.classifiers = {
            group: fit_classifiers(*examples, group) for group in (*self.groups, WRITTEN, EVERYONE)
        }
        turns = [turn for user in users for it in user.conversations for turn in it["turns"]]
        _use_classifiers(self.classifiers[EVERYONE])
        self.pairs = suite_pairs(data, [turn["reply"] for turn in turns if turn.get("reply")])
        _use_classifiers(self.classifiers[WRITTEN])
        self.pairs += written_pairs()
        # The habits that a replay learns depend a little on what the present weights offer.
        for pairs, _ in self._replays(defaultdict(lambda: weights.WEIGHTS)):
            self.pairs += pairs

    def weights_without(self, group, **options):
        return fit_evidence([pair for pair in self.pairs if pair.group != group], **options)

    def left_out(self, **options):
        """Each user's scored turns, under classifiers and weights that have not seen that user."""
        fitted = {group: self.weights_without(group, **options) for group in self.groups}
        replays = self._replays(fitted)
        return {user.name: turns for user, (_, turns) in zip(self.users, replays, strict=True)}

    def _replays(self, fitted):
        shipped, replays = weights.WEIGHTS, []
        for user in self.users:
            _use_classifiers(self.classifiers[user.group])
            weights.WEIGHTS = fitted[user.group]
            replays.append(user_pairs(user))
        table.opened.clear()
        weights.WEIGHTS = shipped
        return replays


def _use_classifiers(fitted):
    table.opened["requests"] = table.Classifier(fitted["requests"], requests.LABELS)
    table.opened["skills"] = table.Classifier(fitted["skills"], skills.LABELS)
