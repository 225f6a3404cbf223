"""What the agent proposed at the end of its last answer, and whether the prompt accepts it."""

from __future__ import annotations

from skill_router.core.text.languages.tables import foreign_list
from skill_router.core.text.words import content_stems, split_words, word_set

_TAIL_CHARACTERS = 700
_LONGEST_ANSWER = 8  # words
_QUESTION_MARKS = ("?", "？", "؟")
# An offer that is not written as a question.
_OFFERS = (
    *("let me know if you want", "let me know if you'd like", "let me know when", "say the word"),
    *("if you want", "if you'd like", "if you like", "ready to ", "i can ", "next step", "if yes"),
    *("want me to", "shall i", "should i", "would you like", "before we ", "before i "),
)
_NUMBERS = {"first": "1", "second": "2", "third": "3", "one": "1", "two": "2", "three": "3"}
_ASSENT = word_set(
    """yes y ye yeah yea yep yup ya sure ok okay k alright go proceed continue do please pls lgtm
    approved agreed absolutely course good definitely certainly affirmative okey yess fine
    perfect great cool"""
).union(foreign_list("assent"))
_DISSENT = word_set(
    "no n nope nah not dont never nevermind stop wait later hold cancel skip instead back undo"
).union(foreign_list("dissent"))
_ASSENTING_MARKS = ("👍", "👌", "✅", "+1", "sounds great", "that works", "works for me")
_ASKING_FOR_FACTS = word_set("did was were has have is are does")
# These make such a question one for approval: "Does this plan look right?"
_APPROVAL = word_set(
    """ok okay fine good right correct ready look looks sound sounds sense want wanted like happy
    work works match matches acceptable approved clear enough anything else this that these"""
)
_PUTTING_OFF = (" skip ", " hold off ", " postpone ", " defer ", " wait with ", " leave out ")
_DONE_TO_A_SKILL = (
    *(" turn off ", " disable ", " mute ", " remove ", " delete ", " stop using ", " edit "),
    *(" update ", " rewrite ", " rename "),
)
_JOINTS = (" and ", " or ", ", ", "; ", " — ")


def accepted_in(reply: str, typed: str, *, is_acknowledgement: bool) -> str:
    """Return the part of the agent's reply that the typed answer would accept, or ""."""
    if dissents(typed):
        return ""
    if option := chosen_option(reply, typed):
        return option
    if is_acknowledgement and not assents(typed):
        return ""
    return proposal_in(reply)


def assents(typed: str) -> bool:
    """Whether it holds a word of assent, as "yes" does and "thanks" does not."""
    start = typed[:200].lower()
    return not _ASSENT.isdisjoint(split_words(start)) or any(m in start for m in _ASSENTING_MARKS)


def dissents(typed: str) -> bool:
    start = typed[:200].lower().replace("no problem", "").replace("no worries", "")
    return not _DISSENT.isdisjoint(split_words(start)[:_LONGEST_ANSWER])


def chosen_option(reply: str, typed: str) -> str:
    """The line of the reply's last list that a short answer such as "option 2" picks, or ""."""
    words = split_words(typed[:200])
    labels = [_NUMBERS.get(word, word) for word in words if word != "one" or len(words) == 1]
    labels = [label for label in labels if len(label) == 1 and (label != "a" or label == words[-1])]
    if not labels or len(words) > _LONGEST_ANSWER:
        return ""
    for line in reversed(reply[-2 * _TAIL_CHARACTERS :].splitlines()):
        text = line.lstrip(" *-#|[(").lower().removeprefix("option ")
        if text[:1] == labels[0] and text[1:2] in tuple(".):]*—-"):
            return line
    return ""


def proposal_in(reply: str) -> str:
    """The closing question or offer. Empty if the reply only reports."""
    sentences = _sentences(reply[-_TAIL_CHARACTERS:])
    for at in reversed(range(max(0, len(sentences) - 5), len(sentences))):
        sentence = sentences[at]
        is_question = sentence.rstrip("*_ )").endswith(_QUESTION_MARKS)
        is_near_the_end = at >= len(sentences) - 2
        if is_question or (is_near_the_end and any(map(sentence.lower().__contains__, _OFFERS))):
            if is_question and _asks_for_a_fact(sentence):
                return ""
            # "Shall I go ahead?" leaves its subject in the sentence before.
            start = at if _has_subject(sentence) else max(0, at - 1)
            return " ".join(map(_without_what_is_put_off, sentences[start : at + 2]))
    return ""


def _asks_for_a_fact(question: str) -> bool:
    """Whether it is as in "Did the backup finish?", where "yes" informs and orders nothing."""
    words = split_words(question)
    return bool(words) and words[0] in _ASKING_FOR_FACTS and _APPROVAL.isdisjoint(words)


def _without_what_is_put_off(sentence: str) -> str:
    """After "Shall I skip the release?", a "yes" is no request for a release."""
    lower = sentence.lower()
    for verb in (*_PUTTING_OFF, *_DONE_TO_A_SKILL):
        before, found, after = lower.partition(verb)
        if found and (verb in _PUTTING_OFF or _is_a_skill(after)):
            ends = [after.find(joint) for joint in _JOINTS if joint in after]
            return before + after[min(ends, default=len(after)) :]
    return sentence


def _is_a_skill(phrase: str) -> bool:
    """Whether it opens as "the pdf skill" does."""
    return any(word.startswith("skill") for word in phrase.split()[:3])


_EMPTY_STEMS = frozenset(
    content_stems("go ahead proceed continue sound look good right ready start work now next")
)


def _has_subject(sentence: str) -> bool:
    return not _EMPTY_STEMS.issuperset(content_stems(sentence))


def _sentences(text: str) -> list[str]:
    for mark in (". ", "! ", "? ", "?** ", "。", "？", "！"):
        text = text.replace(mark, f"{mark}\n")
    return [line.strip() for line in text.splitlines() if any(map(str.isalpha, line))]
