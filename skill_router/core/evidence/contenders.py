"""The skills that any evidence speaks for in one turn."""

from __future__ import annotations

from skill_router.core.evidence.exclusion import Exclusion
from skill_router.core.evidence.habits.lessons import cue_of
from skill_router.core.evidence.situation import Situation
from skill_router.core.evidence.traits import Place, Traits
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.evidence.words.postings import IN_SUMMARY, key_of
from skill_router.core.evidence.words.ranker import NO_RANKING, Hit, Ranking, rank
from skill_router.core.request import Request
from skill_router.core.rules.tiers import RuleResult, without_phrases
from skill_router.core.skills.catalog import is_available
from skill_router.core.skills.index.source_index import TASK_MARK
from skill_router.core.skills.model import Choice
from skill_router.core.text.words import content_stems, split_words

# A request of the first kind is often the moment for a skill of the second.
NEIGHBOURS = {"feature": "idea", "idea": "feature", "execute": "feature", "pr": "merge"}
_FAINTEST_KIND = 0.06
_MOST_KINDS, _MOST_SERVERS, _MOST_HABITUAL, _MOST_PROPOSED = 4, 5, 6, 4
_LEAST_HABIT = 0.05
_SETTLED_SHARE = 0.6
# After three uses, a habit outlasts a few suggestions that were not taken up.
_LASTING_USES, _LASTING_SHARE = 2.9, 0.4
_PRIOR_TYPED = 1.5  # one use after one mention is no habit yet


class Contender:
    def __init__(self, choice: Choice, place: Place) -> None:
        self.choice = choice
        self.place = place
        self.hit: Hit | None = None  # for the prompt's words
        self.proposal_hit: Hit | None = None


