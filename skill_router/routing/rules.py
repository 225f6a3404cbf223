"""The tiers in which the user decides: names, then triggers."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.model import Choice
from skill_router.language.words import split_words
from skill_router.prompt.reading import Prompt
from skill_router.prompt.tokens import Token
from skill_router.routing.decision import MAX_OPTIONS, Decision, Recorder, listed
from skill_router.routing.mention import ASKED, MENTIONED, REFUSED, Mention
from skill_router.routing.names import find_mentions
from skill_router.routing.request import Request
from skill_router.routing.triggers import MIN_COVER, Cover, PromptStems, covers_in, has_phrase
from skill_router.routing.typos import corrected, corrections_in


class RuleResult(Record):
    decision: Decision | None  # None leaves it to the ranker
    text: str  # for the ranker: the request with typos corrected, without its talk about skills
    asked: frozenset[Choice]  # by name
    refused: frozenset[Choice]  # by name, in this prompt or earlier in the conversation
    vetoed: frozenset[Choice]  # by a `never_on` phrase, or by a word that the prompt rules out
    barred: frozenset[Choice]  # from every tier, for these reasons or any other
    newly_refused: frozenset[Choice] = frozenset()  # by name, in this prompt
    mentioned: frozenset[Choice] = frozenset()  # named, but neither asked for nor refused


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
    stems = PromptStems(_for_triggers(prompt, left_out, corrections, catalog), prompt)
    covers = covers_in(stems, catalog.manifest)
    vetoed = (_vetoed(stems, catalog) | _against_ruled_out(covers, prompt, catalog)) - asked
    unwanted = {choice: found for choice, found in covers.items() if found.negated}
    barred = refused.union(mentioned, vetoed, unwanted)
    ruled = ruled or _by_trigger(_open(covers, barred, catalog), asking, catalog, recorder)

    left_out.update(at for found in unwanted.values() for at in found.positions)
    return RuleResult(
        decision=ruled,
        text=corrected(prompt.request_without(left_out), corrections),
        asked=asked,
        refused=refused,
        vetoed=vetoed,
        barred=barred,
        newly_refused=newly_refused,
        mentioned=mentioned,
    )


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
        Choice(name, "task" if name in catalog.tasks and not catalog.skill(name) else "skill")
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


def _open(
    covers: dict[Choice, Cover], barred: frozenset[Choice], catalog: Catalog
) -> dict[Choice, Cover]:
    return {c: it for c, it in covers.items() if c not in barred and is_available(c, catalog)}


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


def _against_ruled_out(
    covers: dict[Choice, Cover], prompt: Prompt, catalog: Catalog
) -> frozenset[Choice]:
    """Return what the triggers would bring although its name has a word that is ruled out."""
    if not prompt.ruled_out:
        return frozenset()
    brought = list(covers)
    for task in (catalog.tasks[choice.name] for choice in covers if choice.kind == "task"):
        skills = (catalog.resolve(name) for name, _, _ in task.skills)
        brought += [Choice(skill.name) for skill in skills if skill]
    return frozenset(
        choice
        for choice in brought
        for word in split_words(choice.name)
        if any(_is_form_of(word, other) for other in prompt.ruled_out)
    )


def _is_form_of(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return short == long or (len(short) > 5 and long.startswith(short))


def _for_triggers(
    prompt: Prompt, left_out: set[int], corrections: dict[str, str], catalog: Catalog
) -> list[Token]:
    if not (catalog.manifest.skills or catalog.tasks):
        return []
    tokens = list(prompt.tokens)
    for at, token in enumerate(tokens):
        if at in left_out:
            tokens[at] = token.replace(words=())
        elif token.text in corrections:
            tokens[at] = token.replace(words=(corrections[token.text],))
    return tokens


def without_phrases(request: str, phrases: list[str]) -> str:
    """Lower-casing all of it would hide a log's levels from the ranker."""
    for phrase in phrases:
        for form in {phrase, phrase.capitalize(), phrase.title(), phrase.upper()}:
            request = request.replace(form, "…")
    return request
