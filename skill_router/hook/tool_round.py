"""What a round of tool calls gives the router to do, found without importing the router."""

from __future__ import annotations

import os

from skill_router.base.record import Record
from skill_router.core.state import session_files
from skill_router.hook import watchlist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hook.watchlist import Rule
    from skill_router.hosts.host import Event, Host

SKILL_FILE = "SKILL.md"
_MAX_USES = 200
# Programs that print the files they are given, and those of them that print only an end.
_PRINTERS = ("cat", "sed", "nl", "bat", "less", "more", "Get-Content", "head", "tail")
_PARTIAL_PRINTERS = ("head", "tail")


class Match(Record):
    skill: str
    rule: str  # its kind in the watchlist
    pattern: str
    subject: str  # the file or the command


class RoundWork(Record):
    loaded: list[str]  # the skills that the host's own tool loaded
    skill_files: list[str]  # each SKILL.md that was read
    plan: str
    matches: list[Match]  # of skills that no file or command has brought yet


def find_work(
    host: Host, event: Event, folders: list[str], waiting_ends: float
) -> RoundWork | None:
    """None if there is nothing to deliver and nothing to record."""
    subjects: dict[str, list[str]] = {"skill": [], "plan": [], "command": []}
    opened, skill_files = [], []
    for use in event.uses[:_MAX_USES]:
        if use.kind in subjects:
            subjects[use.kind].append(use.subject)
        else:
            opened.append(os.path.normpath(os.path.join(event.cwd, use.subject)))
        if use.is_complete and SKILL_FILE in use.subject:
            if use.kind == "read":
                skill_files.append(opened[-1])
            elif use.kind == "command":
                skill_files += _printed_files(use.subject, event.cwd, only_whole=True)
    skill_files = [path for path in skill_files if os.path.basename(path) == SKILL_FILE]
    matches = []
    if opened or subjects["command"]:
        rules = _open_rules(host, event, folders, waiting_ends)
        matches = _matches(rules, opened, subjects["command"], event.cwd) if rules else []
    work = RoundWork(subjects["skill"], skill_files, "".join(subjects["plan"][-1:]), matches)
    return work if any(work.as_tuple()) else None


def find_requirements(
    host: Host, event: Event, folders: list[str], waiting_ends: float
) -> RoundWork | None:
    """Return the required skills of a call that is about to run; None if it has none."""
    key = watchlist.firm_key(watchlist.cache_key(host, event.project, folders))
    rules = watchlist.cached_rules(key)
    if rules is None:
        _build_rules(host, event, folders, waiting_ends)
        rules = watchlist.cached_rules(key) or []
    commands = [use.subject for use in event.uses if use.kind == "command"]
    written = [use.subject for use in event.uses[:_MAX_USES] if use.kind == "edit"]
    if commands and any(rule[1] == "paths" for rule in rules):
        written += _written_files(commands[0])
    paths = [os.path.normpath(os.path.join(event.cwd, path)) for path in written]
    found = [_match_command(rule, commands) for rule in rules if rule[1] == "commands"]
    found += [_match_file(rule, paths, event.cwd) for rule in rules if rule[1] == "paths"]
    matches = [match for match in found if match]
    return RoundWork([], [], "", matches) if matches else None


def _written_files(line: str) -> list[str]:
    if not any(sign in line for sign in (">", "tee ", "sed ")):
        return []
    from skill_router.base.shell import written_files

    return [_expanded(word) for word in written_files(line)[:_MAX_USES]]


def _build_rules(host: Host, event: Event, folders: list[str], waiting_ends: float) -> list[Rule]:
    from skill_router.core.settings import load_settings

    if load_settings().disable:
        return []
    from skill_router.hook.watchlist_build import build_rules

    return build_rules(host, event.project, folders, waiting_ends)


def _open_rules(host: Host, event: Event, folders: list[str], waiting_ends: float) -> list[Rule]:
    """The rules whose skills have yet to be brought into this conversation or subagent."""
    rules = watchlist.cached_rules(watchlist.cache_key(host, event.project, folders))
    if rules is None:
        rules = _build_rules(host, event, folders, waiting_ends)
    if not rules:
        return rules
    record = session_files.conversation_path(host.name, event.session, event.agent)
    touched = session_files.read_names(record, "touched")
    return [rule for rule in rules if rule[0] not in touched]


def _matches(rules: list[Rule], opened: list[str], commands: list[str], cwd: str) -> list[Match]:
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


def _match_file(rule: Rule, paths: list[str], cwd: str) -> Match | None:
    skill, kind, patterns, roots = rule
    for path in paths:
        from skill_router.base.globs import matching_glob

        for relative in _relative_paths(path, roots, cwd):
            if pattern := matching_glob(patterns, relative):
                return Match(skill, kind, pattern, relative)
    return None


def _relative_paths(path: str, roots: tuple[str, ...], cwd: str) -> list[str]:
    """The path from each root that holds it. A worktree that the agent has entered is one too."""
    bases = list(roots)
    folder = os.path.normpath(cwd)
    while len(folder) > len(roots[0]):
        if os.path.isfile(os.path.join(folder, ".git")):
            bases.append(folder)
        folder = os.path.dirname(folder)
    if not path.startswith(os.path.join(roots[0], "")) and "\0" not in path:
        # One of the two may have been spelt through a link.
        path, bases = os.path.realpath(path), [os.path.realpath(base) for base in bases]
    starts = [os.path.join(base, "") for base in bases]
    return [path[len(s) :].replace(os.sep, "/") for s in starts if path.startswith(s)]


def _match_command(rule: Rule, lines: list[str]) -> Match | None:
    skill, kind, patterns, _ = rule
    for pattern in patterns:
        # Most lines lack one of the words, which can be seen without the import.
        words = pattern.removeprefix("./").split()
        for line in lines:
            if all(word in line for word in words):
                from skill_router.base.shell import runs

                if runs(pattern, line):
                    # Not the line itself, which may hold a password.
                    return Match(skill, kind, pattern, pattern)
    return None


def _printed_files(line: str, cwd: str, *, only_whole: bool = False) -> list[str]:
    """The files that a line of shell shows. With `only_whole`, those that the agent sees all of."""
    if not any(f"{printer} " in line for printer in _PRINTERS):
        return []
    from skill_router.base.shell import program_name, simple_commands

    found = []
    folder = cwd
    for (first, *arguments), is_diverted in simple_commands(line):
        program = program_name(first)
        paths = [_expanded(word) for word in arguments[:_MAX_USES] if "\0" not in word]
        if program == "cd" and paths:
            folder = os.path.join(folder, paths[0])
        is_partial = is_diverted or program in _PARTIAL_PRINTERS or _edits_in_place(program, paths)
        if program in _PRINTERS and not (only_whole and is_partial):
            # A host may report the folder as it was before the line's own `cd`, or after it.
            found += _existing_files(paths, {folder, cwd})
    return found


def _existing_files(paths: list[str], folders: set[str]) -> list[str]:
    tried = [os.path.join(folder, path) for path in paths for folder in folders]
    return [os.path.normpath(path) for path in tried if os.path.isfile(path)]


def _expanded(word: str) -> str:
    """With `~` and `$HOME` filled in. `expandvars` would import `re`."""
    for home in ("$HOME/", "${HOME}/", "~/"):
        if word.startswith(home):
            return os.path.expanduser("~/" + word.removeprefix(home))
    return word


def _edits_in_place(program: str, arguments: list[str]) -> bool:
    return program == "sed" and any(word.startswith(("-i", "--in-place")) for word in arguments)
