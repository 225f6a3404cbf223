"""What the agent proposed at the end of its last answer, and whether the prompt accepts it."""

from __future__ import annotations

from skill_router.language.words import content_stems, split_words, word_set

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
    approved agreed absolutely course good si oui ja sim vale dale claro да давай 好 好的 好啊 是
    是的 可以 行 对 對 继续 繼續 はい お願いします 네 예 응 좋아 좋아요"""
)
_DISSENT = word_set(
    """no n nope nah not dont never nevermind stop wait later hold cancel skip instead nein non nao
    нет не 不 不要 不用 いいえ 아니 아니요"""
)


def assents(typed: str) -> bool:
    """Whether it holds a word of assent, as "yes" does and "thanks" does not."""
    return not _ASSENT.isdisjoint(split_words(typed[:200]))


def dissents(typed: str) -> bool:
    return not _DISSENT.isdisjoint(split_words(typed[:200])[:_LONGEST_ANSWER])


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
            # "Shall I go ahead?" leaves its subject in the sentence before.
            start = at if _has_subject(sentence) else max(0, at - 1)
            return " ".join(sentences[start : at + 2])
    return ""


_EMPTY_STEMS = frozenset(
    content_stems("go ahead proceed continue sound look good right ready start work now next")
)


def _has_subject(sentence: str) -> bool:
    return not _EMPTY_STEMS.issuperset(content_stems(sentence))


def _sentences(text: str) -> list[str]:
    for mark in (". ", "! ", "? ", "?** ", "。", "？", "！"):
        text = text.replace(mark, f"{mark}\n")
    return [line.strip() for line in text.splitlines() if any(map(str.isalpha, line))]
