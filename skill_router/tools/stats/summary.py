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
from skill_router.hosts.claude.transcript_rows import read_rows
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.muting import bars_on
from skill_router.tools.corrections.teaching import example_from

_MAX_MENDED = 10
_NEAR_S = 3  # how far a transcript's row may lie from the moment at which the hook saw it
_CLARIFICATION = "clarification_llm_"
Event = dict[str, Any]


class Mend(Record):
    skill: str
    prompt: str  # "" if it is not on record
    command: str
    id: str = ""  # of the prompt's trace


class _Load(Record):
    name: str
    by: str
    offered: bool


def summarise(events: Iterable[Event], library: Library, *, with_prompts: bool) -> dict[str, Any]:
    """Return the figures of the router's own work. Only the mends can quote a prompt."""
    by_kind: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_kind[event["event"]].append(event)
    traces = [trace for row in by_kind["route"] if (trace := as_record(Trace, row))]
    prompts = [trace for trace in traces if trace.source == "prompt"]
    calls = [call for trace in traces for call in trace.llm_calls]
    calls += _calls_in(by_kind["shadow"] + by_kind["reasoning"])
    fired = _fired(traces)
    loads = _loads(by_kind["skill_loaded"])
    quotable = prompts if with_prompts else []
    mends = _mends(list(loads["misses"]), by_kind["skill_loaded"], quotable, library)
    return {
        **_of_prompts(prompts),
        "sources": _sources(traces),
        "fired": fired,
        "never_fired": _never_fired(fired, library.catalog),
        "llm": _llm(calls),
        "planner": _planner(prompts, by_kind[PLANNED_EVENT]),
        "shadow": _shadow(by_kind["shadow"]),
        "clarification": {
            kind.removeprefix(_CLARIFICATION): len(rows)
            for kind, rows in by_kind.items()
            if kind.startswith(_CLARIFICATION)
        },
        **loads,
        "mends": [mend.as_dict() for mend in mends],
        "refused": _refusals(by_kind[REFUSAL_EVENT], library),
        "missed_deadlines": _missed_deadlines(by_kind[MISSED_DEADLINE]),
    }


def _of_prompts(traces: list[Trace]) -> dict[str, Any]:
    sizes = [trace.characters for trace in traces if trace.characters]
    times = [trace.milliseconds["total"] for trace in traces if "total" in trace.milliseconds]
    return {
        "prompts": len(traces),
        "since": min((trace.time for trace in traces), default=None),
        "tiers": _counts(map(_deciding_tier, traces)),
        "route_types": _counts(trace.route.route_type for trace in traces),
        "characters": {"total": sum(sizes), "prompts": len(sizes), **_spread(sizes)},
        "latency_ms": _spread(times),
    }


def _sources(traces: list[Trace]) -> dict[str, dict[str, int]]:
    """For prompts, tasks, plans, files and commands: how many were routed, and what they got."""
    sources = {}
    for source, total in _counts(trace.source for trace in traces).items():
        sizes = [trace.characters for trace in traces if trace.source == source]
        sizes = [size for size in sizes if size]
        sources[source] = {"total": total, "answered": len(sizes), "characters": sum(sizes)}
    return sources


def _never_fired(fired: dict[str, dict[str, int]], catalog: Catalog) -> list[str]:
    visible = [skill.name for skill in catalog.skills() if not skill.hidden]
    return [name for name in visible if name not in fired]


def _missed_deadlines(events: list[Event]) -> dict[str, Any]:
    late = [event["late"] for event in events if isinstance(event.get("late"), list)]
    return {
        "total": len(events),
        "kinds": _counts(str(event.get("kind")) for event in events),
        "folders": _counts(str(folder) for folders in late for folder in folders),
    }


def _deciding_tier(trace: Trace) -> str:
    return next((step.tier for step in reversed(trace.steps) if step.decided), "none")


