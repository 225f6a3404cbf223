"""A past prompt, task, plan, file or command, from its record. Only `--why-not` routes again."""

import math
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import one_line
from skill_router.cli.options import add_json_option
from skill_router.core.skills.library import open_library
from skill_router.core.state.history import kept_traces, last_prompt, read_trace
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.tools.explain.reasoning import add_reasoning
from skill_router.tools.explain.results import Result, agent_results
from skill_router.tools.explain.routed_prompt import past_case
from skill_router.tools.explain.view import local_time, outcome_of, show_details, show_trace
from skill_router.tools.explain.why_not import add_why_not
from skill_router.tools.output import Styled, print_json, say, warn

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
        _show_heading(trace)
        show_trace(trace)
    status = 0
    if args.why_not is not None:
        status = add_why_not(report, args.why_not, past_case(trace))
    elif report is None:
        show_details(trace)
        _show_later_events(trace)
    actions: list[Result] = []
    if args.results:
        try:
            actions = _add_results(report, trace)
        except RouterError as error:
            warn(Styled("No results: ", "yellow"), str(error))
            status = 1
    if args.reason:
        library = open_library(trace.project, host=trace.host)
        status |= add_reasoning(report, trace, actions, library)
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
    if args.session:
        return last_prompt(args.session, skipped=(gate.SLASH_COMMAND,))
    return last_prompt()


def _show_heading(trace: Trace) -> None:
    """Say which past prompt, task, plan, file or command this is."""
    where = f"{trace.id}, {local_time(trace.time)}, {trace.host} in {trace.project}"
    agent = f", for the subagent {trace.agent}" if trace.agent else ""
    say(Styled("Trace  ", "bold"), one_line(where + agent))
    absent = "not kept, nor its words: only the last few are, while trace_prompts is on"
    label = f"{one_line(trace.source.capitalize()):6} "
    say(Styled(label, "bold"), one_line(trace.prompt) or Styled(absent, "dim"))


def _show_later_events(trace: Trace) -> None:
    """Show the tasks, plans and rounds of tool calls that were routed before the next prompt."""
    if trace.source != "prompt" or not trace.session:
        return
    prompts = _kept(trace.session, of_prompts=True)
    end = min((prompt.time for prompt in prompts if prompt.time > trace.time), default=math.inf)
    events = _kept(trace.session, of_prompts=False)
    later = [event for event in events if trace.time <= event.time < end]
    if later:
        say("\n", Styled("Later in that turn", "bold"))
    for event in later:
        _show_row(event)


def _kept(session: str, *, of_prompts: bool) -> list[Trace]:
    return [trace for trace in kept_traces(of_prompts=of_prompts) if session in ("", trace.session)]


def _show_row(trace: Trace) -> None:
    facts = f"{local_time(trace.time)}  {one_line(trace.source):7}  {outcome_of(trace):38}"
    text = Styled(one_line(trace.prompt, 50), "dim")
    say(Styled(one_line(trace.id), "cyan"), "  ", facts, "  ", text)


def _add_results(report: dict[str, Any] | None, trace: Trace) -> list[Result]:
    """Put what the agent did next into a JSON `report`, or without one show it. Return it too."""
    if report is not None:
        report["results"] = None  # which stays if the transcript cannot be read
    results = agent_results(trace)
    if report is not None:
        report["results"] = [result.as_dict() for result in results]
        return results
    say("\n", Styled("What the agent did next", "bold"))
    for result in results:
        style = "green" if result.status in ("ok", "loaded") else "yellow"
        say("  ", result.label(), "  ", Styled(result.status, style))
        for line in result.detail.splitlines():
            say("      ", Styled(line, "dim"))
    if not results:
        say("  It loaded no skill and ran no command.")
    return results


def _list(session: str, *, as_json: bool) -> int:
    """Show the events, then the prompts, unsorted since the clock may have been put back."""
    # Prompts come last, where a script that takes the last item has always found the latest.
    traces = _kept(session, of_prompts=False) + _kept(session, of_prompts=True)
    if not traces:
        traces = [last_prompt(session)]
    if as_json:
        print_json([trace.as_dict() for trace in traces])
        return 0
    for trace in traces:
        _show_row(trace)
    return 0
