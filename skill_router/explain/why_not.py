"""Where one skill lost, and what would change that."""

from __future__ import annotations

import os

from skill_router.base.errors import did_you_mean
from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.index.source_index import spelling
from skill_router.catalog.model import Choice
from skill_router.explain import remedy, standing
from skill_router.explain.remedy import Edit
from skill_router.explain.standing import Standing
from skill_router.library import Library
from skill_router.prompt import gate
from skill_router.routing.local import LocalResult, route_locally
from skill_router.routing.rules import is_available
from skill_router.state.conversation import Conversation
from skill_router.trace import Trace
from skill_router.turn import Turn, new_request
from skill_router.validate.skill_files import unread_file_problems

# Ways of losing that come before the tiers, which then have nothing to add.
_BARRED = ("negated", "never_on", "auto_false")


class WhyNot(Record):
    name: str
    outcome: str  # "delivered", or the way in which it lost; docs/debugging.md lists them
    reason: str
    advice: str = ""
    tiers: tuple[Standing, ...] = ()
    edits: tuple[Edit, ...] = ()


def why_not(
    name: str, prompt: str, turn: Turn, library: Library, conversation: Conversation | None = None
) -> WhyNot:
    """`turn` is what `prompt` got in `conversation`."""
    catalog, trace = library.catalog, turn.trace
    skill = None if name in catalog.tasks and not catalog.skill(name) else catalog.resolve(name)
    if skill is None and name not in catalog.tasks:
        return _not_installed(name, catalog)
    wanted = Choice(skill.name) if skill else Choice(name, "task")
    name = wanted.name
    if not is_available(wanted, catalog):
        cause = skill.hidden.rstrip(".") if skill else "none of its skills can be delivered"
        place = f" Its file is {skill.path}" if skill else ""
        advice = f"No manifest line overrides that.{place}"
        return WhyNot(name, "hidden", f"it is hidden from the model: {cause}", advice)
    if turn.gated:
        advice = "No manifest line overrides that. Send a request."
        return WhyNot(
            name, "gated", f"the prompt is {gate.describe(turn.gated)}, which is not routed", advice
        )
    shadow = _shadowed(name, catalog)
    if remedy.is_delivered(wanted, trace):
        return shadow or WhyNot(name, "delivered", _how_delivered(name, trace))

    depth = standing.RANKED_DEPTH
    local = route_locally(new_request(prompt, library), depth)
    tiers = (
        standing.in_names(wanted, prompt, catalog),
        standing.in_triggers(wanted, prompt, catalog),
        standing.in_ranker(wanted, local),
    )
    outcome, reason = _barred(wanted, prompt, local, catalog) or _beaten(
        wanted, trace, tiers, local
    )
    edits = remedy.find_edits(wanted, prompt, trace.route, library, conversation)
    advice = _advice(wanted, outcome, edits, library)
    advice += f" Also, {shadow.reason}" if shadow else ""
    return WhyNot(name, outcome, reason, advice, () if outcome in _BARRED else tiers, edits)


def _not_installed(name: str, catalog: Catalog) -> WhyNot:
    if meanings := catalog.spelt(spelling(name)):
        return WhyNot(name, "not_installed", f"it could mean {', '.join(meanings)}", "Name one.")
    reason = "no skill or task of that name is installed"
    for problem in unread_file_problems(catalog):
        if name in problem.path.split(os.sep)[-2:]:
            return WhyNot(name, "not_installed", reason, f"{problem.path} {problem.message}")
    advice = did_you_mean(name, [*catalog.names(), *catalog.tasks]).strip()
    if not advice and ":" in name:
        advice = "Check that its plugin is installed and enabled."
    return WhyNot(name, "not_installed", reason, advice or "See what is with: skill-router list")


def _shadowed(name: str, catalog: Catalog) -> WhyNot | None:
    skill = catalog.skill(name)
    losers = [path for other, path in catalog.shadowed() if other == name]
    if not skill or not losers or os.path.realpath(losers[0]) == os.path.realpath(skill.path):
        return None
    manifest = remedy.manifest_for(losers[0], catalog)
    path = os.path.relpath(losers[0], os.path.dirname(manifest)).replace(os.sep, "/")
    other_name = f"{name}-local"
    return WhyNot(
        name,
        "shadowed",
        f"{losers[0]} is shadowed: the name means {skill.path}",
        f"Rename its folder, or route it as {other_name} with these lines.",
        edits=(Edit(manifest, remedy.as_lines({"skills": {other_name: {"path": path}}})),),
    )


def _how_delivered(name: str, trace: Trace) -> str:
    for delivery in trace.deliveries:
        if delivery.name == name:
            detail = f": {delivery.reason}" if delivery.reason else ""
            return f"it is in the route ({delivery.role}, {delivery.delivery}{detail})"
    return "it is the task that was chosen"


def _barred(
    wanted: Choice, prompt: str, local: LocalResult, catalog: Catalog
) -> tuple[str, str] | None:
    entry = catalog.manifest.skills.get(wanted.name) if wanted.kind == "skill" else None
    if wanted.name in local.decision.vetoed:
        phrases = ", ".join(f'"{phrase}"' for phrase in remedy.vetoing_phrases(entry, prompt))
        return "never_on", f"the prompt holds {phrases}, which is in its never_on"
    if wanted in local.barred:
        return "negated", "the prompt turns it down"
    if entry and not entry.auto and wanted not in local.decision.chosen:
        return "auto_false", "it has 'auto: false', and the prompt does not ask for it by name"
    return None


def _beaten(
    wanted: Choice, trace: Trace, tiers: tuple[Standing, ...], local: LocalResult
) -> tuple[str, str]:
    route = trace.route
    for delivery in trace.deliveries:
        if delivery.name == wanted.name and delivery.delivery == "withheld":
            return "withheld", f"it was chosen, then withheld: {delivery.reason}"
    if wanted.name in route.options:
        return "tied", f"{', '.join(route.options)} fit equally, so the user is asked"
    if wanted.name in route.suggested or wanted in local.decision.suggested:
        return "suggested", "it is plausible but not sure, so it is only suggested"
    step = next((step for step in trace.steps if step.decided), None)
    if step and step.tier == "planner":
        return "planner", f"the planner decided: {step.detail}"
    if step and step.tier != "ranker":
        return "earlier_tier", f"the {step.tier} tier decided first: {step.detail}"
    _, triggers, ranker = tiers
    if triggers.came_close:
        return "trigger_cover", "a trigger is only partly covered, and the ranker did not choose it"
    if not ranker.came_close:
        return "no_match", "the prompt has too few of the words in its name, description and body"
    if step:
        return "outranked", f"the ranker preferred {', '.join(route.skills or route.suggested)}"
    return "below_band", "the ranker found it, but is not confident enough to suggest it"


def _advice(wanted: Choice, outcome: str, edits: tuple[Edit, ...], library: Library) -> str:
    if outcome == "negated":
        return "No manifest line overrides that. Reword the prompt."
    by_name = f'name it in the prompt: "use the {wanted.name} {wanted.kind}".'
    if not edits:
        return f"No manifest line was found that changes this. You can {by_name}"
    settings = library.settings
    if settings.llm_mode == "strict" or (settings.llm_mode == "assist" and settings.llm_first):
        return f"These lines put it on the shortlist; the planner has the last word. Or {by_name}"
    return f"Merge these lines, which were tried on this prompt, or {by_name}"
