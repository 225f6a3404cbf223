"""A past prompt, task, plan, file or command, from its record. Only `--why-not` routes again."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import Styled, print_json, say, warn
from skill_router.cli.options import add_json_option
from skill_router.core.skills.library import open_library
from skill_router.core.state.history import kept_traces, last_prompt, read_trace
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.tools.explain.reasoning import add_reasoning
from skill_router.tools.explain.results import Result, show_results
from skill_router.tools.explain.routed_prompt import events_after, past_case
from skill_router.tools.explain.transcript import agent_results
from skill_router.tools.explain.view import show_details, show_heading, show_row, show_trace
from skill_router.tools.explain.why_not import add_why_not

EXAMPLES = [
    "skill-router explain --last",
    "skill-router explain --last --why-not rds-postgres",
    "skill-router explain --list",
    "skill-router explain --id 1a2b3c --json",
    "skill-router explain --last --results --reason",
]


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--last", action="store_true", help="the latest prompt (the default)")
    which.add_argument("--id", help="the prompt or event with this id, or the start of it")
    which.add_argument("--list", action="store_true", help="list the last few prompts and events")
    parser.add_argument("--session", default="", help="only of the conversation with this id")
    parser.add_argument(
        "--why-not", metavar="SKILL", help="say where SKILL lost, and what would change that"
    )
    parser.add_argument("--results", action="store_true", help="add what the agent did next")
    parser.add_argument(
        "--reason", action="store_true", help="add an LLM's reasoning; sends it what is shown"
    )
    add_json_option(parser)


def run(args: Namespace) -> int:
    if args.list:
        if args.results or args.reason or args.why_not is not None:
            raise UsageError("--results, --reason and --why-not need --last or --id.")
        return _list(args.session, as_json=args.json)
    trace = _chosen(args)
    report = trace.as_dict() if args.json else None
    if report is None:
        _show(trace, is_brief=args.why_not is not None)
    status = 0
    if args.why_not is not None:
        status |= add_why_not(report, args.why_not, past_case(trace))
    actions = _add_results(report, trace) if args.results else []
    if actions is None:
        status = 1
    if args.reason:
        library = open_library(trace.project, host=trace.host)
        status |= add_reasoning(report, trace, actions or [], library)
    if report is not None:
        print_json(report)
    return status


def _chosen(args: Namespace) -> Trace:
    if args.id:
        return read_trace(args.id)
    # Whoever asks why a skill did not come means a request, not the "thanks" after it.
    if args.why_not is not None:
        with suppress(RouterError):
            return last_prompt(args.session, skipped=(gate.SLASH_COMMAND, gate.ACKNOWLEDGEMENT))
    return last_prompt(args.session, skipped=(gate.SLASH_COMMAND,) if args.session else ())


def _show(trace: Trace, *, is_brief: bool) -> None:
    show_heading(trace)
    show_trace(trace)
    if is_brief:
        return
    show_details(trace)
    if later := events_after(trace):
        say("\n", Styled("Later in that turn", "bold"))
    for event in later:
        show_row(event)


def _add_results(report: dict[str, Any] | None, trace: Trace) -> list[Result] | None:
    """Return what the agent did next, or None if that cannot be read."""
    try:
        actions = agent_results(trace)
    except RouterError as error:
        warn(Styled("No results: ", "yellow"), str(error))
        if report is not None:
            report["results"] = None
        return None
    if report is None:
        show_results(actions)
    else:
        report["results"] = [action.as_dict() for action in actions]
    return actions


def _list(session: str, *, as_json: bool) -> int:
    """Show the events, then the prompts, unsorted since the clock may have been put back."""
    prompts = [trace for trace in kept_traces() if session in ("", trace.session)]
    events = [trace for trace in kept_traces(of_prompts=False) if session in ("", trace.session)]
    # Prompts come last, where a script that takes the last item has always found the latest.
    traces = [*events, *prompts] or [last_prompt(session)]
    if as_json:
        print_json([trace.as_dict() for trace in traces])
        return 0
    for trace in traces:
        show_row(trace)
    return 0
