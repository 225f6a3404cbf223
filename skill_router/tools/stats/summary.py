"""The local log, summed up, with the command that mends each miss."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.base.terminal import shorten
from skill_router.core.local import REFUSAL_EVENT
from skill_router.core.planner.routing import PLANNED_EVENT
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library
from skill_router.core.state.history import as_record, kept_traces, kind_of
from skill_router.core.state.log import MISSED_DEADLINE
from skill_router.core.text import gate
from skill_router.core.trace import LlmCall, Trace
from skill_router.core.turn import TRACED_PROMPT_CHARACTERS
from skill_router.hosts import claude
from skill_router.hosts.claude.transcript_events import read_events
from skill_router.hosts.claude.transcript_files import read_rows
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.muting import obstacles_to
from skill_router.tools.corrections.teaching import example_from

_MAX_MENDED = 10
_NEAR_S = 3  # how far a transcript's row may lie from the moment at which the hook saw it
_CLARIFICATION = "clarification_llm_"
Event = dict[str, Any]


class _Load(Record):
    name: str
    by: str
    offered: bool
    id: str = ""  # of the trace of the prompt before it


def summarise(
    events: list[Event], traces: list[Trace], library: Library, *, with_prompts: bool
) -> dict[str, Any]:
    """Return the figures of the router's own work. Only the mends can quote a prompt."""
    by_kind: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_kind[event["event"]].append(event)
    prompts = [trace for trace in traces if trace.source == "prompt"]
    sizes = [trace.characters for trace in prompts if trace.characters]
    times = [trace.milliseconds["total"] for trace in prompts if "total" in trace.milliseconds]
    clarification = {}
    for kind, rows in by_kind.items():
        if kind.startswith(_CLARIFICATION):
            clarification[kind.removeprefix(_CLARIFICATION)] = len(rows)
    shadows = by_kind["shadow"]
    verdicts = [event["agreed"] for event in shadows if isinstance(event.get("agreed"), bool)]
    quotable = prompts if with_prompts else []
    return {
        "prompts": len(prompts),
        "since": min((trace.time for trace in prompts), default=None),
        "tiers": _counts(map(_deciding_tier, prompts)),
        "route_types": _counts(trace.route.route_type for trace in prompts),
        "characters": {"total": sum(sizes), "prompts": len(sizes), **_spread(sizes)},
        "latency_ms": _spread(times),
        "sources": _sources(traces),
        **_fired(traces, library.catalog),
        "llm": _llm(traces, shadows + by_kind["reasoning"]),
        "planner": _planner(prompts, by_kind[PLANNED_EVENT]),
        "shadow": {"runs": len(shadows), "compared": len(verdicts), "agreed": sum(verdicts)},
        "clarification": clarification,
        **_loads(by_kind["skill_loaded"], quotable, library),
        "refused": _refusals(by_kind[REFUSAL_EVENT], library),
        "missed_deadlines": _missed_deadlines(by_kind[MISSED_DEADLINE]),
    }


def _sources(traces: list[Trace]) -> dict[str, dict[str, int]]:
    """Return how many prompts, tasks, plans, files and commands were routed, and what they got."""
    sources = {}
    for source, total in _counts(trace.source for trace in traces).items():
        sizes = [trace.characters for trace in traces if trace.source == source]
        answered = total - sizes.count(0)
        sources[source] = {"total": total, "answered": answered, "characters": sum(sizes)}
    return sources


def _missed_deadlines(events: list[Event]) -> dict[str, Any]:
    folders = []
    for event in events:
        if isinstance(event.get("late"), list):
            folders += event["late"]
    kinds = [event.get("kind") for event in events]
    return {"total": len(events), "kinds": _counts(kinds), "folders": _counts(folders)}


def _deciding_tier(trace: Trace) -> str:
    tiers = [step.tier for step in trace.steps if step.decided]
    return tiers[-1] if tiers else "none"


def _fired(traces: list[Trace], catalog: Catalog) -> dict[str, Any]:
    """Return how often each skill was in a route, by role, and the skills that never were."""
    roles: dict[str, Counter[str]] = {}
    for trace in traces:
        for delivery in trace.deliveries:
            if delivery.delivery != "withheld" and delivery.role != "option":
                roles.setdefault(delivery.name, Counter())[delivery.role] += 1
    fired = {}
    for name in sorted(roles, key=lambda name: (-roles[name].total(), name)):
        fired[name] = {"total": roles[name].total(), **roles[name]}
    visible = [skill.name for skill in catalog.skills() if not skill.hidden]
    return {"fired": fired, "never_fired": [name for name in visible if name not in roles]}


def _llm(traces: list[Trace], other_events: list[Event]) -> dict[str, Any]:
    calls = _calls_in(traces)
    for event in other_events:
        if isinstance(event.get("llm_calls"), list):
            stored = [as_record(LlmCall, row) for row in event["llm_calls"]]
            calls += filter(None, stored)
    errors = [call.error for call in calls if call.error]
    return {
        "calls": len(calls),
        "purposes": _counts(call.purpose for call in calls),
        **_tokens(calls),
        "failures": len(errors),
        "errors": _counts(errors),
    }


