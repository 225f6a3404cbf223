"""Find the skills that any evidence speaks for in one turn."""

from __future__ import annotations

from skill_router.core.decision import Request
from skill_router.core.evidence.exclusion import Exclusion
from skill_router.core.evidence.situation import Situation
from skill_router.core.evidence.words.lexicon import is_ordinary
from skill_router.core.evidence.words.postings import IN_SUMMARY, Place, Traits, key_of
from skill_router.core.evidence.words.ranker import Hit, Ranking, rank
from skill_router.core.skills.catalog import is_available
from skill_router.core.skills.index.source_index import TASK_MARK
from skill_router.core.skills.model import Choice
from skill_router.core.text.words import content_stems

MOST_BY_WORDS = 10
# A request of the first kind is often the moment for a skill of the second.
NEIGHBOURS = {"feature": "idea", "idea": "feature", "execute": "feature", "pr": "merge"}
_MOST_OF_A_KIND = 5
_MOST_HABITUAL = 6
_MOST_PROPOSED = 4
_LEAST_HABIT = 0.05
_PRIOR_TYPED = 1.5  # one use after one mention is no habit yet


class Contender:
    def __init__(self, choice: Choice, place: Place) -> None:
        self.choice = choice
        self.place = place
        self.hit: Hit | None = None  # for the prompt's words
        self.proposal_hit: Hit | None = None
        # For each cue of the turn: how often it led to the skill, and in what share of its times.
        self.habits: dict[int, tuple[float, float]] = {}
        self.phrase = ""  # of the prompt: one that the skill lists, or a rare term of its text
        self.other_versions: list[Choice] = []


