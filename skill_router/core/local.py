"""The tiers that need no model: names, then triggers, then the weighing of evidence."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import Decision, listed
from skill_router.core.evidence.contenders import Contest
from skill_router.core.evidence.features import FeatureReader
from skill_router.core.evidence.situation import cues_of, phrases_of, read_situation
from skill_router.core.evidence.verdict import Weighed, verdict_on, weigh
from skill_router.core.evidence.wording import TITLES, evidence_in_words, reasons_for
from skill_router.core.request import Request
from skill_router.core.rules.tiers import RuleResult, apply_rules
from skill_router.core.skills.model import Choice
from skill_router.core.text.reading import Prompt, without_secrets
from skill_router.core.trace import Candidate

MAX_CANDIDATES = 10
REFUSAL_EVENT = "skill_refused"
_CHANCE_IF_TAUGHT = 0.95  # a promise to the user, so it is not fitted


class LocalResult(Record):
    decision: Decision
    by_rule: bool  # a name, an example or a trigger decided
    weighed: tuple[Weighed, ...]  # best first
    barred: frozenset[Choice]
    worth_planning: bool
    contest: Contest
    rules: RuleResult

    @property
    def ranked(self) -> tuple[Choice, ...]:
        return tuple(it.contender.choice for it in self.weighed)


def route_locally(request: Request, depth: int = MAX_CANDIDATES) -> LocalResult:
    rules = apply_rules(request)
    if request.catalog.without_project() is not request.catalog:
        from skill_router.core.rules.precedence import users_rules_first

        rules = users_rules_first(request, rules)
    reply = request.circumstances.last_reply
    situation = read_situation(_as_meant(request.prompt, rules), reply, request.conversation)
    if (public := without_secrets(request.prompt)) is not request.prompt:
        situation = situation.replace(phrases=phrases_of(public.request or public.pasted))
    contest = Contest(request, rules, situation, depth)
    reader = FeatureReader(contest)
    weighed = [weigh(it, reader.features(it)) for it in contest.contenders.values()]
    weighed = sorted((it for it in weighed if it.by_evidence), key=_best_first)
    if rules.decision:
        decision = _with_other_requests(weighed, contest, rules)
    else:
        decision = _by_evidence(weighed, contest, rules)
    request.recorder.lap("ranker")
    decision = decision.replace(
        candidates=_candidates(weighed, contest, rules),
        refused=frozenset(choice.name for choice in rules.refused),
        asked=frozenset(choice.name for choice in rules.asked),
        vetoed=frozenset(choice.name for choice in rules.vetoed | rules.taught_against),
        newly_refused=frozenset(choice.name for choice in rules.newly_refused),
        cues=cues_of(situation, with_words=request.settings.learn) + contest.topped_cue(),
    )
    if decision.chosen or decision.suggested:
        decision = decision.replace(reasons=reasons_for(decision, weighed, contest, rules))
    _note_refusals(request, rules)
    result = LocalResult(
        decision=decision,
        by_rule=rules.decision is not None,
        weighed=tuple(weighed),
        barred=rules.barred,
        worth_planning=contest.ranking.worth_planning,
        contest=contest,
        rules=rules,
    )
    return _without_muted(result, request) if request.catalog.manifest.muted else result


def _without_muted(result: LocalResult, request: Request) -> LocalResult:
    """Close the two ways that remain to a muted skill: inside a task, and through the planner."""
    from skill_router.core.rules.muting import all_muted, muted_members

    catalog, decision, asked = request.catalog, result.decision, result.rules.asked
    choices = [*decision.chosen, *decision.suggested, *decision.options]
    if request.settings.llm_mode != "off":
        choices += [Choice(name, "task") for name in catalog.tasks]
        result = result.replace(barred=result.barred | (all_muted(catalog) - asked))
    vetoed = decision.vetoed | muted_members(choices, asked, catalog)
    return result.replace(decision=decision.replace(vetoed=vetoed))


def _note_refusals(request: Request, rules: RuleResult) -> None:
    """The status line and `stats` say how to make these last."""
    if request.circumstances.source == "prompt":
        for name in sorted(choice.name for choice in rules.newly_refused):
            if request.catalog.is_automatic(name):
                request.recorder.event(REFUSAL_EVENT, name=name)


def _with_other_requests(weighed: list[Weighed], contest: Contest, rules: RuleResult) -> Decision:
    """An example that is only one sentence of the prompt leaves the rest to be suggested for."""
    assert rules.decision is not None
    decision = rules.decision
    if not all(likeness.is_whole for _, likeness in rules.taught):
        sure, _ = verdict_on(weighed, contest)
        decision = decision.replace(suggested=tuple(sure))
    if not rules.is_projects:
        return decision
    from skill_router.core.rules.precedence import with_users_skills

    sure, plausible = verdict_on(weighed, contest)
    return with_users_skills(decision, sure, plausible, contest.request.catalog)


def _candidates(
    weighed: list[Weighed], contest: Contest, rules: RuleResult
) -> tuple[Candidate, ...]:
    found = {it.contender.choice: candidate_of(it, contest) for it in weighed[:MAX_CANDIDATES]}
    taught = []
    for choice, likeness in rules.taught:
        known = found.pop(choice, Candidate(choice.name, choice.kind, 0.0))
        evidence = ("the prompt is close to an example that it was taught", *known.evidence)
        score = max(known.score, _CHANCE_IF_TAUGHT)
        taught.append(known.replace(score=score, words=likeness.words, evidence=evidence))
    return (*taught, *found.values())[:MAX_CANDIDATES]


def _as_meant(prompt: Prompt, rules: RuleResult) -> Prompt:
    """Talk about a skill is no request: "the debugging skill is broken" reports no bug."""
    if rules.mentioned or rules.newly_refused:
        return prompt.replace(typed=rules.text, request=rules.text)
    return prompt


def _best_first(it: Weighed) -> tuple[float, float, str]:
    hit = it.contender.hit
    return -it.chance, -hit.score if hit else 0.0, it.contender.choice.name


def candidate_of(it: Weighed, contest: Contest) -> Candidate:
    choice, hit = it.contender.choice, it.contender.hit
    return Candidate(
        name=choice.name,
        kind=choice.kind,
        score=round(it.chance, 4),
        words=hit.words if hit else (),
        evidence=evidence_in_words(it, contest),
    )


def _by_evidence(weighed: list[Weighed], contest: Contest, rules: RuleResult) -> Decision:
    request = contest.request
    sure, plausible = verdict_on(weighed, contest)
    offered = [it for it in weighed if it.contender.choice in (*sure, *plausible)]
    if sure:
        detail = f"sure of {listed(sure)}"
    elif plausible:
        detail = f"not sure; plausible: {listed(plausible)}"
    else:
        detail = "no candidate is likely enough" if weighed else "nothing speaks for any skill"
    if offered:
        detail += f", by {TITLES[offered[0].strongest]}"
    if rules.vetoed:
        detail += f"; ruled out by never_on or by the prompt: {listed(rules.vetoed)}"
    if request.catalog.is_behind:
        detail += "; the index is still being built"
    hit = offered[0].contender.hit if offered else None
    request.recorder.step("ranker", bool(offered), detail, hit.words if hit else ())
    if not offered:
        return Decision()
    by_habit = frozenset(it.contender.choice.name for it in offered if it.strongest == "habit")
    return Decision("ranked", tuple(sure), tuple(plausible), by_habit=by_habit)
