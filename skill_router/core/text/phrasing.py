"""How a text is phrased: the roots, pairs and shapes that classifiers and habits attach to."""

from __future__ import annotations

from skill_router.base.redact import REMOVED, redact
from skill_router.core.text.english import DENIALS
from skill_router.core.text.pastes import (
    clipped,
    has_stack_trace,
    is_list_item,
    parts_of,
    reports_error,
)
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import FILLER, is_unspaced, split_words, word_set

_HEAD_CHARACTERS = 500
_TAIL_CHARACTERS = 200
_HEAD_WORDS = 24
_TAIL_WORDS = 10
_ROOT_LETTERS = 6
_LONGEST_TITLE = 160
_MARKUP = (("<!--", "-->"), ("<pasted_content", ">"), ("</pasted_content", ">"))
_PERSONAL = word_set("i im ive we you your me my our us please lets these here heres ok")
_NEGATIONS = DENIALS | word_set("didnt isnt cant before")
_MARKS = ("?", "`", "```", "\n", "\n\n", "()", "—", "**", "://", "@", "{", "=", "❯", "$ ", "\n  ")
# Roots that do the same work, so that a rare one borrows from the common ones.
_FAMILIES = {
    root: family
    for family, members in {
        "failure": """fail failed failur error errore broke broken break crash crashe bug buggy hang
            stuck freeze frozen panic except traceb stackt segfau timeou wrong incorr regres flaky
            glitch throw leak corrup unexpe weird odd strang invali undefi unable cannot denied""",
        "absence": "dont doesnt isnt didnt cant wont arent wasnt not nothin miss empty blank",
        "persistence": "still again anymor keep alway longer",
        "finding": """severi medium nit minor major critic blocke findin p0 p1 p2 p3 feedba commen
            review bugbot copilo codera potent consid sugges silent incons redund mislea""",
        "wondering": """idea think wonder maybe brains discus approa option design imagin rethin
            propos perhap possib""",
        "misbehaviour": """ignore lose lost drop droppe raise raised twice duplic wrongl improp
            mismat disapp vanish trunca swallo overwr discar reject spurio stale""",
        "contrast": """instea wherea althou howeve but rather despit expect actual should seem
            appear previo reprod repro happen cause becaus result return give produc""",
        "wishing": """allow suppor would nice useful handy conven could abilit expose provid enhanc
            featur curren wish helpfu altern""",
        "planning": "plan spec phase roadma task batch milest story prd",
    }.items()
    for root in members.split()
}


def prompt_features(prompt: Prompt) -> list[set[str]]:
    """Return the features of the whole text and, if it has several lines, of its form and title.

    Pasted text counts like the rest, since review findings and errors come that way.
    """
    text = _without_markup(clipped(prompt.typed))
    if "\n" not in text:
        features = _wording(text)
        features.add(f"length {len(roots(text[:_HEAD_CHARACTERS])).bit_length()}")
        if prompt.pasted:
            features.add("has a paste")
        return [features]

    title = _title_of(text)
    lead = "a title" if title else "no title"
    form = {lead}
    if prompt.pasted:
        form.add(f"{lead} and a paste")
    if has_stack_trace(text):
        form.add("a stack trace")
    if ">>> " in text or "\nIn [" in text:
        form.add("an interpreter's session")
    if not title:
        return [_wording(text), form | _headings(text)]

    # What an issue reports is told between its snippets, which may be of any length.
    parts = parts_of(text)
    errors = [line for line in parts.pasted.splitlines() if reports_error(line)]
    prose = "\n".join([parts.own[:_HEAD_CHARACTERS], *errors[-1:]])
    form |= _headings(parts.own)
    return [_wording(prose), form, {f"title {feature}" for feature in _wording(title)}]


def _wording(text: str) -> set[str]:
    text = clipped(text, _HEAD_CHARACTERS, _TAIL_CHARACTERS)
    words = roots(text)
    openings = {f"opens {' '.join(words[:length])}" for length in (1, 2)}
    return phrases(words) | _shapes(text) | openings


def _without_markup(text: str) -> str:
    """Return the text without the host's tags around a paste, or an issue template's comments."""
    for opening, closing in _MARKUP:
        first, *others = text.split(opening)
        text = first + "".join(other.split(closing, 1)[-1] for other in others)
    return text.strip()


