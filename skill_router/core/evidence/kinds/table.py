"""A linear classifier as `benchmarks/kinds/regression.py` writes it.

The file holds the sorted hashes of the features, four little-endian bytes each, and then a row
for each feature with one signed byte for each label.
"""

from __future__ import annotations

import math
import mmap
import os
import sys
from _bisect import bisect_left
from zlib import crc32

FOLDER = os.path.dirname(__file__)
WEIGHT_UNIT = 8
BIAS = "<bias>"
_MOST_REMEMBERED = 40_000

KINDS = {
    "bug": "a bug report",
    "feedback": "review feedback",
    "review": "a request for a review",
    "idea": "a new idea",
    "plan": "a plan to write",
    "execute": "a plan to carry out",
    "feature": "a feature to build",
    "commit": "a commit",
    "pr": "a pull request",
    "merge": "a branch to finish",
    "conflict": "conflicts to resolve",
    "release": "a release",
    "test": "tests to write",
    "verify": "a check that it works",
    "explore": "an investigation",
    "simplify": "a clean-up",
    "docs": "documentation to write",
    "branch": "a new branch",
    "parallel": "work for several agents",
    "handoff": "a hand-over",
}


def hash_of(feature: str) -> int:
    return crc32(feature.encode("utf-8", "surrogatepass"))


def scale_for(features: int) -> float:
    """What one feature counts for. A long text says more than a short one, but less by the word."""
    return math.pow(features + 4, -0.4)


class Classifier:
    def __init__(self, data: bytes | mmap.mmap, labels: tuple[str, ...]) -> None:
        self._labels = labels
        self._data = data
        self._rows: dict[str, bytes] = {}  # a build meets the same features again and again
        self._rows_at = 4 * (len(data) // (4 + len(labels)))
        hashes = memoryview(data)[: self._rows_at]
        if sys.byteorder == "little":
            self._hashes = hashes.cast("I")
        else:
            self._hashes = memoryview(hashes.tobytes()[::-1]).cast("I")[::-1]

    def chances(self, parts: list[set[str]]) -> dict[str, float]:
        """Return each label's chance, given the features of each part of a text.

        Each part is scaled by its own size, so that a long body does not drown its title.
        """
        if len(self._rows) > _MOST_REMEMBERED:
            self._rows.clear()
        width = len(self._labels)
        odds: list[float] = list(memoryview(self._row(BIAS)).cast("b"))
        for features in parts:
            for feature in features.difference(self._rows):
                self._rows[feature] = self._row(feature)
            weights = memoryview(b"".join(map(self._rows.__getitem__, features))).cast("b")
            scale = scale_for(len(features))
            for column in range(width):
                odds[column] += scale * sum(weights[column::width])
        chances = [1 / (1 + math.exp(min(-total / WEIGHT_UNIT, 50))) for total in odds]
        return dict(zip(self._labels, chances, strict=True))

    def _row(self, feature: str) -> bytes:
        wanted = hash_of(feature)
        at = bisect_left(self._hashes, wanted)
        if at == len(self._hashes) or self._hashes[at] != wanted:
            return b""
        start = self._rows_at + at * len(self._labels)
        return self._data[start : start + len(self._labels)]


opened: dict[str, Classifier] = {}


def classifier(name: str, labels: tuple[str, ...]) -> Classifier:
    if name not in opened:
        with open(os.path.join(FOLDER, f"{name}.weights"), "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        opened[name] = Classifier(data, labels)
    return opened[name]
