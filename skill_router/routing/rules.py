"""The tiers in which the user decides: names, then triggers."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.model import Choice
from skill_router.prompt.reading import read_prompt
from skill_router.prompt.tokens import clipped
from skill_router.routing.decision import MAX_OPTIONS, Decision, Recorder, listed
from skill_router.routing.names import Mention, find_mentions
from skill_router.routing.request import Request
from skill_router.routing.triggers import MIN_COVER, Cover, PromptStems, covers_in, has_phrase

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class RuleResult(Record):
    decision: Decision | None  # None leaves it to the ranker
    text: str  # for the ranker: the request, without the names that it turns down
    asked: frozenset[Choice]  # by name
    refused: frozenset[Choice]  # by name
    vetoed: frozenset[Choice]  # by a `never_on` phrase
    barred: frozenset[Choice]  # from every tier, for these reasons or any other


def apply_rules(request: Request) -> RuleResult:
    catalog, recorder = request.catalog, request.recorder
    tokens = list(request.prompt.tokens)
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
    return RuleResult(
        decision=ruled,
        text=read_prompt(without_phrases(clipped(request.prompt.typed), turned_down)).request,
        asked=frozenset(choice for mention in asked for choice in mention.meanings),
        refused=refused,
        vetoed=vetoed,
        barred=barred,
    )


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
    remark = f"; turned down: {listed(refused)}" if refused else ""
    if any(choice.kind == "skill" for choice in chosen):
        recorder.step("names", True, f"asks for {listed(chosen)}{remark}", words)
        # A question would hold back what is already certain, so rivals are only suggested.
        rivals = [choice for tie in ties if not chosen.keys() & tie for choice in tie]
        return Decision("skill", tuple(chosen), suggested=tuple(rivals))
    if ties and len(ties[0]) <= MAX_OPTIONS:
        recorder.step("names", True, f"the name fits {listed(ties[0])} equally", words)
        return Decision("ask", options=ties[0])
    hidden = [c for m in asked for c in m.meanings if not is_available(c, catalog)]
    if hidden and not chosen:
        # Offering some other skill in its place would not be what the user asked for.
        recorder.step("names", True, f"asks for {listed(hidden)}, which is unavailable", words)
        return Decision()
    recorder.step("names", False, f"no skill is asked for by name{remark}")
    return None


def _by_trigger(
    covers: dict[Choice, Cover], asked: list[Mention], catalog: Catalog, recorder: Recorder
) -> Decision | None:
    named = {c: m.text for m in asked for c in m.meanings if c.kind == "task"}
    if tasks := tuple(task for task in named if is_available(task, catalog)):
        recorder.step("triggers", True, f"names the task {listed(tasks)}", tuple(named.values()))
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
    detail = f"covers {best.share:.0%} of a trigger of each of {listed(choices)}"
    recorder.step("triggers", can_ask, detail, best.words)
    return Decision("ask", options=choices) if can_ask else None


def _vetoed(stems: PromptStems, catalog: Catalog) -> frozenset[Choice]:
    return frozenset(
        Choice(name)
        for name, entry in catalog.manifest.skills.items()
        if entry.never_on and any(has_phrase(stems, phrase) for phrase in entry.never_on)
    )


def without_phrases(request: str, phrases: list[str]) -> str:
    """Lower-casing all of it would hide a log's levels from the ranker."""
    for phrase in phrases:
        for form in {phrase, phrase.capitalize(), phrase.title(), phrase.upper()}:
            request = request.replace(form, "…")
    return request
