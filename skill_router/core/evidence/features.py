"""Each kind of evidence for one contender, as the numbers that `weights.py` weighs.

A kind of evidence that has nothing to say about a skill is left out.
"""

from __future__ import annotations

import math

from skill_router.core.decision import Request
from skill_router.core.evidence.contenders import NEIGHBOURS, Contender, SkillSearch
from skill_router.core.evidence.habits.memory import cue_of
from skill_router.core.evidence.matching import Features, WordMatcher
from skill_router.core.evidence.situation import Situation
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.evidence.words.postings import MOST_KINDS_SERVED
from skill_router.core.evidence.words.ranker import Hit, Ranking
from skill_router.core.text.pastes import clipped
from skill_router.core.text.phrasing import roots, roots_of_words
from skill_router.core.text.words import FILLER, split_words

SHARED = "shared"  # the features that count towards every kind of evidence
# In an opening prompt these count again, since its words cannot lean on earlier turns.
_OPENING_FEATURES = (
    *("share", "lead", "covered", "in summary", "asked", "stems", "chatty", "thin"),
    "library size",
)
_HALF_A_NAME = 0.5
_SHORT_PROMPT = 8  # words
_REPLY_CHARACTERS = 400
_TELLING_WORD = 0.75  # a rarity, which "headline" has and "migration" has not
_TELLING_PHRASE = 1.0  # the rarity of a listed phrase's words together
_LEAST_SHARE_IF_LISTED = 0.22  # of the words' chance, or the prompt is about something else
_LEAST_SHARE_IF_TECHNICAL = 0.5
_NEIGHBOURLY = 0.4
_FAINTEST_MATCH = 0.01
# A cue and a skill go together at this share. After three uses less will do, so that a habit
# outlasts a few suggestions that were not taken up.
_SETTLED_SHARE = 0.6
_LASTING_USES = 2.9
_LASTING_SHARE = 0.4
_SETTLED_USER = 10  # uses of any skill, after which it tells something that one has none
_SETTLED_PART = 0.3  # of a prompt's phrases, for a habit to be established
_ON_TOPIC = 1.8  # about a rare word of the name, or three words of the description
_ON_TOPIC_IF_INHERITED = 0.35


