"""The local log, summed up, with the command that mends each miss."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.base.terminal import shorten
from skill_router.core.local import REFUSAL_EVENT
from skill_router.core.router import PLANNED_EVENT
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
from skill_router.tools.corrections.muting import bars_on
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
    return {
        "prompts": len(prompts),
        "since": min((trace.time for trace in prompts), default=None),
        "tiers": _counts(map(_deciding_tier, prompts)),
        "route_types": _counts(trace.route.route_type for trace in prompts),
        "characters": {"total": sum(sizes), "prompts": len(sizes), **_spread(sizes)},
        "latency_ms": _spread(times),
        "sources": _sources(traces),
        **_fired(traces, library.catalog),
        "llm": _llm(traces, by_kind["shadow"] + by_kind["reasoning"]),
        "planner": _planner(prompts, by_kind[PLANNED_EVENT]),
        "shadow": _shadow(by_kind["shadow"]),
        "clarification": {
            kind.removeprefix(_CLARIFICATION): len(rows)
            for kind, rows in by_kind.items()
            if kind.startswith(_CLARIFICATION)
        },
        **_loads(by_kind["skill_loaded"], prompts if with_prompts else [], library),
        "refused": _refusals(by_kind[REFUSAL_EVENT], library),
        "missed_deadlines": _missed_deadlines(by_kind[MISSED_DEADLINE]),
    }


def _sources(traces: list[Trace]) -> dict[str, dict[str, int]]:
    """Return how many prompts, tasks, plans, files and commands were routed, and what they got."""
    sources = {}
    for source, total in _counts(trace.source for trace in traces).items():
        sizes = [trace.characters for trace in traces if trace.source == source]
        sizes = [size for size in sizes if size]
        sources[source] = {"total": total, "answered": len(sizes), "characters": sum(sizes)}
    return sources


def _missed_deadlines(events: list[Event]) -> dict[str, Any]:
    late = [event["late"] for event in events if isinstance(event.get("late"), list)]
    return {
        "total": len(events),
        "kinds": _counts(str(event.get("kind")) for event in events),
        "folders": _counts(str(folder) for folders in late for folder in folders),
    }


def _deciding_tier(trace: Trace) -> str:
    return next((step.tier for step in reversed(trace.steps) if step.decided), "none")


def _fired(traces: list[Trace], catalog: Catalog) -> dict[str, Any]:
    """Return how often each skill was in a route, by role, and the skills that never were."""
    roles: dict[str, Counter[str]] = {}
    for trace in traces:
        for delivery in trace.deliveries:
            if delivery.delivery != "withheld" and delivery.role != "option":
                roles.setdefault(delivery.name, Counter())[delivery.role] += 1
    ranked = sorted(roles, key=lambda name: (-roles[name].total(), name))
    visible = [skill.name for skill in catalog.skills() if not skill.hidden]
    return {
        "fired": {name: {"total": roles[name].total(), **roles[name]} for name in ranked},
        "never_fired": [name for name in visible if name not in roles],
    }


def _llm(traces: list[Trace], other_events: list[Event]) -> dict[str, Any]:
    calls = [call for trace in traces for call in trace.llm_calls]
    for event in other_events:
        if isinstance(event.get("llm_calls"), list):
            calls += [call for row in event["llm_calls"] if (call := as_record(LlmCall, row))]
    return {
        "calls": len(calls),
        "purposes": _counts(call.purpose for call in calls),
        "input_tokens": sum(call.input_tokens for call in calls),
        "output_tokens": sum(call.output_tokens for call in calls),
        "failures": len([call for call in calls if call.error]),
        "errors": _counts(call.error for call in calls if call.error),
    }


def _planner(prompts: list[Trace], plans: list[Event]) -> dict[str, Any]:
    """Return what waiting for the planner cost, and how its valid plans changed the result."""
    calls = [call for trace in prompts for call in trace.llm_calls if call.purpose == "planner"]
    changes = []
    for plan in plans:
        if plan.get("agreed") is False:
            if not plan.get("planned"):
                changes.append("struck")
            else:
                changes.append("replaced" if plan.get("local") else "added")
    return {
        "waited": len(calls),
        "wait_ms": _spread(call.milliseconds for call in calls),
        "input_tokens": sum(call.input_tokens for call in calls),
        "output_tokens": sum(call.output_tokens for call in calls),
        "changed": len(changes),
        "changes": _counts(changes),
    }


def _shadow(events: list[Event]) -> dict[str, int]:
    verdicts = [event["agreed"] for event in events if isinstance(event.get("agreed"), bool)]
    return {"runs": len(events), "compared": len(verdicts), "agreed": verdicts.count(True)}


def _counts(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(values).most_common())


def _spread(values: Iterable[float]) -> dict[str, float | None]:
    """Return the median and the 95th percentile by nearest rank, so each was really measured."""
    ordered = sorted(values)
    return {
        f"p{percent}": ordered[math.ceil(len(ordered) * percent / 100) - 1] if ordered else None
        for percent in (50, 95)
    }


def _loads(events: list[Event], quotable: list[Trace], library: Library) -> dict[str, Any]:
    """Count the loads and those that were not offered, and say how to mend the commonest."""
    loads = [load for event in events if (load := as_record(_Load, event))]
    missed = [load for load in loads if not load.offered]
    by = Counter((load.name, load.by) for load in missed)
    misses = {
        name: {"total": total, "agent": by[name, "agent"], "user": by[name, "user"]}
        for name, total in _counts(load.name for load in missed).items()
    }
    kept = {trace.id: trace for trace in kept_traces()}
    traces = {trace.id: kept.get(trace.id, trace) for trace in quotable}
    latest = {load.name: load.id for load in missed}
    mends = [_mend(name, latest[name], traces, library) for name in list(misses)[:_MAX_MENDED]]
    return {"loads": len(loads), "misses": misses, "mends": mends}


def _mend(name: str, trace_id: str, traces: dict[str, Trace], library: Library) -> dict[str, str]:
    """Return the prompt that should have had a skill, if on record, and the command to mend it."""
    trace = traces.get(trace_id)
    if trace and not _arguments(trace):
        trace = _request_before(trace, list(traces.values()))
    prompt = _example_of(trace, library) if trace else ""
    command = _command(name, prompt, library)
    return {"skill": name, "prompt": prompt, "command": command, "id": trace.id if trace else ""}


def _refusals(events: list[Event], library: Library) -> dict[str, int]:
    """Return how often the user turned down each skill that is not muted yet."""
    counts = Counter(str(event.get("name")) for event in events)
    return {name: n for name, n in counts.most_common() if library.catalog.is_automatic(name)}


def _command(name: str, prompt: str, library: Library) -> str:
    host = library.host.name
    skill = library.catalog.skill(name)
    for bar in bars_on(name, library.catalog, host):
        if bar.command:
            return bar.command
    in_project = skill is not None and skill.origin == "project"
    return command_line("teach", name, prompt or "PROMPT", host=host, in_project=in_project)


def _arguments(trace: Trace) -> str:
    """Return what follows a slash command, as in "/deploy the brochure"."""
    if command := gate.slash_command(trace.prompt):
        return trace.prompt.lstrip().removeprefix(f"/{command}").strip()
    return ""


def _request_before(trace: Trace, traces: list[Trace]) -> Trace | None:
    """Return that prompt or, if it is a "yes" or a bare slash command, the request before it."""
    for earlier in reversed(traces[: traces.index(trace) + 1]):
        if earlier.session == trace.session and not kind_of(earlier):
            return earlier
    return None


def _example_of(trace: Trace, library: Library) -> str:
    text = _arguments(trace) or trace.prompt
    if not text and library.settings.trace_prompts and trace.host == claude.HOST.name:
        text = _from_transcript(trace)
    try:
        return shorten(example_from(text), TRACED_PROMPT_CHARACTERS)
    except RouterError:
        return ""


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
