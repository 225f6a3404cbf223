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
_EMPTY_STEMS = frozenset(
    content_stems("go ahead proceed continue sound look good right ready start work now next")
)


def accepted_in(reply: str, typed: str, *, is_acknowledgement: bool) -> str:
    """Return the part of the agent's reply that the typed answer would accept, or ""."""
    start = typed[:200].lower().replace("no problem", "").replace("no worries", "")
    if not _DISSENT.isdisjoint(split_words(start)[:_LONGEST_ANSWER]):
        return ""
    if option := chosen_option(reply, typed):
        return option
    if is_acknowledgement and not assents(typed):
        return ""
    return proposal_in(reply)


def assents(typed: str) -> bool:
    """Whether it holds a word of assent, as "yes" does and "thanks" does not."""
    start = typed[:200].lower()
    has_mark = any(mark in start for mark in _ASSENTING_MARKS)
    return has_mark or not _ASSENT.isdisjoint(split_words(start))


def chosen_option(reply: str, typed: str) -> str:
    """Return the line of the reply's last list that an answer such as "option 2" picks, or ""."""
    words = split_words(typed[:200])
    labels = []
    for word in words:
        label = _NUMBERS.get(word, word)
        is_grammar = (word == "one" and len(words) > 1) or (word == "a" and words[-1] != "a")
        if len(label) == 1 and not is_grammar:
            labels.append(label)
    if not labels or len(words) > _LONGEST_ANSWER:
        return ""
    for line in reversed(reply[-2 * _TAIL_CHARACTERS :].splitlines()):
        text = line.lstrip(" *-#|[(").lower().removeprefix("option ")
        if text[:1] == labels[0] and text[1:2] in tuple(".):]*—-"):
            return line
    return ""


def proposal_in(reply: str) -> str:
    """Return the closing question or offer, or "" if the reply only reports."""
    text = reply[-_TAIL_CHARACTERS:]
    for mark in (". ", "! ", "? ", "?** ", "。", "？", "！"):
        text = text.replace(mark, f"{mark}\n")
    sentences = [line.strip() for line in text.splitlines() if any(map(str.isalpha, line))]
    for at in reversed(range(len(sentences))[-5:]):
        sentence = sentences[at]
        if sentence.rstrip("*_ )").endswith(_QUESTION_MARKS):
            # After "Did the backup finish?", a "yes" informs and orders nothing.
            words = split_words(sentence)
            if not _ASKING_FOR_FACTS.isdisjoint(words[:1]) and _APPROVAL.isdisjoint(words):
                return ""
        elif at < len(sentences) - 2 or not any(offer in sentence.lower() for offer in _OFFERS):
            continue
        start = at
        # "Shall I go ahead?" leaves its subject in the sentence before.
        if _EMPTY_STEMS.issuperset(content_stems(sentence)):
            start = max(0, at - 1)
        return " ".join(map(_without_what_is_put_off, sentences[start : at + 2]))
    return ""


def _without_what_is_put_off(sentence: str) -> str:
    """Return the sentence less what it would skip: "yes" to "Shall I skip X?" asks for no X."""
    lower = sentence.lower()
    for verb in _PUTTING_OFF + _DONE_TO_A_SKILL:
        before, found, after = lower.partition(verb)
        if not found:
            continue
        is_a_skill = any(word.startswith("skill") for word in after.split()[:3])  # "the pdf skill"
        if verb in _PUTTING_OFF or is_a_skill:
            ends = [after.find(joint) for joint in _JOINTS if joint in after]
            return before + after[min(ends, default=len(after)) :]
    return sentence
