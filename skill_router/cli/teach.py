"""Give a skill an example, a trigger, a path or a command, and show what that changes."""

import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from skill_router.base import places, textfile
from skill_router.base.errors import UsageError
from skill_router.base.record import Record
from skill_router.base.redact import REMOVED
from skill_router.base.terminal import one_line
from skill_router.cli.options import add_json_option, add_project_option
from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.receipts import keep_receipt
from skill_router.core.state.history import last_prompt, read_trace
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.core.turn import TRACED_PROMPT_CHARACTERS, take_turn
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, start_folder
from skill_router.tools.corrections import teaching
from skill_router.tools.corrections.commands import command_line, installed_skill
from skill_router.tools.corrections.manifest_file import manifest_to_edit, note_projects_skill
from skill_router.tools.corrections.muting import obstacles_to
from skill_router.tools.explain.routed_prompt import RoutedPrompt, is_shortened, kept_text
from skill_router.tools.explain.view import outcome_of
from skill_router.tools.explain.why_not import why_not
from skill_router.tools.interaction import caution
from skill_router.tools.output import Styled, print_json, say
from skill_router.tools.setup.git import warn_if_ignored
from skill_router.tools.validate.triggers import breadth_fault

EXAMPLES = [
    'skill-router teach s3-cloudfront "put the brochure online"',
    'skill-router teach terraform-base --not "what does this stack trace mean"',
    "skill-router teach rds-postgres --last --project",
    "skill-router teach k8s-pods --on CrashLoopBackOff",
    "skill-router teach terraform-base --path 'infra/**/*.tf'",
    "skill-router teach commit-rules --command 'git commit' --required",
]


class _Result(Record):
    reason: str = ""  # why the lesson did not take
    commands: tuple[str, ...] = ()  # that would make it take
    proposal: str = ""  # the command that would make it reach further

    def show(self) -> None:
        if self.reason:
            say(Styled("It did not take: ", "yellow"), one_line(self.reason), ". The line is kept.")
        for command in self.commands:
            say("  ", command)
        if self.proposal:
            say("To cover other wordings, add its telling word. It fired on no ordinary prompt:")
            say("  ", self.proposal)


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
    repeated = partial(parser.add_argument, action="append", default=[])
    repeated("--on", metavar="WORDS", help="a trigger: any prompt with these words gets the skill")
    repeated("--path", dest="paths", metavar="GLOB", help="files that bring the skill")
    repeated("--command", dest="commands", metavar="WORDS", help="a command that brings the skill")
    parser.add_argument(
        "--required", action="store_true", help="hold the first such call until it has the skill"
    )
    add_project_option(parser)
    parser.add_argument(
        "--host", choices=HOST_NAMES, help=f"default: {DEFAULT_HOST}, or a past prompt's own"
    )
    add_json_option(parser)


def run(args: Namespace) -> int:
    rules = _rules_of(args)
    text = example = ""
    past = None
    if not rules or args.prompt or args.last or args.id:
        text, past = _prompt_of(args)
        example = teaching.example_from(text)
    library = _open(args, past)
    name = installed_skill(args.skill, library.catalog)
    path = manifest_to_edit(library.catalog.layout, in_project=args.project)
    before = take_turn(text, library).trace

    is_new = _write(name, example, rules, path, args)
    note_projects_skill(name, path, library.catalog)
    library = _open(args, past)
    after = take_turn(text, library).trace
    result = _result(name, example, RoutedPrompt(text, after, library), args)
    if args.json:
        report = {"skill": name, "manifest": path, "rules": rules, **result.as_dict()}
        if example:
            report |= {"before": before.route.as_dict(), "after": after.route.as_dict()}
        print_json({**report, "example": example, "took": not result.reason})
    else:
        verb = "Taught " if is_new else "Already taught "
        say(Styled(verb, "bold"), one_line(f"{name}: {_lesson(example, rules, args)}"))
        say(Styled(f"  in {one_line(path)}", "dim"))
        if example:
            _show_example(example, past, before, after)
        result.show()
    return 1 if result.reason else 0