class Contest:
    """The contenders of one turn, with what it took to find them."""

    def __init__(
        self, request: Request, rules: RuleResult, situation: Situation, depth: int
    ) -> None:
        self.request = request
        self.situation = situation
        self.contenders: dict[Place, Contender] = {}
        self.excluded: dict[Place, str] = {}
        barred = [TASK_MARK + it.name if it.kind == "task" else it.name for it in rules.barred]
        self._shards = request.catalog.shards(barred)
        self.traits = Traits(self._shards)
        self.text = "" if request.prompt.gated else _without_name(rules.text, request.project.name)
        asked = f"{rules.text}\n{situation.proposal}"
        self.exclusion = Exclusion(request, asked, self.traits)
        self.ranking = self._rank_words(depth)
        if quoted := self._names_only_quoted():
            self.text = without_phrases(self.text, quoted)
            self.ranking = self._rank_words(depth)
        for hit in (*self.ranking.hits, *self.ranking.sure):
            if contender := self._enter((hit.shard, hit.document)):
                contender.hit = hit
        self.proposal_ranking = self._rank(situation.proposal, _MOST_PROPOSED)
        for hit in self.proposal_ranking.hits:
            if contender := self._enter((hit.shard, hit.document)):
                contender.proposal_hit = hit
        self.kinds = _likely_kinds(situation)
        for kind in dict.fromkeys([*self.kinds, *(NEIGHBOURS.get(it, it) for it in self.kinds)]):
            for place in self.traits.strongest(f"generally serves {kind}", _MOST_SERVERS):
                self._enter(place)
        self.settled: set[tuple[str, int]] = set()  # each skill and cue that plainly go together
        self.shares = self._habit_shares()
        for name in (*_most_habitual(self.shares), *request.conversation.related[:_MOST_HABITUAL]):
            if named := self.place_of(name):
                self._enter(named)

    def topped_cue(self) -> tuple[int, ...]:
        """Counts how often a skill's words come first, whatever is asked."""
        for contender in self.contenders.values():
            if contender.hit:
                return (topping(contender.choice.name),)
        return ()

    def place_of(self, name: str) -> Place | None:
        """None for a skill that is gone, or that is not to be ranked."""
        for copy in self.request.catalog.copies(name):
            for place in self.traits.strongest(f"named {copy}", 1):
                return place
        return None

    def _names_only_quoted(self) -> list[str]:
        """A name in a path, a log or code does not count, so it must not win by the back door."""
        if "-" not in self.text:
            return []
        names = [self.request.catalog.name_at(hit.shard, hit.document) for hit in self.ranking.hits]
        said = {token.text for token in self.request.prompt.tokens}
        return [name for name in names if "-" in name and name in self.text and name not in said]

    def _rank_words(self, depth: int) -> Ranking:
        subject = self.situation.earlier_subject
        if not subject:
            return self._rank(self.text, depth)
        both = f"{self.text}\n{subject}"
        ranking = self._rank_follow_up(both, depth, IN_SUMMARY + 1)
        return ranking if ranking.hits else self._rank_follow_up(both, depth, IN_SUMMARY)

    def _rank_follow_up(self, text: str, depth: int, least_placement: int) -> Ranking:
        """Rank only the skills for the new subject: that of the earlier one would win again."""
        keys = [key_of(stem) for stem in content_stems(self.text) if stem != "same"]

        def has_new_subject(place: Place) -> bool:
            placements = (self.traits.entry(key, place)[1] for key in keys)
            return max(placements, default=0) >= least_placement and self._is_eligible(place)

        sensitivity = self.request.settings.sensitivity
        return rank(text, self._shards, sensitivity, depth, has_new_subject).replace(displaced=0.0)

    def _rank(self, text: str, depth: int) -> Ranking:
        if not text:
            return NO_RANKING
        sensitivity = self.request.settings.sensitivity
        return rank(text, self._shards, sensitivity, depth, self._is_eligible)

    def _is_eligible(self, place: Place) -> bool:
        if place not in self.excluded and (reason := self.exclusion.reason(place)):
            self.excluded[place] = reason
        return place not in self.excluded

    def _enter(self, place: Place) -> Contender | None:
        """The index may be older than the disk, so a place can hold a skill that is gone."""
        if place not in self.contenders and self._is_eligible(place):
            choice = choice_at(self.request, place)
            if is_available(choice, self.request.catalog):
                self.contenders[place] = Contender(choice, place)
        return self.contenders.get(place)

    def _habit_shares(self) -> dict[str, dict[int, float]]:
        """For each skill and cue: the share of the times that the cue led to the skill."""
        habits = self.request.habits
        shares: dict[str, dict[int, float]] = {}
        if habits is None or not habits.uses or self.request.circumstances.source != "prompt":
            return shares
        for cue in (*self.situation.phrases, *self.situation.circumstances.values()):
            if uses := habits.uses_after(cue):
                typed = habits.typed(cue)
                for name, count in uses.items():
                    share = count / (max(typed, count) + _PRIOR_TYPED)
                    shares.setdefault(name, {})[cue] = share
                    if share >= (_LASTING_SHARE if count >= _LASTING_USES else _SETTLED_SHARE):
                        self.settled.add((name, cue))
        return shares


def topping(name: str) -> int:
    return cue_of(f"<topped by> {name}")


def choice_at(request: Request, place: Place) -> Choice:
    name = request.catalog.name_at(*place)
    return Choice(name.removeprefix(TASK_MARK), "task" if name.startswith(TASK_MARK) else "skill")


def _likely_kinds(situation: Situation) -> dict[str, float]:
    chances = dict(situation.kinds)
    for kind, chance in situation.proposed_kinds.items():
        chances[kind] = max(chance, chances.get(kind, 0.0))
    likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:_MOST_KINDS]
    return {kind: chances[kind] for kind in likeliest if chances[kind] >= _FAINTEST_KIND}


def _most_habitual(shares: dict[str, dict[int, float]]) -> list[str]:
    best = {name: max(by_cue.values()) for name, by_cue in shares.items()}
    names = sorted(best, key=best.__getitem__, reverse=True)[:_MOST_HABITUAL]
    return [name for name in names if best[name] >= _LEAST_HABIT]


def _without_name(text: str, project: str) -> str:
    """The project's own name comes up whatever is asked.

    A name of one word that many public skills use, such as "docs", is left in.
    """
    words = split_words(project)
    if not words or words[0] not in text.lower():
        return text
    if len(words) == 1 and is_ordinary(usage_of(words[0]).rarity):
        return text
    if len(words) > 1:
        text = without_phrases(text, [" ".join(words)])
    whole = "".join(words)
    return " ".join(piece for piece in text.split(" ") if "".join(split_words(piece)) != whole)
