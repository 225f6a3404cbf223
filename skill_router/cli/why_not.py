"""What `route --why-not` and `explain --why-not` share."""

from __future__ import annotations

from typing import Any

from skill_router.tools.explain.answers import show_why_not
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.explain.why_not import why_not


def add_why_not(report: dict[str, Any] | None, name: str, case: RoutedPrompt) -> int:
    """Put the answer into a JSON `report`, or without one show it. Return the exit status."""
    answer = why_not(name, case)
    if report is None:
        show_why_not(answer)
    else:
        report["why_not"] = answer.as_dict()
    return 1 if answer.outcome == "not_installed" else 0