def _rules_of(args: Namespace) -> dict[str, list[str]]:
    """Return the items of --on, --path and --command, by the manifest's key for each."""
    if args.against and (args.paths or args.commands):
        raise UsageError("--not goes with a prompt or --on. To leave files out: --path '!GLOB'")
    if args.required and not (args.paths or args.commands):
        raise UsageError("--required needs --path or --command. For every conversation, use pin.")
    words_key = "never_on" if args.against else "triggers"
    given = {words_key: args.on, "paths": args.paths, "commands": args.commands}
    has_loose_words = args.prompt and args.prompt != ["-"] and " " not in args.prompt[0]
    if any(given.values()) and has_loose_words:
        raise UsageError("put the words or the glob in quotes, as in: --command 'git commit'")
    root = places.project_root(start_folder())
    rules: dict[str, list[str]] = {}
    for key, texts in given.items():
        for text in texts:
            rules.setdefault(key, []).append(teaching.rule_from(key, text, root))
    return rules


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
    default_host = past.host if past else DEFAULT_HOST
    library = open_library(project, host=args.host or default_host)
    library.settings = library.settings.replace(llm_mode="off")
    return library


def _write(
    name: str, example: str, rules: dict[str, list[str]], path: str, args: Namespace
) -> bool:
    """Edit the manifest, warn of what the user may not expect, and return whether it changed."""
    is_new = bool(rules) and teaching.add_rules(name, rules, path, required=args.required)
    if example:
        key = "not_examples" if args.against else "examples"
        is_new |= teaching.add_example(name, key, example, path)
        if args.project and args.against:
            keep_receipt(path, key, name, example)
    if args.project:
        warn_if_ignored(path)
    for trigger in rules.get("triggers", ()):
        if fault := breadth_fault(trigger):
            caution(one_line(f"the trigger '{trigger}' {fault}"))
    return is_new


def _result(name: str, example: str, case: RoutedPrompt, args: Namespace) -> _Result:
    """Return whether the lesson took. `case` is the example, routed after the edit."""
    catalog = case.library.catalog
    host = case.library.host.name
    if args.against:
        return _Result(_why_it_stays(name, case.trace))
    if name in case.trace.route.execution_order:
        word = teaching.telling_word(example, name, catalog)
        command = command_line("teach", name, "--on", word, host=host, in_project=args.project)
        return _Result(proposal=command if word else "")
    if example:
        answer = why_not(name, case)
        return _Result(answer.reason, answer.commands)
    skill = catalog.skill(name)
    if skill and skill.hidden:
        return _Result(f"it is hidden from the model: {skill.hidden.rstrip('.')}")
    # A project cannot switch off what the user's own manifest binds to a skill.
    if not args.project:
        catalog = catalog.without_project()
    obstacles = obstacles_to(name, catalog, host)
    commands = dict.fromkeys(obstacle.command for obstacle in obstacles if obstacle.command)
    return _Result("; ".join(obstacle.cause for obstacle in obstacles), tuple(commands))


def _why_it_stays(name: str, after: Trace) -> str:
    """Return why the prompt still gets the skill; "" if it does not."""
    route = after.route
    if users := [edge.skill for edge in after.edges if edge.needs == name]:
        return f"{users[0]} depends on it"
    if name not in (*route.skills, *route.suggested, *route.options):
        return ""
    if any(step.tier == "names" and step.decided for step in after.steps):
        return "the prompt asks for it by name"
    return "the host's settings keep that manifest unread"


def _lesson(example: str, rules: dict[str, list[str]], args: Namespace) -> str:
    """Return what was taught, in words."""
    parts = []
    if example:
        side = "not for" if args.against else "for"
        parts.append(f'{side} "{one_line(example, 200)}"')
    phrases = {"triggers": "on", "never_on": "never on"}
    if args.required:
        phrases.update(paths="before writing", commands="before the command")
    else:
        phrases.update(paths="at files that fit", commands="at the command")
    for key, items in rules.items():
        parts += [f'{phrases[key]} "{item}"' for item in items]
    return ", ".join(parts)


def _show_example(example: str, past: Trace | None, before: Trace, after: Trace) -> None:
    if REMOVED in example:
        say("Text that looks like a key or a password was left out of the example.")
    if past and is_shortened(past):
        say(
            f"Only the first {TRACED_PROMPT_CHARACTERS} characters of that prompt were kept, so "
            "the example fits prompts that start alike. A short one in your own words fits more."
        )
    say(Styled("Before  ", "bold"), one_line(outcome_of(before)))
    say(Styled("After   ", "bold"), one_line(outcome_of(after)))
