"""What registering or unregistering did to a file, and how the user is told."""

from __future__ import annotations

from skill_router.base.record import Record


class Outcome(Record):
    changed: bool
    backup: str = ""
    deleted: bool = False
    kept_for_git: bool = False  # it would have been deleted, but is tracked


def removal_report(path: str, outcome: Outcome) -> str:
    if not outcome.changed:
        return f"Nothing to remove in {path}"
    report = f"Removed the hooks from {path}"
    if outcome.deleted:
        report += ", and deleted that file: setup had made it, and it held nothing else"
    if outcome.kept_for_git:
        report += ". It holds nothing else, but was kept because git tracks it"
    return f"{report}\nBackup: {outcome.backup}" if outcome.backup else report
