"""What the agent and the user read, and the escaping that keeps others' text from forging it."""

from __future__ import annotations

from skill_router.base.terminal import one_line, printable
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Skill
from skill_router.core.trace import Delivery
from skill_router.hosts.host import Host

_MAX_ATTRIBUTE = 1000
_MAX_REASON = 160
_MOST_NAMES = 6
_MOST_REASONS = 2
_STATUS = {
    "inline": "loaded {}",
    "reference": "told the agent to load {}",
    "loaded": "already loaded {}",
    "suggested": "suggested {} for the agent to load if it fits",
}


def follow_line(name: str, why: str) -> str:
    """Return the instruction that stands before a body."""
    return f"Follow the skill {attribute(name)} below{_because(why)}."


def pointer(skill: Skill, why: str, may_skip: bool, needs: list[Skill], library: Library) -> str:
    """Return the instruction to load a skill: which, when, why and how.

    It is one calm line, since agents ignore a list and can take force for an injection.
    """
    moment = "start" if library.event_kind in ("prompt", "task") else "go on"
    text = f"Load the skill {attribute(skill.name)} before you {moment}{_because(why)}."
    if may_skip:
        text += " Skip it if it does not fit."
    text += f" To load it, {how_to_load(skill, library.host)}"
    for needed in needs:
        how = how_to_load(needed, library.host)
        text += f"\nIf you use it, it needs {attribute(needed.name)} first: {how}"
    return text


def how_to_load(skill: Skill, host: Host) -> str:
    """Return the way to load a skill. It ends with the path, to which no stop may cling.

    No event says which tools an agent has, so the file is always named too.
    """
    reading = f"read {_verbatim(skill.path)}"
    if name := host.name_for_tool(skill):
        call = f'call the {host.skill_tool} tool with "{_verbatim(name)}"'
        return f"{call}, or if you have no such tool, {reading}"
    return reading


def status_line(deliveries: list[Delivery], reasons: dict[str, str]) -> str:
    """Return what the agent was given and why, for the user."""
    groups: dict[str, list[Delivery]] = {}
    for item in deliveries:
        if item.delivery != "withheld":
            kind = "suggested" if item.role == "suggested" else item.delivery
            groups.setdefault(kind, []).append(item)
    parts = []
    for kind, template in _STATUS.items():
        items = groups.get(kind)
        if not items:
            continue
        names = ", ".join(one_line(item.name, 80) for item in items[:_MOST_NAMES])
        if len(items) > _MOST_NAMES:
            names += f" and {len(items) - _MOST_NAMES} more"
        causes = {}
        for item in items:
            why = reasons.get(item.name)
            if why and item.role != "dependency":
                causes[why] = one_line(why, _MAX_REASON)
        part = template.format(names)
        if causes and kind != "loaded":
            part += ", because " + " and ".join(list(causes.values())[:_MOST_REASONS])
        parts.append(part)
    return "; ".join(parts)


def attribute(text: str) -> str:
    plain = _on_one_line(text).replace("&", "&amp;").replace('"', "&quot;")
    return plain.replace("<", "&lt;").replace(">", "&gt;")


def sentence(text: str, limit: int) -> str:
    return inert(one_line(text, limit))


def inert(text: str) -> str:
    """Escape our own tags, and no others: a body's HTML and generics must arrive as written."""
    first, *pieces = text.split("<")
    parts = [first]
    for piece in pieces:
        name = piece.lstrip().lstrip("/").lstrip()[:20].lower()
        following = name.removeprefix("skill").removeprefix("_context")[:1]
        is_ours = name.startswith("skill") and not (following.isalnum() or following in ("-", "_"))
        parts.append("&lt;" if is_ours else "<")
        parts.append(piece)
    return "".join(parts)


def skill_tag(name: str, role: str, delivery: str, folder: str, content: str) -> str:
    """Return a skill's element. `content` must already be inert."""
    opening = (
        f'<skill name="{attribute(name)}" role="{role}" delivery="{delivery}" '
        f'dir="{attribute(folder)}">'
    )
    gap = "" if delivery == "loaded" else "\n"
    return f"{opening}{gap}{content}{gap}</skill>"


def context_tag(route_type: str, matched: str, lines: list[str]) -> str:
    opening = f'<skill_context route="{route_type}" matched="{attribute(matched)}">'
    return "\n".join([opening, *lines, "</skill_context>"])


def _because(why: str) -> str:
    if not why:
        return ""
    return ", because " + one_line(why, _MAX_REASON).replace("<", "&lt;")


def _verbatim(text: str) -> str:
    """Return a name or a path for the agent to copy, so with no more escaping than it needs."""
    return _on_one_line(text).replace("<", "&lt;")


def _on_one_line(text: str) -> str:
    return printable(text[:_MAX_ATTRIBUTE]).replace("\n", "\\n").replace("\t", "\\t")
