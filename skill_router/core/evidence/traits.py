"""Look up the traits that the index keeps for each skill."""

from __future__ import annotations

from skill_router.core.evidence.words.postings import SIZE_UNIT, Row, trait_key
from skill_router.core.evidence.words.ranker import Place, Shard

_FULL = 255


class Traits:
    def __init__(self, shards: list[Shard]) -> None:
        self._shards = shards
        self._rows: dict[tuple[int, int], Row | None] = {}
        self._trait_rows: list[dict[str, Row | None]] = [{} for _ in shards]

    def strength(self, trait: str, place: Place) -> float:
        shard, document = place
        rows = self._trait_rows[shard]
        if trait not in rows:
            rows[trait] = self._shards[shard].postings.row(trait_key(trait))
        row = rows[trait]
        return row.entry(document)[0] / _FULL if row else 0.0

    def placement(self, key: int, place: Place) -> int:
        """Return where the skill has a term: `words/postings.py` explains the number."""
        shard, document = place
        if (key, shard) not in self._rows:
            self._rows[key, shard] = self._shards[shard].postings.row(key)
        row = self._rows[key, shard]
        return row.entry(document)[1] if row else 0

    def size(self, place: Place) -> float:
        """Return the logarithm of the skill's number of words."""
        return self._shards[place[0]].postings.sizes[place[1]] / SIZE_UNIT

    def strongest(self, trait: str, most: int) -> list[Place]:
        found = []
        for at, shard in enumerate(self._shards):
            if row := shard.postings.row(trait_key(trait)):
                for strength, document in zip(row.strengths, row.documents, strict=True):
                    if document not in shard.excluded:
                        found.append((-strength, at, document))
        return [(at, document) for _, at, document in sorted(found)[:most]]
