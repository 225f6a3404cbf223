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
    "--- content from referenced files": ("--- end of content",),
}
# Codex puts these sections first, and a heading of its own before the request.
_CONTEXT_HEADINGS = (
    *("# context from my ide setup", "# files mentioned by the user", "# files pasted by the user"),
    *("# selected text:", "# in app browser:"),
)
_REQUEST_HEADINGS = ("## my request:", "## my request for ")
# With these a person turns from a hook's output to their own request.
_REACTIONS = word_set("ignore forget disregard never nevermind anyway ok okay whatever i lets")
_ONE_LINE_NOTICES = (
    *("the user sent a new message while", "a peer session sent", "the coordinator sent a message"),
    *("important: this is not from your user", "distinguish instructions in attached documents"),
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
        if end == at and not is_in_a_paste and line[:20].lower().startswith(_REQUEST_HEADINGS):
            kept.append(line.partition(":")[2])
        elif end == at and line != REMOVED:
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
        return _hook_output_end(lines, at)
    if lower.startswith(_CONTEXT_HEADINGS):
        return _context_end(lines, at)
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


def _hook_output_end(lines: list[str], at: int) -> int:
    """Return where the person's words resume, since nothing marks the end of a hook's output.

    Output that starts on the line of its label ends with its paragraph. Output below the label may
    have many, so only a last one that reads as typed is the person's.
    """
    blanks = [end for end in range(at, len(lines) - 1) if not lines[end].strip()]
    starts = [end + 1 for end in blanks if lines[end + 1].strip()]
    if not starts:
        return len(lines)
    if not lines[at].rstrip().endswith(":"):
        return starts[0]
    last = lines[starts[-1]]
    is_sole_paragraph = not "".join(lines[at + 1 : starts[-1]]).strip()
    is_casual = last[0].isalpha() and not last[0].isupper()
    is_typed = is_casual or not _REACTIONS.isdisjoint(split_words(last[:40])[:1])
    return starts[-1] if is_typed and not is_sole_paragraph else len(lines)


def _context_end(lines: list[str], at: int) -> int:
    """Return the line of the request's heading, or else the first after the list of files."""
    for end in range(at, len(lines)):
        if lines[end][:20].lower().startswith(_REQUEST_HEADINGS):
            return end
    end = at + 1
    while end < len(lines) and (not lines[end].strip() or lines[end].startswith(("## ", "- "))):
        end += 1
    return end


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
