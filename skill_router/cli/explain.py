"""A past prompt, from its record. Nothing is routed again."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import Styled, one_line, print_json, say, warn
from skill_router.cli.options import add_json_option
from skill_router.cli.reasoning import add_reasoning
from skill_router.explain.answers import show_results
from skill_router.explain.results import Result
from skill_router.explain.transcript import agent_results
from skill_router.explain.view import headline, local_time, show_details, show_heading, show_trace
from skill_router.library import open_library
from skill_router.state.history import kept_traces, read_trace

EXAMPLES = [
    "skill-router explain --last",
    "skill-router explain --list",
    "skill-router explain --id 1a2b3c --json",
    "skill-router explain --last --results --reason",
]


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--last", action="store_true", help="the latest prompt (the default)")
    which.add_argument("--id", help="the prompt with this id, or the start of it")
    which.add_argument("--list", action="store_true", help="list the last few prompts with ids")
    parser.add_argument("--results", action="store_true", help="add what the agent did next")
    parser.add_argument(
        "--reason", action="store_true", help="add an LLM's reasoning; sends it what is shown"
    )
    add_json_option(parser)


def run(args: Namespace) -> int:
    if args.list:
        if args.results or args.reason:
            raise UsageError("--results and --reason need one prompt: use --last or --id.")
        return _list(args.json)
    trace = read_trace(args.id)
    report = trace.as_dict() if args.json else None
    if report is None:
        show_heading(trace)
        show_trace(trace)
        show_details(trace)
    status = 0
    actions: list[Result] = []
    if args.results:
        try:
            actions = agent_results(trace)
        except RouterError as error:
            warn(Styled("No results: ", "yellow"), str(error))
            status = 1
        if report is not None:
            report["results"] = None if status else [action.as_dict() for action in actions]
        elif not status:
            show_results(actions)
    if args.reason:
        library = open_library(trace.project, host=trace.host)
        status |= add_reasoning(report, trace, actions, library)
    if report is not None:
        print_json(report)
    return status


def _list(as_json: bool) -> int:
    traces = kept_traces() or [read_trace()]
    if as_json:
        print_json([trace.as_dict() for trace in traces])
        return 0
    for trace in traces:
        when = f"  {local_time(trace.time)}  {one_line(headline(trace), 32):32}  "
        say(Styled(one_line(trace.id), "cyan"), when, Styled(one_line(trace.prompt, 50), "dim"))
    return 0
