"""Where one skill lost, and what would change that."""

from __future__ import annotations

import os
from typing import Any

from skill_router.base.errors import did_you_mean
from skill_router.base.record import Record
from skill_router.base.terminal import Styled, one_line, say
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.model import Choice
from skill_router.core.state.history import gate_of
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.tools.corrections.manifest_file import is_users_own, user_manifest
from skill_router.tools.explain import remedy
from skill_router.tools.explain.losses import Standing, find_loss
from skill_router.tools.explain.remedy import Edit, Remedy
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.validate.skill_files import unread_file_problems
from skill_router.tools.validate.writing import OTHERS_ORIGINS, missing_words

# The losses that a better description can prevent.
_LOST_ON_WORDS = ("no_match", "below_band", "outranked", "suggested", "trigger_cover")


class WhyNot(Record):
    name: str
    outcome: str  # "delivered", or the way in which it lost; docs/debugging.md lists them
    reason: str
    advice: str = ""
    tiers: tuple[Standing, ...] = ()
    edits: tuple[Edit, ...] = ()
    commands: tuple[str, ...] = ()
    missing_words: tuple[str, ...] = ()  # of the prompt, in the description of a user's own skill


def add_why_not(report: dict[str, Any] | None, name: str, case: RoutedPrompt) -> int:
    """Put the answer into a JSON `report`, or without one show it. Return the exit status."""
    answer = why_not(name, case)
    if report is None:
        _show_why_not(answer)
    else:
        report["why_not"] = answer.as_dict()
    return 1 if answer.outcome == "not_installed" else 0


def why_not(name: str, case: RoutedPrompt) -> WhyNot:
    catalog = case.library.catalog
    if name in catalog.tasks and not catalog.skill(name):
        wanted = Choice(name, "task")
    elif skill := catalog.resolve(name):
        wanted = Choice(skill.name)
    else:
        return _not_installed(name, catalog)
    if answer := _never_routed(wanted, case):
        return answer
    shadow = _shadowed(wanted.name, catalog)
    if remedy.is_delivered(wanted, case.trace):
        return shadow or WhyNot(wanted.name, "delivered", _how_delivered(wanted.name, case.trace))
    answer = _lost(wanted, case)
    return answer.replace(advice=f"Also, {shadow.reason}. {answer.advice}") if shadow else answer


def _never_routed(wanted: Choice, case: RoutedPrompt) -> WhyNot | None:
    name = wanted.name
    catalog = case.library.catalog
    if not is_available(wanted, catalog):
        skill = catalog.skill(name)
        cause = skill.hidden.rstrip(".") if skill else "none of its skills can be delivered"
        place = f" Its file is {skill.path}" if skill and not skill.plugin_root else ""
        advice = f"No manifest line overrides that.{place}"
        return WhyNot(name, "hidden", f"it is hidden from the model: {cause}", advice)
    if name in catalog.pinned() and not case.is_past:
        return WhyNot(name, "delivered", "it is pinned, so every conversation gets it once")
    if gated := gate_of(case.trace):
        reason = f"the prompt is {gate.describe(gated)}, which is not routed"
        return WhyNot(name, "gated", reason, "No manifest line overrides that. Send a request.")
    return None


def _lost(wanted: Choice, case: RoutedPrompt) -> WhyNot:
    """Return where it lost, with the remedy that was found to work."""
    loss = find_loss(wanted, case)
    answer = WhyNot(wanted.name, loss.outcome, loss.reason, loss.advice, loss.tiers)
    skill = case.library.catalog.skill(wanted.name)
    if skill and skill.origin not in OTHERS_ORIGINS and loss.outcome in _LOST_ON_WORDS:
        answer = answer.replace(missing_words=missing_words(skill, case.text))
    if loss.advice:
        return answer
    if case.is_past and remedy.is_delivered(wanted, case.routed_again().trace):
        advice = "Routed again today, in a new conversation, this prompt does get it."
        return answer.replace(advice=advice, tiers=())
    found = remedy.find_remedy(wanted, case)
    commands = found.commands
    sources = case.library.catalog.layout.sources
    if commands and any(source.origin == "starter" for source in sources):
        commands = ("skill-router add starter", *commands)
    return answer.replace(advice=_advice(wanted, found, case), edits=found.edits, commands=commands)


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
    manifest = user_manifest()
    path = losers[0]
    for place in catalog.layout.manifests:
        folder = os.path.join(os.path.dirname(place.path), "")
        if losers[0].startswith(folder) and is_users_own(place.path, catalog.layout):
            manifest = place.path
            path = losers[0].removeprefix(folder).replace(os.sep, "/")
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


def _advice(wanted: Choice, found: Remedy, case: RoutedPrompt) -> str:
    by_name = f'You can ask for it by name: "use the {wanted.name} {wanted.kind}".'
    if not found.edits:
        return f"No command or manifest line was found that changes this. {by_name}"
    settings = case.library.settings
    if settings.llm_mode == "strict" or (settings.llm_mode == "assist" and settings.llm_first):
        return f"{by_name} The planner has the last word, but this puts it on the shortlist:"
    return f"{by_name} For a lasting change, this was tried on the prompt and works:"


def _show_why_not(answer: WhyNot) -> None:
    sentence = one_line(f"{answer.reason[:1].upper()}{answer.reason[1:]}.")
    say("\n", Styled(f"Why not {one_line(answer.name)}?  ", "bold"), sentence)
    for standing in answer.tiers:
        say("  ", Styled(f"{standing.tier:10}", "dim"), one_line(standing.detail))
        for line in standing.evidence:
            say(" " * 14, Styled(one_line(line), "dim"))
    if answer.missing_words:
        words = one_line(", ".join(answer.missing_words))
        say(f"\nIts description lacks these words of the prompt: {words}. Add those that fit it.")
    if answer.advice:
        say("\n", one_line(answer.advice))
    for command in answer.commands:
        say("  ", Styled(command, "green"))
    for edit in answer.edits:
        if edit.by_command:
            continue
        how = "merge these lines into it" if os.path.exists(edit.path) else "a new file"
        say("\n", Styled(f"# {one_line(edit.path)} ({how})", "dim"))
        say(Styled(edit.lines.rstrip(), "green"))