def _calls_in(traces: list[Trace]) -> list[LlmCall]:
    return list(chain.from_iterable(trace.llm_calls for trace in traces))


def _tokens(calls: list[LlmCall]) -> dict[str, int]:
    return {
        "input_tokens": sum(call.input_tokens for call in calls),
        "output_tokens": sum(call.output_tokens for call in calls),
    }


def _planner(prompts: list[Trace], plans: list[Event]) -> dict[str, Any]:
    """Return what waiting for the planner cost, and how its valid plans changed the result."""
    calls = [call for call in _calls_in(prompts) if call.purpose == "planner"]
    changes = []
    for plan in plans:
        if plan.get("agreed") is False:
            if not plan.get("planned"):
                changes.append("struck")
            else:
                changes.append("replaced" if plan.get("local") else "added")
    return {
        "waited": len(calls),
        "wait_ms": _spread([call.milliseconds for call in calls]),
        **_tokens(calls),
        "changed": len(changes),
        "changes": _counts(changes),
    }


def _counts(values: Iterable[object]) -> dict[str, int]:
    """Count the values as text, the commonest first."""
    return dict(Counter(map(str, values)).most_common())


def _spread(values: Iterable[float]) -> dict[str, float | None]:
    """Return the median and the 95th percentile by nearest rank, so each was really measured."""
    ordered = sorted(values)
    if not ordered:
        return {"p50": None, "p95": None}
    return {f"p{rank}": ordered[math.ceil(len(ordered) * rank / 100) - 1] for rank in (50, 95)}


def _refusals(events: list[Event], library: Library) -> dict[str, int]:
    """Return how often the user turned down each skill that is not muted yet."""
    counts = _counts(event.get("name") for event in events)
    return {name: count for name, count in counts.items() if library.catalog.is_automatic(name)}


def _loads(events: list[Event], quotable: list[Trace], library: Library) -> dict[str, Any]:
    """Count the loads and those that were not offered, and say how to mend the commonest."""
    loads = list(filter(None, [as_record(_Load, event) for event in events]))
    missed = [load for load in loads if not load.offered]
    by = Counter((load.name, load.by) for load in missed)
    misses = {}
    for name, total in _counts(load.name for load in missed).items():
        misses[name] = {"total": total, "agent": by[name, "agent"], "user": by[name, "user"]}
    kept = {trace.id: trace for trace in kept_traces()}  # these still have their text
    traces = {trace.id: kept.get(trace.id, trace) for trace in quotable}
    latest = {load.name: load.id for load in missed}
    mends = []
    for name in list(misses)[:_MAX_MENDED]:
        mends.append(_mend(name, _request_at(latest[name], traces), library))
    return {"loads": len(loads), "misses": misses, "mends": mends}


def _request_at(trace_id: str, traces: dict[str, Trace]) -> Trace | None:
    """Return that prompt or, if it is a "yes" or a bare slash command, the request before it."""
    trace = traces.get(trace_id)
    if trace is None or _arguments(trace):
        return trace
    in_order = list(traces.values())
    for earlier in reversed(in_order[: in_order.index(trace) + 1]):
        if earlier.session == trace.session and not kind_of(earlier):
            return earlier
    return None


def _mend(name: str, trace: Trace | None, library: Library) -> dict[str, str]:
    """Return the prompt that should have had a skill, if on record, and the command to mend it."""
    prompt = ""
    if trace:
        text = _arguments(trace) or trace.prompt
        if not text and library.settings.trace_prompts and trace.host == claude.HOST.name:
            text = _from_transcript(trace)
        with suppress(RouterError):
            prompt = shorten(example_from(text), TRACED_PROMPT_CHARACTERS)
    host = library.host.name
    skill = library.catalog.skill(name)
    in_project = skill is not None and skill.origin == "project"
    command = command_line("teach", name, prompt or "PROMPT", host=host, in_project=in_project)
    for obstacle in obstacles_to(name, library.catalog, host):
        if obstacle.command:
            command = obstacle.command
            break
    return {"skill": name, "prompt": prompt, "command": command, "id": trace.id if trace else ""}


def _arguments(trace: Trace) -> str:
    """Return what follows a slash command, as in "/deploy the brochure"."""
    return gate.slash_arguments(trace.prompt) if gate.slash_command(trace.prompt) else ""


def _from_transcript(trace: Trace) -> str:
    """Return the prompt's text from the host's own transcript, since the log holds none."""
    nearest: float = _NEAR_S
    text = ""
    try:
        for event in read_events(read_rows(trace.transcript_path), 0, is_subagent=False):
            if event.kind == "prompt" and abs(event.time - trace.time) < nearest:
                nearest = abs(event.time - trace.time)
                text = event.text
            elif event.time > trace.time + _NEAR_S:
                break
    except (OSError, ValueError):
        return ""
    return text
