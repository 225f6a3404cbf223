"""The functions behind `from skill_router import …`."""

import os

from skill_router.base.errors import RouterError
from skill_router.core.skills.library import open_library
from skill_router.core.trace import Route, Trace
from skill_router.core.turn import take_turn
from skill_router.hosts import DEFAULT_HOST
from skill_router.tools.explain.reasoning import Reasoning, Subjects, all_subjects, reason
from skill_router.tools.explain.results import Result, agent_results, delivery_results


def route(
    prompt: str,
    *,
    project: str | os.PathLike[str] | None = None,
    host: str = DEFAULT_HOST,
    starter: bool = False,
) -> Route:
    """Return what the hook would choose for `prompt` in a new conversation."""
    return trace_route(prompt, project=project, host=host, starter=starter).route


def trace_route(
    prompt: str,
    *,
    project: str | os.PathLike[str] | None = None,
    host: str = DEFAULT_HOST,
    starter: bool = False,
) -> Trace:
    """Return the route, with everything that led to it."""
    library = open_library(os.fspath(project or ""), host=host, starter=starter)
    return take_turn(prompt, library).trace


def read_results(trace: Trace, *, transcript: bool = False) -> list[Result]:
    """Return how each skill was delivered; with `transcript`, also what the agent did next."""
    if transcript:
        return delivery_results(trace) + agent_results(trace)
    return delivery_results(trace)


def explain_trace(trace: Trace, *, transcript: bool = False, starter: bool = False) -> Reasoning:
    """Return a model's reasoning on every skill, edge and result, in one call."""
    return _reason(trace, all_subjects(trace, read_results(trace, transcript=transcript)), starter)


def explain_selection(trace: Trace, skill: str, *, starter: bool = False) -> str:
    """Return a model's sentence on why `skill` fits and what it adds."""
    if skill not in all_subjects(trace, []).skills:
        raise RouterError(f"'{skill}' was not chosen in this trace. Name one of its route.")
    return _one_sentence(trace, Subjects(skills=(skill,)), starter)


def explain_edge(trace: Trace, skill: str, needs: str, *, starter: bool = False) -> str:
    """Return a model's sentence on why `needs` comes first and what `skill` takes from it."""
    edges = tuple(edge for edge in trace.edges if (edge.skill, edge.needs) == (skill, needs))
    if not edges:
        raise RouterError(
            f"'{skill}' does not need '{needs}' in this trace. Name one of its edges."
        )
    return _one_sentence(trace, Subjects(edges=edges), starter)


def explain_result(trace: Trace, result: Result, *, starter: bool = False) -> str:
    """Return a model's sentence on one of `read_results(trace)`."""
    return _one_sentence(trace, Subjects(results=(result,)), starter)


def _reason(trace: Trace, subjects: Subjects, starter: bool) -> Reasoning:
    return reason(trace, subjects, open_library(trace.project, host=trace.host, starter=starter))


def _one_sentence(trace: Trace, subjects: Subjects, starter: bool) -> str:
    reasoning = _reason(trace, subjects, starter)
    for part in (reasoning.skills, reasoning.edges, reasoning.results):
        if part:
            return part[0].reason
    raise RouterError(f"{reasoning.model} gave no sentence on it. Try again, or another model.")
