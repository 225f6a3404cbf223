"""Each kind of evidence for one contender, as the numbers that `weights.py` weighs.

A kind of evidence that has nothing to say about a skill is left out.
"""

from __future__ import annotations

import math

from skill_router.core.evidence.contenders import NEIGHBOURS, Contender, Contest, topping
from skill_router.core.evidence.delegation import off_topic
from skill_router.core.evidence.habits.lessons import cue_of
from skill_router.core.text.pastes import clipped
from skill_router.core.text.phrasing import roots
from skill_router.core.text.words import FILLER, split_words

Features = dict[str, float]
# Not weighed: the chance is multiplied by it. The words, for one, are right about one skill only.
CEILING = "ceiling"
_BARE_WORDS, _SHORT_PROMPT = 3, 8
_PLAIN_MATCH_FACTOR = 2
# A smaller library must not be trusted more for it: the fit has seen hardly any.
_SMALLEST_FITTED = math.log(9)
_HALF_A_NAME = 0.5
_FULL_SERVICE = 0.4  # a skill that serves the kind less surely is never a sure choice
_NEIGHBOURLY = 0.4
_FAINTEST_MATCH = 0.01
_SETTLED_PART = 0.3  # of its phrases, for a habit to be established for a prompt


class FeatureReader:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._request = contest.request
        said = clipped(contest.text, 600, 300)
        self._said = roots(said)
        self._telling = roots(" ".join(w for w in split_words(said) if w not in FILLER))
        self._proposed = roots(contest.situation.proposal)
        self._project_roots = roots(contest.request.project.name)
        self._of_request = self._request_features()
        self.kind_of: dict[Contender, str] = {}
        self._matches = {it: self._best_kind(it) for it in contest.contenders.values()}
        self._best_match: dict[str, float] = {}
        self._all_matches: dict[str, float] = {}
        for contender, kind in self.kind_of.items():
            self._all_matches[kind] = self._all_matches.get(kind, 0) + self._matches[contender]
            self._best_match[kind] = max(self._best_match.get(kind, 0), self._matches[contender])

    def features(self, contender: Contender) -> dict[str, Features]:
        own_name = roots(contender.choice.name.rpartition(":")[2])
        common, words = self._common(contender, own_name), self._words(contender)
        is_named = common["name said"] >= _HALF_A_NAME
        found = {
            "words": words,
            "name": self._name(contender, own_name, words) if is_named else {},
            "kind": self._kind(contender),
            "habit": self._habit(contender),
            "conversation": self._conversation(contender, own_name),
        }
        return {evidence: common | own for evidence, own in found.items() if own}

    def _common(self, contender: Contender, own_name: list[str]) -> Features:
        name, situation, habits = (
            contender.choice.name,
            self._contest.situation,
            self._request.habits,
        )
        uses = habits.uses.get(name, 0.0) if habits else 0.0
        prompts = habits.prompts if habits else 0.0
        name_said = _share_found(own_name, self._said)
        return {
            "bias": 1.0,
            "question": float(situation.is_question),
            "opening": float(situation.is_opening),
            "length": math.log1p(len(self._said)) - 2.5,
            "used": math.log1p(uses),
            "never used": 0.0 if uses else math.log1p(prompts / 30),
            "name said": name_said,
            "whole name said": float(name_said > 0 and _has_phrase(self._said, own_name)),
            "name alone": _share_found(self._telling, own_name) * name_said,
            "name first": float(bool(self._telling) and self._telling[0] in own_name),
            "own stack": float(self._contest.exclusion.is_of_own_stack(contender.place)),
            "kind match": math.sqrt(self._matches[contender]),
            "related": float(name in self._request.conversation.related),
            "inherited": float(name in self._request.circumstances.inherited),
            "written by an agent": float(self._request.circumstances.source != "prompt"),
        }

    def _words(self, contender: Contender) -> Features:
        contest, hit, habits = self._contest, contender.hit, self._request.habits
        if hit is None:
            return {}
        topped = 0.0
        if habits:
            cue = topping(contender.choice.name)
            used = habits.uses_after(cue).get(contender.choice.name, 0.0)
            topped = math.log1p(max(0.0, habits.typed_here(cue) - 3 * used) / (1 + used))
        other_kind = 0.0 if self._matches[contender] else max(contest.kinds.values(), default=0.0)
        is_delegated = self._request.circumstances.source != "prompt"
        return self._of_request | {
            "off topic": off_topic(contender, contest) if is_delegated else 0.0,
            "named like the project": float(self._is_named_like_project(contender.choice.name)),
            CEILING: hit.share,
            "often first": topped,
            "other kind": other_kind,
            "another moment": self._another_moment(contender),
            "a lone word": float(len(hit.words) == 1 and len(self._telling) > 1),
            "nothing but another kind": other_kind if len(self._telling) <= _BARE_WORDS else 0.0,
        }

    def _request_features(self) -> Features:
        """Return the part of the words' evidence that is the same for every contender."""
        ranking, situation = self._contest.ranking, self._contest.situation
        if not ranking.hits:
            return {}
        evidence = ranking.evidence
        return {
            "chatty": evidence["follow-up"],
            "covered": evidence["covered"],
            "in summary": evidence["in summary"],
            "displaced": ranking.displaced,
            "pairs": evidence["pairs"],
            "asked": evidence["asked"],
            "unknown": evidence["unknown"],
            "library size": max(evidence["library size"], _SMALLEST_FITTED) - 3.5,
            "thin": evidence["thin"],
            "fits": _odds(ranking.fits),
            "fits if opening": _odds(ranking.fits) if situation.is_opening else 0.0,
            "pasted": float(bool(self._request.prompt.pasted)),
            "agreement": situation.agreement,
            "follow-up": float(bool(situation.earlier_subject)),
        }

    def _another_moment(self, contender: Contender) -> float:
        """A short prompt such as "release the lock" has a moment's word, but is not that moment."""
        if len(self._said) > _SHORT_PROMPT:
            return 0.0
        moment = self._contest.traits.strength("generally serves a kind", contender.place)
        return max(0.0, moment - _PLAIN_MATCH_FACTOR * self._matches[contender])

    def _name(self, contender: Contender, own_name: list[str], words: Features) -> Features:
        """The prompt has words of the skill's name, though it does not ask for it by name."""
        if contender.hit is None:
            return {}
        shared = ("often first", "named like the project")
        return {
            **{name: words[name] for name in shared},
            "word share": math.log(contender.hit.share + 0.01),
            "name as a phrase": float(len(own_name) > 1 and _has_phrase(self._said, own_name)),
        }

    def _is_named_like_project(self, name: str) -> bool:
        own = self._project_roots
        return bool(own) and _share_found(own, roots(name)) == 1

    def _kind(self, contender: Contender) -> Features:
        contest, match = self._contest, self._matches[contender]
        if match < _FAINTEST_MATCH:
            return {}
        kind, hit = self.kind_of[contender], contender.hit or contender.proposal_hit
        cue = contest.situation.circumstances.get(kind, 0)
        last_cues = self._request.conversation.last_prompt.cues
        return {
            CEILING: min(1.0, self._service(contender, kind) / _FULL_SERVICE),
            # "Push it" is as plain a request as a long one.
            "length": max(math.log1p(len(self._said)) - 2.5, -0.4),
            "asked": _odds(contest.kinds[kind]),
            "a likelier kind": max(contest.kinds.values()) - contest.kinds[kind],
            "share of the kind": math.log(match / self._all_matches[kind]),
            "served": math.log(self._service(contender, kind)),
            "asked before": float(cue_of(f"<kind> {kind}") in last_cues),
            "general": math.log(self._generality(contender)),
            "behind the best": math.log(match / self._best_match[kind]),
            "topic elsewhere": contest.ranking.fits * (1 - (hit.share if hit else 0.0)),
            "proposed": float(contest.kinds[kind] > contest.situation.kinds.get(kind, 0.0)),
            "habit of the kind": contest.shares.get(contender.choice.name, {}).get(cue, 0.0),
            kind: 1.0,
        }

    def _best_kind(self, contender: Contender) -> float:
        """How well the skill serves the request's kind. Notes which kind that is."""
        best = 0.0
        for kind, asked in self._contest.kinds.items():
            match = asked * self._service(contender, kind)
            if match > best:
                best, self.kind_of[contender] = match, kind
        return best * self._generality(contender) if best else 0.0

    def _service(self, contender: Contender, kind: str) -> float:
        traits, place = self._contest.traits, contender.place
        served = traits.strength(f"serves {kind}", place)
        if kind in NEIGHBOURS:
            return max(served, _NEIGHBOURLY * traits.strength(f"serves {NEIGHBOURS[kind]}", place))
        return served

    def _generality(self, contender: Contender) -> float:
        """In a Python project, a skill for testing Python is a general one."""
        general = self._contest.traits.strength("general", contender.place)
        if self._contest.exclusion.is_of_own_stack(contender.place):
            return max(general, 0.8)
        return max(general, 0.02)

    def _habit(self, contender: Contender) -> Features:
        situation = self._contest.situation
        shares = self._contest.shares.get(contender.choice.name)
        if not shares:
            return {}
        by_phrase = sorted((shares.get(cue, 0.0) for cue in situation.phrases), reverse=True)
        best = [*by_phrase, 0.0, 0.0, 0.0][:3]
        # Words that were never typed before make the prompt a different one.
        alike = sum(by_phrase) / (len(by_phrase) + 0.5)
        others = {name: shares.get(cue, 0.0) for name, cue in situation.circumstances.items()}
        return {
            "best phrase": best[0],
            "best three": math.log(sum(best) / 3 + 0.02),
            "established": float(_is_established(contender.choice.name, self._contest)),
            "alike": math.sqrt(alike),
            "agreement": situation.agreement,
            "follows": math.sqrt(others.pop("after", 0.0)),
            "habit of the kind": math.sqrt(max(others.values(), default=0.0)),
        }

    def _conversation(self, contender: Contender, own_name: list[str]) -> Features:
        contest, name, hit = self._contest, contender.choice.name, contender.proposal_hit
        if not contest.situation.proposal:
            return {}
        after = contest.situation.circumstances.get("after", 0)
        return {
            "agreement": math.log(contest.situation.agreement),
            "proposal fits": _odds(contest.proposal_ranking.fits * hit.share if hit else 0.0),
            "name proposed": _share_found(own_name, self._proposed),
            "whole name proposed": float(_has_phrase(self._proposed, own_name)),
            "follows": contest.shares.get(name, {}).get(after, 0.0),
        }


def _is_established(name: str, contest: Contest) -> bool:
    """Word pairs change with every rewording, so the single words are also counted alone."""
    phrases = contest.situation.phrases
    settled = {cue for cue in phrases if (name, cue) in contest.settled}
    words = {cue for cue, said in phrases.items() if " " not in said}
    by_words = len(settled & words) >= max(2, _SETTLED_PART * len(words))
    return by_words or len(settled) >= max(1, _SETTLED_PART * len(phrases))


def _odds(chance: float) -> float:
    return math.log((chance + 0.004) / (1.004 - chance))


def _share_found(name: list[str], words: list[str]) -> float:
    return sum(map(words.__contains__, name)) / len(name) if name else 0.0


def _has_phrase(words: list[str], name: list[str]) -> bool:
    """A long name counts without its first word, which is often its maker's."""
    phrase = " ".join(name[1:] if len(name) > 2 else name)
    return bool(phrase) and f" {phrase} " in f" {' '.join(words)} "
