"""Tier 3 with a model. It only plans: no word of its reply reaches the agent."""

import json
from typing import Any

from skill_router.base.record import Record
from skill_router.core.decision import MAX_OPTIONS, Decision, Request
from skill_router.core.local import LocalResult
from skill_router.core.planner.asking import ask_model
from skill_router.core.planner.question import SYSTEM, question_for
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.model import Choice
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.jsontext import confidence_of, extract_json
from skill_router.remote.llm.messages import object_schema

_PICKED = "a model picked it for this request"
_ONLY_SUGGESTED_BELOW = 0.4

# One schema for every prompt: providers compile each new one, and the user would wait for that.
_PROPERTIES = {
    "decision": {"type": "string", "enum": ["select", "ask", "none"]},
    "type": {"type": "string", "enum": ["task", "skill"]},
    "name": {"type": "string"},
    "options": {"type": "array", "items": {"type": "string"}},
    "confidence": {"type": "number"},
    "reason": {"type": "string"},
}
SCHEMA = object_schema(_PROPERTIES)


class PlannerAnswer(Record):
    decision: Decision | None  # None when there is no valid plan
    detail: str
    is_nonsense: bool = False  # an invented name, or prose that the fallback task stands in for


def plan(request: Request, local: LocalResult) -> PlannerAnswer:
    """Ask the planner, and note its answer as a step of the trace."""
    choices, question = question_for(request, local)
    if not choices:
        detail = "not asked: there is nothing to choose from"
        request.recorder.step("planner", False, detail)
        return PlannerAnswer(None, detail)
    try:
        text = ask_model("planner", SYSTEM, question, SCHEMA, request)
        answer = read_plan(text, choices, _fallback(request.catalog, local))
    except LlmError as error:
        answer = PlannerAnswer(None, f"no plan ({error.kind.replace('_', ' ')})")
    detail = f"{answer.detail}; shortlist of {len(choices)}"
    request.recorder.step("planner", answer.decision is not None, detail)
    return answer


def read_plan(text: str, choices: list[Choice], fallback: Choice | None) -> PlannerAnswer:
    reply = extract_json(text)
    if reply is None and fallback and not _is_json(text):
        detail = f"not JSON; the fallback is {fallback.name}"
        decision = Decision("discovery", (fallback,))
        return PlannerAnswer(decision, detail, is_nonsense=True)
    if not isinstance(reply, dict):
        return PlannerAnswer(None, "the reply is not a JSON object")
    verdict = reply.get("decision", "select" if "name" in reply else None)
    if verdict == "none":
        return PlannerAnswer(Decision(), "nothing fits")
    if verdict == "select" and isinstance(reply.get("name"), str):
        return _selection(reply, choices)
    if verdict == "ask" and isinstance(reply.get("options"), list):
        return _options(reply["options"], choices)
    return PlannerAnswer(None, "the reply is not a plan")


def _selection(reply: dict[str, Any], choices: list[Choice]) -> PlannerAnswer:
    choice = _find(reply, choices)
    if choice is None:
        return PlannerAnswer(None, "chose a name that is not on the shortlist", is_nonsense=True)
    # The model's own reason is not passed on: a skill's description could dictate it.
    decision = Decision("discovery", reasons={choice.name: _PICKED})
    if confidence_of(reply, 1) < _ONLY_SUGGESTED_BELOW:
        return PlannerAnswer(decision.replace(suggested=(choice,)), f"unsure of {choice.name}")
    detail = f"chose the {choice.kind} {choice.name}"
    return PlannerAnswer(decision.replace(chosen=(choice,)), detail)


def _options(named: list[Any], choices: list[Choice]) -> PlannerAnswer:
    found = (_find(option, choices) for option in named[:50])
    options = tuple(dict.fromkeys(filter(None, found)))[:MAX_OPTIONS]
    if len(options) > 1:
        return PlannerAnswer(Decision("ask", options=options), "only the user can choose")
    if options:
        decision = Decision("discovery", suggested=options, reasons={options[0].name: _PICKED})
        return PlannerAnswer(decision, "offered one valid option")
    return PlannerAnswer(None, "offered no name that is on the shortlist", is_nonsense=True)


def _find(wanted: Any, choices: list[Choice]) -> Choice | None:
    """Return the choice of that name; if a task and a skill share it, that of the given type."""
    fields = wanted if isinstance(wanted, dict) else {"name": wanted}
    if not isinstance(fields.get("name"), str):
        return None
    named = [choice for choice in choices if choice.name == fields["name"].strip()]
    return min(named, key=lambda choice: choice.kind != fields.get("type"), default=None)


def _fallback(catalog: Catalog, local: LocalResult) -> Choice | None:
    name = catalog.manifest.fallback_task[0] if catalog.manifest.fallback_task else ""
    if name == "first" and name not in catalog.tasks:
        name = next(iter(catalog.tasks), "")
    task = Choice(name, "task")
    return task if task not in local.barred and is_available(task, catalog) else None


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
