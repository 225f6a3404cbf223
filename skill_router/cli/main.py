"""The `skill-router` command: choose a command, run it, and turn failures into messages."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

# Each is a module of this package with `configure(parser)`, `run(args)` and `EXAMPLES`.
COMMANDS = {
    "route": "show what a prompt would get, changing nothing",
    "explain": "show why a past prompt got what it got",
    "mute": "stop offering some skills unless they are named",
    "unmute": "offer muted skills again",
    "pin": "give some skills to every conversation",
    "unpin": "stop giving skills to every conversation",
    "teach": "give a skill an example of a prompt, or a trigger, a path or a command",
    "learn": "learn your habits from the host's past conversations",
    "forget": "drop what was learnt, whole or for one skill",
    "eval": "measure routing on labelled prompts or on your past conversations",
    "stats": "show which skills are used, and how often the agent follows a pointer",
    "report": "write one HTML page on the library, its use and its cost",
    "doctor": "check the installation and say how to mend it",
    "list": "list the skills and tasks that the router sees",
    "validate": "report every problem in manifests, skills and settings",
    "index": "build the index now and wait for it",
    "add": "install skills from a folder, a repository, an archive or a site",
    "remove": "remove skills that add installed",
    "update": "update skills that add installed",
    "find": "search for skills, or for any file to download",
    "setup": "register the hooks with a host, or remove them",
    "completion": "print a shell completion script",
    "hook": "answer one host event, read from stdin",
}

_IN_ANOTHERS_MODULE = {"unmute": "mute", "unpin": "pin"}

_EXAMPLES = """examples:
  skill-router setup
  skill-router route "build a static website" --starter
  skill-router explain --last
  skill-router COMMAND --help
"""


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] == ["hook"] and not {"-h", "--help"} & set(argv):
        # Not through argparse: its usage errors exit 2, which blocks the user's prompt.
        from skill_router.hook import process

        if "-X" in argv:  # a personal registration has found no launcher on this machine
            from skill_router.tools.setup import launcher

            launcher.write_missing_launcher(launcher.this_installation())
        return process.main(argv[1:])
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = build_parser(argv[:1])
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    return _run_guarded(args)


def build_parser(wanted: list[str]) -> ArgumentParser:
    """Return the parser. Only the `wanted` commands are imported and given their options."""
    import argparse
    import importlib

    from skill_router import __version__

    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="skill-router",
        description="Hands your coding agent the skills that fit each prompt.",
        epilog=_EXAMPLES,
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"skill-router {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(
            name, help=summary, description=description, formatter_class=layout
        )
        if name in wanted:
            module_name = _IN_ANOTHERS_MODULE.get(name, name)
            module = importlib.import_module(f"skill_router.cli.{module_name}")
            command.epilog = "examples:\n" + "\n".join(f"  {line}" for line in module.EXAMPLES)
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def _run_guarded(args: Namespace) -> int:
    from skill_router.base.errors import RouterError, UsageError
    from skill_router.base.files import remedy_for
    from skill_router.core.state import log
    from skill_router.tools.output import Styled, warn

    label = Styled("skill-router: ", "red")
    try:
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Or the interpreter complains when it flushes stdout on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except RouterError as error:
        warn(label, str(error))
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        warn(label, f"{place}{error.strerror or error}. {remedy_for(error)}")
        return 1
    except Exception as error:
        path = log.record_crash(error)
        where = f" The traceback is in {path}." if path else ""
        warn(label, f"unexpected {type(error).__name__}.{where}")
        return 1
