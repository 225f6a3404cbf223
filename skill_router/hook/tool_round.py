"""What a round of tool calls gives the router to do, found without importing the router."""

from __future__ import annotations

import os

from skill_router.base import files
from skill_router.base.record import Record
from skill_router.core.state.session_files import conversation_path
from skill_router.hook.watchlist import cache_key, firm_key, read_watchlist
from skill_router.hosts.host import object_field, texts_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skill_router.core.evidence.actions.match import Match
    from skill_router.hook.watchlist import Watchlist
    from skill_router.hosts.host import Event, Host, ToolUse

SKILL_FILE = "SKILL.md"
_MAX_USES = 200


class RoundWork(Record):
    loaded: list[str]  # the skills that the host's own tool loaded
    skill_files: list[str]  # each SKILL.md that was read
    plan: str
    matches: list[Match]  # of skills that no round has brought yet


def find_work(
    host: Host, event: Event, folders: list[str], waiting_ends: float
) -> RoundWork | None:
    """Return None if there is nothing to deliver, and nothing to record but the round's actions."""
    loaded = []
    plan = ""
    others = []
    skill_files = []
    for use in event.uses[:_MAX_USES]:
        if use.kind == "skill":
            loaded.append(use.subject)
        elif use.kind == "plan":
            plan = use.subject
        else:
            others.append(use)
        if use.is_complete and SKILL_FILE in use.subject:
            from skill_router.hook.bindings import files_shown_whole

            shown = files_shown_whole(use, event.cwd)
            skill_files += [path for path in shown if os.path.basename(path) == SKILL_FILE]
    matches = []
    if others:
        watchlist = read_watchlist(cache_key(host, event.project, folders))
        watchlist = watchlist or _build_watchlist(host, event, folders, waiting_ends)
        matches = _bound(host, event, others, watchlist) + _called(host, event, others, watchlist)
    if loaded or skill_files or plan or matches:
        return RoundWork(loaded, skill_files, plan, matches)
    return None


def find_requirements(
    host: Host, event: Event, folders: list[str], waiting_ends: float
) -> RoundWork | None:
    """Return the required skills of a call that is about to run; None if it has none."""
    key = firm_key(cache_key(host, event.project, folders))
    watchlist = read_watchlist(key)
    if watchlist is None:
        _build_watchlist(host, event, folders, waiting_ends)
        watchlist = read_watchlist(key)
    if watchlist is None or not watchlist[0]:
        return None
    from skill_router.hook.bindings import matches_before

    matches = matches_before(event.uses[:_MAX_USES], watchlist[0], event.cwd)
    return RoundWork([], [], "", matches) if matches else None


def _build_watchlist(
    host: Host, event: Event, folders: list[str], waiting_ends: float
) -> Watchlist:
    from skill_router.core.settings import load_settings

    if load_settings().disable:
        return [], {}, ""
    from skill_router.hook.watchlist_build import build_watchlist

    return build_watchlist(host, event.project, folders, waiting_ends)


def _bound(host: Host, event: Event, uses: list[ToolUse], watchlist: Watchlist) -> list[Match]:
    """Return the skills that are bound to the round's files and commands, and have yet to come."""
    rules, _, _ = watchlist
    if all(use.kind == "command" for use in uses):  # which a skill's own paths do not look into
        rules = [rule for rule in rules if rule[1] != "front matter"]
    if not rules:
        return []
    from skill_router.hook.bindings import matches_after

    matches = matches_after(uses, rules, event.cwd)
    touched = texts_field(_record(host, event.session, event.agent), "touched") if matches else []
    return [match for match in matches if match.skill not in touched]


def _called(host: Host, event: Event, uses: list[ToolUse], watchlist: Watchlist) -> list[Match]:
    """Return the skills that the round's actions call for, and add the actions to the trail."""
    _, calls, trail_path = watchlist
    if not (calls or trail_path) or all(use.kind == "read" for use in uses):
        return []
    from skill_router.core.evidence.actions.steps import actions_in

    actions = actions_in(uses)
    if not actions:
        return []
    from skill_router.core.evidence.actions.trail import note_actions, skills_by_action

    habits = ""
    if trail_path and not event.agent:  # a subagent's work leads to no parent's load
        habits = note_actions(trail_path, event.session, actions)
    found = skills_by_action(actions, habits, calls)
    return _still_due(host, event, found) if found else []


def _still_due(host: Host, event: Event, found: list[tuple[str, str, list[str]]]) -> list[Match]:
    """One skill is enough for an action, so none is due once the agent was given one of them."""
    record = _record(host, event.session, event.agent)
    held = set(object_field(record, "loaded"))
    met = set(held)
    for field in ("touched", "given_in_turn", "refused"):
        met.update(texts_field(record, field))
    if event.agent:
        met.update(texts_field(_record(host, event.session, ""), "refused"))
    matches = []
    for action, rule, skills in found:
        strong = skills[: skills.index("")] if rule == "text" else skills
        if strong and met.isdisjoint(strong) and held.isdisjoint(skills):
            from skill_router.core.evidence.actions.match import Match

            matches += [Match(skill, rule, action, action) for skill in strong]
    return matches


def _record(host: Host, session: str, agent: str) -> dict[str, Any]:
    """Return a conversation as it is stored, without the cost of reading it as a `Conversation`."""
    return files.read_json_object(conversation_path(host.name, session, agent))