class FeatureReader:
    def __init__(
        self,
        request: Request,
        situation: Situation,
        search: SkillSearch,
        ranking: Ranking,
        contenders: list[Contender],
    ) -> None:
        self._request = request
        self._situation = situation
        self._traits = search.traits
        self._exclusion = search.exclusion
        said = split_words(clipped(situation.text, 600, 300))
        self._said = roots_of_words(said)
        self._telling = roots_of_words([word for word in said if word not in FILLER])
        self._proposed = roots(situation.proposal)
        self._replied = set(roots(request.circumstances.last_reply[-_REPLY_CHARACTERS:]))
        self._length = math.log1p(len(self._said)) - 2.5
        # Each kind of evidence weighs these in its own way.
        self._of_turn = {
            "bias": 1.0,
            "opening": float(situation.is_opening),
            "question": float(situation.is_question),
            "length": self._length,
        }
        hits = [contender.hit for contender in contenders if contender.hit]
        self._matcher = WordMatcher(situation.text, ranking, hits, search.traits)
        self._of_request = self._matcher.of_request() if hits else {}
        self._of_hit = {hit.place: self._matcher.of_hit(hit) for hit in hits}
        self._topic = self._of_hit[hits[0].place]["in summary"] if hits else 0.0
        self._proposal_scores = [c.proposal_hit.score for c in contenders if c.proposal_hit]
        self._served = {contender: self._best_kind(contender) for contender in contenders}

    def features(self, contender: Contender) -> dict[str, Features]:
        own_name = roots(contender.choice.name.rpartition(":")[2])
        found = {SHARED: self._shared(contender, own_name), "kind": self._kind(contender, own_name)}
        if contender.hit and self._is_on_topic(contender, contender.hit):
            found["words"] = self._words(contender, contender.hit)
            found["name"] = self._name(contender, contender.hit, own_name)
            found["phrase"] = self._phrase(contender, contender.hit)
        found["habit"] = self._habit(contender)
        found["conversation"] = self._conversation(contender, own_name)
        return {evidence: values for evidence, values in found.items() if values}

    def _shared(self, contender: Contender, own_name: list[str]) -> Features:
        name = contender.choice.name
        conversation = self._request.conversation
        habits = self._request.habits
        other_uses = sum(habits.uses.values()) if habits and name not in habits.uses else 0.0
        return {
            "insists": self._traits.strength("insists", contender.place),
            "disclaimed": self._matcher.disclaimed(contender.place),
            "own stack": float(self._exclusion.is_of_own_stack(contender.place)),
            "related": float(name in conversation.related),
            "name in the last reply": _share_found(own_name, self._replied),
            "pointed to before": float(name in conversation.passed),
            "never used": min(1.0, other_uses / _SETTLED_USER),
        }

    def _is_on_topic(self, contender: Contender, hit: Hit) -> bool:
        """An agent's text is long, so it shares words with any long body. It must share more."""
        circumstances = self._request.circumstances
        if circumstances.source == "prompt":
            return True
        is_inherited = contender.choice.name in circumstances.inherited
        least = _ON_TOPIC_IF_INHERITED if is_inherited else _ON_TOPIC
        return self._matcher.topic_shared(hit) >= least

    def _words(self, contender: Contender, hit: Hit) -> Features:
        situation = self._situation
        found = self._of_turn | self._of_request | self._of_hit[hit.place]
        if situation.is_opening:
            for name in _OPENING_FEATURES:
                found[f"{name} if opening"] = found[name]
        _, kind_match = self._served[contender]
        if not kind_match:
            found["other kind"] = max(situation.kinds.values(), default=0.0)
        # "Release the lock" has the word of a kind of request, but is not one.
        if len(self._said) <= _SHORT_PROMPT:
            general = self._traits.strength("generally serves a kind", contender.place)
            found["word of another kind"] = max(0.0, general - 2 * kind_match)
        found["kind match"] = math.sqrt(kind_match)
        found["often first"] = self._often_first(contender)
        found["pasted"] = float(bool(self._request.prompt.pasted))
        found["agreement"] = situation.agreement
        found["follow-up"] = float(bool(situation.earlier_subject))
        return found

    def _often_first(self, contender: Contender) -> float:
        """Return how often its words came first in this project without leading to a use."""
        habits = self._request.habits
        if habits is None:
            return 0.0
        cue = first_by_words_cue(contender.choice.name)
        used = habits.uses_after(cue).get(contender.choice.name, 0.0)
        return math.log1p(max(0.0, habits.typed_here(cue) - 3 * used) / (1 + used))

    def _name(self, contender: Contender, hit: Hit, own_name: list[str]) -> Features:
        """The prompt has words of the skill's name, though it does not ask for it by name."""
        said = _share_found(own_name, self._said)
        if said < _HALF_A_NAME or self._request.circumstances.source != "prompt":
            return {}
        is_whole = _has_phrase(self._said, own_name)
        habits = self._request.habits
        return self._of_turn | {
            "name said": said,
            "whole name said": float(is_whole),
            "name as a phrase": float(is_whole and len(own_name) > 1),
            "name alone": said * _share_found(self._telling, own_name),
            "used": math.log1p(habits.uses.get(contender.choice.name, 0.0)) if habits else 0.0,
            "share": self._of_hit[hit.place]["share"],
            "often first": self._often_first(contender),
            "library size": self._of_request["library size"],
            "for a kind": self._traits.strength("generally serves a kind", contender.place),
        }

    def _phrase(self, contender: Contender, hit: Hit) -> Features:
        """The prompt has a phrase that the skill's author lists, or a rare term of the skill's."""
        found = {}
        if phrase := self._matcher.listed_phrase(hit):
            rarities = [usage_of(stem).rarity for stem, _ in phrase]
            contender.phrase = " ".join(dict.fromkeys(word for _, word in phrase))
            found["listed"] = 1.0
            found["listed rarity"] = min(sum(rarities), 1.5)
            found["several words"] = float(" " in contender.phrase)
            found["listed rare word"] = float(not is_ordinary(max(rarities)))
            is_telling = max(rarities) >= _TELLING_WORD or sum(rarities) >= _TELLING_PHRASE
            is_close = self._matcher.share(hit) >= _LEAST_SHARE_IF_LISTED
            found["part of the request"] = min(1.0, len(phrase) / max(1, len(self._telling)))
        elif rare := self._matcher.rare_term(hit):
            term, is_technical = rare
            contender.phrase = term.said
            found["rarity"] = term.rarity
            found["technical"] = float(is_technical)
            found["in summary"] = float(term.said in hit.summary_words())
            is_telling = is_technical
            is_close = self._matcher.share(hit) >= _LEAST_SHARE_IF_TECHNICAL
        else:
            return found
        is_typed = self._request.circumstances.source == "prompt"
        found["telling"] = float(is_telling and is_close and is_typed)
        found["share"] = self._of_hit[hit.place]["share"]
        found["often first"] = self._often_first(contender)
        found["library size"] = self._of_request["library size"]
        found["chatty"] = self._of_request["chatty"]
        found["missed"] = self._of_hit[hit.place]["missed"]
        return self._of_turn | found

    def _kind(self, contender: Contender, own_name: list[str]) -> Features:
        situation = self._situation
        kind, match = self._served[contender]
        if match < _FAINTEST_MATCH:
            return {}
        rivals = [other for served, other in self._served.values() if served == kind]
        asked = situation.kinds[kind]
        wanted = 0.0
        for other, chance in situation.kinds.items():
            wanted += chance * self._traits.strength(f"serves {other}", contender.place)
        unwanted = MOST_KINDS_SERVED * self._traits.strength("breadth", contender.place) - wanted
        share = self._matcher.share(contender.hit) if contender.hit else 0.0
        pointed_to = self._request.conversation.last_prompt.suggested
        return self._of_turn | {
            kind: 1.0,
            "length": max(self._length, -0.4),  # "push it" is as plain a request as a long one
            "asked": math.log((asked + 0.01) / (1.01 - asked)),
            "asked chance": asked,
            "asked if opening": asked * situation.is_opening,
            "later report": asked * (kind == "bug" and not situation.is_opening),
            "a likelier kind": max(situation.kinds.values()) - asked,
            "just pointed to": float(contender.choice.name in pointed_to),
            "proposed": float(kind in situation.proposed_kinds),
            "served": math.log(self._service(contender, kind)),
            "general": math.log(self._generality(contender)),
            "wanted": wanted,
            "unwanted": unwanted,
            "share of the kind": math.log(match / sum(rivals)),
            "best of the kind": float(match == max(rivals)),
            "pasted": float(bool(self._request.prompt.pasted)),
            "word share": share,
            "topic elsewhere": self._topic * (1 - share),
            "topic elsewhere if opening": self._topic * (1 - share) * situation.is_opening,
            "name said": _share_found(own_name, self._said + self._proposed),
            "whole name said": float(_has_phrase(self._said, own_name)),
        }

    def _best_kind(self, contender: Contender) -> tuple[str, float]:
        """Return the kind of request that the skill serves best here, and how well."""
        best_kind = ""
        best = 0.0
        for kind, asked in self._situation.kinds.items():
            if (match := asked * self._service(contender, kind)) > best:
                best_kind = kind
                best = match
        return best_kind, best * self._generality(contender) if best else 0.0

    def _service(self, contender: Contender, kind: str) -> float:
        served = self._traits.strength(f"serves {kind}", contender.place)
        if kind not in NEIGHBOURS:
            return served
        neighbour = self._traits.strength(f"serves {NEIGHBOURS[kind]}", contender.place)
        return max(served, _NEIGHBOURLY * neighbour)

    def _generality(self, contender: Contender) -> float:
        """In a Python project, a skill for testing Python is a general one."""
        least = 0.8 if self._exclusion.is_of_own_stack(contender.place) else 0.02
        return max(least, self._traits.strength("general", contender.place))

    def _habit(self, contender: Contender) -> Features:
        situation = self._situation
        if not contender.habits:
            return {}
        by_phrase = [_habit_share(contender, cue) for cue in situation.phrases]
        best = sorted([*by_phrase, 0.0, 0.0, 0.0], reverse=True)[:3]
        others = {key: _habit_share(contender, cue) for key, cue in situation.circumstances.items()}
        return self._of_turn | {
            "best phrase": best[0],
            "best three": math.log(sum(best) / 3 + 0.02),
            # Words that were never typed before make the prompt a different one.
            "alike": math.sqrt(sum(by_phrase) / (len(by_phrase) + 0.5)),
            "established": float(_is_established(contender, situation.phrases)),
            "follows": math.sqrt(others.pop("after", 0.0)),
            "habit of the kind": math.sqrt(max(others.values(), default=0.0)),
            "kind match": math.sqrt(self._served[contender][1]),
            "agreement": situation.agreement,
        }

    def _conversation(self, contender: Contender, own_name: list[str]) -> Features:
        situation = self._situation
        if not situation.proposal:
            return {}
        hit = contender.proposal_hit
        found = {
            "bias": 1.0,
            "agreement": math.log(situation.agreement),
            "name proposed": _share_found(own_name, self._proposed),
            "whole name proposed": float(_has_phrase(self._proposed, own_name)),
            "follows": _habit_share(contender, situation.circumstances.get("after")),
            "kind match": math.sqrt(self._served[contender][1]),
        }
        if hit:
            found["score"] = math.log1p(hit.score)
            found["share"] = hit.score / sum(self._proposal_scores)
            found["summary words"] = math.log1p(self._matcher.topic_shared(hit))
        return found


