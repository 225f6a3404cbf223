"""Whether Claude Code's own skill listing has room for every description."""

from __future__ import annotations

from skill_router.base.terminal import counted
from skill_router.core.skills.catalog import Catalog
from skill_router.hosts.claude import HOST
from skill_router.hosts.claude.listing_budget import dropped_descriptions
from skill_router.tools.doctor.finding import Finding
from skill_router.tools.doctor.registration import editor_command
from skill_router.tools.setup.status import is_lean


def listing_finding(catalog: Catalog) -> Finding:
    if not catalog.layout.has_skill_tool:
        return Finding("listing", "ok", "the Skill tool is denied, so Claude Code lists no skills")
    if is_lean(catalog.layout.project):
        return Finding("listing", "ok", "lean: Claude Code lists names, and the router the rest")
    total, dropped = dropped_descriptions(catalog)
    described = counted(total, "description")
    if not any(dropped.values()):
        return Finding("listing", "ok", f"Claude Code's own listing drops 0 of {described}")
    large, small = (f"about {count:,}" if count else "0" for count in dropped.values())
    message = (
        f"Claude Code's own listing drops {large} of {described} with a 1M-token model, "
        f"and {small} with a 200K one. The router still sees them all"
    )
    if not dropped["1M"] and dropped["200K"] <= total / 2:
        return Finding("listing", "ok", message)
    # Not --lean, which would drop every description.
    message += f". To list more, raise {HOST.listing_budget_key} to about 0.05, or disable skills"
    return Finding(
        "listing", "warning", message, editor_command(HOST.hook_files(catalog.layout.project)[0])
    )
