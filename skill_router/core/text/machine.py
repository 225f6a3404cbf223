"""Text that a host, an editor or another agent puts around what a person typed.

It comes in three shapes: an element such as `<system-reminder>…</system-reminder>`, a banner such
as `[SYSTEM NOTIFICATION]`, and a notice that opens with a set phrase. Whatever stands in a fence or
between backticks is quoted by the person, and stays.
"""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.notices import REMOVED, without_notices
from skill_router.core.text.words import word_set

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
    copied = position = scans = 0
    for _ in range(_MAX_TAGS):
        tag, position = _next_tag(text, position)
        if position < 0 or scans == _MAX_SCANS:
            break
        if tag is None:
            continue
        content_end, end = _extent(text, tag)
        if not end or _wraps_request(tag):
            scans += 1
        if _wraps_request(tag) and end > tag.end:
            text = f"{text[:content_end]}\n{text[end:]}"
            kept.append(text[copied : tag.start])
            copied = position
        elif end > 0 and _is_machines(tag):
            kept += [text[copied : tag.start], f"\n{REMOVED}\n"]
            from_editor.append(_about_files(tag, text[tag.end : content_end]))
            copied = position = end
        elif tag.name == _PASTE_TAG:
            position = end if end > 0 else len(text)
    return without_notices("".join([*kept, text[copied:]])), "\n".join(from_editor)


def _next_tag(text: str, position: int) -> tuple[_Tag | None, int]:
    """Return the tag at the next "<", unless it is plain markup, and where to go on, or -1."""
    start = text.find("<", position)
    if start < 0:
        return None, -1
    fence = text.find("```", position, start)
    if fence >= 0:
        closing = text.find("```", fence + 3)
        return None, closing + 3 if closing >= 0 else -1
    end = text.find(">", start, start + _MAX_TAG_CHARACTERS) + 1
    if not end or not text[start + 1].isalpha() or text[start - 1 : start] == "`":
        return None, start + 1
    inside = text[start + 1 : end - 1]
    name = inside.split(maxsplit=1)[0].rstrip("/")
    words = _words_of_name(name)
    if not all(word.isalnum() and word.isascii() for word in words):
        return None, start + 1
    tag = _Tag(name, words, inside[len(name) :], start, end)
    matters = _is_machines(tag) or _wraps_request(tag) or name == _PASTE_TAG
    return tag if matters else None, end


def _words_of_name(name: str) -> tuple[str, ...]:
    if name[0].islower():  # "editorContext" is two words; a component such as "NavBar" is one
        name = "".join(f" {char}" if char.isupper() else char for char in name)
    return tuple(name.lower().replace("-", " ").replace("_", " ").replace(":", " ").split())


def _extent(text: str, tag: _Tag) -> tuple[int, int]:
    """Return where the content and the element end. Both are 0 for a tag that is only spoken of."""
    if tag.attributes.endswith("/"):
        return tag.end, tag.end
    opening, closing = f"<{tag.name}>", f"</{tag.name}"
    content_end = text.find(closing, tag.end)
    # In "what is <x-y>? <x-y>…</x-y>", the closing tag belongs to the second.
    is_closed_later = text.find(opening, tag.end, max(content_end, 0)) >= 0
    if content_end >= 0 and (_opens_line(text, tag) or not is_closed_later):
        return content_end, text.find(">", content_end) + 1 or len(text)
    is_cut_short = _opens_line(text, tag) and (tag.attributes or text[tag.end : tag.end + 1] != " ")
    is_hosts = len(tag.words) > 1 and _has_host_marks(tag)
    if is_cut_short and (is_hosts or tag.name in _CARRIERS):
        return len(text), len(text)
    return 0, 0


def _opens_line(text: str, tag: _Tag) -> bool:
    before = text[max(tag.start - 80, 0) : tag.start].rpartition("\n")[2].strip()
    return not before or before.endswith((">", "]"))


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
    """HTML's own elements have one-word names, and components are capitalised. Hosts' are not."""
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
