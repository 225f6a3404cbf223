"""Documents in, the bytes of a shard's postings out.

A strength depends on its own document alone. That is what lets shards be built apart.
"""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from operator import add

from skill_router.core.evidence.words import postings, weights
from skill_router.core.evidence.words.fields import Document, FieldReader
from skill_router.core.evidence.words.traits import traits_of

# Entries are gathered by their top bits, into groups that are each small enough to sort alone.
GROUPS = 256
GROUP_SHIFT = 56

_USUAL_WORDS = {
    "name": 3,
    "description": 40,
    "opening": 10,
    "exclusions": 15,
    "keywords": 30,
    "lead": 120,
    "uses": 40,
    "text": 1000,
}
# BM25's k1 and b.
_DAMPING = {"text": (1.5, 0.75), "text pairs": (0.8, 0.3)}
_USUAL_DAMPING = (1.0, 0.75)
_BULK = ("text", "text pairs")  # most terms occur in one of these and nowhere else
_KEY_TO_GROUP = GROUP_SHIFT - 32
_FIRST_NEGATIVE = GROUPS // 2


class Entries:
    """The entries of some documents, each in its group but not yet sorted."""

    def __init__(self, reader: FieldReader, first_document: int = 0) -> None:
        self.groups = [array("Q") for _ in range(GROUPS)]
        self.sizes = bytearray()
        self._append_to = [group.append for group in self.groups]
        self._reader = reader
        self._first_document = first_document

    def add(self, document: Document) -> None:
        number = self._first_document + len(self.sizes)
        if number >= postings.MAX_DOCUMENTS:
            raise ValueError(f"a shard holds at most {postings.MAX_DOCUMENTS:,} documents")
        fields = self._reader.fields(document)
        self.sizes.append(round(postings.SIZE_UNIT * math.log1p(len(fields["text"]))))
        self._add_terms(fields, number << 16)
        for trait, strength in traits_of(document, fields).items():
            entry = postings.trait_key(trait) << 32 | number << 16 | round(255 * strength) << 8
            self._append_to[entry >> GROUP_SHIFT](entry)

    def directory(self) -> array[int]:
        """Return where each group starts, and where the last one ends."""
        return array("I", [0, *accumulate(map(len, self.groups))])

    def _add_terms(self, fields: dict[str, list[int]], document: int) -> None:
        """Add an entry for each term. Its strength is the sum of what it earns in each field."""
        counted = list(saturations(fields))
        words, pairs = (counts for name, counts, _ in counted if name in _BULK)
        strengths = dict.fromkeys(words.keys() & pairs.keys(), 0.5)
        strength_of = strengths.get
        for name, counts, half in sorted(counted, key=lambda field: field[0] in _BULK):
            if not counts:
                continue
            weight = weights.FIELDS[name] * postings.STRENGTH_UNIT
            earned = {count: weight * count / (count + half) for count in set(counts.values())}
            if name in _BULK:
                for key in strengths.keys() & counts.keys():
                    strengths[key] += earned[counts.pop(key)]
                self._add_lone_terms(counts, earned, document)
            else:
                for key, count in counts.items():
                    strengths[key] = strength_of(key, 0.5) + earned[count]
        append_to = self._append_to
        placement = _placements(fields).get
        for key, strength in strengths.items():
            if strength >= 1:
                capped = int(strength) if strength < 255 else 255
                ending = document + (capped << 8) + placement(key, 0)
                append_to[key >> _KEY_TO_GROUP](key << 32 | ending)

    def _add_lone_terms(
        self, counts: Counter[int], earned: dict[int, float], document: int
    ) -> None:
        """Add the terms of one field alone. They need no sum, so all of one count end alike."""
        endings = {}
        for count, strength in earned.items():
            if 0.5 + strength >= 1:
                endings[count] = document | min(int(0.5 + strength), 255) << 8
        append_to = self._append_to
        for key, count in counts.items():
            if count in endings:
                append_to[key >> _KEY_TO_GROUP]((key << 32) + endings[count])


def build_postings(documents: Iterable[Document]) -> bytes:
    """Return the postings of the documents, built in memory and in one process."""
    entries = Entries(FieldReader())
    for document in documents:
        entries.add(document)
    groups = []
    bucket_sizes = []
    for number, group in enumerate(entries.groups):
        in_order, sizes = sort_group(number, group.tobytes(), len(entries.sizes))
        groups.append(in_order)
        bucket_sizes += sizes
    return postings_header(len(entries.sizes), bucket_sizes) + b"".join(groups) + entries.sizes


def postings_header(documents: int, sizes_of_buckets: Iterable[int]) -> bytes:
    return array("I", [documents, 0, *accumulate(sizes_of_buckets)]).tobytes()


def sort_group(group: int, entries: bytes, documents: int) -> tuple[bytes, list[int]]:
    """Return one group's entries in order, and how many of them each of its buckets has.

    Python sorts floats about three times as fast as large integers. Read as floats, a group's
    entries share their sign, so they sort alike. The lowest and the highest exponent stand for
    special values, and their groups are sorted as integers.
    """
    if group % _FIRST_NEGATIVE in (0, _FIRST_NEGATIVE - 1):
        in_order = array("Q", sorted(array("Q", entries))).tobytes()
    else:
        floats = array("d", entries).tolist()
        floats.sort(reverse=group >= _FIRST_NEGATIVE)
        in_order = array("d", floats).tobytes()
    numbers = memoryview(in_order).cast("Q")
    width = 1 << (64 - postings.bucket_bits(documents))
    bounds = range(group << GROUP_SHIFT, ((group + 1) << GROUP_SHIFT) + 1, width)
    starts = [bisect_left(numbers, bound) for bound in bounds]
    return in_order, [end - start for start, end in pairwise(starts)]


def saturations(fields: dict[str, list[int]]) -> Iterator[tuple[str, Counter[int], float]]:
    """Yield each weight's name, the count of each term, and the count that earns half of it."""
    for field, keys in fields.items():
        length = (len(keys) / _USUAL_WORDS[field] + 0.2) / 1.2
        name_of_pairs = "text pairs" if field == "text" else field
        for name, terms in ((field, keys), (name_of_pairs, map(add, keys, keys[1:]))):
            k1, b = _DAMPING.get(name, _USUAL_DAMPING)
            yield name, Counter(terms), k1 * length**b


def _placements(fields: dict[str, list[int]]) -> dict[int, int]:
    placements: dict[int, int] = {}
    for field in ("name", "description", "keywords"):
        keys = fields[field]
        placements |= dict.fromkeys([*keys, *map(add, keys, keys[1:])], postings.IN_SUMMARY)
    name = set(fields["name"])
    for key in name:
        placements[key] += postings.WHOLE_NAME // len(name)
    return placements
