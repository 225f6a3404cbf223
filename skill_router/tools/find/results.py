"""What a search gives back."""

from collections.abc import Callable
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.program import typed
from skill_router.base.record import Record


class FoundLink(Record):
    title: str
    url: str
    kind: str  # "skill", "file", or "page" for a page that may lead to one
    confidence: float
    safety: float
    safety_reasons: tuple[str, ...]
    description: str = ""
    checksum: str = ""  # "sha256:HEX", as published; the file is not downloaded to compare
    size: int | None = None
    found_on: str = ""
    source: str = ""  # what `add` takes; "" if it cannot install this
    skill: str = ""

    @property
    def sha256(self) -> str:
        """The digest, if it is one that `add` can verify."""
        algorithm, _, digest = self.checksum.partition(":")
        return digest if algorithm == "sha256" and self.source == self.url else ""

    @property
    def add_command(self) -> str:
        if not self.source:
            return ""
        words = ["skill-router", "add", self.source]
        if self.skill:
            words += ["--skill", self.skill]
        if self.sha256:
            words += ["--sha256", self.sha256]
        return typed(*words)

    def as_dict(self) -> dict[str, Any]:
        return {**super().as_dict(), "add_command": self.add_command}


class ConsultedSource(Record):
    """An address that was consulted, or would have been."""

    kind: str  # "search", "page", "head", "robots", "sitemap", "feed", "index", "checksums"
    url: str
    status: int  # the HTTP status; 0 if there was no answer
    error: str = ""


class DroppedLink(Record):
    url: str
    reason: str


class SearchStep(Record):
    kind: str  # "start", "plan", "search", "fetch", "check", "note"
    message: str


class Findings(Record):
    query: str
    candidates: tuple[FoundLink, ...]
    sources: tuple[ConsultedSource, ...]
    dropped: tuple[DroppedLink, ...]
    errors: tuple[str, ...]
    exhausted: tuple[str, ...]  # the budgets that ran out, by the name of their setting
    model: str  # "" if no model chose the candidates


class SearchFailed(RouterError):
    """Nothing was found and something failed, so there may well be something to find."""

    def __init__(self, findings: Findings) -> None:
        super().__init__("\n".join(findings.errors))
        self.findings = findings


Progress = Callable[[SearchStep], object]
