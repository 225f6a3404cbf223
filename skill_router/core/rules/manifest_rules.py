"""What a manifest's examples, triggers and vetoes make of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import MAX_OPTIONS, Decision, Recorder, listed
from skill_router.core.request import Request
from skill_router.core.rules.muting import is_muted
from skill_router.core.rules.triggers import MIN_COVER, Cover, PromptStems, covers_in, has_phrase
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.model import Choice
from skill_router.core.text.english import other_forms
from skill_router.core.text.reading import Prompt
from skill_router.core.text.tokens import Token
from skill_router.core.text.words import split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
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
    prompt = request.prompt
    catalog = request.catalog
    covers, vetoed = _by_triggers(_amended(prompt.tokens, left_out, corrections), prompt, catalog)
    unwanted = frozenset(choice for choice in covers if covers[choice].negated)
    closed |= vetoed | unwanted
    taught, against = _by_examples(request, closed)
    verdict = ManifestVerdict(
        vetoed=vetoed,
        unwanted=unwanted,
        unwanted_at=tuple(at for choice in unwanted for at in covers[choice].positions),
        taught_against=against,
    )
    if is_decided:
        return verdict
    covers = {
        choice: cover
        for choice, cover in covers.items()
        if choice not in closed | against and _may_be_triggered(choice, catalog)
    }
    if not taught or (len(covers) == 1 and _brings_all(next(iter(covers)), taught, catalog)):
        return verdict.replace(decision=_best_trigger(covers, request.recorder))
    words = next(iter(taught.values())).words
    request.recorder.step("examples", True, f"close to an example of {listed(taught)}", words)
    return verdict.replace(decision=Decision("ranked", tuple(taught)), taught=tuple(taught.items()))


def _amended(
    tokens: tuple[Token, ...], left_out: set[int], corrections: dict[str, str]
) -> list[Token]:
    amended = list(tokens)
    for at, token in enumerate(tokens):
        if at in left_out:
            amended[at] = token.replace(words=())
        elif token.text in corrections:
            amended[at] = token.replace(words=(corrections[token.text],))
    return amended


def _by_triggers(
    tokens: list[Token], prompt: Prompt, catalog: Catalog
) -> tuple[dict[Choice, Cover], frozenset[Choice]]:
    """Return the best cover of each skill and task that has one, and those that are vetoed."""
    stems = PromptStems(tokens, prompt)
    words = [word for token in tokens for word in token.words] + stems.error.split()
    if not prompt.parts.own.isascii():
        words += split_words(prompt.parts.own)  # phrases are filed uncut at the cues
    manifest = catalog.manifest_for(words + other_forms(words))
    covers = {}
    for choice, cover in covers_in(stems, manifest).items():
        if choice.kind == "skill":
            choice = Choice(catalog.original(choice.name))
        covers[choice] = cover
    vetoed = frozenset(
        Choice(catalog.original(name))
        for name, entry in manifest.skills.items()
        if any(has_phrase(stems, phrase) for phrase in entry.never_on)
    )
    return covers, vetoed | _against_ruled_out(covers, prompt, catalog)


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


def _best_trigger(covers: dict[Choice, Cover], recorder: Recorder) -> Decision | None:
    """Choose the best cover, or ask if several are equal."""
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
    usable = [choice for choice in closest.keys() - against - closed if _may_come(choice, request)]
    usable.sort(key=lambda choice: (-closest[choice].share, choice.name))
    taught = {}
    for choice in usable[:_MOST_TAUGHT]:
        if closest[choice].share >= closest[usable[0]].share - _BEHIND_THE_BEST:
            taught[choice] = closest[choice]
    return taught, against


def _may_come(choice: Choice, request: Request) -> bool:
    if set(request.prompt.ruled_out).intersection(split_words(choice.name)):
        return False
    return is_available(choice, request.catalog) and request.catalog.is_automatic(choice.name)


def _may_be_triggered(choice: Choice, catalog: Catalog) -> bool:
    return is_available(choice, catalog) and not is_muted(choice, catalog)


def _brings_all(choice: Choice, taught: dict[Choice, Likeness], catalog: Catalog) -> bool:
    return {skill.name for skill in taught} <= {choice.name, *catalog.members_of(choice)}
