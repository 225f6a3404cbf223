"""The simple commands in a line of shell. It is only read, never run. `shlex` would import `re`."""

from __future__ import annotations

import os
import sys

_MAX_STEPS = 20_000  # outside quotes and here-documents, a step is a character or a plain word
_MAX_FILES = 200
_SEPARATORS = ";&|\n()`"
_SIGNS = frozenset(f"{_SEPARATORS}<>'\"\\")
_PLAIN_CHARACTERS = 120
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "until", "do")
# Programs that run the command which follows them, each with its options that take a value.
_RUNNERS = {
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"),
    "doas": ("-u",),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-s", "-k", "--signal"),
    "xargs": ("-I", "-a", "-d", "-E"),
    "exec": ("-a",),
    **dict.fromkeys(("time", "command", "eval", "nice", "nohup", "stdbuf"), ()),
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell")
# With any other program, it is not known which options take the next word for their value.
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_SYNTAX = ("(", ")", ">")  # a subshell's ends and an output redirection, read as commands
_WRITERS = (">", "tee", "cp", "mv", "set-content", "add-content", "out-file", "tee-object")
_PRINTERS = ("cat", "sed", "nl", "bat", "less", "more", "get-content", "gc", "type", "head", "tail")
_WINDOWS_PROGRAM_TYPES = (".exe", ".cmd", ".bat", ".ps1")

# A command's words, and whether its output goes to a pipe or a file and not to the caller.
SimpleCommand = tuple[list[str], bool]


def simple_commands(line: str) -> list[SimpleCommand]:
    """Return them in order, without variables, redirections and such prefixes as `sudo`."""
    return [(words, is_diverted) for words, is_diverted in _read(line) if words[0] not in _SYNTAX]


def runs(pattern: str, line: str) -> bool:
    """Whether the line runs a command that starts with the pattern's words, options aside."""
    wanted = pattern.split()
    if wanted and sys.platform == "win32":
        wanted = _as_on_posix(_with_slashes(pattern).split())
    program = wanted.pop(0).removeprefix("./") if wanted else ""
    if not program:
        return False
    for words, _ in simple_commands(line):
        names = (words[0].removeprefix("./"), program_name(words[0]))
        if program in names and _starts_with(words, wanted):
            return True
    return False


def files_of(line: str) -> list[tuple[str, str, str]]:
    """Return the operands that may name a file which the line "writes", "shows" or "shows part" of.

    Each comes as that verb, the folder that the line's own `cd` has led to, and the word.
    """
    found = []
    folders = [""]  # one for each open subshell
    for (first, *arguments), is_diverted in _read(line):
        program = program_name(first).lower()
        operands = [_expanded(word) for word in arguments if not word.startswith("-")]
        if program == "(":
            folders.append(folders[-1])
        elif program == ")" and len(folders) > 1:
            folders.pop()
        elif program in ("cd", "pushd", "set-location") and operands and "$" not in operands[0]:
            folders[-1] = os.path.join(folders[-1], operands[0])
        elif verb := _verb_of(program, arguments, is_diverted):
            words = _destinations(operands) if program in ("cp", "mv") else operands
            found += [(verb, folders[-1], word) for word in words if "\0" not in word]
    return found[:_MAX_FILES]


def _expanded(word: str) -> str:
    """Return the word with `~`, `$HOME` and `$PWD` filled in. `expandvars` would import `re`."""
    for home in ("$HOME/", "${HOME}/", "$env:USERPROFILE/", "~/"):
        if word.startswith(home):
            return os.path.expanduser("~/" + word.removeprefix(home))
    return word.removeprefix("$PWD/")


def _verb_of(program: str, arguments: list[str], is_diverted: bool) -> str:
    options = [word.lstrip("-Enprs0") for word in arguments if word.startswith("-")]
    is_in_place = program in ("sed", "perl") and any(word.startswith("i") for word in options)
    if is_in_place or program in _WRITERS:
        return "writes"
    if program in _PRINTERS:
        return "shows part" if is_diverted or program in ("head", "tail") else "shows"
    return ""


def _destinations(operands: list[str]) -> list[str]:
    if operands and operands[-1].endswith(("/", ".")):
        return [os.path.join(operands[-1], os.path.basename(path)) for path in operands[:-1]]
    return operands[-1:]


def program_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def _read(line: str) -> list[SimpleCommand]:
    """Return the commands and the pieces of `_SYNTAX`, with those of the scripts inside."""
    is_windows = sys.platform == "win32"
    reader = _Reader(_with_slashes(line) if is_windows else line)
    commands = []
    for written, is_diverted in reader.read():
        words = _without_prefixes(written)
        if words and is_windows:
            words = _as_on_posix(words)
        if script := _script_in(words, is_evaluated="eval" in written):
            commands += [(inner, is_diverted or own) for inner, own in _read(f"({script}\n)")]
        elif words:
            commands.append((words, is_diverted))
    if reader.substitutions:
        commands += [(words, True) for words, _ in simple_commands(";".join(reader.substitutions))]
    return commands


def _with_slashes(line: str) -> str:
    """Return a line of PowerShell or Git Bash with `/` for each backslash that parts a path."""
    first, *pieces = line.replace("`\r\n", " ").replace("`\n", " ").split("\\")
    parts = [first]
    for piece in pieces:
        is_escape = piece.startswith((" ", "\n", '"', "'", "$", "`", ";", "(", ")"))
        separator = "\\" if is_escape else "/"
        parts.append(separator + piece)
    return "".join(parts)


def _as_on_posix(words: list[str]) -> list[str]:
    """Return a command of Windows with its program's plain name: `NPM.cmd` is `npm`."""
    program = words[0].lower()
    if program.endswith(_WINDOWS_PROGRAM_TYPES):
        program = program.rpartition(".")[0]
    plain = [program]
    for word in words[1:]:
        if word[:1] == word[2:3] == "/" and word[1].isalpha():  # Git Bash's `/c/src` is `c:/src`
            word = f"{word[1]}:{word[2:]}"
        plain.append(word)
    return plain


def _script_in(words: list[str], *, is_evaluated: bool) -> str:
    """Return the text that `sh -c` or `eval` is given to run; "" for any other command."""
    if is_evaluated and len(words) == 1 and " " in words[0]:
        return words[0]
    if words and program_name(words[0]) in _SHELLS:
        for position, word in enumerate(words[:-1]):
            is_short = word.startswith("-") and word[1:].isalpha() and word.islower()
            if (is_short and "c" in word) or word == "-Command":
                rest = [text for text in words[position + 1 :] if text != "--"]
                return rest[0] if rest else ""
    return ""


def _starts_with(words: list[str], wanted: list[str]) -> bool:
    """Whether the wanted words follow the program, with only options and their values between."""
    is_git = program_name(words[0]) == "git"
    missing = list(wanted)
    may_be_value = False
    for word in words[1:]:
        if not missing:
            break
        if is_git and may_be_value:
            may_be_value = False
        elif word == missing[0]:
            del missing[0]
            may_be_value = False
        elif word.startswith(("-", "+")):
            may_be_value = word in _GIT_OPTIONS_WITH_VALUE if is_git else "=" not in word
        elif may_be_value or missing[0].startswith("-"):  # an option may come after the operands
            may_be_value = False
        else:
            return False
    return not missing


def _without_prefixes(words: list[str]) -> list[str]:
    options_with_value: tuple[str, ...] = ()
    for position, word in enumerate(words):
        if words[position : position + 2] == ["command", "-v"]:  # asks where it is
            break
        is_assignment = "=" in word and word.partition("=")[0].isidentifier()
        is_option = position > 0 and (word.startswith("-") or word[:1].isdigit())
        is_value = words[position - 1] in options_with_value
        if is_assignment or is_option or is_value or word in _KEYWORDS:
            continue
        if program_name(word) not in _RUNNERS:
            return words[position:]
        options_with_value = _RUNNERS[program_name(word)]
    return []


class _Reader:
    def __init__(self, line: str) -> None:
        self._line = line
        self._at = 0
        self._commands: list[SimpleCommand] = []
        self._words: list[str] = []
        self._word: str | None = None
        self._redirection = ""  # the sign before the word being read
        self._is_diverted = False
        self._document_ends: list[str] = []
        self.substitutions: list[str] = []  # what stands in "$(...)", within double quotes

    def read(self) -> list[SimpleCommand]:
        for _ in range(_MAX_STEPS):
            if self._at >= len(self._line):
                self._end_command()
                break
            self._step()
        return self._commands

    def _step(self) -> None:
        character = self._line[self._at]
        self._at += 1
        if character in "'\"":
            self._add(self._read_quoted(character))
        elif character == "\\":
            escaped = self._line[self._at : self._at + 1]
            self._at += 1
            if escaped != "\n":
                self._add(escaped)
        elif character == "#" and self._word is None:
            self._at = self._find("\n", self._at)
        elif character in "<>":
            self._start_redirection(character)
        elif character in _SEPARATORS:
            self._separate(character)
        elif character.isspace():
            self._end_word()
        else:
            self._read_plain()

    def _read_plain(self) -> None:
        """Take the rest of a word at once if it has no sign in it. Every idle round comes here."""
        start = self._at - 1
        text = self._line[start : start + _PLAIN_CHARACTERS].split(maxsplit=1)[0]
        if not _SIGNS.isdisjoint(text):
            text = text[0]
        self._add(text)
        self._at = start + len(text)

    def _add(self, text: str) -> None:
        self._word = (self._word or "") + text

    def _find(self, text: str, start: int) -> int:
        found = self._line.find(text, start)
        return len(self._line) if found < 0 else found

    def _take(self, text: str) -> bool:
        is_next = self._line.startswith(text, self._at)
        if is_next:
            self._at += len(text)
        return is_next

    def _read_quoted(self, quote: str) -> str:
        start = self._at
        end = self._find(quote, start)
        while quote == '"' and end < len(self._line):
            before = self._line[max(end - 16, 0) : end]
            backslashes = len(before) - len(before.rstrip("\\"))
            if backslashes % 2 == 0:  # so the quote is not escaped
                break
            end = self._find(quote, end + 1)
        self._at = end + 1
        text = self._line[start:end]
        if quote == "'":
            return text
        for piece in text.replace("\\$", "").split("$(")[1:]:
            self.substitutions.append(piece.partition(")")[0])
        return text.replace('\\"', '"')

    def _start_redirection(self, sign: str) -> None:
        stream = "1"
        if self._word and self._word.isdigit():
            stream = self._word
            self._word = None
        self._end_word()
        while self._take(sign[0]):
            sign += sign[0]
        if self._line.startswith(("&", "-", "|"), self._at):  # as in `>&2`, `<<-` and `>|`
            self._at += 1
        self._redirection = sign
        if sign[0] == ">" and stream == "1":
            self._is_diverted = True

    def _separate(self, character: str) -> None:
        if character == "|" and not self._take("|"):
            self._is_diverted = True
        self._end_command()
        if character in "()":
            self._commands.append(([character], False))
        while character == "\n" and self._document_ends:
            self._skip_document(self._document_ends.pop(0))

    def _skip_document(self, last_line: str) -> None:
        while self._at < len(self._line):
            start = self._at
            end = self._find("\n", start)
            self._at = end + 1
            if self._line[start:end].strip() == last_line:
                return

    def _end_word(self) -> None:
        if self._word is None:
            return
        if self._redirection == "<<":
            self._document_ends.append(self._word)
        elif self._redirection.startswith(">") and not self._word.isdigit():
            self._commands.append(([">", self._word], False))
        elif not self._redirection:
            self._words.append(self._word)
        self._word = None
        self._redirection = ""

    def _end_command(self) -> None:
        self._end_word()
        if self._words:
            self._commands.append((self._words, self._is_diverted))
        self._words = []
        self._redirection = ""
        self._is_diverted = False
