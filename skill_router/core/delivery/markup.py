"""The tags that the agent reads, and the escaping that keeps users' text from forging them."""

from __future__ import annotations

from skill_router.base.terminal import one_line, printable

_OUR_TAGS = ("skill_context", "skill")
_MAX_ATTRIBUTE = 1000


def attribute(text: str) -> str:
    plain = printable(text[:_MAX_ATTRIBUTE]).replace("\n", "\\n").replace("\t", "\\t")
    return (
        plain.replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;")
    )


def sentence(text: str, limit: int) -> str:
    return inert(one_line(text, limit))


def inert(text: str) -> str:
    """Only our own tags are escaped: a body's HTML and generics must arrive as written."""
    first, *pieces = text.split("<")
    return first + "".join([("&lt;" if _opens_our_tag(piece) else "<") + piece for piece in pieces])


def skill_tag(name: str, role: str, delivery: str, folder: str, content: str) -> str:
    """`content` must already be inert."""
    opening = (
        f'<skill name="{attribute(name)}" role="{role}" delivery="{delivery}" '
        f'dir="{attribute(folder)}">'
    )
    gap = "" if delivery == "loaded" else "\n"
    return f"{opening}{gap}{content}{gap}</skill>"


def context_tag(route_type: str, matched: str, lines: list[str]) -> str:
    opening = f'<skill_context route="{route_type}" matched="{attribute(matched)}">'
    return "\n".join([opening, *lines, "</skill_context>"])


def _opens_our_tag(after_bracket: str) -> bool:
    name = after_bracket.lstrip().lstrip("/").lstrip()[:20].lower()
    for tag in _OUR_TAGS:
        following = name[len(tag) : len(tag) + 1]
        if name.startswith(tag) and not (following.isalnum() or following in ("-", "_")):
            return True
    return False
