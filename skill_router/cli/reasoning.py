"""What `route --explain` and `explain --reason` share. The facts are shown in any case."""

from __future__ import annotations

import sys
from typing import Any

from skill_router.base.terminal import Styled, counted, one_line, warn
from skill_router.core.skills.library import Library
from skill_router.core.trace import Trace
from skill_router.remote.llm.errors import LlmError
from skill_router.tools.explain.answers import show_reasoning
from skill_router.tools.explain.reasoning import all_subjects, reason
from skill_router.tools.explain.results import Result, delivery_results


def add_reasoning(
    report: dict[str, Any] | None,
    trace: Trace,
    actions: list[Result],
    library: Library,
    prompt: str = "",
) -> int:
    """Into a JSON `report`, or without one to the terminal. Returns the exit status."""
    sys.stdout.flush()
    subjects = all_subjects(trace, delivery_results(trace) + actions)
    try:
        reasoning = reason(trace, subjects, library, prompt)
    except LlmError as error:
        if report is not None:
            report.update(reasoning=None, reasoning_error=str(error))
        warn(Styled("No reasoning: ", "yellow"), str(error))
        return 0 if error.kind == "not_configured" else 1
    if report is None:
        show_reasoning(reasoning)
    else:
        report["reasoning"] = reasoning.as_dict()
    if reasoning.invented:
        invented = counted(reasoning.invented, "item")
        warn(Styled("warning: ", "yellow"), f"dropped {invented} that the model invented.")
    if reasoning.missing:
        missing = one_line("; ".join(reasoning.missing), 600)
        remedy = "Try again, or set SKILL_ROUTER_EXPLAIN_MODEL to a stronger one."
        warn(Styled("warning: ", "yellow"), f"the model left out: {missing}. {remedy}")
    return 1 if reasoning.missing else 0
