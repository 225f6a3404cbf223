"""Find the files and commands of tool calls, and match them with a watchlist's rules."""

from __future__ import annotations

import os
import sys

from skill_router.base import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from skill_router.core.evidence.actions.match import Match
    from skill_router.hook.watchlist import Rule
    from skill_router.hosts.host import ToolUse

_MAX_WORDS = 200
# Programs that print the files they are given, and those of them that print only an end.
_PRINTERS = ("cat", "sed", "nl", "bat", "less", "more", "get-content", "gc", "type", "head", "tail")
_PARTIAL_PRINTERS = ("head", "tail")


def matches_after(uses: Sequence[ToolUse], rules: list[Rule], cwd: str) -> list[Match]:
    """Return the rules' matches among the commands that were run and the files that were seen."""
    commands = [use.subject for use in uses if use.kind == "command"]
    opened = [_absolute(use.subject, cwd) for use in uses if use.kind in ("read", "edit")]
    printed = []
    if any(kind == "paths" for _, kind, _, _ in rules):
        printed = [path for line in commands for path in _printed_files(line, cwd)]
    found = []
    for rule in rules:
        if rule[1] == "commands":
            match = _match_command(rule, commands)
        else:
            # The host does not look into commands, so a skill's own paths must not either.
            match = _match_file(rule, opened + printed if rule[1] == "paths" else opened, cwd)
        if match:
            found.append(match)
    return found


def matches_before(uses: Sequence[ToolUse], rules: list[Rule], cwd: str) -> list[Match]:
    """Return the rules' matches with a call that is about to run a command or write files."""
    commands = [use.subject for use in uses if use.kind == "command"]
    written = [use.subject for use in uses if use.kind == "edit"]
    if commands and any(rule[1] == "paths" for rule in rules):
        written += _written_files(commands[0])
    paths = [_absolute(path, cwd) for path in written]
    found = [_match_command(rule, commands) for rule in rules if rule[1] == "commands"]
    found += [_match_file(rule, paths, cwd) for rule in rules if rule[1] == "paths"]
    return [match for match in found if match]


def files_shown_whole(use: ToolUse, cwd: str) -> list[str]:
    if use.kind == "command":
        return _printed_files(use.subject, cwd, only_whole=True)
    return [_absolute(use.subject, cwd)] if use.kind == "read" else []


def _match_file(rule: Rule, paths: list[str], cwd: str) -> Match | None:
    skill, kind, patterns, roots = rule
    for path in paths:
        from skill_router.base.globs import matching_glob

        for relative in _relative_paths(path, roots, cwd):
            if pattern := matching_glob(patterns, relative):
                from skill_router.core.evidence.actions.match import Match

                return Match(skill, kind, pattern, relative)
    return None


def _relative_paths(path: str, roots: tuple[str, ...], cwd: str) -> list[str]:
    """The path from each root that holds it. A worktree that the agent has entered is one too."""
    bases = list(roots)
    for folder in places.paths_up_to(os.path.normpath(cwd), roots[0]):
        if os.path.isfile(os.path.join(folder, ".git")):
            bases.append(folder)
    if not places.is_within(path, roots[0]) and "\0" not in path:
        # One of the two may have been spelt through a link.
        path, bases = os.path.realpath(path), [os.path.realpath(base) for base in bases]
    starts = [os.path.join(base, "") for base in bases if places.is_within(path, base)]
    return [path[len(start) :].replace(os.sep, "/") for start in starts]


def _match_command(rule: Rule, lines: list[str]) -> Match | None:
    skill, kind, patterns, _ = rule
    for pattern in patterns:
        # Most lines lack one of the words, which can be seen without the import.
        # Windows has several spellings of each path and program.
        words = [] if sys.platform == "win32" else pattern.removeprefix("./").split()
        for line in lines:
            if all(word in line for word in words):
                from skill_router.base.shell import runs

                if runs(pattern, line):
                    from skill_router.core.evidence.actions.match import Match

                    # Not the line itself, which may hold a password.
                    return Match(skill, kind, pattern, pattern)
    return None


def _printed_files(line: str, cwd: str, *, only_whole: bool = False) -> list[str]:
    """The files that a line of shell shows. With `only_whole`, those that the agent sees all of."""
    lowered = line.lower()
    if not any(f"{printer} " in lowered for printer in _PRINTERS):
        return []
    from skill_router.base.shell import program_name, simple_commands

    found = []
    folder = cwd
    for (first, *arguments), is_diverted in simple_commands(line):
        program = program_name(first).lower()
        paths = [_expanded(word) for word in arguments[:_MAX_WORDS] if "\0" not in word]
        if program in ("cd", "set-location") and paths:
            folder = os.path.join(folder, paths[0])
        is_partial = is_diverted or program in _PARTIAL_PRINTERS or _edits_in_place(program, paths)
        if program in _PRINTERS and not (only_whole and is_partial):
            # A host may report the folder as it was before the line's own `cd`, or after it.
            found += _existing_files(paths, {folder, cwd})
    return found


def _written_files(line: str) -> list[str]:
    if sys.platform != "win32" and not any(sign in line for sign in (">", "tee ", "sed ")):
        return []
    from skill_router.base.shell import written_files

    return [_expanded(word) for word in written_files(line)[:_MAX_WORDS]]


def _existing_files(paths: list[str], folders: set[str]) -> list[str]:
    tried = [os.path.join(folder, path) for path in paths for folder in folders]
    return [os.path.normpath(path) for path in tried if os.path.isfile(path)]


def _expanded(word: str) -> str:
    """With `~` and `$HOME` filled in. `expandvars` would import `re`."""
    for home in ("$HOME/", "${HOME}/", "$env:USERPROFILE/", "~/"):
        if word.startswith(home):
            return os.path.expanduser("~/" + word.removeprefix(home))
    return word


def _edits_in_place(program: str, arguments: list[str]) -> bool:
    return program == "sed" and any(word.startswith(("-i", "--in-place")) for word in arguments)


def _absolute(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, path))
