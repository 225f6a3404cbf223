"""The programs and MCP servers that a skill is named after, or says that it is about.

A claim on a word that is neither is harmless, since the agent never runs it.
"""

from __future__ import annotations

import re

from skill_router.core.evidence.actions import steps
from skill_router.core.evidence.actions.steps import FAINT, FAIR, GOOD, SURE
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.text import skill_words
from skill_router.core.text.words import FILLER, split_words, stems_of_word

_MANY_SUBCOMMANDS = 3
# With a capital that does not start a sentence, or as code.
_PROPER_NAME = re.compile(r"(?<=[^A-Za-z.!?][^A-Za-z]|[a-z][ (/])[A-Z][A-Za-z0-9]*|(?<=`)[a-z-]+")
_COMMAND = re.compile(r"[\n`][ \t]*(?:\$ |npx |uvx )?([a-z][a-z0-9-]{1,23}) ([a-z][a-z-]*)\b")
_AS_PROGRAM = re.compile(
    r"(?<![\w-])([\w-]+)`?\)? (?:CLI|command[ -]line)\b"
    r"|\b(?:with|using|via) `?([a-z][\w-]+)`?(?=$|[.,;:])"
)
_WHEN_RUNNING = re.compile(r"\b(?:[Ww]hen|[Bb]efore|[Aa]fter) (?:\w+ ){0,2}`([a-z][\w -]{1,60})`")
_AS_SERVER = re.compile(r"(?<![\w-])([\w-]+)`? MCP\b|^[^.]{0,60} in ([A-Z]\w+)(?=$|[.,;:])")
_MCP_TOOL = re.compile(r"mcp__(?:plugin_[a-z0-9-]{1,40}_|claude_ai_)?([\w-]{1,40}?)__([\w-]*)")


def claims_on_tools(name: list[str], plugin: str, description: str, body: str) -> dict[str, int]:
    """Return each command and MCP call that calls for the skill, with how surely."""
    subject = [word for word in name if word not in skill_words.OF_A_PROGRAM]
    if not subject:  # as in `railway:deploy`
        subject = [word for word in split_words(plugin) if word != "plugin"]
    proper_names = {word.lower() for word in _PROPER_NAME.findall(description)}
    text = f"{description}\n{body}"
    claims = _claims_on_programs(subject, proper_names, description, _subcommands_in(text))
    for command in _WHEN_RUNNING.findall(description):
        if actions := steps.actions_of_command(command.split()):
            claims[actions[-1]] = GOOD
    claims = {action: strength for action, strength in claims.items() if _is_telling(action)}
    return claims | _claims_on_servers(subject, proper_names, description, text)


def _subcommands_in(text: str) -> dict[str, set[str]]:
    """Return the second words of what may be commands, by their first."""
    shown: dict[str, set[str]] = {}
    for program, subcommand in _COMMAND.findall(text):
        if subcommand not in FILLER and program not in FILLER:
            shown.setdefault(program, set()).add(subcommand)
    return shown


def _claims_on_programs(
    subject: list[str], proper_names: set[str], description: str, shown: dict[str, set[str]]
) -> dict[str, int]:
    whole = "-".join(subject)
    stated = {(before or after).lower() for before, after in _AS_PROGRAM.findall(description)}
    known = proper_names | (skill_words.EVERYDAY_PROGRAMS - skill_words.ALSO_PLAIN_WORDS)
    is_product = whole in known or _is_rare(whole)
    stated.update(filter(_is_rare, proper_names.intersection(subject) - shown.keys()))
    programs = set(subject)
    programs.update(filter(_is_rare, shown.keys() & split_words(description)))
    if is_product and len(subject) == 1:  # whose program may have another name, as `kubectl` does
        programs.update(name for name in shown if len(shown[name]) >= _MANY_SUBCOMMANDS)
    else:
        stated -= skill_words.EVERYDAY_PROGRAMS

    claims: dict[str, int] = {}
    programs -= skill_words.EVERYDAY_PROGRAMS
    for program in sorted((programs | stated) - {"git"}):
        claims |= _claims_on_program(program, shown.get(program, set()), subject)
        if program in stated:
            claims[f"run {program}"] = FAINT
    if len(subject) == 2:
        claims[f"run {subject[0]} {subject[1]}"] = SURE
        claims[f"run {subject[0]} {subject[1].removesuffix('s')}"] = SURE
        claims[f"run {whole}"] = SURE
    elif len(subject) == 1 and whole != "git" and (is_product or whole in shown.keys() | stated):
        claims |= _claims_on_program(whole, shown.get(whole, set()), subject, GOOD)
        claims[f"run {whole}"] = SURE
    return claims


def _claims_on_program(
    program: str, subcommands: set[str], subject: list[str], strength: int = FAIR
) -> dict[str, int]:
    """Claim the subcommands that the skill shows. Only many of them stand for the program."""
    claims = {f"run {program} {subcommand}": strength for subcommand in sorted(subcommands)}
    is_broad = len(subcommands) >= _MANY_SUBCOMMANDS and subcommands.isdisjoint(subject)
    if is_broad and (program in subject or len(subject) == 1):
        claims[f"run {program}"] = FAINT
    return claims


def _claims_on_servers(
    subject: list[str], proper_names: set[str], description: str, text: str
) -> dict[str, int]:
    servers = {steps.server_name("".join(words)) for words in _AS_SERVER.findall(description)}
    servers.update(word for word in subject if word in proper_names or _is_rare(word))
    servers -= skill_words.BROAD_SERVERS
    claims = {f"mcp {server}": FAINT for server in sorted(servers)}
    for written, tool in _MCP_TOOL.findall(text):
        server = steps.server_name(written)
        if server in servers or server in subject or server in proper_names:
            claims[f"mcp {server}"] = FAINT
            claims[f"mcp {server} {tool}"] = FAIR
    if 1 <= len(subject) <= 2:
        claims[f"mcp {'-'.join(subject)}"] = SURE
    return claims


def _is_rare(word: str) -> bool:
    return not any(is_ordinary(usage_of(stem).rarity) for stem in stems_of_word(word))


def _is_telling(action: str) -> bool:
    """Tell whether a round can have the action, and that says what the agent is at."""
    kind, *words = action.split()
    if kind == "step":
        return True
    if words[0] in skill_words.INTERPRETERS and (len(words) == 1 or words[0] != "git"):
        return False
    return action in steps.actions_of_command(words)
