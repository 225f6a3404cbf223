"""Documents in, the bytes of a shard's postings out.

A strength depends on its own document alone. That is what lets shards be built apart.
"""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import add

from skill_router.ranking import postings, weights
from skill_router.ranking.fields import Document, FieldReader
from skill_router.ranking.traits import traits_of

__all__ = ["Document", "build_postings", "saturations"]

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


def build_postings(documents: Iterable[Document]) -> bytes:
    reader = FieldReader()
    buckets = [array("Q") for _ in range(postings.BUCKETS)]
    append_to = [bucket.append for bucket in buckets]
    sizes = bytearray()
    for number, document in enumerate(documents):
        if number >= postings.MAX_DOCUMENTS:
            raise ValueError(f"a shard holds at most {postings.MAX_DOCUMENTS:,} documents")
        fields = reader.fields(document)
        sizes.append(round(postings.SIZE_UNIT * math.log1p(len(fields["text"]))))
        for entry in _entries(fields, number) + _trait_entries(document, number):
            append_to[entry >> postings.BUCKET_SHIFT](entry)
    header = array("I", [len(sizes), 0, *accumulate(map(len, buckets))])
    for bucket in buckets:
        bucket[:] = array("Q", sorted(bucket))
    return b"".join((header, *buckets, sizes))


def saturations(fields: dict[str, list[int]]) -> Iterator[tuple[str, Counter[int], float]]:
    """For each weight: how often each term occurs, and the count that earns half of the weight."""
    for field, keys in fields.items():
        length = (len(keys) / _USUAL_WORDS[field] + 0.2) / 1.2
        pairs = map(add, keys, keys[1:])
        for name, terms in ((field, keys), ("text pairs" if field == "text" else field, pairs)):
            k1, b = _DAMPING.get(name, _USUAL_DAMPING)
            yield name, Counter(terms), k1 * length**b


def _entries(fields: dict[str, list[int]], document: int) -> list[int]:
    strengths: dict[int, float] = {}
    for name, counts, half in saturations(fields):
        weight = weights.FIELDS[name] * postings.STRENGTH_UNIT
        for key, count in counts.items():
            strengths[key] = strengths.get(key, 0.5) + weight * count / (count + half)
    placement = _placements(fields).get
    return [
        key << 32
        | document << 16
        | (int(strength) if strength < 255 else 255) << 8
        | placement(key, 0)
        for key, strength in strengths.items()
        if strength >= 1
    ]


def _trait_entries(document: Document, number: int) -> list[int]:
    return [
        postings.trait_key(trait) << 32 | number << 16 | round(255 * strength) << 8
        for trait, strength in traits_of(document).items()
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
