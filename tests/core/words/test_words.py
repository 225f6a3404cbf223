import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.evidence.words.lexicon import PATH, usage_of
from skill_router.core.text.words import content_stems, split_bytes, split_words, words_of_bytes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Auth-Cognito, rds_postgres!", "auth cognito rds postgres"),
        ("C++20, c# and F#; issue #12", "c++ 20 c# and f# issue 12"),
        ("Python 3.10. Then node.js", "python 3.10 then node js"),
        ("Don't touch the user’s café", "dont touch the user cafe"),
        ("cafe\u0301 STRAßE Łódź", "cafe strasse lodz"),
        ("ＰＤＦ™ soft\u00adware", "pdf software"),
        ("用React写组件。データベース", "用 react 写组件 データベース"),
        ("한국어를 배포", "한국어를 배포"),
        ("... ' + \ud800 🙂", ""),
    ],
)
def test_words_are_folded_and_none_is_dropped(text, words):
    assert split_words(text) == words.split()


def test_stems_ignore_case_plurals_and_filler():
    assert content_stems("Please BUILD the static websites!") == content_stems(
        "build static website"
    )
    assert content_stems("no 3.10") == ["no", "3.10"]
    assert content_stems("写组件") == ["写组", "组件"]


@given(st.text())
def test_a_word_is_never_empty_and_never_holds_a_space(text):
    assert all(word.split() == [word] for word in split_words(text) + content_stems(text))


@given(st.text("aZé3.+#'’ -—\n™用яı\u00ad\ud800"))
def test_the_indexers_quick_way_gives_the_same_words(text):
    quick = [word for piece in split_bytes(text) for word in words_of_bytes(piece)]
    assert quick == split_words(text)


def test_every_line_of_the_lexicon_can_be_found():
    with open(PATH, encoding="utf-8") as table:
        stems = [line.split()[0] for line in table][1:]
    assert len(stems) > 10_000
    assert [stem for stem in stems if not usage_of(stem).known] == []
    assert not any(usage_of(stem).known for stem in ("!", "postg", "zzzzzz", "\U0010ffff"))
