"""The tiers in which the user decides: names, then examples and triggers."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.model import Choice
from skill_router.language.words import split_words
from skill_router.routing.decision import MAX_OPTIONS, Decision, Recorder, listed
from skill_router.routing.mention import ASKED, MENTIONED, REFUSED, Mention
from skill_router.routing.names import find_mentions
from skill_router.routing.request import Request
from skill_router.routing.typos import corrected, corrections_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.routing.rewording import Likeness

_COMPARED_CHARACTERS = 3000


class RuleResult(Record):
    decision: Decision | None  # None leaves it to the ranker
    text: str  # for the ranker: the request with typos corrected, without its talk about skills
    asked: frozenset[Choice]  # by name
    refused: frozenset[Choice]  # by name, in this prompt or earlier in the conversation
    vetoed: frozenset[Choice]  # by a `never_on` phrase, or by a word that the prompt rules out
    barred: frozenset[Choice]  # from every tier, for these reasons or any other
    newly_refused: frozenset[Choice] = frozenset()  # by name, in this prompt
    mentioned: frozenset[Choice] = frozenset()  # named, but neither asked for nor refused
    taught: tuple[tuple[Choice, Likeness], ...] = ()  # chosen by their examples
    taught_against: frozenset[Choice] = frozenset()  # barred by their `not_examples`


class ManifestVerdict(Record):
    decision: Decision | None = None
    vetoed: frozenset[Choice] = frozenset()
    unwanted: frozenset[Choice] = frozenset()  # their triggers are negated
    unwanted_at: tuple[int, ...] = ()  # the positions of those triggers' tokens
    taught: tuple[tuple[Choice, Likeness], ...] = ()
    taught_against: frozenset[Choice] = frozenset()


def apply_rules(request: Request) -> RuleResult:
    prompt, catalog, recorder = request.prompt, request.catalog, request.recorder
    mentions = find_mentions(list(prompt.tokens), catalog)
    newly_refused = _meanings(mentions, REFUSED)
    asked = _meanings(mentions, ASKED) - newly_refused
    refused = newly_refused | (_refused_earlier(request) - asked)
    mentioned = _meanings(mentions, MENTIONED) - asked - refused
    asking = [m for m in mentions if m.stance == ASKED and not asked.isdisjoint(m.meanings)]
    ruled = _by_name(asking, refused, mentioned, catalog, recorder)

    # Or "don't use auth-cognito" would be a strong case for every other login skill.
    left_out = {at for mention in mentions if mention.stance != ASKED for at in mention.about}
    corrections = {} if ruled else corrections_in(prompt, left_out, catalog)
    by_manifest = ManifestVerdict()
    if catalog.manifest.skills or catalog.tasks:
        closed = refused | mentioned
        ruled = ruled or _by_task_name(asking, catalog, recorder)
        by_manifest = _by_manifest(request, left_out, corrections, closed, is_decided=bool(ruled))
        left_out.update(by_manifest.unwanted_at)
    elif not ruled:
        recorder.step("triggers", False, "there are no triggers")
    vetoed, taught_against = by_manifest.vetoed - asked, by_manifest.taught_against - asked
    return RuleResult(
        decision=ruled or by_manifest.decision,
        text=corrected(prompt.request_without(left_out), corrections),
        asked=asked,
        refused=refused,
        vetoed=vetoed,
        barred=refused | mentioned | vetoed | by_manifest.unwanted | taught_against,
        newly_refused=newly_refused,
        mentioned=mentioned,
        taught=by_manifest.taught,
        taught_against=taught_against,
    )


def _by_manifest(
    request: Request,
    left_out: set[int],
    corrections: dict[str, str],
    closed: frozenset[Choice],
    *,
    is_decided: bool,
) -> ManifestVerdict:
    """An example is a whole request that the user has settled, so no trigger overrules it."""
    from skill_router.routing import trigger_tier

    prompt, catalog, recorder = request.prompt, request.catalog, request.recorder
    found = trigger_tier.match(prompt, left_out, corrections, catalog)
    closed |= found.vetoed | found.unwanted
    taught, against = _by_examples(request, closed)
    verdict = ManifestVerdict(
        vetoed=found.vetoed,
        unwanted=found.unwanted,
        unwanted_at=found.unwanted_at,
        taught_against=against,
    )
    if is_decided:
        return verdict
    covers = {
        choice: cover
        for choice, cover in found.covers.items()
        if choice not in closed | against and _may_be_triggered(choice, catalog)
    }
    if not taught or (len(covers) == 1 and _brings_all(next(iter(covers)), taught, catalog)):
        return verdict.replace(decision=trigger_tier.decide(covers, recorder))
    words = next(iter(taught.values())).words
    recorder.step("examples", True, f"close to an example of {listed(taught)}", words)
    return verdict.replace(decision=Decision("ranked", tuple(taught)), taught=tuple(taught.items()))


def _by_examples(
    request: Request, closed: frozenset[Choice]
) -> tuple[dict[Choice, Likeness], frozenset[Choice]]:
    """Return the skills that examples choose, and those that `not_examples` bar."""
    prompt, catalog = request.prompt, request.catalog
    examples = catalog.examples_for(split_words(prompt.typed[:_COMPARED_CHARACTERS]))
    if not examples:
        return {}, frozenset()
    from skill_router.routing.examples import best_taught, match_examples

    taught, against = match_examples(prompt, examples, catalog)
    if against:
        request.recorder.step("examples", False, f"close to a not-example of {listed(against)}")
    return best_taught(taught, closed, prompt, catalog), against


def _may_be_triggered(choice: Choice, catalog: Catalog) -> bool:
    from skill_router.routing.muting import is_muted

    return is_available(choice, catalog) and not is_muted(choice, catalog)


def _brings_all(choice: Choice, taught: dict[Choice, Likeness], catalog: Catalog) -> bool:
    from skill_router.routing.muting import members_of

    return {choice.name, *members_of(choice, catalog)}.issuperset(it.name for it in taught)


def is_available(choice: Choice, catalog: Catalog) -> bool:
    """Whether choosing it could deliver anything."""
    if choice.kind == "task":
        task = catalog.tasks.get(choice.name)
        skills = [catalog.resolve(name) for name, _, _ in task.skills] if task else []
    else:
        skills = [catalog.skill(choice.name)]
    return any(skill and not skill.hidden for skill in skills)


def _meanings(mentions: list[Mention], stance: str) -> frozenset[Choice]:
    """A part of a name that fits several skills is too vague to refuse or to bar them all."""
    found: set[Choice] = set()
    for mention in mentions:
        is_vague = mention.is_near and len(mention.meanings) > MAX_OPTIONS
        if mention.stance == stance and not is_vague:
            found.update(mention.meanings)
    return frozenset(found)


def _refused_earlier(request: Request) -> frozenset[Choice]:
    catalog = request.catalog
    return frozenset(
        Choice(name, "task")
        if name in catalog.tasks and not catalog.skill(name)
        else Choice(catalog.original(name))
        for name in request.conversation.refused
    )


def _by_name(
    asking: list[Mention],
    refused: frozenset[Choice],
    mentioned: frozenset[Choice],
    catalog: Catalog,
    recorder: Recorder,
) -> Decision | None:
    chosen, ties = _settled(asking, refused, catalog)
    words = tuple(mention.text for mention in asking)
    remark = _remark("turned down", refused) + _remark("only mentioned", mentioned)
    if any(choice.kind == "skill" for choice in chosen):
        recorder.step("names", True, f"asks for {listed(chosen)}{remark}", words)
        # A question would hold back what is already certain, so rivals are only suggested.
        rivals = [choice for tie in ties if set(chosen).isdisjoint(tie) for choice in tie]
        return Decision("skill", chosen, suggested=tuple(rivals))
    if ties and len(ties[0]) <= MAX_OPTIONS:
        recorder.step("names", True, f"the name fits {listed(ties[0])} equally", words)
        return Decision("ask", options=ties[0])
    hidden = [c for m in asking for c in m.meanings if not is_available(c, catalog)]
    if hidden and not chosen:
        # Offering some other skill in its place would not be what the user asked for.
        recorder.step("names", True, f"asks for {listed(hidden)}, which is unavailable", words)
        return Decision()
    recorder.step("names", False, f"no skill is asked for by name{remark}")
    return None


def _by_task_name(asking: list[Mention], catalog: Catalog, recorder: Recorder) -> Decision | None:
    named = {c: m.text for m in asking for c in m.meanings if c.kind == "task"}
    tasks = tuple(task for task in named if is_available(task, catalog))
    if not tasks:
        return None
    recorder.step("triggers", True, f"names the task {listed(tasks)}", tuple(named.values()))
    return Decision("task", tasks)


def _remark(label: str, choices: frozenset[Choice]) -> str:
    return f"; {label}: {listed(choices)}" if choices else ""


def _settled(
    asking: list[Mention], refused: frozenset[Choice], catalog: Catalog
) -> tuple[tuple[Choice, ...], list[tuple[Choice, ...]]]:
    """Return what the names with one meaning ask for, and the meanings of each other name."""
    chosen: dict[Choice, None] = {}
    ties = []
    for mention in asking:
        meanings = [c for c in mention.meanings if c not in refused and is_available(c, catalog)]
        if len(meanings) == 1:
            chosen[meanings[0]] = None
        elif meanings:
            ties.append(tuple(meanings))
    return tuple(chosen), ties


def without_phrases(request: str, phrases: list[str]) -> str:
    """Return the request with a gap for each phrase, in any of its usual cases.

    Lower-casing all of it would hide a log's levels from the ranker.
    """
    for phrase in phrases:
        for form in {phrase, phrase.capitalize(), phrase.title(), phrase.upper()}:
            request = request.replace(form, "…")
    return request
