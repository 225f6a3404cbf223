"""The dry run."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skill_router.base import bulkjson, textfile
from skill_router.base.errors import RouterError, UsageError
from skill_router.cli.options import add_library_options, library_from
from skill_router.core.decision import Circumstances
from skill_router.core.pins import with_pins
from skill_router.core.settings import read_settings
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import load_conversation, save_conversation
from skill_router.core.state.session_files import conversation_path
from skill_router.core.trace import Route
from skill_router.core.turn import Turn, take_turn
from skill_router.hosts import host_option
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.explain.view import show_details, show_trace
from skill_router.tools.interaction import caution, warn_of
from skill_router.tools.output import Styled, print_json, say, warn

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
    _check_usage(args)
    library = library_from(args)
    warn_of((*read_settings()[1], *library.catalog.problems))
    circumstances = Circumstances(last_reply=args.after)
    if args.batch:
        return _route_batch(library, circumstances)
    state = conversation_path("terminal", args.conversation) if args.conversation else ""
    status = 0
    for prompt in _prompts(args):
        before = load_conversation(state) if state else None
        turn = with_pins(take_turn(prompt, library, before, circumstances), library)
        if state and not save_conversation(state, turn.conversation):
            raise RouterError(f"{state}: cannot be written. Check permissions and disk space.")
        _warn_of_turn(turn, library)
        _show(turn, library, args)
        case = RoutedPrompt(prompt, turn.trace, library, before, circumstances)
        status |= _add_answers(case, args)
    return status


def _check_usage(args: Namespace) -> None:
    if args.batch and (args.prompt or args.context or args.conversation):
        raise UsageError("--batch reads its prompts from stdin and takes no other way of running.")
    if (args.why_not is not None or args.explain) and (args.batch or args.context):
        raise UsageError("--why-not and --explain go with neither --batch nor --context.")
    if not (args.batch or args.prompt or args.conversation):
        raise UsageError('give a prompt, as in: skill-router route "build a static website"')


def _prompts(args: Namespace) -> Iterator[str]:
    if args.prompt == ["-"]:
        yield textfile.decode(sys.stdin.buffer.read())
    elif args.prompt:
        yield " ".join(args.prompt)
    else:
        while True:
            if sys.stdin.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            line = sys.stdin.buffer.readline()
            if not line:
                return
            yield textfile.decode(line).strip()


def _warn_of_turn(turn: Turn, library: Library) -> None:
    warn_of(problem for problem in turn.problems if problem not in library.catalog.problems)
    notices = list(turn.notices)
    if any(call.error for call in turn.trace.llm_calls):
        from skill_router.remote.llm.endpoint import endpoint_for
        from skill_router.remote.llm.pause import missing_model

        notices.append(missing_model(endpoint_for(library.settings, "planner")))
    for notice in filter(None, notices):
        caution(notice)


def _show(turn: Turn, library: Library, args: Namespace) -> None:
    if args.context:
        if turn.context and sys.stdout.isatty():
            say(turn.context)  # control characters are shown and not obeyed
        elif turn.context:
            print(turn.context)
    elif not args.json:
        show_trace(turn.trace)
        if turn.trace.route.options:
            say("\n", Styled(turn.status, "bold"))
        if not library.catalog.names():
            command = f"skill-router add starter{host_option(library.host.name)}"
            say(f"\nNo skills are installed. Try --starter, or: {command}")


def _add_answers(case: RoutedPrompt, args: Namespace) -> int:
    """Answer --why-not and --explain, and print the JSON report that holds them.

    Their modules bring the HTTP client and the YAML editor, which a plain route need not wait for.
    """
    report = case.trace.route.as_dict() if args.json else None
    status = 0
    if args.why_not is not None:
        from skill_router.tools.explain.why_not import add_why_not

        status |= add_why_not(report, args.why_not, case)
    if args.explain:
        from skill_router.tools.explain.reasoning import add_reasoning

        if report is None:
            show_details(case.trace)
        else:
            report["trace"] = case.trace.as_dict()
        status |= add_reasoning(report, case.trace, [], case.library, case.text)
    if report is not None:
        print_json(report, compact=not args.prompt)
    return status


def _route_batch(library: Library, circumstances: Circumstances) -> int:
    """Print a route for each line. A bad line gets one too, so that the two stay aligned."""
    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            prompt = bulkjson.loads(textfile.decode(line, "utf-8"))["prompt"]
        except (ValueError, KeyError, TypeError, RecursionError):
            prompt = None
        if isinstance(prompt, str):
            turn = take_turn(prompt, library, None, circumstances)
            print_json(turn.trace.route.as_dict(), compact=True)
        else:
            error = f'stdin:{number}: not a JSON object with a text "prompt". Mend the line.'
            warn(Styled("error: ", "red"), error)
            print_json({**Route().as_dict(), "error": error}, compact=True)
            status = 1
    return status
