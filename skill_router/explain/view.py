"""A trace, laid out for the terminal."""

from __future__ import annotations

import time

from skill_router.base.terminal import Styled, bar, one_line, say
from skill_router.trace import Delivery, Trace

_MAX_TREE_DEPTH = 12
_MAX_WORDS = 6
_EVIDENCE_INDENT = 20


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def headline(trace: Trace) -> str:
    route = trace.route
    return f"{route.route_type}: {route.matched}" if route.matched else route.route_type


def show_heading(trace: Trace) -> None:
    """Which past prompt this is."""
    where = f"{trace.id}, {local_time(trace.time)}, {trace.host} in {trace.project}"
    say(Styled("Trace  ", "bold"), one_line(where))
    absent = "not kept, nor its words: only the last few are, while trace_prompts is on"
    say(Styled("Prompt ", "bold"), one_line(trace.prompt) or Styled(absent, "dim"))


def show_trace(trace: Trace) -> None:
    say(Styled("Route  ", "bold"), Styled(one_line(headline(trace)), "cyan"))
    _show_steps(trace)
    _show_candidates(trace)
    _show_deliveries(trace)


def show_details(trace: Trace) -> None:
    """Where each edge was declared, and what the route cost."""
    if trace.edges:
        say("\n", Styled("Dependencies", "bold"))
    for edge in trace.edges:
        place = Styled(one_line(f"{edge.path}:{edge.line}"), "dim")
        say("  ", one_line(f"{edge.skill} needs {edge.needs}"), "  ", place)
    say()
    for call in trace.llm_calls:
        outcome = call.error or f"{call.input_tokens:,} tokens in, {call.output_tokens:,} out"
        summary = f"{call.purpose}, {call.model}, {call.milliseconds:,.0f} ms: {outcome}"
        say(Styled("LLM    ", "bold"), one_line(summary))
    if trace.characters:
        say(Styled("Size   ", "bold"), f"{trace.characters:,} characters")
    stages = dict(trace.milliseconds)
    total = stages.pop("total", 0)
    listed = one_line(", ".join(f"{stage} {spent:,.1f}" for stage, spent in stages.items()))
    say(Styled("Time   ", "bold"), f"{total:,.1f} ms  ", Styled(listed, "dim"))


def _show_steps(trace: Trace) -> None:
    for step in trace.steps:
        mark = Styled("✓", "green") if step.decided else Styled("·", "dim")
        words = f"  [{_words(step.words)}]" if step.words else ""
        say("  ", mark, f" {one_line(step.tier):9}{one_line(step.detail)}", Styled(words, "dim"))


def _show_candidates(trace: Trace) -> None:
    candidates = trace.route.candidates
    if not candidates:
        return
    say("\n", Styled("Candidates", "bold"), ", each with the chance that it fits")
    labels = [one_line(c.name) + (" (task)" if c.kind == "task" else "") for c in candidates]
    width = max(map(len, labels))
    for label, candidate in zip(labels, candidates, strict=True):
        score = f"  {candidate.score:.2f} {bar(candidate.score, 10)} {label:{width}}  "
        say(score, Styled(_words(candidate.words), "dim"))
        for line in candidate.evidence:
            say(" " * _EVIDENCE_INDENT, Styled(one_line(line), "dim"))


def _show_deliveries(trace: Trace) -> None:
    route = trace.route
    deliveries = {delivery.name: delivery for delivery in trace.deliveries}
    if route.execution_order:
        say("\n", Styled("Order  ", "bold"), one_line(" -> ".join(route.execution_order)))
        shown: set[str] = set()
        _show_tree(list(route.skills), "  ", trace, deliveries, shown)
    others = [item for name, item in deliveries.items() if name not in route.execution_order]
    if others:
        say("\n", Styled("Also" if route.execution_order else "Offered", "bold"))
    for delivery in others:
        say("  ", one_line(delivery.name), "  ", _outcome(delivery))
    if not trace.characters:
        say("\nThe agent gets nothing.")


def _show_tree(
    names: list[str], indent: str, trace: Trace, deliveries: dict[str, Delivery], shown: set[str]
) -> None:
    """Each skill above what it needs."""
    for position, name in enumerate(names, 1):
        branch, trunk = ("└─ ", "   ") if position == len(names) else ("├─ ", "│  ")
        if name in shown or name not in deliveries:
            say(indent, branch, Styled(f"{one_line(name)}  (above)", "dim"))
            continue
        shown.add(name)
        say(indent, branch, one_line(name), "  ", _outcome(deliveries[name]))
        if len(indent) < _MAX_TREE_DEPTH * len(trunk):
            needed = [edge.needs for edge in trace.edges if edge.skill == name]
            _show_tree(needed, indent + trunk, trace, deliveries, shown)


def _outcome(delivery: Delivery) -> Styled:
    detail = delivery.reason or f"{delivery.characters:,} characters"
    style = {"inline": "green", "withheld": "yellow"}.get(delivery.delivery, "dim")
    return Styled(one_line(f"{delivery.role}, {delivery.delivery}: {detail}"), style)


def _words(words: tuple[str, ...]) -> str:
    return one_line(", ".join(words[:_MAX_WORDS]))