def first_by_words_cue(name: str) -> int:
    """Return the cue that counts how often a skill's words come first, whatever is asked."""
    return cue_of(f"<topped by> {name}")


def _habit_share(contender: Contender, cue: int | None) -> float:
    return contender.habits[cue][1] if cue in contender.habits else 0.0


def _is_established(contender: Contender, phrases: dict[int, str]) -> bool:
    """Word pairs change with every rewording, so the single words are also counted alone."""
    settled = set()
    for cue, (count, share) in contender.habits.items():
        least = _LASTING_SHARE if count >= _LASTING_USES else _SETTLED_SHARE
        if cue in phrases and share >= least:
            settled.add(cue)
    words = {cue for cue, said in phrases.items() if " " not in said}
    by_words = len(settled & words) >= max(2, _SETTLED_PART * len(words))
    return by_words or len(settled) >= max(1, _SETTLED_PART * len(phrases))


def _share_found(name: list[str], words: list[str] | set[str]) -> float:
    return sum(map(words.__contains__, name)) / len(name) if name else 0.0


def _has_phrase(words: list[str], name: list[str]) -> bool:
    """A long name counts without its first word, which is often its maker's."""
    phrase = " ".join(name[1:] if len(name) > 2 else name)
    return bool(phrase) and f" {phrase} " in f" {' '.join(words)} "
