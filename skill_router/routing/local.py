"""The tiers that need no model: names, then triggers, then the ranker."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.index.source_index import TASK_MARK
from skill_router.catalog.model import Choice
from skill_router.prompt.tokens import Token, clipped, own_tokens
from skill_router.ranking.ranker import Hit, Ranking, rank
from skill_router.routing.decision import MAX_OPTIONS, Decision, Recorder
from skill_router.routing.names import Mention, find_mentions
from skill_router.routing.triggers import MIN_COVER, Cover, PromptStems, covers_in, has_phrase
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


def route_locally(
    prompt: str, catalog: Catalog, sensitivity: str, recorder: Recorder, depth: int = MAX_CANDIDATES
) -> LocalResult:
    tokens = own_tokens(prompt)
    mentions = find_mentions(tokens, catalog)
    refused = frozenset(choice for m in mentions if m.negated for choice in m.meanings)
    asked = [m for m in mentions if not m.negated and not refused.issuperset(m.meanings)]
    ruled = _by_name(asked, refused, catalog, recorder)

    stems = PromptStems(tokens if catalog.manifest.skills or catalog.tasks else [])
    vetoed = _vetoed(stems, catalog) - {choice for m in asked for choice in m.meanings}
    covers = covers_in(stems, catalog.manifest)
    unwanted = {choice: found for choice, found in covers.items() if found.negated}
    barred = refused.union(vetoed, unwanted)
    covers = {c: it for c, it in covers.items() if c not in barred and is_available(c, catalog)}
    ruled = ruled or _by_trigger(covers, asked, catalog, recorder)

    # Or "don't use auth-cognito" would be a strong case for every other login skill.
    turned_down = [mention.text for mention in mentions if mention.negated]
    turned_down += [word for found in unwanted.values() for word in found.words]
    request = _without(clipped(prompt), turned_down)
    shards = catalog.shards(
        [TASK_MARK * (choice.kind == "task") + choice.name for choice in barred]
    )
    ranking = rank(request, shards, sensitivity, depth)
    choices = _choices_of(ranking, catalog)
    if quoted := _names_only_quoted(choices.values(), request, tokens):
        ranking = rank(_without(request, quoted), shards, sensitivity, depth)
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
        vetoed=frozenset(choice.name for choice in vetoed),
    )
    ranked = tuple(choices[hit] for hit in hits)
    return LocalResult(decision, ruled is not None, ranked, barred, ranking.worth_planning)


def is_available(choice: Choice, catalog: Catalog) -> bool:
    """Whether choosing it could deliver anything."""
    if choice.kind == "task":
        task = catalog.tasks.get(choice.name)
        skills = [catalog.resolve(name) for name, _, _ in task.skills] if task else []
    else:
        skills = [catalog.skill(choice.name)]
    return any(skill and not skill.hidden for skill in skills)


def _by_name(
    asked: list[Mention], refused: frozenset[Choice], catalog: Catalog, recorder: Recorder
) -> Decision | None:
    chosen: dict[Choice, None] = {}
    ties = []
    for mention in asked:
        meanings = [c for c in mention.meanings if c not in refused and is_available(c, catalog)]
        if len(meanings) == 1:
            chosen[meanings[0]] = None
        elif meanings:
            ties.append(tuple(meanings))
    words = tuple(mention.text for mention in asked)
    remark = f"; turned down: {_listed(refused)}" if refused else ""
    if any(choice.kind == "skill" for choice in chosen):
        recorder.step("names", True, f"asks for {_listed(chosen)}{remark}", words)
        # A question would hold back what is already certain, so rivals are only suggested.
        rivals = [choice for tie in ties if not chosen.keys() & tie for choice in tie]
        return Decision("skill", tuple(chosen), suggested=tuple(rivals))
    if ties and len(ties[0]) <= MAX_OPTIONS:
        recorder.step("names", True, f"the name fits {_listed(ties[0])} equally", words)
        return Decision("ask", options=ties[0])
    hidden = [c for m in asked for c in m.meanings if not is_available(c, catalog)]
    if hidden and not chosen:
        # Offering some other skill in its place would not be what the user asked for.
        recorder.step("names", True, f"asks for {_listed(hidden)}, which is unavailable", words)
        return Decision()
    recorder.step("names", False, f"no skill is asked for by name{remark}")
    return None


def _by_trigger(
    covers: dict[Choice, Cover], asked: list[Mention], catalog: Catalog, recorder: Recorder
) -> Decision | None:
    named = {c: m.text for m in asked for c in m.meanings if c.kind == "task"}
    if tasks := tuple(task for task in named if is_available(task, catalog)):
        recorder.step("triggers", True, f"names the task {_listed(tasks)}", tuple(named.values()))
        return Decision("task", tasks)
    if not covers:
        recorder.step("triggers", False, f"no trigger is covered by {MIN_COVER:.0%}")
        return None
    best = max(covers.values(), key=lambda found: found.strength)
    choices = tuple(choice for choice, found in covers.items() if found.strength == best.strength)
    if len(choices) == 1:
        detail = f'covers {best.share:.0%} of "{best.trigger}" ({choices[0].name})'
        recorder.step("triggers", True, detail, best.words)
        return Decision(choices[0].kind, choices)
    can_ask = len(choices) <= MAX_OPTIONS
    detail = f"covers {best.share:.0%} of a trigger of each of {_listed(choices)}"
    recorder.step("triggers", can_ask, detail, best.words)
    return Decision("ask", options=choices) if can_ask else None


def _vetoed(stems: PromptStems, catalog: Catalog) -> frozenset[Choice]:
    return frozenset(
        Choice(name)
        for name, entry in catalog.manifest.skills.items()
        if entry.never_on and any(has_phrase(stems, phrase) for phrase in entry.never_on)
    )


def _without(request: str, phrases: list[str]) -> str:
    """Lower-casing all of it would hide a log's levels from the ranker."""
    for phrase in phrases:
        for form in {phrase, phrase.capitalize(), phrase.title(), phrase.upper()}:
            request = request.replace(form, "…")
    return request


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
        verdict = f"sure of {_listed(sure)}"
    elif plausible:
        verdict = f"not sure; plausible: {_listed(plausible)}"
    else:
        verdict = "no candidate is plausible" if choices else "no word matches a skill"
    remark = f"; ruled out by never_on: {_listed(vetoed)}" if vetoed else ""
    remark += "; the index is still being built" if catalog.is_behind else ""
    words = ranking.hits[0].words if sure or plausible else ()
    detail = f"{verdict} (confidence {ranking.confidence:.2f}){remark}"
    recorder.step("ranker", bool(sure or plausible), detail, words)
    return Decision("ranked", sure, plausible) if sure or plausible else Decision()


def _listed(choices: Iterable[Choice]) -> str:
    names = [choice.name for choice in choices]
    return ", ".join((sorted(names) if isinstance(choices, frozenset) else names)[:10])
