"""The tiers that need no model: names, then triggers, then the ranker."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.index.source_index import TASK_MARK
from skill_router.catalog.model import Choice
from skill_router.prompt.tokens import Token
from skill_router.ranking.ranker import Hit, Ranking, rank
from skill_router.routing.decision import Decision, Recorder, listed
from skill_router.routing.request import Request
from skill_router.routing.rules import apply_rules, is_available, without_phrases
from skill_router.trace import Candidate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_CANDIDATES = 10


class LocalResult(Record):
    decision: Decision
    by_rule: bool  # a name or a trigger decided
    ranked: tuple[Choice, ...]  # as many as were asked for, best first
    barred: frozenset[Choice]
    worth_planning: bool


def route_locally(request: Request, depth: int = MAX_CANDIDATES) -> LocalResult:
    catalog, recorder, sensitivity = request.catalog, request.recorder, request.settings.sensitivity
    rules = apply_rules(request)
    ruled, refused, vetoed, barred = rules.decision, rules.refused, rules.vetoed, rules.barred
    shards = catalog.shards(
        [TASK_MARK * (choice.kind == "task") + choice.name for choice in barred]
    )
    ranking = rank(rules.text, shards, sensitivity, depth)
    choices = _choices_of(ranking, catalog)
    if quoted := _names_only_quoted(choices.values(), rules.text, list(request.prompt.tokens)):
        ranking = rank(without_phrases(rules.text, quoted), shards, sensitivity, depth)
        choices = _choices_of(ranking, catalog)
    decision = ruled or _by_rank(ranking, choices, vetoed, catalog, recorder)
    recorder.lap("ranker")

    hits = sorted(choices, key=lambda hit: (-hit.score, choices[hit].name))
    candidates = (
        Candidate(choices[hit].name, choices[hit].kind, round(hit.score, 4), hit.words)
        for hit in hits[:MAX_CANDIDATES]
    )
    decision = decision.replace(
        candidates=tuple(candidates),
        refused=frozenset(choice.name for choice in refused if choice.kind == "skill"),
        asked=frozenset(choice.name for choice in rules.asked),
        vetoed=frozenset(choice.name for choice in vetoed),
    )
    ranked = tuple(choices[hit] for hit in hits)
    return LocalResult(decision, ruled is not None, ranked, barred, ranking.worth_planning)


def _names_only_quoted(choices: Iterable[Choice], request: str, tokens: list[Token]) -> list[str]:
    """A name in a path, a log or code does not count, so it must not win by the back door."""
    spelt_out = [choice.name for choice in choices if "-" in choice.name and choice.name in request]
    return [name for name in spelt_out if not any(name == token.text for token in tokens)]


def _choices_of(ranking: Ranking, catalog: Catalog) -> dict[Hit, Choice]:
    """The index may be older than the disk, so a hit can be a skill that is gone or hidden."""
    choices: dict[Hit, Choice] = {}
    for hit in (*ranking.hits, *ranking.sure, *ranking.plausible):
        name = catalog.name_at(hit.shard, hit.document)
        kind = "task" if name.startswith(TASK_MARK) else "skill"
        choice = Choice(name.removeprefix(TASK_MARK), kind)
        if choice not in choices.values() and is_available(choice, catalog):
            choices[hit] = choice
    return choices


def _by_rank(
    ranking: Ranking,
    choices: dict[Hit, Choice],
    vetoed: frozenset[Choice],
    catalog: Catalog,
    recorder: Recorder,
) -> Decision:
    by_place = {(hit.shard, hit.document): choice for hit, choice in choices.items()}
    sure, plausible = (
        tuple(by_place[place] for hit in band if (place := (hit.shard, hit.document)) in by_place)
        for band in (ranking.sure, ranking.plausible)
    )
    if sure:
        verdict = f"sure of {listed(sure)}"
    elif plausible:
        verdict = f"not sure; plausible: {listed(plausible)}"
    else:
        verdict = "no candidate is plausible" if choices else "no word matches a skill"
    remark = f"; ruled out by never_on: {listed(vetoed)}" if vetoed else ""
    remark += "; the index is still being built" if catalog.is_behind else ""
    words = ranking.hits[0].words if sure or plausible else ()
    detail = f"{verdict} (confidence {ranking.confidence:.2f}){remark}"
    recorder.step("ranker", bool(sure or plausible), detail, words)
    return Decision("ranked", sure, plausible) if sure or plausible else Decision()
