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

# A line with none of these names no file, which can be seen without reading it.
_SIGNS_OF_WRITING = (">", "tee ", "sed ", "perl ", "cp ", "mv ")
_SIGNS_OF_PRINTING = ("cat ", "nl ", "bat ", "less ", "more ", "head ", "tail ", "Get-Content ")


def matches_after(uses: Sequence[ToolUse], rules: list[Rule], cwd: str) -> list[Match]:
    """Return the rules' matches among the commands that were run and the files that were seen."""
    commands = [use.subject for use in uses if use.kind == "command"]
    opened = [_absolute(use.subject, cwd) for use in uses if use.kind in ("read", "edit")]
    in_shell = []
    if any(kind == "paths" for _, kind, _, _ in rules):
        in_shell = [path for line in commands for _, path in _files_after(line, cwd)]
    found = []
    for rule in rules:
        if rule[1] == "commands":
            match = _match_command(rule, commands)
        else:
            # The host does not look into commands, so a skill's own paths must not either.
            match = _match_file(rule, opened + in_shell if rule[1] == "paths" else opened, cwd)
        if match:
            found.append(match)
    return found


def matches_before(uses: Sequence[ToolUse], rules: list[Rule], cwd: str) -> list[Match]:
    """Return the rules' matches with a call that is about to run a command or write files."""
    commands = [use.subject for use in uses if use.kind == "command"]
    paths = [_absolute(use.subject, cwd) for use in uses if use.kind == "edit"]
    if commands and any(rule[1] == "paths" for rule in rules):
        paths += _files_to_be_written(commands[0], cwd)
    found = [_match_command(rule, commands) for rule in rules if rule[1] == "commands"]
    found += [_match_file(rule, paths, cwd) for rule in rules if rule[1] == "paths"]
    return [match for match in found if match]


def files_shown_whole(use: ToolUse, cwd: str) -> list[str]:
    if use.kind == "command":
        return [path for verb, path in _files_after(use.subject, cwd) if verb == "shows"]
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
        path = os.path.realpath(path)
        bases = [os.path.realpath(base) for base in bases]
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


def _files_to_be_written(line: str, cwd: str) -> list[str]:
    named = _files_of(line, _SIGNS_OF_WRITING)
    return [_absolute(os.path.join(*place), cwd) for verb, *place in named if verb == "writes"]


def _files_after(line: str, cwd: str) -> list[tuple[str, str]]:
    """Return the files that a line of shell has written or shown, each after its verb."""
    found = []
    for verb, folder, word in _files_of(line, _SIGNS_OF_WRITING + _SIGNS_OF_PRINTING):
        # A host may report the folder as it was before the line's own `cd`, or after it.
        paths = [_absolute(os.path.join(folder, word), cwd), _absolute(word, cwd)]
        found += [(verb, path) for path in paths if os.path.isfile(path)][:1]
    return found


def _files_of(line: str, signs: tuple[str, ...]) -> list[tuple[str, str, str]]:
    if sys.platform != "win32" and not any(sign in line for sign in signs):
        return []
    from skill_router.base.shell import files_of

    return files_of(line)


def _absolute(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, path))
