"""The simple commands in a line of shell. It is only read, never run. `shlex` would import `re`."""

from __future__ import annotations

_MAX_STEPS = 20_000  # outside quotes and here-documents, a step is one character
_SEPARATORS = ";&|\n()`"
# Words that stand before a command without being it.
_PREFIXES = frozenset(
    ("!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "exec", "command")
) | {"sudo", "env", "nice", "nohup", "timeout", "xargs"}
_SHELLS = ("sh", "bash", "zsh", "dash")

# A command's words, and whether its output goes to a pipe or a file and not to the caller.
SimpleCommand = tuple[list[str], bool]


def simple_commands(line: str) -> list[SimpleCommand]:
    """In order, each without its variables, its redirections and such prefixes as `sudo`."""
    found = []
    for words, is_diverted in _Reader(line).read():
        words = _without_prefixes(words)
        is_wrapped = len(words) > 2 and program_name(words[0]) in _SHELLS
        if is_wrapped and words[1] in ("-c", "-lc"):
            found += [(inner, is_diverted or own) for inner, own in simple_commands(words[2])]
        elif words:
            found.append((words, is_diverted))
    return found


def program_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def _without_prefixes(words: list[str]) -> list[str]:
    for position, word in enumerate(words):
        is_assignment = "=" in word and word.partition("=")[0].isidentifier()
        is_option = position > 0 and (word.startswith("-") or word[:1].isdigit())
        if words[position : position + 2] == ["command", "-v"]:  # asks where it is
            break
        if not (is_assignment or is_option or word in _PREFIXES):
            return words[position:]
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
            self._add(character)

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
        while quote == '"' and end < len(self._line) and self._is_escaped(end):
            end = self._find(quote, end + 1)
        self._at = end + 1
        return self._line[start:end]

    def _is_escaped(self, position: int) -> bool:
        before = self._line[max(position - 16, 0) : position]
        return (len(before) - len(before.rstrip("\\"))) % 2 == 1

    def _start_redirection(self, sign: str) -> None:
        stream = "1"
        if self._word and self._word.isdigit():
            stream, self._word = self._word, None
        self._end_word()
        while self._take(sign[0]):
            sign += sign[0]
        _ = self._take("&") or self._take("-")
        self._redirection = sign
        if sign[0] == ">" and stream == "1":
            self._is_diverted = True

    def _separate(self, character: str) -> None:
        if character == "|" and not self._take("|"):
            self._is_diverted = True
        self._end_command()
        while character == "\n" and self._document_ends:
            self._skip_document(self._document_ends.pop(0))

    def _skip_document(self, last_line: str) -> None:
        while self._at < len(self._line):
            start, end = self._at, self._find("\n", self._at)
            self._at = end + 1
            if self._line[start:end].strip() == last_line:
                return

    def _end_word(self) -> None:
        if self._word is None:
            return
        if self._redirection == "<<":
            self._document_ends.append(self._word)
        elif not self._redirection:
            self._words.append(self._word)
        self._word, self._redirection = None, ""

    def _end_command(self) -> None:
        self._end_word()
        if self._words:
            self._commands.append((self._words, self._is_diverted))
        self._words, self._redirection, self._is_diverted = [], "", False