def _title_of(text: str) -> str:
    """Return the first line, or the one after "Fix this:", if it is short and speaks to nobody."""
    line, _, rest = text.partition("\n")
    if line.rstrip().endswith((":", "：")):
        line, _, rest = rest.lstrip().partition("\n")
    line = line.strip()
    if not rest or len(line) > _LONGEST_TITLE or line.endswith((":", ",", "：", "，")):
        return ""
    words = split_words(line)
    if not words or not _PERSONAL.isdisjoint(words) or is_list_item(line):
        return ""
    return line


def _headings(text: str) -> set[str]:
    """Return the first words of each heading or label, and whether there is a list."""
    found = set()
    for line in map(str.strip, clipped(text, 4000, 1000).splitlines()[1:]):
        label = line.partition(":")[0]
        if is_list_item(line):
            found.add("a list")
        elif label.startswith(("#", "**")) or (len(label) < 25 and label[:1].isupper()):
            found.update(f"heading {root}" for root in roots(label[:40])[:3])
    return found


def proposal_features(proposal: str) -> list[set[str]]:
    """Each phrase twice: as anyone might say it, and as an agent does."""
    shared = phrases(roots(clipped(proposal, _HEAD_CHARACTERS, _TAIL_CHARACTERS)))
    return [shared | {f"proposed {phrase}" for phrase in shared} | {"is a proposal"}]


def memorable_phrases(text: str) -> dict[str, str]:
    """Return the words and word pairs by their roots. They may be stored, so none is a secret."""
    words = split_words(redact(clipped(text)).replace(REMOVED, " "))
    if len(words) > _HEAD_WORDS + _TAIL_WORDS:
        words = words[:_HEAD_WORDS] + words[-_TAIL_WORDS:]
    found = {}
    previous_root = previous_word = ""
    for word in words:
        word_roots = roots_of_words([word])
        for root in word_roots[:_HEAD_WORDS]:
            said = word if len(word_roots) == 1 else root
            if word not in FILLER:
                found[root] = said
            if previous_root and not (word in FILLER and previous_word in FILLER):
                found[f"{previous_root} {root}"] = f"{previous_word} {said}"
            previous_root = root
            previous_word = said
    return dict(list(found.items())[: 2 * (_HEAD_WORDS + _TAIL_WORDS)])


def roots(text: str) -> list[str]:
    """The first letters of each word, small words too: they serve as a stem in any language."""
    return roots_of_words(split_words(text))


def roots_of_words(words: list[str]) -> list[str]:
    found: list[str] = []
    for word in words:
        if not word.isascii() and is_unspaced(word[0]):
            found += [word[at : at + 2] for at in range(max(1, len(word) - 1))]
        elif word.isdigit():
            found.append("0")
        elif "." in word:  # only a version keeps its dots
            found.append("0.0")
        else:  # a past tense stays: "fixed" reports what "fix" asks for
            if len(word) > 6:
                word = word.removesuffix("ing")
            found.append((word.removesuffix("s") if len(word) > 2 else word)[:_ROOT_LETTERS])
    return found


def phrases(words: list[str]) -> set[str]:
    """Words and pairs. A word soon after a negation is a feature of its own: "don't commit"."""
    found = set()
    previous = earlier = ""
    for word in words:
        is_negated = previous in _NEGATIONS or earlier in _NEGATIONS
        found.add(f"negated {word}" if is_negated else word)
        if word in _FAMILIES:
            found.add(f"{'negated ' if is_negated else ''}family {_FAMILIES[word]}")
        if previous:
            found.add(f"{previous} {word}")
        earlier, previous = previous, word
    return found


def _shapes(text: str) -> set[str]:
    """What the text looks like: a traceback has a KeyError, and a finding a file and a line."""
    pieces = (piece for piece in text.split() if not (piece.isalpha() and piece.islower()))
    shapes = set(map(_shape_of, pieces)) - {""}
    shapes.update(f"mark {mark}" for mark in _MARKS if mark in text)
    if text.endswith(("?", "？")):
        shapes.add("ends in a question")
    return shapes


def _shape_of(piece: str) -> str:
    bare = piece.strip("`*()[],.:'\"")
    file, _, line = bare.partition(":")
    if bare.endswith(("Error", "Exception")):
        return "an error's name"
    if "." in file and line[:1].isdigit():
        return "a file and a line"
    if bare.endswith(".md"):
        return "a Markdown file"
    if bare.isalnum() and not (bare[1:].islower() or bare.isupper() or bare.isdigit()):
        return "an identifier"
    if piece.rstrip("*").endswith(":") and bare.isalpha():
        return f"label {bare.lower()}"
    return ""
