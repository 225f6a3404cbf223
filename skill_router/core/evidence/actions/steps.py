"""Name the actions in a round of tool calls. Every idle round runs this, so it imports little.

An action is a few words, of which the first gives its kind:

    step commit       a step towards something that skills are written for
    run railway up    a program, alone and with its subcommand
    mcp linear        an MCP server, alone and with its tool
    edit .go          a file, by its extension, its name, or its folder (`edit plans/.md`)

An action holds only short names in lower case, and so none of a command's secrets.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from skill_router.hosts.host import ToolUse

COMMIT = "step commit"
PULL_REQUEST = "step pull request"
REVIEW_COMMENTS = "step review comments"
FAILED_CHECKS = "step failed checks"

# How surely an action calls for a skill. A faint claim holds only if it is the only one.
FAINT = 1
FAIR = 2
GOOD = 3
SURE = 4
IN_FRAMEWORK = "\0"  # in a claim, parts the action from a framework that the project must use

# Any work runs these, so they say nothing of which work it is.
_SHELL_BASICS = (
    " [ [[ ] } . awk basename break case cat cd chmod continue cp cut date df diff dirname done du"
    " echo esac exit export false fi file find for grep head kill less ln ls lsof mkdir more mv nl"
    " open patch pgrep pkill printenv printf ps pwd read readlink realpath return rg rm rmdir sed"
    " seq set sleep sort source stat tail tar tee test touch tr tree true type uniq unset wait"
    " watch wc which whoami base64 command install "
)
_LOOKS_OF_GIT = " blame branch config diff fetch grep log ls-files remote rev-parse show status "
# Each of these runs the program that follows it.
_LAUNCHERS = (
    ",npx,bunx,uvx,uv run,poetry run,pipx run,pnpm exec,pnpm dlx,yarn dlx,npm exec,bundle exec"
    ",python,python3,node,ruby,bash,sh,"
)
_PLAIN_OPTIONS = ("-y", "--yes", "-m", "-q", "--")  # after any other may stand its value
_SHELL_SIGNS = frozenset("'\"`\\()<>#\n")
# Words after which the shell's reader looks further for the command.
_PREFIXES = (
    " if then elif else while until do sudo doas env timeout xargs exec time command eval nice"
    " nohup stdbuf sh bash zsh dash ksh fish pwsh powershell "
)
_TRUNKS = ("main", "master", "trunk", "develop", "dev")
_NO_PART_OF_A_SERVER = ("mcp", "server", "claude", "in", "")
_LONGEST_NAME = 24
_MOST_WORDS = 8
_MOST_USES = 30
_MOST_CHARACTERS = 4000
_MOST_ACTIONS = 60


def actions_in(uses: Sequence[ToolUse]) -> list[str]:
    """Return the round's actions in order. Of one call's, the most telling comes last."""
    actions = []
    for use in uses[-_MOST_USES:]:
        if use.kind == "edit":
            actions += _actions_of_edit(use.subject)
        elif use.kind == "mcp":
            actions += _actions_of_mcp(use.subject)
        elif use.kind == "command":
            for words in _commands_in(use.subject[:_MOST_CHARACTERS]):
                actions += actions_of_command(words)
                if "--continue" in words and COMMIT in actions:  # it staged a resolved conflict
                    actions.remove(COMMIT)
    return list(dict.fromkeys(actions))[-_MOST_ACTIONS:]


def _commands_in(line: str) -> list[list[str]]:
    """Return each command's words. A plain line is spared the import of the shell's reader."""
    plain = line.replace(" 2>&1", " ").replace(" 2>/dev/null", " ")
    if _SHELL_SIGNS.isdisjoint(plain):
        parts = plain.replace("&", ";").replace("|", ";").split(";")
        commands = [part.split() for part in parts if part.strip()]
        if all(words[0].isalpha() and f" {words[0]} " not in _PREFIXES for words in commands):
            return commands
    from skill_router.base.shell import simple_commands

    return [words for words, _ in simple_commands(line)]


def actions_of_command(words: list[str]) -> list[str]:
    """Return the actions of one simple command."""
    program = words[0].rpartition("/")[2].partition("@")[0].removesuffix(".exe")
    if f" {program} " in _SHELL_BASICS or not _is_name(program) or "--help" in words:
        return []
    if program == "git":
        return _actions_of_git(words[1:])
    for length in (1, 2):
        if f",{' '.join(words[:length])}," in _LAUNCHERS:
            return [f"run {program}", *_actions_of_launched(words[length : length + _MOST_WORDS])]
    actions = [f"run {program}"]
    is_forge = program in ("gh", "glab")  # which name a thing, and then what is done with it
    for word in words[1 : 3 if is_forge else 2]:  # what follows an option may be its value
        if not (word.replace("-", "").isalpha() and _is_name(word)):
            break
        actions.append(f"{actions[-1]} {word}")
    if is_forge and (step := _step_on_forge(actions[-1], " ".join(words))):
        actions.append(step)
    return actions


def _actions_of_launched(words: list[str]) -> list[str]:
    while words and words[0] in _PLAIN_OPTIONS:
        words = words[1:]
    if not words:
        return []
    scope, _, package = words[0].partition("/")
    if scope.startswith("@") and package.partition("@")[0] == "cli":  # the scope names it
        words = [scope[1:], *words[1:]]
    return actions_of_command(words)


def server_name(written: str) -> str:
    """Return what `linear`, `Linear_MCP` and `linear-server` have in common."""
    words = written.lower().replace("_", "-").split("-")
    return "-".join([word for word in words if word not in _NO_PART_OF_A_SERVER])


def _actions_of_git(words: list[str]) -> list[str]:
    while words and words[0].startswith("-"):
        words = words[2:] if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else words[1:]
    if not words or "--dry-run" in words:
        return []
    verb, *arguments = words
    if _prepares_a_commit(verb, arguments):
        return [COMMIT]
    if f" {verb} " in _LOOKS_OF_GIT or not _is_name(verb):
        return []
    if verb == "worktree" and "add" not in arguments:
        return []
    if verb == "push" and _pushes_a_branch(arguments):
        return ["run git push", PULL_REQUEST]
    return [f"run git {verb}"]


def _prepares_a_commit(verb: str, arguments: list[str]) -> bool:
    """A message is written from the whole staged diff. Its summary is only a look around."""
    if verb == "diff":
        is_staged = "--cached" in arguments or "--staged" in arguments
        return is_staged and "--stat" not in arguments and "--name-only" not in arguments
    return verb == "commit" or (verb in ("add", "stage") and "-n" not in arguments)


def _pushes_a_branch(arguments: list[str]) -> bool:
    """A push that names no branch adds to one whose pull request is open already."""
    if any(word in ("--delete", "-d", "--tags") or "--force" in word for word in arguments):
        return False
    names = _operands(arguments)[1:]
    if not names:
        return "-u" in arguments or "--set-upstream" in arguments
    branch = names[0].rpartition(":")[2]
    is_tag = branch.removeprefix("v")[:1].isdigit() and "." in branch
    return branch not in _TRUNKS and not is_tag


def _step_on_forge(action: str, line: str) -> str:
    """Return the step that a command of GitHub's or GitLab's client is, or ""."""
    if action.endswith((" pr create", " mr create")):
        return PULL_REQUEST
    if action.endswith(" run view") and " --log" in line:
        return FAILED_CHECKS
    if action.endswith((" pr view", " mr view")) and " --comments" in line:
        return REVIEW_COMMENTS
    is_of_review = "/pulls/" in line and ("/comments" in line or "/reviews" in line)
    if action.startswith("run gh api") and (is_of_review or "reviewThreads" in line):
        return REVIEW_COMMENTS
    return ""


def _actions_of_edit(path: str) -> list[str]:
    folders, _, name = path.replace("\\", "/").lower().rpartition("/")
    stem, _, extension = name.rpartition(".")
    folder = folders.rpartition("/")[2]
    actions = []
    if stem and _is_name(extension):
        actions.append(f"edit .{extension}")
        if _is_name(folder):
            actions.append(f"edit {folder}/.{extension}")
    return [*actions, f"edit {name}"] if _is_name(name) else actions


def _actions_of_mcp(call: str) -> list[str]:
    """A server's first word stands for it too, since users add their own, as in `linear-work`."""
    server, _, tool = call.partition(" ")
    server = server_name(server)
    if not _is_name(server):
        return []
    actions = [f"mcp {server.partition('-')[0]}", f"mcp {server}"]
    return [*actions, f"mcp {server} {tool}"] if _is_name(tool) else actions


def _operands(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _is_name(word: str) -> bool:
    """Whether it could name a program or a kind of file. No key or token is so short and plain."""
    plain = word.replace("-", "").replace("_", "").replace(".", "")
    is_short = len(word) <= _LONGEST_NAME and not word.startswith("-")
    return is_short and plain.isascii() and plain.isalnum() and plain.islower()
