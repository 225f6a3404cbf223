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

__all__ = ["Document", "build_postings", "saturations"]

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
        for entry in _trait_entries(document, fields, number):
            self._append_to[entry >> GROUP_SHIFT](entry)

    def directory(self) -> array[int]:
        """Where each group starts, and where the last one ends."""
        return array("I", [0, *accumulate(map(len, self.groups))])

    def _add_terms(self, fields: dict[str, list[int]], document: int) -> None:
        """A term's strength is the sum of what it earns in each field."""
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
        append_to, placement = self._append_to, _placements(fields).get
        for key, strength in strengths.items():
            if strength >= 1:
                capped = int(strength) if strength < 255 else 255
                append_to[key >> _KEY_TO_GROUP](
                    key << 32 | (document + (capped << 8) + placement(key, 0))
                )

    def _add_lone_terms(
        self, counts: Counter[int], earned: dict[int, float], document: int
    ) -> None:
        """Terms of one field alone need no sum, so all that have one count end alike."""
        endings = {
            count: document | min(int(0.5 + strength), 255) << 8
            for count, strength in earned.items()
            if 0.5 + strength >= 1
        }
        append_to = self._append_to
        for key, count in counts.items():
            if count in endings:
                append_to[key >> _KEY_TO_GROUP]((key << 32) + endings[count])


def build_postings(documents: Iterable[Document]) -> bytes:
    entries = Entries(FieldReader())
    for document in documents:
        entries.add(document)
    groups = [sorted_group(at, group.tobytes()) for at, group in enumerate(entries.groups)]
    count = len(entries.sizes)
    sizes = [size for at, group in enumerate(groups) for size in bucket_sizes(at, group, count)]
    return b"".join((postings_header(count, sizes), *groups, entries.sizes))


def postings_header(documents: int, sizes_of_buckets: Iterable[int]) -> bytes:
    return array("I", [documents, 0, *accumulate(sizes_of_buckets)]).tobytes()


def sorted_group(group: int, entries: bytes) -> bytes:
    """The entries of one group, in order.

    Python sorts floats about three times as fast as large integers. Read as floats, a group's
    entries share their sign, so they sort alike. The lowest and the highest exponent stand for
    special values, and their groups are sorted as integers.
    """
    if group % _FIRST_NEGATIVE in (0, _FIRST_NEGATIVE - 1):
        return array("Q", sorted(array("Q", entries))).tobytes()
    numbers = array("d", entries).tolist()
    numbers.sort(reverse=group >= _FIRST_NEGATIVE)
    return array("d", numbers).tobytes()


def bucket_sizes(group: int, sorted_entries: bytes, documents: int) -> list[int]:
    """How many entries each of the group's buckets has."""
    entries = memoryview(sorted_entries).cast("Q")
    width = 1 << (64 - postings.bucket_bits(documents))
    bounds = range(group << GROUP_SHIFT, ((group + 1) << GROUP_SHIFT) + 1, width)
    starts = [bisect_left(entries, bound) for bound in bounds]
    return [end - start for start, end in pairwise(starts)]


def saturations(fields: dict[str, list[int]]) -> Iterator[tuple[str, Counter[int], float]]:
    """For each weight: how often each term occurs, and the count that earns half of the weight."""
    for field, keys in fields.items():
        length = (len(keys) / _USUAL_WORDS[field] + 0.2) / 1.2
        pairs = map(add, keys, keys[1:])
        for name, terms in ((field, keys), ("text pairs" if field == "text" else field, pairs)):
            k1, b = _DAMPING.get(name, _USUAL_DAMPING)
            yield name, Counter(terms), k1 * length**b


def _trait_entries(document: Document, fields: dict[str, list[int]], number: int) -> list[int]:
    return [
        postings.trait_key(trait) << 32 | number << 16 | round(255 * strength) << 8
        for trait, strength in traits_of(document, fields).items()
    ]


def _placements(fields: dict[str, list[int]]) -> dict[int, int]:
    placements: dict[int, int] = {}
    for field in ("name", "description", "keywords"):
        keys = fields[field]
        placements |= dict.fromkeys([*keys, *map(add, keys, keys[1:])], postings.IN_SUMMARY)
    name = set(fields["name"])
    for key in name:
        placements[key] += postings.WHOLE_NAME // len(name)
    return placements
