"""The tiers that need no model: names, then triggers, then the weighing of evidence."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import Decision, Request, listed
from skill_router.core.evidence.contenders import MOST_BY_WORDS, SkillSearch
from skill_router.core.evidence.features import first_by_words_cue
from skill_router.core.evidence.situation import Situation, read_situation
from skill_router.core.evidence.verdict import Offers, Weighed, verdict_on, weigh_skills
from skill_router.core.evidence.wording import TITLES, evidence_in_words, reason_for
from skill_router.core.rules.tiers import RuleResult, apply_rules, without_phrases
from skill_router.core.skills.model import Choice
from skill_router.core.trace import Candidate

MAX_CANDIDATES = 10
REFUSAL_EVENT = "skill_refused"
_CHANCE_IF_TAUGHT = 0.95  # a promise to the user, so it is not fitted


class LocalResult(Record):
    decision: Decision
    rules: RuleResult
    barred: frozenset[Choice]
    situation: Situation
    search: SkillSearch
    weighed: tuple[Weighed, ...]  # the likeliest first
    offered: tuple[Weighed, ...]  # as weighed for its half, if the prompt asks for two things
    ranked: tuple[Choice, ...]  # the weighed, and then others in the order of their words

    @property
    def by_rule(self) -> bool:
        """Whether a name, an example or a trigger decided."""
        return self.rules.decision is not None


def route_locally(request: Request, depth: int = MOST_BY_WORDS) -> LocalResult:
    """Decide without a model. `depth` changes only how long `ranked` is."""
    rules = apply_rules(request)
    if request.catalog.without_project() is not request.catalog:
        from skill_router.core.rules.precedence import users_rules_first

        rules = users_rules_first(request, rules)
    situation = read_situation(request, rules)
    search = SkillSearch(request, rules.barred, f"{rules.text}\n{situation.proposal}")
    ranking = search.rank_words(situation, depth)
    # Such a name asks for nothing, so it must not win as words either.
    if quoted := search.names_only_quoted(situation.text, ranking):
        situation = situation.replace(text=without_phrases(situation.text, quoted))
        ranking = search.rank_words(situation, depth)
    weighed = weigh_skills(request, situation, search, ranking)
    verdict = verdict_on(request, situation, search, weighed)
    if rules.decision:
        decision = _with_other_requests(rules.decision, verdict, request, rules)
    else:
        decision = _by_evidence(verdict, weighed, request, rules)
    request.recorder.lap("ranker")

    ranked = [found.choice for found in weighed]
    ranked += [search.choice_at(hit.place) for hit in ranking.hits[MOST_BY_WORDS:]]
    decision = decision.replace(
        candidates=_candidates([*verdict.offered, *weighed], request, situation, rules),
        refused=_names(rules.refused),
        asked=_names(rules.asked),
        vetoed=_names(rules.vetoed | rules.taught_against),
        newly_refused=_names(rules.newly_refused),
        cues=_cues(request, situation, weighed),
        reasons=_reasons(decision, verdict, request, rules),
    )
    _note_refusals(request, rules)
    result = LocalResult(
        decision=decision,
        rules=rules,
        barred=rules.barred,
        situation=situation,
        search=search,
        weighed=tuple(weighed),
        offered=verdict.offered,
        ranked=tuple(dict.fromkeys(ranked)),
    )
    return _without_muted(result, request) if request.catalog.manifest.muted else result


def _by_evidence(
    verdict: Offers, weighed: list[Weighed], request: Request, rules: RuleResult
) -> Decision:
    sure = [found.choice for found in verdict.primary]
    plausible = [found.choice for found in verdict.suggested]
    offered = verdict.offered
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
    request.recorder.step("ranker", bool(offered), detail, offered[0].words if offered else ())
    if not offered:
        return Decision()
    by_habit = frozenset(found.choice.name for found in offered if found.strongest == "habit")
    return Decision("ranked", tuple(sure), tuple(plausible), by_habit=by_habit)


def _with_other_requests(
    decision: Decision, verdict: Offers, request: Request, rules: RuleResult
) -> Decision:
    """An example that is only one sentence of the prompt leaves the rest to be suggested for."""
    sure = [found.choice for found in verdict.primary]
    plausible = [found.choice for found in verdict.suggested]
    if not all(likeness.is_whole for _, likeness in rules.taught):
        decision = decision.replace(suggested=tuple(sure))
    if not rules.is_projects:
        return decision
    from skill_router.core.rules.precedence import with_users_skills

    return with_users_skills(decision, sure, plausible, request.catalog)


def _candidates(
    weighed: list[Weighed], request: Request, situation: Situation, rules: RuleResult
) -> tuple[Candidate, ...]:
    candidates: dict[Choice, Candidate] = {}
    for found in weighed:
        if found.choice not in candidates and len(candidates) < MAX_CANDIDATES:
            candidates[found.choice] = Candidate(
                name=found.choice.name,
                kind=found.choice.kind,
                score=round(found.chance, 4),
                words=found.words,
                evidence=evidence_in_words(found, request, situation),
            )
    taught = []
    for choice, likeness in rules.taught:
        known = candidates.pop(choice, Candidate(choice.name, choice.kind, 0.0))
        evidence = ("the prompt is close to an example that it was taught", *known.evidence)
        score = max(known.score, _CHANCE_IF_TAUGHT)
        taught.append(known.replace(score=score, words=likeness.words, evidence=evidence))
    others = sorted(candidates.values(), key=lambda candidate: -candidate.score)
    return (*taught, *others)[:MAX_CANDIDATES]


def _cues(request: Request, situation: Situation, weighed: list[Weighed]) -> tuple[int, ...]:
    """Return all that a load after this prompt is put down to."""
    cues = set(situation.circumstances.values())
    if request.settings.learn:
        cues.update(situation.phrases)
    scores = {found.choice.name: hit.score for found in weighed if (hit := found.contender.hit)}
    if scores:
        cues.add(first_by_words_cue(max(scores, key=scores.__getitem__)))
    return tuple(cues)


def _reasons(
    decision: Decision, verdict: Offers, request: Request, rules: RuleResult
) -> dict[str, str]:
    ruled = rules.decision or Decision()
    by_choice = {found.choice: found for found in verdict.offered}
    reasons = {}
    for choice in (*decision.chosen, *decision.suggested):
        if choice in rules.asked:
            reasons[choice.name] = "the request names it"
        elif choice in dict(rules.taught):
            reasons[choice.name] = "the request is like an example that it was taught"
        elif choice in (*ruled.chosen, *ruled.options):
            reasons[choice.name] = "the request matches one of its triggers"
        elif choice in by_choice:
            reasons[choice.name] = reason_for(by_choice[choice], request)
    return reasons


def _names(choices: frozenset[Choice]) -> frozenset[str]:
    return frozenset(choice.name for choice in choices)


def _note_refusals(request: Request, rules: RuleResult) -> None:
    """The status line and `stats` say how to make these last."""
    if request.circumstances.source == "prompt":
        for name in sorted(_names(rules.newly_refused)):
            if request.catalog.is_automatic(name):
                request.recorder.event(REFUSAL_EVENT, name=name)


def _without_muted(result: LocalResult, request: Request) -> LocalResult:
    """Close the two ways that remain to a muted skill: inside a task, and through the planner."""
    from skill_router.core.rules.muting import all_muted, muted_members

    catalog = request.catalog
    decision = result.decision
    asked = result.rules.asked
    choices = [*decision.chosen, *decision.suggested, *decision.options]
    if request.settings.llm_mode != "off":
        choices += [Choice(name, "task") for name in catalog.tasks]
        result = result.replace(barred=result.barred | (all_muted(catalog) - asked))
    vetoed = decision.vetoed | muted_members(choices, asked, catalog)
    return result.replace(decision=decision.replace(vetoed=vetoed))
