"""The tiers in which the user decides: names, then examples and triggers."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import MAX_OPTIONS, Decision, Request, listed
from skill_router.core.rules.names import (
    find_mentions,
    without_file_endings,
)
from skill_router.core.rules.typos import corrected, corrections_in
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import ASKED, MENTIONED, REFUSED, Mention
from skill_router.core.trace import Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.text.rewording import Likeness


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
    is_projects: bool = False  # only a project's manifest led to the decision


def apply_rules(request: Request) -> RuleResult:
    prompt = request.prompt
    catalog = request.catalog
    recorder = request.recorder
    mentions = find_mentions(list(prompt.tokens), catalog)
    newly_refused = _meanings(mentions, REFUSED)
    asked = _meanings(mentions, ASKED) - newly_refused
    refused = newly_refused | (_refused_earlier(request) - asked)
    mentioned = _meanings(mentions, MENTIONED) - asked - refused
    asking = [m for m in mentions if m.stance == ASKED and not asked.isdisjoint(m.meanings)]
    ruled = _by_name(asking, refused, mentioned, request)

    # Or "don't use auth-cognito" would be a strong case for every other login skill.
    left_out = {at for mention in mentions if mention.stance != ASKED for at in mention.about}
    corrections = {} if ruled else corrections_in(prompt, left_out, catalog)
    result = RuleResult(
        decision=ruled,
        text="",
        asked=asked,
        refused=refused,
        vetoed=frozenset(),
        barred=refused | mentioned,
        newly_refused=newly_refused,
        mentioned=mentioned,
    )
    if catalog.manifest.skills or catalog.tasks:
        from skill_router.core.rules.manifest_rules import by_manifest

        ruled = ruled or _by_task_name(asking, catalog, recorder)
        verdict = by_manifest(request, left_out, corrections, result.barred, is_decided=bool(ruled))
        left_out.update(verdict.unwanted_at)
        vetoed = verdict.vetoed - asked
        taught_against = verdict.taught_against - asked
        result = result.replace(
            decision=ruled or verdict.decision,
            vetoed=vetoed,
            barred=result.barred | vetoed | verdict.unwanted | taught_against,
            taught=verdict.taught,
            taught_against=taught_against,
        )
    elif not ruled:
        recorder.step("triggers", False, "there are no triggers")
    if any(token.text in ("dont", "not", "leave") for token in prompt.tokens):
        from skill_router.core.text.ruled_out import forbidden_in

        left_out.update(forbidden_in(prompt.tokens))
    text = without_file_endings(prompt.request_without(left_out), prompt.paths, catalog)
    return result.replace(text=corrected(text, corrections))


def _meanings(mentions: list[Mention], stance: str) -> frozenset[Choice]:
    """Return what the mentions of that stance mean, but for a part of a name that fits many."""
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
    request: Request,
) -> Decision | None:
    catalog = request.catalog
    recorder = request.recorder
    chosen, ties = _settled(asking, refused, request)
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
    asking: list[Mention], refused: frozenset[Choice], request: Request
) -> tuple[tuple[Choice, ...], list[tuple[Choice, ...]]]:
    """Return what the names with one meaning ask for, and the meanings of each other name."""
    catalog = request.catalog
    chosen: dict[Choice, None] = {}
    ties = []
    for mention in asking:
        meanings = [c for c in mention.meanings if c not in refused and is_available(c, catalog)]
        if len(meanings) == 1:
            chosen[meanings[0]] = None
        elif meanings:
            from skill_router.core.rules.versions import are_versions, preferred_version

            if all(are_versions(meanings[0], other, catalog) for other in meanings[1:]):
                chosen[preferred_version(meanings, request)] = None
            else:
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
