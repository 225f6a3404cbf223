"""The dry run."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from skill_router.base import textfile
from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import Styled, print_json, say, warn
from skill_router.cli.options import add_library_options, library_from
from skill_router.explain.view import show_details, show_trace
from skill_router.install.demonstration import first_skills_command
from skill_router.library import Library
from skill_router.routing.request import Circumstances
from skill_router.settings import read_settings
from skill_router.state.conversation import (
    Conversation,
    load_conversation,
    save_conversation,
)
from skill_router.state.session_files import conversation_path
from skill_router.trace import Route
from skill_router.turn import Turn, take_turn

EXAMPLES = [
    'skill-router route "build a static website" --starter',
    'skill-router route "use rds-postgres" --context',
    'skill-router route "add a login page" --why-not auth-cognito',
    'skill-router route "build a customer portal" --starter --explain',
    'skill-router route yes --after "Shall I cut the release?"',
    "skill-router route --batch < prompts.jsonl",
    "skill-router route --conversation demo",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="*", metavar="PROMPT", help="the prompt; - reads stdin")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the route as JSON")
    output.add_argument("--context", action="store_true", help="print the text the agent would get")
    parser.add_argument(
        "--batch", action="store_true", help='route {"prompt": …} lines from stdin to JSON lines'
    )
    parser.add_argument(
        "--conversation",
        metavar="NAME",
        help="remember earlier turns under NAME; with no prompt, read one per line",
    )
    parser.add_argument(
        "--after", default="", metavar="REPLY", help="the agent's last words before the prompt"
    )
    parser.add_argument(
        "--why-not", metavar="SKILL", help="say where SKILL lost, and what would change that"
    )
    parser.add_argument(
        "--explain", action="store_true", help="add an LLM's reasoning; sends it the prompt"
    )
    add_library_options(parser)


def run(args: Namespace) -> int:
    if args.batch and (args.prompt or args.context or args.conversation):
        raise UsageError("--batch reads its prompts from stdin and takes no other way of running.")
    if (args.why_not is not None or args.explain) and (args.batch or args.context):
        raise UsageError("--why-not and --explain go with neither --batch nor --context.")
    if not (args.batch or args.prompt or args.conversation):
        raise UsageError('give a prompt, as in: skill-router route "build a static website"')
    library = library_from(args)
    for problem in (*read_settings()[1], *library.catalog.manifest.problems):
        warn(Styled(f"{problem.severity}: ", "yellow"), str(problem))
    if args.batch:
        return _route_batch(library)
    state = conversation_path("terminal", args.conversation) if args.conversation else ""
    status = 0
    for prompt in _prompts(args):
        before = load_conversation(state) if state else None
        turn = take_turn(prompt, library, before, Circumstances(last_reply=args.after))
        if state and not save_conversation(state, turn.conversation):
            raise RouterError(f"{state}: cannot be written. Check permissions and disk space.")
        _show(turn, library, args)
        report = turn.trace.route.as_dict() if args.json else None
        if args.why_not is not None:
            status |= _add_why_not(report, args.why_not, prompt, turn, library, before)
        if args.explain:
            status |= _add_explanation(report, prompt, turn, library)
        if report is not None:
            print_json(report, compact=not args.prompt)
    return status


def _prompts(args: Namespace) -> Iterator[str]:
    if args.prompt == ["-"]:
        yield textfile.decode(sys.stdin.buffer.read())
    elif args.prompt:
        yield " ".join(args.prompt)
    else:
        while True:
            if sys.stdin.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.buffer.readline()):
                return
            yield textfile.decode(line).strip()


def _show(turn: Turn, library: Library, args: Namespace) -> None:
    for problem in turn.problems[len(library.catalog.manifest.problems) :]:
        warn(Styled(f"{problem.severity}: ", "yellow"), str(problem))
    for notice in turn.notices:
        warn(Styled("warning: ", "yellow"), notice)
    if args.context:
        if turn.context:
            # Exact in a pipe; on a terminal, control characters are shown and not obeyed.
            say(turn.context) if sys.stdout.isatty() else print(turn.context)
    elif not args.json:
        show_trace(turn.trace)
        if turn.trace.route.options:
            say("\n", Styled(turn.status, "bold"))
        if not library.catalog.names():
            command = first_skills_command(library.host.name)
            say(f"\nNo skills are installed. Try --starter, or: {command}")


def _add_why_not(
    report: dict[str, Any] | None,
    name: str,
    prompt: str,
    turn: Turn,
    library: Library,
    before: Conversation | None,
) -> int:
    from skill_router.explain.answers import show_why_not
    from skill_router.explain.why_not import why_not

    answer = why_not(name, prompt, turn, library, before)
    if report is None:
        show_why_not(answer)
    else:
        report["why_not"] = answer.as_dict()
    return int(answer.outcome == "not_installed")


def _add_explanation(
    report: dict[str, Any] | None, prompt: str, turn: Turn, library: Library
) -> int:
    from skill_router.cli.reasoning import add_reasoning

    if report is None:
        show_details(turn.trace)
    else:
        report["trace"] = turn.trace.as_dict()
    return add_reasoning(report, turn.trace, [], library, prompt)


def _route_batch(library: Library) -> int:
    """A bad line still gets its line of output, so that results stay aligned with prompts."""
    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            prompt = json.loads(textfile.decode(line))["prompt"]
        except (ValueError, KeyError, TypeError, RecursionError):
            prompt = None
        if isinstance(prompt, str):
            print_json(take_turn(prompt, library).trace.route.as_dict(), compact=True)
        else:
            error = f'stdin:{number}: not a JSON object with a text "prompt". Mend the line.'
            warn(Styled("error: ", "red"), error)
            print_json({**Route().as_dict(), "error": error}, compact=True)
            status = 1
    return status
