"""How well a skill's text answers the words of a request, as numbers for the model.

Scores alone cannot say: in a library of one, something always comes first. So most of these weigh
each word by how it behaves across public skills, and not in this library.
"""

from __future__ import annotations

import math

from skill_router.core.evidence.words.lexicon import is_ordinary
from skill_router.core.evidence.words.postings import IN_SUMMARY, WHOLE_NAME, Place, Traits
from skill_router.core.evidence.words.query import Term
from skill_router.core.evidence.words.ranker import Hit, Ranking
from skill_router.core.text.pastes import clipped
from skill_router.core.text.words import split_words, stems_of_word

Features = dict[str, float]

_FULL_BODY = math.log(400)  # words; a shorter document has had less chance to match
_TWO_WORDS = 1.5  # portions of words that add up to less are one word
_RARE_FROM = 1.15  # a rarity: one public skill in a hundred
_SHORTEST_RARE_TERM = 4
_WIDEST_RARE_SPREAD = 1.5
_TOPICAL_RARITY = 0.55
_SALIENT = 0.375  # the strength of a word that stands once in a short body


class WordMatcher:
    def __init__(self, text: str, ranking: Ranking, hits: list[Hit], traits: Traits) -> None:
        """`hits` are the rivals, best first."""
        self._text = clipped(text, 600, 300)
        self._ranking = ranking
        self._traits = traits
        self._scores = [*(hit.score for hit in hits), 0.0, 0.0]
        self._all_odds = sum([math.exp(hit.score - hits[0].score) for hit in hits])
        self._worth = {found: _worth_of(found.term) for found in ranking.terms}
        # The request's own words, the most telling first.
        self._words = [found for found in ranking.terms if found.term.kind == "word"]
        self._words.sort(key=self._worth.__getitem__, reverse=True)
        self._asked = sum(map(self._worth.__getitem__, self._words)) + 0.5
        self._unknown = sum([self._worth[found] for found in self._words if not found.spread])
        self._stems: list[tuple[str, str]] = []  # each with its word, once a skill lists phrases

    def share(self, hit: Hit) -> float:
        """Return the chance that this is the skill, if the words mean any."""
        return math.exp(hit.score - self._scores[0]) / self._all_odds

    def of_request(self) -> Features:
        """Return the part of the words' features that is the same for every skill."""
        ranking = self._ranking
        return {
            "asked": math.log(self._asked),
            "keenest word": max([found.term.topicality for found in self._words], default=0.0),
            "stems": math.log(ranking.query.length) - 2,
            "chatty": ranking.query.follow_up,
            "unknown": self._unknown / self._asked,
            "library size": math.log(ranking.library_size) - 3.5,
            "small library": ranking.library_size**-0.5,
            "displaced": 1 - self._scores[0] / ranking.best_score,
        }

    def of_hit(self, hit: Hit) -> Features:
        """Return how much of the request the skill answers, and how far it leads its rivals."""
        covered = in_summary = pairs = name = summary_words = 0.0
        shared = {}
        for found, strength, placement in hit.matches:
            worth = self._worth[found]
            if found.term.kind == "pair":
                pairs += worth * strength
                continue
            covered += worth * min(1.0, 2 * strength)
            name += placement % IN_SUMMARY / WHOLE_NAME
            in_summary += worth * bool(placement)
            if not found.term.is_light:
                shared[found] = found.term
                summary_words += found.term.portion * bool(placement)
        terms = shared.values()
        is_one_word = sum([term.portion for term in terms]) < _TWO_WORDS
        missed = next((self._worth[found] for found in self._words if found not in shared), 0.0)
        score = math.log(hit.score + 0.3)
        thin = max(0.0, 1 - self._traits.size(hit.place) / _FULL_BODY)
        small = self._ranking.library_size**-0.5
        return {
            "score": score,
            "score by library size": score * (math.log(self._ranking.library_size) - 3.5),
            "share": math.log(self.share(hit) + 0.002),
            "lead": math.log1p(max(0.0, hit.score - self._scores[1])),
            "covered": covered / self._asked,
            "in summary": in_summary / self._asked,
            "in summary if small": small * in_summary / self._asked,
            "pairs": math.log1p(pairs),
            "name if small": small * min(name, 1.0),
            "missed": missed,
            "one summary word": float(summary_words < _TWO_WORDS),
            "a lone word": float(is_one_word and len(self._words) > 1),
            "slight": float(is_one_word and all(is_ordinary(term.rarity) for term in terms)),
            "only everyday words": float(not name and all(term.is_everyday for term in terms)),
            "thin": thin,
            "thin if small": thin * small,
            "unknown if thin": thin * self._unknown / self._asked,
        }

    def listed_phrase(self, hit: Hit) -> list[tuple[str, str]]:
        """Return the longest phrase of the request that the skill lists, as stems with words."""
        longest: list[tuple[str, str]] = []
        if not self._traits.strength("lists", hit.place):
            return longest
        in_summary = hit.summary_words()
        if in_summary and not self._stems:
            for word in split_words(self._text):
                self._stems += [(stem, word) for stem in stems_of_word(word)]
        for start, (_, word) in enumerate(self._stems):
            trait = "lists"
            for end in range(start, len(self._stems) if word in in_summary else 0):
                trait += f" {self._stems[end][0]}"
                strength = self._traits.strength(trait, hit.place)
                if not strength:
                    break
                if strength == 1 and end - start >= len(longest):
                    longest = self._stems[start : end + 1]
        return longest

    def rare_term(self, hit: Hit) -> tuple[Term, bool] | None:
        """Return the most telling word that hardly any other skill has, and if it looks technical.

        It must be in the skill's summary, or else be written as "CrashLoopBackOff" or "E11000" is.
        """
        for found, _, placement in hit.matches:
            term = found.term
            is_rare = term.rarity >= _RARE_FROM and found.spread <= _WIDEST_RARE_SPREAD
            if is_rare and term.kind == "word" and _may_be_a_term(term.said):
                at = self._text.lower().find(term.said)
                typed = self._text[at : at + len(term.said)] if at >= 0 else term.said
                is_technical = not (typed.isalpha() and typed[1:].islower())
                if is_technical or (placement and self._ranking.query.is_english):
                    return term, is_technical
        return None

    def disclaimed(self, place: Place) -> float:
        """Return the share of the request that the skill's description says it is not for.

        A word that it also claims, as "SQL" in "does not tune SQL", counts only beside one that
        it does not.
        """
        if not self._traits.strength("disclaims", place):
            return 0.0
        worth = 0.0
        is_disclaimed = False
        for found in self._words:
            if strength := self._traits.strength(f"disclaims {found.term.keys[0][0]}", place):
                worth += self._worth[found]
                is_disclaimed = is_disclaimed or strength == 1
        return worth / self._asked if is_disclaimed else 0.0

    def topic_shared(self, hit: Hit) -> float:
        """Return about 1 for each telling word of the skill's summary, and 2 if it is in the name.

        In a skill with a short body, any word counts.
        """
        is_short = self._traits.size(hit.place) < _FULL_BODY
        shared = 0.0
        for found, strength, placement in hit.matches:
            term = found.term
            is_topical = placement and (term.naming > 0 or term.rarity > _TOPICAL_RARITY)
            is_salient = not placement and is_short and strength >= _SALIENT
            if term.kind == "word" and (is_topical or is_salient):
                shared += min(term.rarity, 1.0) * (2 if placement > IN_SUMMARY else 1)
        return shared


def _may_be_a_term(word: str) -> bool:
    return len(word) >= _SHORTEST_RARE_TERM and word.isascii() and word[0].isalpha()


def _worth_of(term: Term) -> float:
    """Return about 1 for "postgres" and 0.2 for "instead", and less the later it comes."""
    odds = 0.5 * term.rarity + 0.6 * term.topicality + 0.3 * term.naming - 0.7
    return term.portion * math.exp(odds - 0.35 * math.log1p(term.position / 8))
