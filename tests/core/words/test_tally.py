"""The arithmetic on whole shards, against the plain loops that it stands for."""

import random
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.evidence.words.postings import MAX_DOCUMENTS, Row
from skill_router.core.evidence.words.tally import LARGEST_SUM, Tally


def row_of(strengths):
    entries = [7 << 32 | document << 16 | it << 8 | 5 for document, it in sorted(strengths.items())]
    return Row(array("Q", entries).tobytes())


def random_term(chance, documents):
    """Return the strengths and share of a word and its relatives, each rare or common."""
    term = []
    for share in (1.0, 0.75, 0.3)[chance.randrange(2) : chance.randint(2, 3)]:
        count = max(1, int(documents * chance.choice([0.001, 0.03, 0.3, 1])))
        holders = chance.sample(range(documents), count)
        term.append(({it: chance.choice([255, chance.randrange(256)]) for it in holders}, share))
    return term


@given(st.integers(), st.sampled_from([1, 9, 255, 256, 257, 1500]), st.sampled_from([1, 30, 5000]))
def test_it_finds_the_highest_sums_of_each_terms_best_strength(seed, documents, limit):
    chance = random.Random(seed)
    excluded = frozenset(chance.sample(range(documents), chance.choice([0, documents // 5])))
    terms = [random_term(chance, documents) for _ in range(chance.randint(1, 5))]
    weights = [chance.randrange(LARGEST_SUM // 255 // len(terms)) for _ in terms]
    tally, sums = Tally(documents, excluded), [0] * documents
    for number, term in enumerate(terms):
        best = [max(int(row.get(at, 0) * share) for row, share in term) for at in range(documents)]
        best = [0 if at in excluded else it for at, it in enumerate(best)]
        assert tally.add(number, [(row_of(row), share) for row, share in term]) == sum(best)
        sums = [total + weights[number] * it for total, it in zip(sums, best, strict=True)]

    expected = sorted(((it, at) for at, it in enumerate(sums) if it), reverse=True)
    assert sorted(tally.best(weights, limit), reverse=True)[:limit] == expected[:limit]


@pytest.mark.parametrize("weight", [1, LARGEST_SUM // 255])
def test_the_largest_shard_with_the_highest_strengths_does_not_overflow(weight):
    tally, row = Tally(MAX_DOCUMENTS, frozenset()), row_of(dict.fromkeys(range(MAX_DOCUMENTS), 255))
    assert tally.add(0, [(row, 1.0), (row, 0.75)]) == 255 * MAX_DOCUMENTS
    assert tally.best([weight], 3) == [(255 * weight, at) for at in range(MAX_DOCUMENTS)]
