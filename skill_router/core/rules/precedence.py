"""A project's rules add to what the user would get without them, and take none of it away.

Anyone can write the manifest of a repository that the user clones.
"""

from __future__ import annotations

from skill_router.core.decision import Decision, Request, listed
from skill_router.core.rules.tiers import RuleResult, apply_rules
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.model import Choice
from skill_router.core.trace import Recorder


def users_rules_first(request: Request, rules: RuleResult) -> RuleResult:
    """Amend the result of all manifests by that of the user's alone."""
    catalog = request.catalog.without_project()
    own = apply_rules(request.replace(catalog=catalog, recorder=Recorder()))
    users = own.decision or Decision()
    kept = {*users.chosen, *users.options}
    for choice in (*users.chosen, *users.options):
        members = {Choice(name) for name in catalog.members_of(choice)}
        # A project may rule out a part of the user's task that does not suit it, but not all.
        if members <= rules.barred:
            kept |= members
    if users.chosen and users != rules.decision:
        request.recorder.step("triggers", True, f"your own rules choose {listed(users.chosen)}")
    closed = own.barred | _only_aliased(rules.asked - own.asked, request)
    # A refusal lasts, and reaches dependencies. A project's alias can be any word, so by that the
    # user's skill is ruled out for this prompt only.
    for_now = {choice for choice in rules.refused - own.refused if catalog.is_users(choice)}
    decision = _joined(own.decision, rules.decision, closed)
    return rules.replace(
        decision=decision,
        is_projects=own.decision is None and decision is not None,
        asked=own.asked | (rules.asked - closed),
        refused=own.refused | (rules.refused - kept - for_now),
        newly_refused=own.newly_refused | (rules.newly_refused - kept - for_now),
        vetoed=own.vetoed | ((rules.vetoed | for_now) - kept),
        barred=own.barred | (rules.barred - kept),
        taught=own.taught or rules.taught,
        taught_against=own.taught_against | (rules.taught_against - kept),
    )


def with_users_skills(
    decision: Decision, sure: list[Choice], plausible: list[Choice], catalog: Catalog
) -> Decision:
    """Add to what a project's rule decided those of the user's skills that the prompt calls for."""
    others = set(filter(catalog.is_users, sure + plausible)).difference(decision.chosen)
    chosen = tuple(choice for choice in sure if choice in others)
    suggested = tuple(choice for choice in plausible if choice in others)
    if decision.options and (chosen or suggested):
        return Decision("ranked", chosen, suggested + decision.options)
    return decision.replace(
        chosen=chosen + decision.chosen, suggested=suggested + decision.suggested
    )


def _only_aliased(asked: frozenset[Choice], request: Request) -> set[Choice]:
    """Return what only the project's names ask for, and the user lets come only by name."""
    catalog = request.catalog.without_project()
    typed = spelling(request.prompt.typed)
    closed = set()
    for choice in asked:
        skill = catalog.skill(choice.name)
        # The name of a skill that the project's manifest brings is known to that manifest alone.
        is_named = skill and skill.origin == "manifest" and spelling(skill.name) in typed
        if skill and not is_named and not catalog.is_automatic(skill.name):
            closed.add(choice)
    return closed


def _joined(
    users: Decision | None, of_all: Decision | None, closed: frozenset[Choice]
) -> Decision | None:
    """Return the user's decision, then what the project adds that the user has not ruled out."""
    if of_all is None or of_all == users:
        return users
    added = _without(of_all.chosen, closed)
    if users is None:
        options = _without(of_all.options, closed)
        if len(options) > 1:
            return of_all.replace(options=options)
        if options:
            return Decision(options[0].kind, options)
        if not added:
            return None
        return of_all.replace(chosen=added, suggested=_without(of_all.suggested, closed))
    if not users.chosen:
        return users
    return users.replace(chosen=tuple(dict.fromkeys(users.chosen + added)))


def _without(choices: tuple[Choice, ...], closed: frozenset[Choice]) -> tuple[Choice, ...]:
    return tuple(choice for choice in choices if choice not in closed)
