"""An open question, as the agent and the user each see it."""

from __future__ import annotations

import os

from skill_router.base.terminal import one_line
from skill_router.core.delivery import markup
from skill_router.core.delivery.context import Context
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.core.trace import Delivery
from skill_router.hosts.host import SizeLimit

_OPEN = (
    "The request fits these options equally. The user has been shown them, numbered in this "
    "order, and the choice is still open. None is loaded; their next message can pick one."
)
_CONFIRMING = "The user has been asked to confirm this option, and the choice is still open."


def compose_options(
    options: tuple[Choice, ...], library: Library, size_limit: SizeLimit
) -> Context:
    """Return the block with as many options as fit, and the question for the user."""
    tags = []
    deliveries = []
    listed = []
    for number, option in enumerate(options, 1):
        skill = library.catalog.skill(option.name) if option.kind == "skill" else None
        if skill:
            description = skill.description
            folder = os.path.dirname(skill.path)
            how = markup.how_to_load(skill, library.host)
            content = f"{markup.sentence(description, 300)}\nOnce it is picked, {how}"
        else:
            task = library.catalog.tasks[option.name]
            description = task.description or "; ".join(task.triggers) or "a task"
            folder = os.path.dirname(task.manifest)
            content = f"A task: {markup.sentence(description, 300)}"
        content = f"{number}. {markup.attribute(option.name)}: {content}"
        tag = markup.skill_tag(option.name, "option", "reference", folder, content)
        tags.append(tag)
        deliveries.append(
            Delivery(option.name, "option", "reference", "the choice is open", len(tag))
        )
        listed.append(f"{number}) {one_line(option.name, 80)} ({one_line(description, 60)})")

    if len(options) == 1:
        heading = _CONFIRMING
        question = f"did you mean {one_line(options[0].name, 80)}? Reply yes or no."
    else:
        heading = _OPEN
        menu = "  ".join(listed)
        question = f'which one did you mean?  {menu}  Reply with a number, a name or "never mind".'
    while True:
        text = markup.context_tag("ask", "", [heading, *tags])
        if size_limit.measure(text) <= size_limit.cap:
            return Context(text, question, tuple(deliveries), {})
        tags.pop()
        deliveries.pop()
