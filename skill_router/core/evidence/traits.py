"""Look up the traits that the index keeps for each skill."""

from __future__ import annotations

from skill_router.core.evidence.words.postings import Row, trait_key
from skill_router.core.evidence.words.scoring import Shard

Place = tuple[int, int]  # a shard and a document
_FULL = 255


class Traits:
    def __init__(self, shards: list[Shard]) -> None:
        self._shards = shards
        self._rows: dict[tuple[int, int], Row | None] = {}
        self._trait_rows: dict[tuple[str, int], Row | None] = {}

    def strength(self, trait: str, place: Place) -> float:
        shard, document = place
        if (trait, shard) not in self._trait_rows:
            self._trait_rows[trait, shard] = self._row(trait_key(trait), shard)
        row = self._trait_rows[trait, shard]
        return row.entry(document)[0] / _FULL if row else 0.0

    def entry(self, key: int, place: Place) -> tuple[int, int]:
        """A term's strength and placement in the skill; `ranking/postings.py` explains them."""
        row = self._row(key, place[0])
        return row.entry(place[1]) if row else (0, 0)

    def strongest(self, trait: str, most: int) -> list[Place]:
        found = []
        for at, shard in enumerate(self._shards):
            if row := self._row(trait_key(trait), at):
                for strength, document in zip(row.strengths, row.documents, strict=True):
                    if document not in shard.excluded:
                        found.append((-strength, at, document))
        return [(at, document) for _, at, document in sorted(found)[:most]]

    def _row(self, key: int, shard: int) -> Row | None:
        if (key, shard) not in self._rows:
            self._rows[key, shard] = self._shards[shard].postings.row(key)
        return self._rows[key, shard]
