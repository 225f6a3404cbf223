"""The local log, summed up."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from skill_router.base.record import Record
from skill_router.core.local import REFUSAL_EVENT
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library
from skill_router.core.state.history import as_record
from skill_router.core.state.log import MISSED_DEADLINE
from skill_router.core.trace import LlmCall, Trace
from skill_router.tools.stats.misses import mends_for_misses, refusals

_CLARIFICATION = "clarification_llm_"
Event = dict[str, Any]


class _Load(Record):
    name: str
    by: str
    offered: bool


def summarise(events: Iterable[Event], library: Library) -> dict[str, Any]:
    """Return the figures that `stats --json` prints."""
    by_kind: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_kind[event["event"]].append(event)
    traces = [trace for row in by_kind["route"] if (trace := as_record(Trace, row))]
    prompts = [trace for trace in traces if trace.source == "prompt"]
    calls = [call for trace in traces for call in trace.llm_calls]
    calls += _calls_in(by_kind["shadow"] + by_kind["reasoning"])
    fired, loads = _fired(traces), _loads(by_kind["skill_loaded"])
    mends = mends_for_misses(list(loads["misses"]), by_kind["skill_loaded"], prompts, library)
    return {
        **_of_prompts(prompts),
        "sources": _sources(traces),
        "fired": fired,
        "never_fired": _never_fired(fired, library.catalog),
        "llm": _llm(calls),
        "shadow": _shadow(by_kind["shadow"]),
        "clarification": {
            kind.removeprefix(_CLARIFICATION): len(rows)
            for kind, rows in by_kind.items()
            if kind.startswith(_CLARIFICATION)
        },
        **loads,
        "mends": [mend.as_dict() for mend in mends],
        "refused": refusals(by_kind[REFUSAL_EVENT], library),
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
        sizes = [it.characters for it in traces if it.source == source and it.characters]
        sources[source] = {"total": total, "answered": len(sizes), "characters": sum(sizes)}
    return sources


def _never_fired(fired: dict[str, dict[str, int]], catalog: Catalog) -> list[str]:
    return [it.name for it in catalog.skills() if not it.hidden and it.name not in fired]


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
