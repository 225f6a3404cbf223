"""The marks of text that was pasted into a prompt: fences, paste tags and a log's stamps."""

from __future__ import annotations

LOG_OPENINGS = (
    *('File "', "Traceback (", "Caused by:", "goroutine ", "diff --git", "@@ ", "=== ", "$ "),
    *("error:", "Error:", "warning:", "Warning:", "fatal:", "panic:"),
)
_LEVELS = frozenset(
    ("TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "ERR!", "FATAL", "FAIL", "FAILED")
)
_BLOCKS = (("<pasted_content", "</pasted_content"), ("```", "```"), ("~~~", "~~~"))
_MAX_BLOCKS = 2_000


def part_blocks(prompt: str) -> tuple[str, str]:
    """The text outside fences and paste tags, and the text inside. An open one runs to the end."""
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


def is_stamp(word: str) -> bool:
    """A log level, a date or a time."""
    bare = word.strip("[]():")
    if word.startswith(("[", "level=")):
        bare = bare.removeprefix("level=").upper()
    is_moment = len(bare) >= 8 and bare[:2].isdigit() and max(map(bare.count, "-:/")) >= 2
    return is_moment or bare in _LEVELS
