"""The facts of `report`, as one page that needs no other file."""

import base64
import hashlib
import time
from pathlib import Path

import jinja2
from markupsafe import Markup

from skill_router import __version__
from skill_router.base.program import with_program
from skill_router.base.terminal import counted, printable, shorten
from skill_router.tools.report.drawings import draw_graph, timeline
from skill_router.tools.stats.facts import Facts
from skill_router.tools.stats.uptake import MIN_FOR_A_SHARE

_TEMPLATES = Path(__file__).with_name("templates")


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
