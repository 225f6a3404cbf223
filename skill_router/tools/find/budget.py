"""What one run may spend."""

from __future__ import annotations

import threading
from collections import Counter

from skill_router.core.settings import Settings
from skill_router.remote.net.addresses import WebError

_NOUNS = {
    "searches": "searches",
    "fetches": "page fetches",
    "gets": "GET requests",
    "heads": "HEAD requests",
    "turns": "model turns",
    "run_bytes": "bytes",
}


class OverBudget(WebError):
    pass


class SearchBudget:
    """Each resource is limited by the setting `find_max_` + its name."""

    def __init__(self, settings: Settings) -> None:
        self.limits: dict[str, int] = {
            name: getattr(settings, f"find_max_{name}") for name in _NOUNS
        }
        self.exhausted: set[str] = set()
        self._spent: Counter[str] = Counter()
        self._lock = threading.Lock()

    def left(self, resource: str) -> int:
        return self.limits[resource] - self._spent[resource]

    def require(self, resource: str) -> None:
        if self.left(resource) <= 0:
            self.exhausted.add(f"find_max_{resource}")
            raise OverBudget(f"the budget of {self.limits[resource]:,} {_NOUNS[resource]} is spent")

    def spend(self, *resources: str) -> None:
        """One of each, or none of any."""
        with self._lock:
            for resource in resources:
                self.require(resource)
            self._spent.update(resources)

    def take_bytes(self, wanted: int) -> int:
        """How many of them may be kept."""
        with self._lock:
            granted = min(wanted, self.left("run_bytes"))
            self._spent["run_bytes"] += granted
        if granted < wanted:
            self.exhausted.add("find_max_run_bytes")
        return granted
