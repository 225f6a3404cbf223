"""Add an example for or against a skill, and show what it changes."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace

from skill_router.base import textfile
from skill_router.base.errors import UsageError
from skill_router.base.redact import REMOVED
from skill_router.base.terminal import Styled, one_line, print_json, say
from skill_router.cli.options import add_json_option, add_project_option
from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.receipts import keep_receipt
from skill_router.core.state.history import last_prompt, read_trace
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.core.turn import TRACED_PROMPT_CHARACTERS, take_turn
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES
from skill_router.tools.corrections.commands import command_line, installed_skill
from skill_router.tools.corrections.manifest_file import manifest_to_edit
from skill_router.tools.corrections.teaching import add_example, example_from
from skill_router.tools.explain.routed_prompt import RoutedPrompt, is_shortened, kept_text
from skill_router.tools.explain.view import outcome_of
from skill_router.tools.explain.why_not import why_not
from skill_router.tools.setup.git import warn_if_ignored

EXAMPLES = [
    'skill-router teach s3-cloudfront "put the brochure online"',
    'skill-router teach terraform-base --not "what does this stack trace mean"',
    "skill-router teach rds-postgres --last --project",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", help="the skill's name, as list shows it")
    # With nargs="*", argparse would refuse a prompt that follows an option.
    prompt = parser.add_argument(
        "prompt", nargs="+", metavar="PROMPT", help="the example; - reads stdin"
    )
    prompt.required = False
    parser.add_argument(
        "--not", dest="against", action="store_true", help="such prompts should not get the skill"
    )
    parser.add_argument("--last", action="store_true", help="use the last request that you typed")
    parser.add_argument("--id", help="use the prompt with this id; see explain --list")
    parser.add_argument("--session", default="", help="with --last: only of this conversation")
    add_project_option(parser)
    parser.add_argument(
        "--host", choices=HOST_NAMES, help=f"default: {DEFAULT_HOST}, or a past prompt's own"
    )
    add_json_option(parser)


def run(args: Namespace) -> int:
    text, past = _prompt_of(args)
    example = example_from(text)
    library = _open(args, past)
    name = installed_skill(args.skill, library.catalog)
    path = manifest_to_edit(library.catalog.layout, in_project=args.project)
    before = take_turn(text, library).trace
    is_new = add_example(name, example, path, is_for=not args.against)
    if args.project and args.against:
        keep_receipt(path, "not_examples", name, example)
    if args.project:
        warn_if_ignored(path)
    library = _open(args, past)
    after = take_turn(text, library).trace
    fault = ""
    commands: tuple[str, ...] = ()
    if args.against:
        fault = _why_it_stays(name, after)
    elif name not in after.route.execution_order:
        answer = why_not(name, RoutedPrompt(text, after, library))
        fault = answer.reason
        commands = answer.commands
    if args.json:
        routes = {"before": before.route.as_dict(), "after": after.route.as_dict()}
        result = {"took": not fault, "reason": fault, "commands": commands}
        print_json({"skill": name, "example": example, "manifest": path, **routes, **result})
    else:
        _show_example(name, example, path, is_new=is_new, is_for=not args.against)
        _show_losses(example, past)
        say(Styled("Before  ", "bold"), one_line(outcome_of(before)))
        say(Styled("After   ", "bold"), one_line(outcome_of(after)))
        if fault:
            say(Styled("It did not take: ", "yellow"), one_line(fault), ". The example is kept.")
        for command in commands:
            say("  ", command)
    return 1 if fault else 0


def _prompt_of(args: Namespace) -> tuple[str, Trace | None]:
    """Return the prompt, with its trace if it is a past one."""
    if len([way for way in (args.prompt, args.last, args.id) if way]) != 1:
        example = command_line("teach", args.skill, "put the brochure online")
        raise UsageError(f"give a prompt, or --last, or --id, as in: {example}")
    if args.prompt == ["-"]:
        return textfile.decode(sys.stdin.buffer.read()), None
    if args.prompt:
        return " ".join(args.prompt), None
    no_requests = (gate.SLASH_COMMAND, gate.ACKNOWLEDGEMENT)
    past = read_trace(args.id) if args.id else last_prompt(args.session, skipped=no_requests)
    return kept_text(past), past


def _open(args: Namespace, past: Trace | None) -> Library:
    """Open the library where a past prompt was typed, unless its example is for this project."""
    project = None
    if past and not args.project and os.path.isdir(past.project):
        project = past.project
    host = args.host or (past.host if past else DEFAULT_HOST)
    library = open_library(project, host=host)
    library.settings = library.settings.replace(llm_mode="off")
    return library


def _why_it_stays(name: str, after: Trace) -> str:
    route = after.route
    if users := [edge.skill for edge in after.edges if edge.needs == name]:
        return f"{users[0]} depends on it"
    if name not in (*route.skills, *route.suggested, *route.options):
        return ""
    if any(step.tier == "names" and step.decided for step in after.steps):
        return "the prompt asks for it by name"
    return "the host's settings keep that manifest unread"


def _show_example(name: str, example: str, path: str, *, is_new: bool, is_for: bool) -> None:
    verb = "Taught " if is_new else "Already taught "
    side = "for" if is_for else "not for"
    say(Styled(verb, "bold"), one_line(f'{name}: {side} "{one_line(example, 200)}"'))
    say(Styled(f"  in {one_line(path)}", "dim"))


def _show_losses(example: str, past: Trace | None) -> None:
    if REMOVED in example:
        say("Text that looks like a key or a password was left out of the example.")
    if past and is_shortened(past):
        say(
            f"Only the first {TRACED_PROMPT_CHARACTERS} characters of that prompt were kept, so "
            "the example fits prompts that start alike. A short one in your own words fits more."
        )
