"""Text that a host, an editor or another agent puts around what a person typed.

It comes in three shapes: an element such as `<system-reminder>…</system-reminder>`, a banner such
as `[SYSTEM NOTIFICATION]`, and a notice that opens with a set phrase. Whatever stands in a fence or
between backticks is quoted by the person, and stays.
"""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.words import split_words, word_set

_MAX_TAGS = 20_000
_MAX_SCANS = 50  # of the whole text: each tag that is never closed costs one, as does a wrapper
_MAX_TAG_CHARACTERS = 1_000
_HOST_WORDS = word_set(
    """system reminder reminders notification notifications hook hooks ide editor agent subagent
    teammate command bash shell tool environment context attachment attachments diagnostics
    summary selection memory event events notice alert metadata workspace terminal stdout stderr"""
)
# Some hosts wrap the person's words, as in <user_query>, and people label parts of their request.
_REQUEST_WORDS = word_set("query request prompt input question task message report")
_PERSON_WORDS = word_set("user human my feature bug")
_LABEL_WORDS = word_set("goal description requirement requirements story spec criteria")
# These carry what the user wrote in a chat app or for a schedule, though a host sends them.
_CARRIERS = word_set("channel scheduled-task scheduled_task heartbeat instructions")
_FILE_WORDS = word_set("ide editor file files selection tab tabs document")
_PASTE_TAG = "pasted_content"

_REMOVED = "\0"  # a line that stands where an element was taken out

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


class _Tag(Record):
    name: str
    words: tuple[str, ...]  # of the name
    attributes: str
    start: int
    end: int


def without_machine_text(text: str) -> tuple[str, str]:
    """Return what the person sent, and what the editor said about its open files."""
    kept: list[str] = []
    from_editor: list[str] = []
    copied = 0  # up to here, the text is dealt with
    position = 0
    scans = 0
    for _ in range(_MAX_TAGS):
        tag, position = _next_tag(text, position)
        if position < 0 or scans == _MAX_SCANS:
            break
        if tag is None:
            continue
        content_end, end = _extent(text, tag)
        is_wrapper = _wraps_request(tag)
        if not end or is_wrapper:
            scans += 1
        if is_wrapper and end > tag.end:
            text = f"{text[:content_end]}\n{text[end:]}"
            kept.append(text[copied : tag.start])
            copied = position
        elif end > 0 and _is_machines(tag):
            kept += [text[copied : tag.start], f"\n{_REMOVED}\n"]
            from_editor.append(_about_files(tag, text[tag.end : content_end]))
            copied = position = end
        elif tag.name == _PASTE_TAG:
            position = end or len(text)
    kept.append(text[copied:])
    return _without_notices("".join(kept)), "\n".join(from_editor)


def _next_tag(text: str, position: int) -> tuple[_Tag | None, int]:
    """Return the tag at the next "<", unless it is plain markup, and where to go on, or -1."""
    start = text.find("<", position)
    if start < 0:
        return None, -1
    fence = text.find("```", position, start)
    if fence >= 0:
        closing = text.find("```", fence + 3)
        return None, (closing + 3 if closing >= 0 else -1)
    end = text.find(">", start, start + _MAX_TAG_CHARACTERS) + 1
    if not end or not text[start + 1].isalpha() or text[start - 1 : start] == "`":
        return None, start + 1
    inside = text[start + 1 : end - 1]
    name = inside.split(maxsplit=1)[0].rstrip("/")
    words = _words_of_name(name)
    if not all(word.isalnum() and word.isascii() for word in words):
        return None, start + 1
    tag = _Tag(name, words, inside[len(name) :], start, end)
    if _is_machines(tag) or _wraps_request(tag) or name == _PASTE_TAG:
        return tag, end
    return None, end


def _words_of_name(name: str) -> tuple[str, ...]:
    if name[0].islower():  # "editorContext" is two words; a component such as "NavBar" is one
        name = "".join(f" {char}" if char.isupper() else char for char in name)
    return tuple(name.lower().replace("-", " ").replace("_", " ").replace(":", " ").split())


def _extent(text: str, tag: _Tag) -> tuple[int, int]:
    """Return where the content and the element end. Both are 0 for a tag that is only spoken of."""
    if tag.attributes.endswith("/"):
        return tag.end, tag.end
    before = text[max(tag.start - 80, 0) : tag.start].rpartition("\n")[2].strip()
    opens_line = not before or before.endswith((">", "]"))
    content_end = text.find(f"</{tag.name}", tag.end)
    # In "what is <x-y>? <x-y>…</x-y>", the closing tag belongs to the second.
    is_closed_later = text.find(f"<{tag.name}>", tag.end, max(content_end, 0)) >= 0
    if content_end >= 0 and (opens_line or not is_closed_later):
        return content_end, text.find(">", content_end) + 1 or len(text)
    is_cut_short = opens_line and (tag.attributes or text[tag.end : tag.end + 1] != " ")
    is_hosts = len(tag.words) > 1 and _has_host_marks(tag)
    if is_cut_short and (is_hosts or tag.name in _CARRIERS):
        return len(text), len(text)
    return 0, 0


