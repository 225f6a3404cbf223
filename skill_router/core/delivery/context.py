"""Fit the chosen skills within the host's cap: each body whole, or else a pointer to it."""

from __future__ import annotations

import os

from skill_router.base import cache
from skill_router.base.files import UnreadableFile
from skill_router.base.record import Record
from skill_router.base.terminal import one_line, shorten
from skill_router.core.delivery import markup
from skill_router.core.delivery.body import attached_file, body_or_nothing, read_body
from skill_router.core.delivery.order import Selection
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import LOADER_KEYS, Skill
from skill_router.core.state.conversation import LOADED_BY_HOST, Conversation
from skill_router.core.trace import Delivery, Route
from skill_router.hosts.host import SizeLimit

_HELD = "already in this conversation"
_BRIEF_DESCRIPTION = 120
_FULL_DESCRIPTION = 600
_MAX_ORDER_LINE = 1200
_ROLES_BY_PRIORITY = ("primary", "dependency", "suggested")


class Context(Record):
    text: str
    status: str  # the same for the user, in one line
    deliveries: tuple[Delivery, ...]
    inlined: dict[str, str]  # each body's digest, by name


class _Entry:
    """One skill's place in the context, as a pointer until its body is known to fit."""

    def __init__(self, skill: Skill, role: str, why: str, library: Library) -> None:
        self.skill = skill
        self.role = role
        self.why = why  # the reason that it comes at all
        self.library = library
        self.delivery = "reference"
        self.reason = "only suggested" if role == "suggested" else ""  # for that delivery
        self.needs: list[Skill] = []  # that have no entry of their own
        self.body = ""
        self.digest = ""
        self.text = ""

    def withhold(self, reason: str) -> None:
        self.delivery = "withheld"
        self.reason = reason
        self.body = ""
        self.text = ""

    def render(self, description_limit: int) -> str:
        skill = self.skill
        instruction = ""
        if self.delivery == "loaded":
            # Not every loss can be seen, so the line says how to get the text back.
            how = markup.how_to_load(skill, self.library.host)
            content = f"Follow this skill, which was sent earlier. If its text is gone, {how}"
        elif self.delivery == "inline":
            instruction = markup.follow_line(skill.name, self.why) + "\n"
            content = markup.inert(self.body)
        else:
            may_skip = self.role == "suggested"
            content = markup.pointer(skill, self.why, may_skip, self.needs, self.library)
            if description_limit:
                description = markup.sentence(skill.description, description_limit)
                content += f"\nIts description: {description}"
        folder = os.path.dirname(skill.path)
        return instruction + markup.skill_tag(skill.name, self.role, self.delivery, folder, content)


def compose(
    route: Route,
    selection: Selection,
    size_limit: SizeLimit,
    conversation: Conversation,
    library: Library,
    asked: frozenset[str] = frozenset(),
) -> Context:
    """Return the block for the selected skills. `asked` holds what the prompt names."""
    entries = []
    for skill in selection.order:
        role = "primary" if skill in selection.primary else "dependency"
        entry = _Entry(skill, role, selection.reasons.get(skill.name, ""), library)
        _prepare_body(entry, conversation, size_limit.cap)
        entries.append(entry)
    if route.route_type != "clarified" and not asked:
        _drop_reminders(entries)
    heading = _order_line(route, entries)

    for skill in selection.suggested:
        entry = _Entry(skill, "suggested", selection.reasons.get(skill.name, ""), library)
        _prepare_suggestion(entry, selection, conversation, route)
        entries.append(entry)

    matched = shorten(route.matched or "", 200)
    frame = markup.context_tag(route.route_type, matched, heading)
    by_priority = sorted(entries, key=lambda entry: _ROLES_BY_PRIORITY.index(entry.role))
    space = _place_pointers(by_priority, size_limit.cap - size_limit.measure(frame), size_limit)
    _spend(space, by_priority, size_limit)

    tags = []
    deliveries = []
    inlined = {}
    for entry in entries:
        name = entry.skill.name
        deliveries.append(Delivery(name, entry.role, entry.delivery, entry.reason, len(entry.text)))
        if entry.text:
            tags.append(entry.text)
        if entry.delivery == "inline":
            inlined[name] = entry.digest
    text = markup.context_tag(route.route_type, matched, heading + tags) if tags else ""
    status = markup.status_line(deliveries, selection.reasons)
    return Context(text, status, tuple(deliveries), inlined)