def _fired(traces: list[Trace]) -> dict[str, dict[str, int]]:
    """How often each skill was in a route, by role; the most frequent first."""
    roles: dict[str, Counter[str]] = {}
    for trace in traces:
        for delivery in trace.deliveries:
            if delivery.delivery != "withheld" and delivery.role != "option":
                roles.setdefault(delivery.name, Counter())[delivery.role] += 1
    ranked = sorted(roles, key=lambda name: (-roles[name].total(), name))
    return {name: {"total": roles[name].total(), **roles[name]} for name in ranked}


def _calls_in(events: list[Event]) -> list[LlmCall]:
    lists = (event["llm_calls"] for event in events if isinstance(event.get("llm_calls"), list))
    return [call for rows in lists for row in rows if (call := as_record(LlmCall, row))]


def _llm(calls: list[LlmCall]) -> dict[str, Any]:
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


def _loads(events: list[Event]) -> dict[str, Any]:
    loads = [load for event in events if (load := as_record(_Load, event))]
    missed = [load for load in loads if not load.offered]
    by = Counter((load.name, load.by) for load in missed)
    misses = {
        name: {"total": total, "agent": by[name, "agent"], "user": by[name, "user"]}
        for name, total in _counts(load.name for load in missed).items()
    }
    return {"loads": len(loads), "misses": misses}


def _counts(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(values).most_common())


def _spread(values: Iterable[float]) -> dict[str, float | None]:
    """By nearest rank, so each figure is one that was measured."""
    ordered = sorted(values)
    return {
        f"p{percent}": ordered[math.ceil(len(ordered) * percent / 100) - 1] if ordered else None
        for percent in (50, 95)
    }


def _mends(
    names: list[str], loads: list[Event], traces: list[Trace], library: Library
) -> list[Mend]:
    """Return for each missed skill the latest prompt that should have had it."""
    kept = {trace.id: trace for trace in kept_traces()}
    by_id = {trace.id: kept.get(trace.id, trace) for trace in traces}
    mends = []
    for name in names[:_MAX_MENDED]:
        missed = [row for row in loads if row.get("name") == name and row.get("offered") is False]
        trace = by_id.get(str(missed[-1].get("id")))
        if trace and not _arguments(trace):
            trace = _request_before(trace, list(by_id.values()))
        prompt = _example_of(trace, library) if trace else ""
        mends.append(Mend(name, prompt, _command(name, prompt, library), trace.id if trace else ""))
    return mends


def _refusals(events: list[Event], library: Library) -> dict[str, int]:
    """Return how often the user turned down each skill that is not muted yet."""
    counts = Counter(str(event.get("name")) for event in events)
    return {name: n for name, n in counts.most_common() if library.catalog.is_automatic(name)}


def _command(name: str, prompt: str, library: Library) -> str:
    host, skill = library.host.name, library.catalog.skill(name)
    for bar in bars_on(name, library.catalog, host):
        if bar.command:
            return bar.command
    in_project = skill is not None and skill.origin == "project"
    return command_line("teach", name, prompt or "PROMPT", host=host, in_project=in_project)


def _arguments(trace: Trace) -> str:
    """In "/deploy the brochure", the request is what follows the command."""
    if command := gate.slash_command(trace.prompt):
        return trace.prompt.lstrip().removeprefix(f"/{command}").strip()
    return ""


def _request_before(trace: Trace, traces: list[Trace]) -> Trace | None:
    """A load after "yes", or by a bare slash command, belongs to the request before that."""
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
    """The log holds no prompts, but the host's own transcript may still."""
    nearest, text = float(_NEAR_S), ""
    try:
        for event in read_events(read_rows(trace.transcript_path), 0, is_subagent=False):
            if event.kind == "prompt" and abs(event.time - trace.time) < nearest:
                nearest, text = abs(event.time - trace.time), event.text
            elif event.time > trace.time + _NEAR_S:
                break
    except (OSError, ValueError):
        return ""
    return text
