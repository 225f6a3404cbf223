"""The local log, in bars."""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from typing import Any

from skill_router.base.errors import UsageError
from skill_router.base.terminal import Styled, bar, counted, one_line, print_json, say
from skill_router.cli.options import add_host_option, add_json_option
from skill_router.core.skills.library import open_library
from skill_router.core.state.history import log_events
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.explain.view import local_time
from skill_router.tools.stats.summary import summarise

EXAMPLES = ["skill-router stats", "skill-router stats --days 7", "skill-router stats --json"]

_MAX_ROWS = 10
_SOURCES = {"task": "subagents' tasks", "plan": "plans", "file": "files", "command": "commands"}
_TIERS = {
    "gate": "not a request",
    "reply": "reply to a question",
    "none": "no tier decided",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--days", type=float, metavar="N", help="only the last N days")
    add_host_option(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    if args.days is not None and not args.days > 0:
        raise UsageError(f"--days cannot be {args.days:g}. Use a number above 0.")
    start = time.time() - args.days * 86_400 if args.days else 0
    events = (e for e in log_events() if type(e.get("time")) in (int, float) and e["time"] >= start)
    stats = summarise(events, open_library(host=args.host))
    if args.json:
        print_json(stats)
    elif any(
        (
            stats["sources"],
            stats["loads"],
            stats["llm"]["calls"],
            stats["missed_deadlines"]["total"],
        )
    ):
        _show_routes(stats)
        _show_llm(stats)
        _show_deadlines(stats["missed_deadlines"])
        _show_misses(stats)
        _show_refusals(stats["refused"], args.host)
    else:
        period = " in that time" if args.days else " yet"
        say(f"No prompt has been recorded{period}. To check the hook: skill-router doctor")
    return 0


def _show_routes(stats: dict[str, Any]) -> None:
    since = f" since {local_time(stats['since'])}" if stats["prompts"] else ""
    say(Styled(counted(stats["prompts"], "prompt"), "bold"), since)
    if (latency := stats["latency_ms"])["p50"] is not None:
        say(f"  latency   p50 {latency['p50']:,.1f} ms, p95 {latency['p95']:,.1f} ms")
    if (size := stats["characters"])["prompts"]:
        spread = f"p50 {size['p50']:,}, p95 {size['p95']:,}"
        into = counted(size["prompts"], "prompt")
        say(f"  injected  {size['total']:,} characters into {into} ({spread})")
    _show_other_sources(stats["sources"])
    tiers = {_TIERS.get(tier, tier): {"total": count} for tier, count in stats["tiers"].items()}
    _show_bars("Prompts by the tier that decided", tiers)
    _show_bars("Skills that fire most", stats["fired"])
    if never := stats["never_fired"]:
        more = f" and {len(never) - _MAX_ROWS:,} more" if len(never) > _MAX_ROWS else ""
        say("\n", Styled("Never fired", "bold"))
        say("  ", one_line(", ".join(never[:_MAX_ROWS])), more)


def _show_other_sources(sources: dict[str, dict[str, int]]) -> None:
    others = {source: row for source, row in sources.items() if source != "prompt"}
    if others:
        say("\n", Styled("Besides prompts", "bold"))
    for source, row in others.items():
        label = one_line(_SOURCES.get(source, source))
        got = f"{row['answered']:,} got a skill, {row['characters']:,} characters"
        say(f"  {label:16}  {row['total']:,} routed, {got}")


def _show_deadlines(missed: dict[str, Any]) -> None:
    say(
        "\n",
        Styled("Missed deadlines", "bold"),
        f"  {missed['total']:,}{_in_brackets(missed['kinds'])}",
    )
    for folder, count in list(missed["folders"].items())[:_MAX_ROWS]:
        say(f"  {one_line(folder)} was too slow {counted(count, 'time')}")
    if missed["total"]:
        say("  Each got no answer, or one without a slow folder. See: skill-router doctor")


def _show_refusals(refused: dict[str, int], host: str) -> None:
    if refused:
        _show_bars("Turned down by you", {name: {"total": n} for name, n in refused.items()})
        say("  To make that last: ", command_line("mute", *list(refused)[:_MAX_ROWS], host=host))


def _show_llm(stats: dict[str, Any]) -> None:
    llm, shadow = stats["llm"], stats["shadow"]
    say("\n", Styled("LLM", "bold"))
    say(f"  calls     {llm['calls']:,}{_in_brackets(llm['purposes'])}")
    if llm["calls"]:
        say(f"  tokens    {llm['input_tokens']:,} in, {llm['output_tokens']:,} out")
        say(f"  failures  {llm['failures']:,}{_in_brackets(llm['errors'])}")
    if shadow["runs"]:
        share = f" ({shadow['agreed'] / shadow['compared']:.0%})" if shadow["compared"] else ""
        say(f"  shadow    agreed on {shadow['agreed']:,} of {shadow['compared']:,}{share}")
    if clarification := stats["clarification"]:
        outcomes = {kind: count for kind, count in clarification.items() if kind != "called"}
        say(f"  replies   {clarification.get('called', 0):,} read{_in_brackets(outcomes)}")


def _show_misses(stats: dict[str, Any]) -> None:
    if not stats["misses"]:
        say("\n", Styled("Misses", "bold"), f"  none in {counted(stats['loads'], 'load')}")
        return
    _show_bars("Misses: loaded by the agent or the user, and not offered", stats["misses"])
    for mend in stats["mends"]:
        prompt = (
            f'"{one_line(mend["prompt"], 80)}"'
            if mend["prompt"]
            else "a prompt that is not on record"
        )
        say("\n  ", one_line(mend["skill"]), f" was last missed after {prompt}. To mend it:")
        say("    ", Styled(mend["command"], "green"))


def _show_bars(title: str, rows: dict[str, dict[str, int]]) -> None:
    shown = [(one_line(name, 40), counts) for name, counts in list(rows.items())[:_MAX_ROWS]]
    if not shown:
        return
    say("\n", Styled(title, "bold"))
    width = max(len(name) for name, _ in shown)
    most = max(counts["total"] for _, counts in shown)
    for name, counts in shown:
        parts = {part: count for part, count in counts.items() if part != "total" and count}
        length = Styled(bar(counts["total"] / most), "cyan")
        total = f"{counts['total']:,}".rjust(len(f"{most:,}"))
        say(f"  {name:{width}}  ", length, f" {total}", Styled(_in_brackets(parts), "dim"))


def _in_brackets(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())
    return f" ({one_line(listed)})" if counts else ""
