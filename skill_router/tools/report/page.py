"""The facts of `stats` and a row for each skill, as one page that needs no other file."""

from __future__ import annotations

import base64
import hashlib
import time
from pathlib import Path

import jinja2
from markupsafe import Markup

from skill_router import __version__
from skill_router.base.program import with_program
from skill_router.base.terminal import counted, printable, shorten
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.delivery.context import arrival_of
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.tools.report.drawings import draw_graph, timeline
from skill_router.tools.stats.facts import Facts, group_of
from skill_router.tools.stats.uptake import MIN_FOR_A_SHARE

_TEMPLATES = Path(__file__).with_name("templates")


def library_facts(library: Library, facts: Facts) -> Facts:
    """Return the rows for the skills, most used first, and for the tasks."""
    catalog = library.catalog
    listing = facts["context"]["listing"] or {"skills": {}, "undescribed": []}
    undescribed = set(listing["undescribed"])
    pinned = catalog.pinned()
    skills = []
    for skill in catalog.skills():
        needed = (catalog.resolve(name, near=skill.name) for name, _, _ in skill.depends_on)
        needs = [other.name for other in needed if other and other.name != skill.name]
        pointers = facts["uptake"]["skills"].get(skill.name, {})
        arrival = arrival_of(skill, library)
        row = {
            "name": skill.name,
            "description": skill.description,
            "plugin": group_of(skill),
            "uses": facts["use"]["skills"].get(skill.name, 0),
            "offered": pointers.get("offered", 0),
            "loaded": pointers.get("loaded", 0),
            "characters": len(body_or_nothing(skill, library.project)),
            "listing": listing["skills"].get(skill.name, 0),
            "undescribed": skill.name in undescribed,
            "arrival": arrival.form,
            "arrival_reason": arrival.reason,
            "pinned": skill.name in pinned,
            "muted": bool(catalog.mute_causes(skill.name)),
            "auto": catalog.is_automatic(skill.name),
            "depends_on": list(dict.fromkeys(needs)),
        }
        skills.append(row)
    skills.sort(key=lambda row: (-row["uses"], -row["offered"]))
    tasks = {name: catalog.members_of(Choice(name, "task")) for name in catalog.tasks}
    return {"skills": skills, "tasks": tasks}


def render_page(facts: Facts, host: str, scope: str) -> str:
    """Return the page. `host` is the host's title, and `scope` says which prompts were counted."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {"n": "{:,}".format, "runnable": with_program, "shorten": shorten}
    script = (_TEMPLATES / "report.js").read_text("utf-8")
    return environment.get_template("report.html").render(
        facts,
        host=host,
        scope=scope,
        today=time.strftime("%Y-%m-%d"),
        version=__version__,
        timeline=timeline(facts["days"]),
        graph=draw_graph(facts["skills"], facts["tasks"]),
        style=Markup((_TEMPLATES / "report.css").read_text("utf-8")),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        counted=counted,
        min_for_a_share=MIN_FOR_A_SHARE,
    )


def _visible(value: object) -> object:
    """Return text with its control characters spelt out, since some would reorder the page."""
    return printable(value) if type(value) is str else value
