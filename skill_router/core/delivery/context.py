"""Fit the chosen skills within the host's cap: each body whole, or else by reference."""

from __future__ import annotations

import os

from skill_router.base import cache
from skill_router.base.files import UnreadableFile
from skill_router.base.record import Record
from skill_router.base.terminal import shorten
from skill_router.core.delivery.body import read_body
from skill_router.core.delivery.markup import attribute, context_tag, inert, sentence, skill_tag
from skill_router.core.delivery.order import Selection
from skill_router.core.skills.model import Skill
from skill_router.core.state.conversation import Conversation
from skill_router.core.trace import Delivery, Route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LOADED_BY_HOST = "host"
_HELD = "already in this conversation"
_BRIEF_DESCRIPTION, _FULL_DESCRIPTION = 120, 600
_MAX_ORDER_LINE = 1200
_CHOSEN = "The user has these skills installed, and they match this request."
_SUGGESTED = "These installed skills may fit this request. None is loaded yet."


class SizeLimit(Record):
    cap: int
    measure: Callable[[str], int]


class Context(Record):
    text: str
    deliveries: tuple[Delivery, ...]
    inlined: dict[str, str]  # each body's digest, by name


class _Entry:
    """One skill's place in the context, as a reference until its body is known to fit."""

    def __init__(self, skill: Skill, role: str) -> None:
        self.skill = skill
        self.role = role
        self.delivery = "reference"
        self.reason = "only suggested" if role == "suggested" else ""
        self.body = self.digest = self.tag = ""

    def render(self, description_limit: int) -> str:
        skill = self.skill
        if self.delivery == "loaded":
            content = "Already in this conversation."
        elif self.delivery == "inline":
            content = inert(self.body)
        else:
            content = reference_text(skill, description_limit)
        return skill_tag(skill.name, self.role, self.delivery, os.path.dirname(skill.path), content)


def compose(
    route: Route,
    selection: Selection,
    size_limit: SizeLimit,
    conversation: Conversation,
    project: str,
    asked: frozenset[str] = frozenset(),
) -> Context:
    """`asked` holds the skills and tasks that the prompt names."""
    entries = _entries_of(selection)
    # The ranked tier has its own rule for suggesting a skill again.
    offered = () if route.route_type == "ranked" else conversation.offered
    for entry in entries:
        _prepare(entry, conversation.loaded, offered, project, size_limit.cap)
    if route.route_type != "clarified" and not asked:
        _drop_reminders(entries)

    heading = _heading(route, entries)
    matched = shorten(route.matched or "", 200)
    space = size_limit.cap - size_limit.measure(context_tag(route.route_type, matched, heading))
    by_priority = sorted(
        entries, key=lambda e: ("primary", "dependency", "suggested").index(e.role)
    )
    _spend(_place_references(by_priority, space, size_limit), by_priority, size_limit)

    tags = [entry.tag for entry in entries if entry.delivery != "withheld"]
    return Context(
        context_tag(route.route_type, matched, heading + tags) if tags else "",
        tuple(Delivery(e.skill.name, e.role, e.delivery, e.reason, len(e.tag)) for e in entries),
        {entry.skill.name: entry.digest for entry in entries if entry.delivery == "inline"},
    )


def _entries_of(selection: Selection) -> list[_Entry]:
    entries = []
    for skill in selection.order:
        entries.append(_Entry(skill, "primary" if skill in selection.primary else "dependency"))
    return entries + [_Entry(skill, "suggested") for skill in selection.suggested]


def _heading(route: Route, entries: list[_Entry]) -> list[str]:
    if not any(entry.role == "primary" and entry.delivery != "withheld" for entry in entries):
        return [_SUGGESTED]
    order = " -> ".join(attribute(name) for name in route.execution_order)
    return [f"Order: {shorten(order, _MAX_ORDER_LINE)}", _CHOSEN]


def host_mark(body: str) -> str:
    """What a conversation keeps for a skill that the host loaded, so that an edit is noticed."""
    return f"{LOADED_BY_HOST} {cache.digest(body)}"


def body_or_nothing(skill: Skill, project: str) -> str:
    try:
        return read_body(skill, project)
    except UnreadableFile:
        return ""


def _has_from_host(skill: Skill, mark: str, project: str) -> bool:
    if not mark.startswith(LOADED_BY_HOST):
        return False
    return mark in (LOADED_BY_HOST, host_mark(body_or_nothing(skill, project)))


def reference_text(skill: Skill, description_limit: int) -> str:
    if skill.host_knows:
        how = f'The Skill tool loads it as "{attribute(skill.name)}".'
    else:
        how = f"Its text is in {attribute(skill.path)}"
    return f"{sentence(skill.description, description_limit)}\n{how}" if description_limit else how


def _prepare(
    entry: _Entry, loaded: dict[str, str], offered: tuple[str, ...], project: str, cap: int
) -> None:
    skill = entry.skill
    if entry.role == "suggested":
        if skill.name in loaded:
            entry.delivery, entry.reason = "withheld", _HELD
        elif skill.name in offered:
            entry.delivery, entry.reason = "withheld", "already offered in this conversation"
    elif _has_from_host(skill, loaded.get(skill.name, ""), project):
        entry.delivery, entry.reason = "loaded", "loaded through the host"
    elif skill.needs_loader:
        entry.reason = f"needs the host's loader for {skill.needs_loader}"
    else:
        try:
            body = read_body(skill, project) or skill.description
        except UnreadableFile as error:
            entry.delivery, entry.reason = "withheld", f"its file {error.reason}"
            return
        entry.digest = cache.digest(body)
        if loaded.get(skill.name) == entry.digest:
            entry.delivery, entry.reason = "loaded", "delivered earlier in this conversation"
        elif len(body) > cap:
            entry.reason = f"its {len(body):,} characters are over the host's cap"
        else:
            entry.body = body


def _drop_reminders(entries: list[_Entry]) -> None:
    """What the conversation has already is worth a line only beside something new."""
    ordered = [entry for entry in entries if entry.role != "suggested"]
    if all(entry.delivery in ("loaded", "withheld") for entry in ordered):
        for entry in ordered:
            if entry.delivery == "loaded":
                entry.delivery, entry.reason = "withheld", _HELD


def _place_references(entries: list[_Entry], space: int, size_limit: SizeLimit) -> int:
    """Give every entry its smallest useful form, and return the space that is left."""
    entries = [entry for entry in entries if entry.delivery != "withheld"]
    for limit in (_BRIEF_DESCRIPTION, 0):
        for entry in entries:
            entry.tag = entry.render(limit)
        if sum(size_limit.measure(entry.tag) + 1 for entry in entries) <= space:
            break
    for entry in entries:
        if (size := size_limit.measure(entry.tag) + 1) <= space:
            space -= size
        else:
            entry.delivery, entry.reason = "withheld", "no room under the host's cap"
            entry.body = entry.tag = ""
    return space


def _spend(space: int, entries: list[_Entry], size_limit: SizeLimit) -> None:
    """On bodies first, then on fuller descriptions for those that stay references."""

    def grow(entry: _Entry) -> bool:
        nonlocal space
        tag = entry.render(_FULL_DESCRIPTION)
        growth = size_limit.measure(tag) - size_limit.measure(entry.tag)
        if growth > space:
            return False
        entry.tag, space = tag, space - growth
        return True

    for entry in entries:
        if entry.body:
            entry.delivery = "inline"
            if not grow(entry):
                entry.delivery = "reference"
                entry.reason = "no room for its body under the host's cap"
    for entry in entries:
        if entry.delivery == "reference":
            grow(entry)
