"""A trace, laid out for the terminal."""

import time
from collections.abc import Sequence

from skill_router.base.terminal import one_line
from skill_router.core.trace import Delivery, Trace
from skill_router.tools.output import Styled, bar, say

_MAX_TREE_DEPTH = 12
_MAX_WORDS = 6
_MAX_NAMES = 8
_MAX_CANDIDATES = 5
_HOPELESS_BELOW = 0.05
_EVIDENCE_INDENT = 20
_RULE_TIERS = ("names", "triggers", "reply", "planner")


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def outcome_of(trace: Trace) -> str:
    """Return what was chosen, in a few words."""
    route = trace.route
    parts = []
    if route.options:
        parts.append(f"asks which of {some_names(route.options)}")
    if route.skills:
        parts.append(f"loads {some_names(route.skills)}")
    if route.suggested:
        parts.append(f"suggests {some_names(route.suggested)}")
    return "; ".join(parts) or "nothing"


def some_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return one_line(", ".join(names[:_MAX_NAMES])) + more


def percent(chance: float) -> str:
    return f"{min(chance, 0.99):.0%}"  # no estimate is certain


def show_trace(trace: Trace) -> None:
    headline = trace.route.route_type
    if trace.route.matched or headline != "none":
        headline += f": {trace.route.matched or outcome_of(trace)}"
    say(Styled("Route  ", "bold"), Styled(one_line(headline), "cyan"))
    for step in trace.steps:
        mark = Styled("✓", "green") if step.decided else Styled("·", "dim")
        words = f"  [{_words(step.words)}]" if step.words else ""
        say("  ", mark, f" {one_line(step.tier):9}{one_line(step.detail)}", Styled(words, "dim"))
    _show_candidates(trace)
    _show_deliveries(trace)


def show_details(trace: Trace) -> None:
    """Show where each edge was declared, and what the route cost."""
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


def _show_candidates(trace: Trace) -> None:
    route = trace.route
    is_ranked = not any(step.decided and step.tier in _RULE_TIERS for step in trace.steps)
    offered = {route.matched, *route.suggested} if is_ranked else set()
    likely = [c for c in route.candidates if c.name in offered or c.score >= _HOPELESS_BELOW]
    shown = likely[:_MAX_CANDIDATES]
    if not shown:
        return
    meaning = "the chance that it fits" if is_ranked else "the chance that the ranker gave it"
    say("\n", Styled("Candidates", "bold"), f", each with {meaning}")
    labels = []
    for candidate in shown:
        suffix = " (task)" if candidate.kind == "task" else ""
        labels.append(one_line(candidate.name) + suffix)
    width = max(map(len, labels))
    for label, candidate in zip(labels, shown, strict=True):
        score = f"  {percent(candidate.score):>4} {bar(candidate.score, 10)} {label:{width}}  "
        say(score, Styled(_words(candidate.words), "dim"))
        if candidate.evidence:
            say(" " * _EVIDENCE_INDENT, Styled(one_line("; ".join(candidate.evidence)), "dim"))
    if rest := len(route.candidates) - len(shown):
        say(Styled(f"  and {rest} less likely; --json lists them", "dim"))


def _show_deliveries(trace: Trace) -> None:
    route = trace.route
    deliveries = {delivery.name: delivery for delivery in trace.deliveries}
    if route.execution_order:
        say("\n", Styled("Order  ", "bold"), one_line(" -> ".join(route.execution_order)))
        _show_tree(list(route.skills), "  ", trace, deliveries, shown=set())
    others = [item for name, item in deliveries.items() if name not in route.execution_order]
    if others:
        title = "Also" if route.execution_order else "Offered"
        say("\n", Styled(title, "bold"))
    for delivery in others:
        say("  ", one_line(delivery.name), "  ", _outcome(delivery))
    if not trace.characters:
        say("\nThe agent gets nothing.")


def _show_tree(
    names: list[str], indent: str, trace: Trace, deliveries: dict[str, Delivery], shown: set[str]
) -> None:
    """Show each skill above what it needs."""
    for position, name in enumerate(names, 1):
        branch = "└─ " if position == len(names) else "├─ "
        trunk = "   " if position == len(names) else "│  "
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