def _has_host_marks(tag: _Tag) -> bool:
    has_sender = any(f" {name}=" in tag.attributes for name in ("from", "sender", "source"))
    return has_sender or not _HOST_WORDS.isdisjoint(tag.words)


def _wraps_request(tag: _Tag) -> bool:
    if tag.name in _CARRIERS:
        return True
    if _has_host_marks(tag):
        return False
    if tag.words[-1] in _REQUEST_WORDS:
        return len(tag.words) == 1 or tag.words[0] in _PERSON_WORDS
    return tag.words[-1] in _LABEL_WORDS


def _is_machines(tag: _Tag) -> bool:
    """Whether it is a host's: HTML's elements have one-word names, and components a capital."""
    if tag.name == _PASTE_TAG:
        return False
    if tag.name.isupper():
        return len(tag.name) > 6
    return len(tag.words) > 1 or (tag.name[0].islower() and _has_host_marks(tag))


def _about_files(tag: _Tag, content: str) -> str:
    """Return the text that may name open files. In a selection, that is only the first line."""
    if _FILE_WORDS.isdisjoint(tag.words):
        return ""
    if "selection" in tag.words:
        content = content.strip().partition("\n")[0]
    return f"{tag.attributes.replace('=', ' ')} {content[:2000]}"


def _without_notices(text: str) -> str:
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
        if end > at:
            at = end
            continue
        at += 1
        if not is_in_a_paste and line.lstrip()[:20].lower().startswith(_REQUEST_HEADINGS):
            kept.append(line.partition(":")[2])
        elif line != _REMOVED:
            if lines[at : at + 1] == [_REMOVED]:
                line = _without_last_banner(line)
            kept.append(_without_placeholders(line))
    return text if kept == lines else "\n".join(kept).strip()


def _lines_of(text: str) -> list[str]:
    """Return the lines, with the middle of a huge text as one, so that their number is bounded."""
    *head, rest = text.split("\n", _MAX_LINES // 2)
    middle, *tail = rest.rsplit("\n", _MAX_LINES // 2)
    if len(tail) == _MAX_LINES // 2:
        middle = middle.replace(_REMOVED, "")
    return [*head, middle, *tail]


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
    is_below_label = lines[at].rstrip().endswith(":")
    last = at  # the start of the last paragraph
    for start in range(at + 2, len(lines)):
        if lines[start].strip() and not lines[start - 1].strip():
            if not is_below_label:
                return start
            last = start
    if not "".join(lines[at + 1 : last]).strip():
        return len(lines)
    opening = lines[last][:40]
    is_casual = opening[0].isalpha() and not opening[0].isupper()
    is_reaction = not _REACTIONS.isdisjoint(split_words(opening)[:1])
    return last if is_casual or is_reaction else len(lines)


def _context_end(lines: list[str], at: int) -> int:
    """Return the line of the request's heading, or else the first after the list of files."""
    section = lines[at].strip()[:12].lower()
    for end in range(at + 1, len(lines)):
        opening = lines[end].strip()[:20].lower()
        if opening.startswith(_REQUEST_HEADINGS):
            return end
        if opening.startswith(section):  # of another message
            break
    end = at + 1
    while end < len(lines) and (not lines[end].strip() or lines[end].startswith(("## ", "- "))):
        end += 1
    return end


def _banner_end(lines: list[str], at: int) -> int:
    """Return the line of the element that a banner announces, or else the end of its message."""
    label, bracket, rest = lines[at].strip()[1:].partition("]")
    words = split_words(label[:100])
    if not bracket or rest.startswith("(") or f"[{label}".startswith(_PLACEHOLDERS):
        return at
    is_hosts = not _BANNER_WORDS.isdisjoint(words) and (label.isupper() or len(words) > 1)
    following = lines[at + 1 : at + 10]
    if _REMOVED in following and (is_hosts or (label.isupper() and not rest)):
        return at + 1 + following.index(_REMOVED)
    if not is_hosts:
        return at
    end = at + 1
    while not rest and end < len(lines) and lines[end].strip():
        end += 1
    return end


def _without_last_banner(line: str) -> str:
    """Return the person's line without a banner that was joined to its end."""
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
