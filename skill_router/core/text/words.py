"""Text as the words that names, triggers and the ranker compare."""

from __future__ import annotations

try:
    from Stemmer import Stemmer

    _stemmer = Stemmer("english", 0)
except ImportError:  # no wheel for this Python; the same algorithm, slower
    from snowballstemmer.english_stemmer import EnglishStemmer

    _stemmer = EnglishStemmer()

# Raise it when a text's stems change, since indexes store them.
TOKENISING_VERSION = 2


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that say nothing about what is wanted. "no" and "not" do, in a trigger.
FILLER = word_set(
    """a about also am an and any anything are as at be been being but by can cant could did didnt
    do does doesnt doing dont for from had has have having he hello her here hey hi him his how i
    if im in into is isnt it its ive just kindly let lets like may me might mine must my need
    needed needs of ok okay on onto or our ours please pls really shall she should so some
    something than thank thanks that thats the their them then there theres these they this those
    to too us very wanna want wanted wants was we were weve what whats when where which who whom
    whose why will with wont would you youre your yours"""
)
# Filler that no other widely used language has, and so shows that a text is English.
ENGLISH_GRAMMAR = FILLER - word_set(
    """a also am an are as at be been by can dont do for had has have he her hey hi i im in is it
    just let like me mine my of ok okay on or so some to us want was we will"""
)
# Stems of verbs that open any request. They count only beside the thing that they ask for.
LIGHT_VERBS = word_set("build creat make add set up setup write run get use new")

_INNER_MARKS = ".+#'"  # these belong to a word in "3.10", "c++", "c#" and "don't"
_CONTRACTIONS = word_set("s t d m re ve ll")
_CAPITALS = bytes(range(ord("A"), ord("Z") + 1))
_BREAKS = bytes(range(33)) + b'!"$%&()*,-/:;<=>?@[\\]^_`{|}~\x7f'  # all other ASCII signs
_ASCII = bytes.maketrans(_CAPITALS + _BREAKS, _CAPITALS.lower() + b" " * len(_BREAKS))
_UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "ʼ": "'"}


def split_words(text: str) -> list[str]:
    """Every word, in lower case and without accents. A run of CJK characters is one word."""
    if text.isalnum() and text.isascii():
        return [text.lower()]
    words = []
    for chunk in split_chunks(text):
        if chunk.isalnum():
            words.append(chunk)
        else:
            words += words_of_chunk(chunk)
    return words


def content_stems(text: str) -> list[str]:
    return [stem for word in split_words(text) for stem in stems_of_word(word)]


def stems_of_word(word: str) -> list[str]:
    """No stem for grammar, overlapping groups of characters for CJK and Thai, else one.

    A word in Latin letters is read as English, since it takes a whole text to tell otherwise.
    """
    if word in FILLER:
        return []
    if word.isascii():
        return [_stemmer.stemWord(word)]
    if is_unspaced(word[0]):
        from skill_router.core.text.languages.unspaced import unspaced_stems

        return unspaced_stems(word)
    from skill_router.core.text.languages.alphabets import alphabet_stems

    return alphabet_stems(word)


def is_plainly_english(words: list[str]) -> bool:
    """Whether English grammar is frequent enough that no other language need be considered."""
    return 10 * sum(map(ENGLISH_GRAMMAR.__contains__, words)) >= len(words)


def is_unspaced(char: str) -> bool:
    """Whether the script writes no spaces between words, or, as Korean, glues particles on."""
    return char >= "\u0e00" and (
        char <= "\u0eff"  # Thai, Lao
        or "\u3005" <= char <= "\u9fff"
        or "\uac00" <= char <= "\ud7a3"
        or "\uf900" <= char <= "\ufaff"
        or "\U00020000" <= char <= "\U000323af"
    )


def split_bytes(text: str) -> list[bytes]:
    """The text cut at ASCII spaces and punctuation, in pieces for `words_of_bytes`.

    The two together give what `split_words` does. This half is several times quicker, and an
    indexer can remember what the other half made of each piece.
    """
    return text.encode("utf-8", "surrogatepass").translate(_ASCII).split()


def words_of_bytes(piece: bytes) -> list[str]:
    if piece.isalnum():
        return [piece.decode()]
    return split_words(piece.decode("utf-8", "surrogatepass"))


def split_chunks(text: str) -> list[str]:
    """Folded words that may still carry inner marks: the quick first half of `split_words`."""
    if text.isascii():
        return text.encode().translate(_ASCII).decode().split()
    # str.translate is many times slower once it meets a character outside ASCII.
    lines = (
        line.encode().translate(_ASCII).decode() if line.isascii() else _fold(line)
        for line in text.split("\n")
    )
    return " ".join(lines).split()


def words_of_chunk(chunk: str) -> list[str]:
    words: list[str] = []
    follows_number = False
    for piece in _without_apostrophes(chunk).split("."):
        if follows_number and piece[:1].isdigit() and piece.isalnum() and len(words[-1]) < 40:
            words[-1] += f".{piece}"
        elif piece.removesuffix("++").isalnum() or piece in ("c#", "f#"):
            words.append(piece)
        else:
            words += _without_signs(piece)
        follows_number = piece[-1:].isdigit()
    return words


def _without_apostrophes(chunk: str) -> str:
    """ "don't" is one word, but the French "l'erreur" and the Turkish "API'yi" are two."""
    if "'" not in chunk:
        return chunk
    joined, *rest = chunk.removesuffix("'s").split("'")
    for piece in rest:
        is_inner = joined[-1:].isascii() and piece.partition(".")[0] not in _CONTRACTIONS
        joined += f".{piece}" if is_inner and piece[:1].isalpha() else piece
    return joined


def _without_signs(piece: str) -> list[str]:
    for language in ("c++", "c#", "f#"):  # as in "c++20"
        if piece.startswith(language):
            return [language, *piece[len(language) :].replace("+", " ").replace("#", " ").split()]
    return piece.replace("+", " ").replace("#", " ").split()


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when first met."""

    def __missing__(self, code: int) -> str:
        import unicodedata

        char = chr(code)
        category = unicodedata.category(char)
        if is_unspaced(char) and category[0] in "LMN":
            folded = f"\0{char}\1"
        elif char in _UNDECOMPOSED:
            folded = _UNDECOMPOSED[char]
        elif "\u0300" <= char <= "\u036f" or "\ufe00" <= char <= "\ufe0f":
            folded = ""  # an accent on its own, or a variation selector
        elif category[0] in "LMN":
            parts = unicodedata.normalize("NFD", char)
            folded = "".join(part for part in parts if not "\u0300" <= part <= "\u036f")
        else:
            folded = "" if category == "Cf" and char != "\u200b" else " "
        self[code] = folded
        return folded


_FOLDING = _Folding({ord(mark): mark for mark in _INNER_MARKS})


def _fold(line: str) -> str:
    import unicodedata

    # NFKC would glue "TM" to the word before.
    marked = unicodedata.normalize("NFKC", line.replace("™", " ")).casefold().translate(_FOLDING)
    # Each CJK character is now fenced. Only the fences at the ends of a run become spaces.
    return marked.replace("\1\0", "").replace("\0", " ").replace("\1", " ")
