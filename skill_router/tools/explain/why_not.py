"""Where one skill lost, and what would change that."""

import os
from typing import Any

from skill_router.base.errors import did_you_mean
from skill_router.base.terminal import one_line
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.model import Choice
from skill_router.core.state.history import gate_of
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.tools.corrections.manifest_file import is_users_own, user_manifest
from skill_router.tools.explain.losses import WhyNot, find_loss
from skill_router.tools.explain.remedy import Edit, as_lines, find_remedy, is_delivered
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.output import Styled, say
from skill_router.tools.validate.skill_files import unread_file_problems
from skill_router.tools.validate.writing import OTHERS_ORIGINS, missing_words

# The losses that a better description can prevent.
_LOST_ON_WORDS = ("no_match", "below_band", "outranked", "suggested", "trigger_cover")


def add_why_not(report: dict[str, Any] | None, name: str, case: RoutedPrompt) -> int:
    """Put the answer into a JSON `report`, or without one show it. Return the exit status."""
    answer = why_not(name, case)
    if wanted := _meaning_of(name, case.library.catalog):
        name = wanted.name
    if report is None:
        _show(name, answer)
    else:
        report["why_not"] = {"name": name, **answer.as_dict()}
    return 0 if wanted else 1


def why_not(name: str, case: RoutedPrompt) -> WhyNot:
    catalog = case.library.catalog
    wanted = _meaning_of(name, catalog)
    if wanted is None:
        return _not_installed(name, catalog)
    if not is_available(wanted, catalog):
        skill = catalog.skill(wanted.name)
        cause = skill.hidden.rstrip(".") if skill else "none of its skills can be delivered"
        advice = "No manifest line overrides that."
        if skill and not skill.plugin_root:
            advice += f" Its file is {skill.path}"
        return WhyNot("hidden", f"it is hidden from the model: {cause}", advice)
    if wanted.name in catalog.pinned() and not case.is_past:
        return WhyNot("delivered", "it is pinned, so every conversation gets it once")
    if gated := gate_of(case.trace):
        reason = f"the prompt is {gate.describe(gated)}, which is not routed"
        return WhyNot("gated", reason, "No manifest line overrides that. Send a request.")
    shadow = _shadowed(wanted.name, catalog)
    if is_delivered(wanted, case.trace):
        return shadow or WhyNot("delivered", _how_delivered(wanted.name, case.trace))
    answer = _lost(wanted, case)
    if shadow:
        return answer.replace(advice=f"Also, {shadow.reason}. {answer.advice}")
    return answer


def _meaning_of(name: str, catalog: Catalog) -> Choice | None:
    if name in catalog.tasks and not catalog.skill(name):
        return Choice(name, "task")
    skill = catalog.resolve(name)
    return Choice(skill.name) if skill else None


def _lost(wanted: Choice, case: RoutedPrompt) -> WhyNot:
    """Return where it lost, with the remedy that was found to work."""
    answer = find_loss(wanted, case)
    skill = case.library.catalog.skill(wanted.name)
    if skill and skill.origin not in OTHERS_ORIGINS and answer.outcome in _LOST_ON_WORDS:
        answer = answer.replace(missing_words=missing_words(skill, case.text))
    if answer.advice:
        return answer
    if case.is_past and is_delivered(wanted, case.routed_again().trace):
        advice = "Routed again today, in a new conversation, this prompt does get it."
        return answer.replace(advice=advice, tiers=())
    commands, edits = find_remedy(wanted, case)
    origins = [source.origin for source in case.library.catalog.layout.sources]
    if commands and "starter" in origins:
        commands = ("skill-router add starter", *commands)
    by_name = f'You can ask for it by name: "use the {wanted.name} {wanted.kind}".'
    settings = case.library.settings
    if not edits:
        advice = f"No command or manifest line was found that changes this. {by_name}"
    elif settings.llm_mode == "strict" or (settings.llm_mode == "assist" and settings.llm_first):
        advice = f"{by_name} The planner has the last word, but this puts it on the shortlist:"
    else:
        advice = f"{by_name} For a lasting change, this was tried on the prompt and works:"
    return answer.replace(advice=advice, edits=edits, commands=commands)


def _not_installed(name: str, catalog: Catalog) -> WhyNot:
    if meanings := catalog.spelt(spelling(name)):
        return WhyNot("not_installed", f"it could mean {', '.join(meanings)}", "Name one.")
    reason = "no skill or task of that name is installed"
    for problem in unread_file_problems(catalog):
        if name in problem.path.split(os.sep)[-2:]:
            return WhyNot("not_installed", reason, f"{problem.path} {problem.message}")
    advice = did_you_mean(name, [*catalog.names(), *catalog.tasks]).strip()
    if not advice and ":" in name:
        advice = "Check that its plugin is installed and enabled."
    return WhyNot("not_installed", reason, advice or "See what is with: skill-router list")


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
    reason = f"{losers[0]} is shadowed: the name means {skill.path}"
    advice = f"Rename its folder, or route it as {name}-local with these lines."
    edit = Edit(manifest, as_lines({"skills": {f"{name}-local": {"path": path}}}))
    return WhyNot("shadowed", reason, advice, edits=(edit,))


def _how_delivered(name: str, trace: Trace) -> str:
    for delivery in trace.deliveries:
        if delivery.name == name:
            detail = f": {delivery.reason}" if delivery.reason else ""
            return f"it is in the route ({delivery.role}, {delivery.delivery}{detail})"
    return "it is the task that was chosen"


def _show(name: str, answer: WhyNot) -> None:
    sentence = one_line(f"{answer.reason[:1].upper()}{answer.reason[1:]}.")
    say("\n", Styled(f"Why not {one_line(name)}?  ", "bold"), sentence)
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
