"""Write the tables of skill_router/core/text/languages/: python -m benchmarks.vocabulary"""

from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import stopwordsiso
import yaml

from skill_router.core.text.languages import tables, unspaced
from skill_router.core.text.languages.alphabets import alphabet_stem
from skill_router.core.text.languages.latin import LANGUAGES, latin_stem
from skill_router.core.text.words import is_unspaced, split_words, stems_of_word

SOURCES = Path(__file__).with_name("words")
# Japanese needs no list: its grammar is in hiragana, which is left out whole.
OTHER_SCRIPTS = ("ru", "uk", "bg", "el", "he", "ar", "fa", "ur", "hi", "bn", "th", "ko", "zh")
VOCABULARY_CREDIT = (
    "# Written by benchmarks/vocabulary.py. Function words: Stopwords ISO, MIT licence, "
    "by Gene Diaz (see NOTICE.txt), with model-written corrections. "
    "Everyday words: model-written."
)
SIMPLIFIED_CREDIT = (
    "# Written by benchmarks/vocabulary.py from OpenCC's TSCharacters, Apache licence 2.0 "
    "(see NOTICE.txt). Changed: only each character's first simplified form is kept."
)


def main():
    write_simplified()
    corrections = yaml.safe_load((SOURCES / "corrections.yaml").read_text(encoding="utf-8"))
    everyday = [*everyday_words("everyday.txt"), *everyday_words("everyday_core.txt")]
    table = defaultdict(dict)
    for code in (*LANGUAGES, *OTHER_SCRIPTS):
        group = group_of(code)
        kept = {word for language, word, twin in everyday if twin and group_of(language) == group}
        kept.update(split_words(corrections["keep"]))
        for word in function_words(code, corrections) - kept:
            table[word][group] = None
    for code, word, twin in everyday:
        if not twin:
            table[word][group_of(code)] = None
            continue
        if code in LANGUAGES:
            table[word][f"+{code}"] = None
        table.setdefault(f"{group_of(code)}:{stem_of(word, code)}", {twin: None})
    grammar = sorted(key for key in table if is_unspaced(key[0]))
    write(unspaced.GRAMMAR_PATH, VOCABULARY_CREDIT, grammar)
    rows = (f"{key} {' '.join(table[key])}" for key in table.keys() - grammar)
    write(tables.VOCABULARY_PATH, VOCABULARY_CREDIT, sorted(rows, key=str.encode))


def write(path, credit, lines):
    Path(path).write_bytes("".join(f"{line}\n" for line in (credit, *lines)).encode())


def group_of(code):
    return code if code in LANGUAGES else tables.NOT_LATIN


def function_words(code, corrections):
    published = corrections["replace"].get(code, "").split() or stopwordsiso.stopwords(code)
    found = set()
    for entry in (*published, *corrections["add"].get(code, "").split()):
        words = split_words(entry)
        if len(words) == 1 and words[0].isascii() == (code in LANGUAGES) and not entry.isdigit():
            found.add(unspaced.simplified(words[0]))
    return found


def everyday_words(file):
    """Each language's code, folded word and English stem, which is "" where that is filler."""
    lines = (SOURCES / file).read_text(encoding="utf-8").splitlines()
    (_, *codes), *rows = (line.split("|") for line in lines if not line.startswith("#"))
    for english, *cells in rows:
        for code, cell in zip(codes, cells, strict=True):
            for form in cell.split():
                word = unspaced.simplified("_".join(split_words(form)))
                yield code, word, "".join(stems_of_word(english))


def stem_of(word, code):
    if code in LANGUAGES:
        return latin_stem(word, code)
    return word.rstrip("ー") if is_unspaced(word[0]) else alphabet_stem(word)


def write_simplified():
    source = files("opencc") / "dictionary" / "TSCharacters.txt"
    rows = (line.split() for line in source.read_text(encoding="utf-8").splitlines())
    # Characters beyond the basic plane are too rare to be worth loading.
    pairs = {old: new for old, new, *_ in rows if old != new and max(old, new) <= "\uffff"}
    write(unspaced.SIMPLIFIED_PATH, SIMPLIFIED_CREDIT, ["".join(pairs), "".join(pairs.values())])


if __name__ == "__main__":
    main()
