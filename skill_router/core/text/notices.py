"""Machine text that has no tags: banners, placeholders, hooks' feedback and summaries."""

from __future__ import annotations

from skill_router.core.text.words import split_words, word_set

REMOVED = "\0"  # a line that stands where an element was taken out

_EDGE_LINES = 2_000  # the middle of a longer text is a paste
_MAX_LINES = 20_000
_MAX_PLACEHOLDERS = 1_000  # of one kind in one line
_BANNER_WORDS = word_set(
    """system notification automated automatic auto reminder hook background scheduled subagent
    teammate agent"""
)
_PLACEHOLDERS = ("[Image #", "[Image: ", "[Pasted text #", "[Request interrupted by user")
_HOOK_OUTPUTS = ("feedback", "additional context", "blocking error", "error", "success", "output")
# Each notice runs from its opening to the line that holds one of its closings, or else to the end.
_NOTICES = {
    "this session is being continued from": ("continue the conversation from where",),
    "this conversation is being continued from": ("continue the conversation from where",),
    "another language model started to solve": (),
    "summary of the conversation so far": (),
    "base directory for this skill:": (),
    "# context from my ide setup": ("## my request for",),
    "--- content from referenced files": ("--- end of content",),
}
_ONE_LINE_NOTICES = (
    *("caveat: the messages below", "# agents.md instructions for", "this is an automated"),
    *("another claude session sent", "this came from another claude session"),
)


def without_notices(text: str) -> str:
    """Return the text without its notices and without the marks of removed elements."""
    lines = _lines_of(text)
    kept: list[str] = []
    at = 0
    is_fenced = False
    while at < len(lines):
        line = lines[at]
        if line.count("```") % 2:
            is_fenced = not is_fenced
        is_in_a_paste = is_fenced or _EDGE_LINES < at < len(lines) - _EDGE_LINES
        end = at if is_in_a_paste else _notice_end(lines, at)
        if end == at and line != REMOVED:
            if lines[at + 1 : at + 2] == [REMOVED]:
                line = _without_last_banner(line)
            kept.append(_without_placeholders(line))
        at = max(end, at + 1)
    return text if kept == lines else "\n".join(kept).strip()


def _lines_of(text: str) -> list[str]:
    """Return the lines, with the middle of a huge text as one, so that their number is bounded."""
    *head, rest = text.split("\n", _MAX_LINES // 2)
    middle, *tail = rest.rsplit("\n", _MAX_LINES // 2)
    return [*head, middle.replace(REMOVED, "") if len(tail) == _MAX_LINES // 2 else middle, *tail]


def _notice_end(lines: list[str], at: int) -> int:
    """Return the line after the notice that starts at `at`, which is `at` if none does."""
    line = lines[at].strip()
    lower = line[:200].lower()
    if line.endswith(("?", "？")):  # a person asks about such text
        return at
    if line.startswith("["):
        return _banner_end(lines, at)
    if lower.startswith(_ONE_LINE_NOTICES):
        return at + 1
    if _is_hook_output(lower):
        return len(lines)
    for opening, closings in _NOTICES.items():
        if lower.startswith(opening):
            for end in range(at, len(lines)):
                if any(closing in lines[end].lower() for closing in closings):
                    return end + 1
            return len(lines)
    return at


def _is_hook_output(line: str) -> bool:
    """Whether it opens like "Stop hook feedback:", for any event."""
    event, _, rest = line.partition(" hook ")
    output, colon, _ = rest.partition(":")
    return bool(colon) and " " not in event and output in _HOOK_OUTPUTS


def _banner_end(lines: list[str], at: int) -> int:
    """A banner takes the lines up to the element that it announces, or else its own message."""
    label, bracket, rest = lines[at].strip()[1:].partition("]")
    words = split_words(label[:100])
    if not bracket or rest.startswith("(") or f"[{label}".startswith(_PLACEHOLDERS):
        return at
    is_hosts = not _BANNER_WORDS.isdisjoint(words) and (label.isupper() or len(words) > 1)
    following = lines[at + 1 : at + 10]
    if REMOVED in following and (is_hosts or (label.isupper() and not rest)):
        return at + 1 + following.index(REMOVED)
    if not is_hosts:
        return at
    end = at + 1
    while not rest and end < len(lines) and lines[end].strip():
        end += 1
    return end


def _without_last_banner(line: str) -> str:
    """A banner and its element may have been joined to the end of the person's line."""
    before, bracket, rest = line.rpartition("[")
    label = rest.partition("]")[0]
    is_banner = bracket and label.isupper() and not _BANNER_WORDS.isdisjoint(split_words(label))
    return before if is_banner else line


def _without_placeholders(line: str) -> str:
    if "[" not in line:
        return line
    for opening in _PLACEHOLDERS:
        first, *others = line.split(opening, _MAX_PLACEHOLDERS)
        line = first + "".join(other.partition("]")[2] or " " for other in others)
    return line
