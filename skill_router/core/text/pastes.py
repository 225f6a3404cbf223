"""Tell a person's own words from the code, logs and quotations that they pasted."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.words import is_unspaced

_HEAD, _TAIL = 12_000, 8_000
_LOG_OPENINGS = (
    *('File "', "Traceback (", "Caused by:", "goroutine ", "diff --git", "@@", "=== ", "$ "),
    *("error:", "Error:", "error[", "warning:", "Warning:", "fatal:", "panic:", "E   ", "+++"),
    *(">", "│", "⎿", "⏺", "●", "❯", "{", "}", "#include", "#!/"),
)
_STACK_TRACES = (
    *("Traceback (most recent", "panic: ", "panicked at", "Exception in thread", "\n    at "),
    *("\n\tat ", "Segmentation fault", "Unhandled exception", "Uncaught ", "--- FAIL: "),
)
_ERROR_MARKS = (
    *("err", "exception", "fatal", "panic", "fail", "warn", "denied", "refused", "cannot", "can't"),
    *("could not", "unable", "not found", "no such", "invalid", "crash", "timed out", "killed"),
    *("fault", "exceeded", "does not", "unexpected", "traceback", "too many", "out of"),
)
_LEVELS = frozenset(
    ("TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "ERR!", "FATAL", "FAIL", "FAILED")
)
_DECLARATIONS = ("def ", "class ", "func ", "fn ", "function ", "const ", "let ", "var ", "export ")
_BLOCKS = (("<pasted_content", "</pasted_content"), ("```", "```"), ("~~~", "~~~"))
_MAX_BLOCKS = 2_000
_SHORT_LINES, _SHORT_CHARACTERS = 2, 300
_PROSE, _DOUBTFUL, _PASTED = range(3)


class Parts(Record):
    own: str
    pasted: str
    excerpt: str  # the unfenced paste, if it is so short that it was picked to state the problem


def clipped(prompt: str, head: int = _HEAD, tail: int = _TAIL) -> str:
    """Return the start and the end of a huge text, since a request is not in a paste's middle."""
    return prompt if len(prompt) <= head + tail else f"{prompt[:head]}\n…\n{prompt[-tail:]}"


def parts_of(typed: str) -> Parts:
    outside, fenced = _part_blocks(typed)
    lines = clipped(outside).strip("\r\n").splitlines() or [""]
    lines[:1] = _cut_at_log(lines[0])
    places = _pasted_lines(lines)
    own = "\n".join(line for at, line in enumerate(lines) if at not in places)
    unfenced = "\n".join(lines[at] for at in sorted(places))
    is_short = len(places) <= _SHORT_LINES and len(unfenced) < _SHORT_CHARACTERS
    return Parts(own, clipped(f"{fenced}\n{unfenced}".strip()), unfenced if is_short else "")


def has_stack_trace(text: str) -> bool:
    return any(mark in text for mark in _STACK_TRACES)


def reports_error(text: str) -> bool:
    lower = text.lower()
    return any(mark in lower for mark in _ERROR_MARKS)


def is_list_item(line: str) -> bool:
    marker = "".join(line[:40].split()[:1])
    return marker in ("-", "*", "•") or (marker[:-1].isdigit() and marker[-1] in ".)")


def _part_blocks(prompt: str) -> tuple[str, str]:
    """Return the text outside and inside fences and paste tags. An open one runs to the end."""
    inside: list[str] = []
    for opening, closing in _BLOCKS:
        is_tag = opening != closing
        outside: list[str] = []
        position = 0
        while len(outside) < _MAX_BLOCKS and (start := prompt.find(opening, position)) >= 0:
            outside.append(prompt[position:start])
            # A fence closes only on a run as long as its own, so one may quote another.
            run = prompt[start : start + 20]
            fence = closing if is_tag else run[: len(run) - len(run.lstrip(run[0]))]
            start += len(opening if is_tag else fence)
            end = prompt.find(fence, start)
            block = prompt[start:] if end < 0 else prompt[start:end]
            inside.append(block.partition(">")[2] if is_tag else block)
            position = len(prompt) if end < 0 else end + len(fence)
            if is_tag:
                position = prompt.find(">", position) + 1 or position
        if outside:
            prompt = "\n".join([*outside, prompt[position:] if len(outside) < _MAX_BLOCKS else ""])
    return prompt, "\n".join(inside).strip()


def _cut_at_log(line: str) -> list[str]:
    """Return the request and the log's first line apart, where they were typed as one line."""
    words = line.split(maxsplit=80)
    for at, word in enumerate(words[1:80], 1):
        if words[at - 1].endswith((":", "?", ".")) and _is_stamp(word):
            return [" ".join(words[:at]), " ".join(words[at:])]
    return [line]


def _pasted_lines(lines: list[str]) -> set[int]:
    """In each paragraph, a paste runs from the first telltale line to the last."""
    kinds = [_kind_of(line, is_first=at == 0) for at, line in enumerate(lines)]
    paragraphs: list[list[int]] = [[]]
    for at, line in enumerate(lines):
        if not line.strip():
            paragraphs.append([])
        elif kinds[at] != _PROSE:
            paragraphs[-1].append(at)
    places: set[int] = set()
    for telltales in paragraphs:
        if len(telltales) > _SHORT_LINES or any(kinds[at] == _PASTED for at in telltales):
            places.update(range(telltales[0], telltales[-1] + 1))
    return places


def _kind_of(line: str, *, is_first: bool) -> int:
    words = line[:400].split()
    if not words or is_list_item(line):
        return _PROSE
    if _is_log(line, words[: 1 if is_first else 4]) or _is_code(line.strip(), words):
        return _PASTED
    if is_first or any(map(is_unspaced, line[:40])):
        return _PROSE
    if line.startswith(("    ", "\t")):
        return _PASTED
    plain = sum(word.strip(".,:;!?'\"`()*").replace("-", "").isalpha() for word in words)
    return _DOUBTFUL if len(line) > 20 and plain * 2 <= len(words) else _PROSE


def _is_log(line: str, opening: list[str]) -> bool:
    if line.lstrip().startswith(_LOG_OPENINGS) or any(map(_is_stamp, opening)):
        return True
    is_indented = line[0].isspace()
    return opening[0].endswith(("Error:", "Exception:")) or (opening[0] == "at" and is_indented)


def _is_code(line: str, words: list[str]) -> bool:
    if words[0] == "import" or (words[0] == "from" and words[2:3] == ["import"]):
        is_bare = len(words) == 2 or words[0] == "from" or words[2:3] == ["as"]
        return is_bare or line.endswith((";", "'", '"'))
    if line.startswith(_DECLARATIONS) and (line.endswith(("):", "{")) or words[2:3] == ["="]):
        return True
    # A sentence may end in a piece of code, but it opens with several plain words.
    is_sentence = len(words) > 3 and "".join(words[:3]).isalpha()
    return not is_sentence and (line.endswith((");", " {", "/>")) or words[1:2] in (["="], [":="]))


def _is_stamp(word: str) -> bool:
    """Whether the word is a log level, a date or a time."""
    bare = word.strip("[]():")
    if word.startswith(("[", "level=")):
        bare = bare.removeprefix("level=").upper()
    is_moment = len(bare) >= 8 and bare[:2].isdigit() and max(map(bare.count, "-:/")) >= 2
    return is_moment or bare in _LEVELS
