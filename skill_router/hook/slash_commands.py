"""Run `/skill-router:why` and its fellows for the user.

The files in hooks/commands/ only make the host accept those names. The hook does the work, since it
gets the typed line as JSON, where a command file could pass arguments only through a shell.
"""

from __future__ import annotations

import html
import os
import re
import subprocess
import sys

from skill_router.base import places, quickjson
from skill_router.base.program import with_program
from skill_router.base.terminal import printable, shorten
from skill_router.hook.watchdog import Watchdog
from skill_router.hosts import PROJECT_VARIABLE
from skill_router.hosts.host import TIMEOUT_S, Event, Host

PREFIX = "/skill-router:"
_RUN_SECONDS = TIMEOUT_S - 3
_MAX_TYPED = 20_000
_MAX_OUTPUT = 8_000
_TEACH_OPTIONS = {"--not", "--project", "--last"}
_RULE_OPTIONS = {"--on", "--path", "--command"}
_QUOTES = ('""', "''", "“”", "‘’")
_RUN_CLI = (
    "import sys; sys.path.append(sys.argv.pop(1)); "
    "from skill_router.cli.main import main; sys.exit(main())"
)


def answer(host: Host, event: Event, watchdog: Watchdog) -> str:
    """Return the hook's output for a prompt that starts with PREFIX; "" if it is no command."""
    name, typed = _first_word(event.text.strip().removeprefix(PREFIX))
    arguments = command_arguments(name, typed[:_MAX_TYPED], event.session)
    if not arguments:
        return ""
    watchdog.deadline = watchdog.started + _RUN_SECONDS + 1
    if len(typed) > _MAX_TYPED:
        output = f"That is over the limit of {_MAX_TYPED:,} characters. Shorten it."
    else:
        output = shorten(with_program(printable(_run(arguments, event.project))), _MAX_OUTPUT)
    quoted = html.escape(output, quote=False)
    while host.measure(quoted) > host.cap - 100:
        quoted = shorten(quoted, len(quoted) * 3 // 4)
    context = f"<skill_router_output>\n{quoted}\n</skill_router_output>"
    lines = host.format_output(event, context, f"skill-router {name}\n{output}")
    return "".join(quickjson.dumps(line) + "\n" for line in lines)


def command_arguments(name: str, typed: str, session: str) -> list[str]:
    """Return the command line that a slash command stands for; empty if there is none."""
    words = [_unquoted(word) for word in re.findall(r""""[^"]*"|'[^']*'|\S+""", typed)]
    in_session = [f"--session={session}"] if session else []
    if name == "why":
        if words and not words[0].startswith("-"):
            words.insert(0, "--why-not")
        return ["explain", *in_session, *words]
    if name == "planner":
        mode = words[0].lower() if words else "on"
        if mode == "off":
            return ["setup", "--llm=off"]
        if mode == "on":
            mode = "assist"
        return ["setup", f"--llm={mode}", "--provider=host"]
    if name == "teach":
        if _RULE_OPTIONS.isdisjoint(words[:3]):
            return _teach_arguments(typed, in_session)
        return ["teach", *_with_values_joined(words)]
    if name in ("mute", "unmute", "pin", "unpin", "doctor", "stats"):
        return [name, *words]
    return []


def _teach_arguments(typed: str, in_session: list[str]) -> list[str]:
    """Return the command that teaches an example: all that follows the skill and the options."""
    options = set()
    skill = ""
    while typed:
        word, rest = _first_word(typed)
        if word in _TEACH_OPTIONS:
            options.add(word)
        elif not skill:
            skill = _unquoted(word)
        else:
            break
        typed = rest
    if typed.endswith(" --project"):
        options.add("--project")
        typed = typed.removesuffix(" --project").rstrip()
    if not skill or skill.startswith("-"):
        return ["teach", "--help"]
    if not typed:
        return ["teach", skill, *sorted(options | {"--last"}), *in_session]
    prompt = _unquoted(typed)
    if prompt.startswith("-"):  # a space keeps it from being read as an option
        prompt = f" {prompt}"
    arguments = ["teach", skill]
    if "--not" in options:
        arguments.append("--not")
    arguments.append(prompt)
    if "--project" in options:
        arguments.append("--project")
    return arguments


def _with_values_joined(words: list[str]) -> list[str]:
    """Join the words after --on, --path or --command into one value, up to the next option."""
    arguments: list[str] = []
    for word in words:
        is_option = word in _TEACH_OPTIONS or word in _RULE_OPTIONS or word == "--required"
        if not is_option and len(arguments) > 1 and arguments[-2] in _RULE_OPTIONS:
            arguments[-1] += f" {word}"
        else:
            arguments.append(word)
    return arguments


def _first_word(text: str) -> tuple[str, str]:
    word, *rest = text.split(maxsplit=1) or [""]
    return word, "".join(rest)


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] + text[-1] in _QUOTES
    return text[1:-1] if is_quoted else text


def _run(arguments: list[str], project: str) -> str:
    """Return a command's output. The hook's own process has no site-packages, and prints JSON."""
    python = [sys.executable, "-I", "-u", "-c", _RUN_CLI, os.path.dirname(places.PACKAGE)]
    try:
        done = subprocess.run(
            python + arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=project,
            env={**os.environ, PROJECT_VARIABLE: project},
            timeout=_RUN_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"It took over {_RUN_SECONDS} s. Use a terminal instead: skill-router {arguments[0]}"
    except (OSError, ValueError) as error:
        return f"It could not be run ({error}). Use a terminal instead: skill-router {arguments[0]}"
    return done.stdout.decode("utf-8", "replace").replace("\r\n", "\n").strip()
