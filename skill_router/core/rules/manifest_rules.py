"""What a manifest's examples, triggers and vetoes make of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import MAX_OPTIONS, Decision, Request, listed
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.labels import LEAST_COVER
from skill_router.core.skills.model import Choice
from skill_router.core.text.pastes import reports_error
from skill_router.core.text.reading import Prompt
from skill_router.core.text.trigger_words import other_forms
from skill_router.core.text.words import split_words
from skill_router.core.trace import Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.rules.triggers import Cover
    from skill_router.core.text.rewording import Likeness

_COMPARED_CHARACTERS = 3000
_MOST_TAUGHT = 3
_BEHIND_THE_BEST = 0.15  # a skill whose example is this much less alike is not meant


class ManifestVerdict(Record):
    decision: Decision | None = None
    vetoed: frozenset[Choice] = frozenset()
    unwanted: frozenset[Choice] = frozenset()  # their triggers are negated
    unwanted_at: tuple[int, ...] = ()  # the positions of those triggers' tokens
    taught: tuple[tuple[Choice, Likeness], ...] = ()
    taught_against: frozenset[Choice] = frozenset()


def by_manifest(
    request: Request,
    left_out: set[int],
    corrections: dict[str, str],
    closed: frozenset[Choice],
    *,
    is_decided: bool,
) -> ManifestVerdict:
    """Match the prompt, without the tokens at `left_out` and with its typos corrected.

    An example is a whole request that the user has settled, so no trigger overrules it.
    """
    catalog = request.catalog
    covers, vetoed = _by_triggers(request.prompt, left_out, corrections, catalog)
    unwanted = set()
    unwanted_at: list[int] = []
    for choice, cover in covers.items():
        if cover.negated:
            unwanted.add(choice)
            unwanted_at += cover.positions
    closed |= vetoed | unwanted
    taught, against = _by_examples(request, closed)
    verdict = ManifestVerdict(
        vetoed=vetoed,
        unwanted=frozenset(unwanted),
        unwanted_at=tuple(unwanted_at),
        taught_against=against,
    )
    if is_decided:
        return verdict

    usable = {}
    for choice, cover in covers.items():
        from skill_router.core.rules.muting import is_muted  # most prompts cover no trigger

        is_barred = choice in closed or choice in against
        if not is_barred and is_available(choice, catalog) and not is_muted(choice, catalog):
            usable[choice] = cover
    # A trigger stands beside examples only if it is the one trigger and brings all their skills.
    brought = set()
    if taught and len(usable) == 1:
        [choice] = usable
        brought = {choice.name, *catalog.members_of(choice)}
    if all(skill.name in brought for skill in taught):
        return verdict.replace(decision=_best_trigger(usable, request.recorder))
    closest = next(iter(taught.values()))
    detail = f"close to an example of {listed(taught)}"
    request.recorder.step("examples", True, detail, closest.words)
    return verdict.replace(decision=Decision("ranked", tuple(taught)), taught=tuple(taught.items()))


def _by_triggers(
    prompt: Prompt, left_out: set[int], corrections: dict[str, str], catalog: Catalog
) -> tuple[dict[Choice, Cover], frozenset[Choice]]:
    """Return the best cover of each skill and task that has one, and those that are vetoed."""
    tokens = []
    words: list[str] = []
    for at, token in enumerate(prompt.tokens):
        if at in left_out:
            token = token.replace(words=())
        elif token.text in corrections:
            token = token.replace(words=(corrections[token.text],))
        tokens.append(token)
        words += token.words
    if reports_error(prompt.pasted):
        words += split_words(prompt.pasted.lower())
    if not prompt.parts.own.isascii():
        words += split_words(prompt.parts.own)  # phrases are filed uncut at the cues
    manifest = catalog.manifest_for(words + other_forms(words))
    if not manifest.skills and not manifest.tasks:  # as for most prompts
        return {}, frozenset()
    from skill_router.core.rules.triggers import PromptStems, best_cover, has_phrase

    stems = PromptStems(tokens, prompt)
    covers = {}
    vetoed = set()
    for name, task in manifest.tasks.items():
        if cover := best_cover(stems, task.triggers):
            covers[Choice(name, "task")] = cover
    for name, entry in manifest.skills.items():
        cover = best_cover(stems, entry.triggers)
        if cover and entry.auto:
            covers[Choice(catalog.original(name))] = cover
        for phrase in entry.never_on:
            if has_phrase(stems, phrase):
                vetoed.add(Choice(catalog.original(name)))
    return covers, frozenset(vetoed | _against_ruled_out(covers, prompt, catalog))


def _against_ruled_out(
    covers: dict[Choice, Cover], prompt: Prompt, catalog: Catalog
) -> set[Choice]:
    """Return what the triggers would bring although its name has a word that is ruled out."""
    if not prompt.ruled_out:
        return set()
    brought = list(covers)
    for choice in covers:
        if choice.kind == "task":
            for name, _, _ in catalog.tasks[choice.name].skills:
                if skill := catalog.resolve(name):
                    brought.append(Choice(skill.name))
    found = set()
    for choice in brought:
        for word in split_words(choice.name):
            for other in prompt.ruled_out:
                short, long = sorted((word, other), key=len)
                if short == long or (len(short) > 5 and long.startswith(short)):
                    found.add(choice)
    return found


def _best_trigger(covers: dict[Choice, Cover], recorder: Recorder) -> Decision | None:
    """Choose the best cover, or ask if several are equal."""
    if not covers:
        recorder.step("triggers", False, f"no trigger is covered by {LEAST_COVER:.0%}")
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


def _by_examples(
    request: Request, closed: frozenset[Choice]
) -> tuple[dict[Choice, Likeness], frozenset[Choice]]:
    """Return the skills that examples choose, and those that `not_examples` bar.

    Where a skill has both kinds of example, the closer one counts, and at a tie the one against.
    """
    prompt = request.prompt
    catalog = request.catalog
    examples = catalog.examples_for(split_words(prompt.typed[:_COMPARED_CHARACTERS]))
    if not examples:
        return {}, frozenset()
    from skill_router.core.text.rewording import Wording

    wording = Wording(prompt)
    closest: dict[Choice, Likeness] = {}
    is_for: dict[Choice, bool] = {}
    for example in sorted(examples, key=lambda example: example.is_for):
        likeness = wording.likeness_to(Wording.of(example.text))
        if likeness and (skill := catalog.resolve(example.skill)):
            choice = Choice(skill.name)
            if choice not in closest or likeness.share > closest[choice].share:
                closest[choice] = likeness
                is_for[choice] = example.is_for
    against = frozenset(choice for choice in closest if not is_for[choice])
    if against:
        request.recorder.step("examples", False, f"close to a not-example of {listed(against)}")
    return _best_examples(closest, against | closed, request), against


def _best_examples(
    closest: dict[Choice, Likeness], closed: frozenset[Choice], request: Request
) -> dict[Choice, Likeness]:
    """Return the few skills whose examples are closest, of those that may come."""
    catalog = request.catalog
    usable = []
    for choice in closest.keys() - closed:
        if set(request.prompt.ruled_out).intersection(split_words(choice.name)):
            continue
        if is_available(choice, catalog) and catalog.is_automatic(choice.name):
            usable.append(choice)
    usable.sort(key=lambda choice: (-closest[choice].share, choice.name))
    taught = {}
    for choice in usable[:_MOST_TAUGHT]:
        if closest[choice].share >= closest[usable[0]].share - _BEHIND_THE_BEST:
            taught[choice] = closest[choice]
    return taught
