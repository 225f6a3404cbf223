"""An open question, as the agent and the user each see it."""

from __future__ import annotations

import os

from skill_router.base.terminal import one_line
from skill_router.core.delivery.context import Context
from skill_router.core.delivery.markup import (
    attribute,
    context_tag,
    how_to_load,
    sentence,
    skill_tag,
)
from skill_router.core.skills.catalog import Catalog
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
    heading = _OPEN if len(options) > 1 else _CONFIRMING
    tags = [_option_tag(number, option, library) for number, option in enumerate(options, 1)]
    while size_limit.measure(text := context_tag("ask", "", [heading, *tags])) > size_limit.cap:
        tags.pop()
    deliveries = (
        Delivery(option.name, "option", "reference", "the choice is open", len(tag))
        for option, tag in zip(options, tags, strict=False)
    )
    return Context(text, _question_line(options, library.catalog), tuple(deliveries), {})


def _question_line(options: tuple[Choice, ...], catalog: Catalog) -> str:
    if len(options) == 1:
        return f"did you mean {one_line(options[0].name, 80)}? Reply yes or no."
    listed = "  ".join(
        f"{number}) {one_line(option.name, 80)} ({one_line(_description(option, catalog), 60)})"
        for number, option in enumerate(options, 1)
    )
    return f'which one did you mean?  {listed}  Reply with a number, a name or "never mind".'


def _option_tag(number: int, option: Choice, library: Library) -> str:
    catalog = library.catalog
    description = sentence(_description(option, catalog), 300)
    skill = catalog.skill(option.name) if option.kind == "skill" else None
    if skill:
        folder = os.path.dirname(skill.path)
        content = f"{description}\nOnce it is picked, {how_to_load(skill, library.host)}"
    else:
        folder = os.path.dirname(catalog.tasks[option.name].manifest)
        content = f"A task: {description}"
    numbered = f"{number}. {attribute(option.name)}: {content}"
    return skill_tag(option.name, "option", "reference", folder, numbered)


def _description(option: Choice, catalog: Catalog) -> str:
    if option.kind == "task":
        task = catalog.tasks[option.name]
        return task.description or "; ".join(task.triggers) or "a task"
    skill = catalog.skill(option.name)
    return skill.description if skill else ""
