"""What a manifest's examples, triggers and vetoes make of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import Decision, listed
from skill_router.core.request import Request
from skill_router.core.rules import trigger_tier
from skill_router.core.rules.muting import is_muted
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.model import Choice
from skill_router.core.text.words import split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.text.rewording import Likeness

_COMPARED_CHARACTERS = 3000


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
    """An example is a whole request that the user has settled, so no trigger overrules it."""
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
    from skill_router.core.rules.examples import best_taught, match_examples

    taught, against = match_examples(prompt, examples, catalog)
    if against:
        request.recorder.step("examples", False, f"close to a not-example of {listed(against)}")
    return best_taught(taught, closed, prompt, catalog), against


def _may_be_triggered(choice: Choice, catalog: Catalog) -> bool:
    return is_available(choice, catalog) and not is_muted(choice, catalog)


def _brings_all(choice: Choice, taught: dict[Choice, Likeness], catalog: Catalog) -> bool:
    return {skill.name for skill in taught} <= {choice.name, *catalog.members_of(choice)}