class SkillSearch:
    """The skills that one turn may choose from."""

    def __init__(self, request: Request, barred: frozenset[Choice], subject: str) -> None:
        """`subject` is all that the turn asks for, in which stacks are looked for."""
        self._request = request
        self._shards = request.catalog.shards([_indexed_name(choice) for choice in barred])
        self.traits = Traits(self._shards)
        self.exclusion = Exclusion(request, subject, self.traits)

    def rank_words(self, situation: Situation, depth: int = MOST_BY_WORDS) -> Ranking:
        """Rank by the request's words, and for a follow-up by those of the turn before too."""
        text = situation.text
        if not situation.earlier_subject:
            return rank(text, self._shards, depth, self._is_eligible)
        keys = [key_of(stem) for stem in content_stems(text) if stem != "same"]

        def placement(place: Place) -> int:
            return max([self.traits.placement(key, place) for key in keys], default=0)

        def has_new_subject(place: Place) -> bool:
            return placement(place) >= IN_SUMMARY and self._is_eligible(place)

        # Only skills for the new subject count, since that of the earlier one would win again.
        ranking = rank(f"{text}\n{situation.earlier_subject}", self._shards, depth, has_new_subject)
        named = tuple([hit for hit in ranking.hits if placement(hit.place) > IN_SUMMARY])
        hits = named or ranking.hits
        return ranking.replace(hits=hits, best_score=hits[0].score if hits else 0.0)

    def names_only_quoted(self, text: str, ranking: Ranking) -> list[str]:
        """Return the ranked skills' names that the text has only in a path, a log or code."""
        if "-" not in text:
            return []
        names = [self.choice_at(hit.place).name for hit in ranking.hits[:MOST_BY_WORDS]]
        said = {token.text for token in self._request.prompt.tokens}
        return [name for name in names if "-" in name and name in text and name not in said]

    def contenders(self, situation: Situation, ranking: Ranking) -> list[Contender]:
        """Return the best by words, kind and habit, and those that the conversation leads to."""
        hits = {hit.place: hit for hit in ranking.hits[:MOST_BY_WORDS]}
        proposed = {}
        if situation.proposal:
            proposal = rank(situation.proposal, self._shards, _MOST_PROPOSED, self._is_eligible)
            proposed = {hit.place: hit for hit in proposal.hits}
        places = [*hits, *proposed]
        for kind in situation.kinds:
            for served in dict.fromkeys([kind, NEIGHBOURS.get(kind, kind)]):
                places += self.traits.strongest(f"generally serves {served}", _MOST_OF_A_KIND)
        habits = self._habits(situation)
        conversation = self._request.conversation
        names = [*_most_habitual(habits), *conversation.related]
        for name in (*names, *conversation.last_prompt.suggested):
            if place := self.place_of(Choice(name)):
                places.append(place)

        found: list[Contender] = []
        for place in filter(self._is_eligible, dict.fromkeys(places)):
            contender = Contender(self.choice_at(place), place)
            # The index may be older than the disk, so a place can hold a skill that is gone.
            if is_available(contender.choice, self._request.catalog):
                contender.hit = hits.get(place)
                contender.proposal_hit = proposed.get(place)
                found.append(contender)
        found = self._without_other_versions(found)
        for contender in found:
            contender.habits = habits.get(contender.choice.name, {})
        return found

    def choice_at(self, place: Place) -> Choice:
        name = self._request.catalog.name_at(*place)
        kind = "task" if name.startswith(TASK_MARK) else "skill"
        return Choice(name.removeprefix(TASK_MARK), kind)

    def place_of(self, choice: Choice) -> Place | None:
        """Return None for a skill that is gone, or that is not to be ranked."""
        for copy in self._request.catalog.copies(_indexed_name(choice)):
            for place in self.traits.strongest(f"named {copy}", 1):
                return place
        return None

    def _is_eligible(self, place: Place) -> bool:
        return not self.exclusion.reason(place)

    def _habits(self, situation: Situation) -> dict[str, dict[int, tuple[float, float]]]:
        """Return `Contender.habits` for each skill that a cue of the turn has led to."""
        habits = self._request.habits
        found: dict[str, dict[int, tuple[float, float]]] = {}
        if habits is None or not habits.uses or self._request.circumstances.source != "prompt":
            return found
        for cue in (*situation.phrases, *situation.circumstances.values()):
            if uses := habits.uses_after(cue):
                typed = habits.typed(cue)
                for name, count in uses.items():
                    share = count / (max(typed, count) + _PRIOR_TYPED)
                    found.setdefault(name, {})[cue] = (count, share)
        return found

    def _without_other_versions(self, contenders: list[Contender]) -> list[Contender]:
        """Make one contender of a skill's versions: the best one's evidence, the user's name."""
        kept = []
        first_named: dict[str, Contender] = {}
        for contender in contenders:
            first = first_named.setdefault(contender.choice.name.rpartition(":")[2], contender)
            if first is contender or not self._are_versions(first, contender):
                kept.append(contender)
                continue
            from skill_router.core.rules.versions import preferred_version

            versions = [first.choice, contender.choice]
            first.choice = preferred_version(versions, self._request)
            first.other_versions += [choice for choice in versions if choice != first.choice]
            first.proposal_hit = first.proposal_hit or contender.proposal_hit
        return kept

    def _are_versions(self, first: Contender, second: Contender) -> bool:
        """Tell whether they are versions, and no telling word of the prompt sets them apart."""
        for found, _, placement in first.hit.matches if first.hit else ():
            is_telling = placement == IN_SUMMARY and not is_ordinary(found.term.rarity)
            is_telling = is_telling or placement > IN_SUMMARY
            if found.term.kind == "word" and is_telling and not found.strength(second.place):
                return False
        from skill_router.core.rules.versions import are_versions

        return are_versions(first.choice, second.choice, self._request.catalog)


def _indexed_name(choice: Choice) -> str:
    return TASK_MARK + choice.name if choice.kind == "task" else choice.name


def _most_habitual(habits: dict[str, dict[int, tuple[float, float]]]) -> list[str]:
    best = {name: max([share for _, share in habits[name].values()]) for name in habits}
    names = sorted(best, key=best.__getitem__, reverse=True)[:_MOST_HABITUAL]
    return [name for name in names if best[name] >= _LEAST_HABIT]