def host_mark(body: str) -> str:
    """Return what a conversation keeps for a skill that the host loaded. An edit changes it."""
    return f"{LOADED_BY_HOST} {cache.digest(body)}"


def _prepare_body(entry: _Entry, conversation: Conversation, cap: int) -> None:
    """Give the entry its body, or the reason for none."""
    skill = entry.skill
    mark = conversation.loaded.get(skill.name, "")
    project = entry.library.project
    expands = entry.library.host.expands_skills
    is_hosts = mark.startswith(LOADED_BY_HOST)
    if is_hosts and mark in (LOADED_BY_HOST, host_mark(body_or_nothing(skill, project))):
        entry.delivery = "loaded"
        entry.reason = "loaded through the host"
        return
    if skill.needs_loader in LOADER_KEYS or (skill.needs_loader and expands):
        entry.reason = f"needs the host's loader for {skill.needs_loader}"
        return
    try:
        body = read_body(skill, project) or skill.description
    except UnreadableFile as error:
        entry.withhold(f"its file {error.reason}")
        return
    entry.digest = cache.digest(body)
    if mark == entry.digest:
        entry.delivery = "loaded"
        entry.reason = "delivered earlier in this conversation"
    elif conversation.only_searches:
        entry.reason = "this subagent only searches"
    elif len(body) > cap:
        entry.reason = f"its {len(body):,} characters are over the host's cap"
    elif expands and (file := attached_file(body, skill, project)):
        entry.reason = f"needs the host's loader for @{one_line(file, 80)}"
    else:
        entry.body = body


def _prepare_suggestion(
    entry: _Entry, selection: Selection, conversation: Conversation, route: Route
) -> None:
    """Give the entry the dependencies that the agent lacks, or withhold it if it is no news."""
    name = entry.skill.name
    needs = selection.needs.get(name, ())
    entry.needs = [needed for needed in needs if needed.name not in conversation.loaded]
    if name in conversation.loaded:
        entry.withhold(_HELD)
    # The ranked tier has its own rule for suggesting a skill again.
    elif name in conversation.offered and route.route_type != "ranked":
        entry.withhold("already offered in this conversation")


def _order_line(route: Route, entries: list[_Entry]) -> list[str]:
    """Return the line that puts dependencies first, or none if no skill needs another."""
    has_order = route.route_type == "task" or any(entry.skill.depends_on for entry in entries)
    if not has_order or sum(entry.delivery != "withheld" for entry in entries) < 2:
        return []
    order = " -> ".join(map(markup.attribute, route.execution_order))
    return [f"Order: {shorten(order, _MAX_ORDER_LINE)}"]


def _drop_reminders(entries: list[_Entry]) -> None:
    """Withhold what the conversation has already: it is worth a line only beside something new."""
    if all(entry.delivery in ("loaded", "withheld") for entry in entries):
        for entry in entries:
            if entry.delivery == "loaded":
                entry.withhold(_HELD)


def _place_pointers(entries: list[_Entry], space: int, size_limit: SizeLimit) -> int:
    """Give every entry its smallest useful form, and return the space that is left."""
    entries = [entry for entry in entries if entry.delivery != "withheld"]
    for limit in (_BRIEF_DESCRIPTION, 0):
        for entry in entries:
            entry.text = entry.render(limit)
        if sum(size_limit.measure(entry.text) + 1 for entry in entries) <= space:
            break
    for entry in entries:
        size = size_limit.measure(entry.text) + 1
        if size <= space:
            space -= size
        else:
            entry.withhold("no room under the host's cap")
    return space


def _spend(space: int, entries: list[_Entry], size_limit: SizeLimit) -> None:
    """Spend the space on bodies first, then on fuller descriptions in the pointers."""

    def grow(entry: _Entry) -> bool:
        nonlocal space
        text = entry.render(_FULL_DESCRIPTION)
        growth = size_limit.measure(text) - size_limit.measure(entry.text)
        if growth > space:
            return False
        entry.text = text
        space -= growth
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
