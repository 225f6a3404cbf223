"""Shell completion, made from the same parser that reads the command line."""

from argparse import ArgumentParser, Namespace

import shtab

from skill_router.cli.main import COMMANDS, build_parser

EXAMPLES = [
    "skill-router completion bash > ~/.local/share/bash-completion/completions/skill-router",
    "skill-router completion zsh > ~/.zfunc/_skill-router",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: Namespace) -> int:
    print(shtab.complete(build_parser(list(COMMANDS)), args.shell))
    return 0
