import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import languages
from benchmarks.data import Data
from skill_router.core.evidence.words.build import Document, build_postings
from skill_router.core.evidence.words.postings import Postings, Shard
from skill_router.core.evidence.words.query import query_for
from skill_router.core.evidence.words.ranker import rank
from skill_router.core.text.languages import tables
from skill_router.core.text.languages.detection import language_of
from skill_router.core.text.words import content_stems, split_words
from tests.support.data import data_dir
from tests.support.home import REPO

SMALL = languages.small_trials()
SPANISH = "Genera las facturas de los clientes con Verifactu y hace el testing de la contabilidad."
GERMAN = "Prüft die Reisekostenabrechnung und legt sie mit dem Vertrag für die Steuer ab."


def matched(prompt, description):
    postings = build_postings([Document("skill", description, (), "")])
    hits = rank(prompt, [Shard(Postings(memoryview(postings)), frozenset())]).hits
    return set(hits[0].words()) if hits else set()


def assert_targets(trial):
    tally = languages.tally(trial)
    assert len(tally.noisy) <= tally.everyday / 20, tally.noisy
    assert len(tally.missed) <= tally.requests / 5, tally.missed


@pytest.mark.shared_data
@pytest.mark.parametrize("language", languages.PUBLIC)
def test_a_public_library_answers_requests_and_ignores_everyday_prompts(language):
    trial = languages.public_trial(Data(data_dir()), language)
    assert (len(trial.requests), len(trial.everyday)) == (30, 20)
    assert_targets(trial)


@pytest.mark.parametrize("language", SMALL)
def test_a_small_library_answers_requests_and_ignores_everyday_prompts(language):
    assert_targets(SMALL[language])


@pytest.mark.shared_data
@pytest.mark.parametrize("language", languages.PUBLIC)
def test_a_few_skills_in_a_language_do_not_attract_its_every_prompt(language):
    data = Data(data_dir())
    tally = languages.tally(languages.mixed(languages.public_trial(data, language), data))
    assert len(tally.noisy) <= 1, tally.noisy
    assert len(tally.missed) <= 1, tally.missed


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("подготовь презентацию к совещанию", "Подготовка презентации для совещания"),
        ("удали новый отчёт", "удаление нового отчета"),
        ("підготуй презентацію", "підготуй презентації"),
        ("請求書を送付してください", "請求書の送付"),
        ("サーバー", "サーバ"),
        ("보고서를 요약해줘", "보고서 요약"),
        ("請幫我審查這個合約", "审查 合约"),
        ("الفاتورة", "فاتورة"),
        ("बैठकों के लिए", "बैठक"),
        ("παρουσιάσεις", "παρουσίαση"),
        ("החשבוניות", "חשבוניות"),
    ],
)
def test_forms_in_other_scripts_have_the_same_stems(one, other):
    assert content_stems(one) == content_stems(other) != []


@pytest.mark.parametrize(
    "text", ["это для того чтобы", "それはどうですか", "이것 좀", "这是我的", "สำหรับ", "هذا من"]
)
def test_grammar_in_other_scripts_has_no_stems(text):
    assert content_stems(text) == []


def test_only_an_english_contraction_stays_one_word():
    assert split_words("l'erreur d’import API'yi we've") == [
        *("l", "erreur", "d", "import", "api", "yi", "weve")
    ]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("pon una coma en la línea", "es"),
        ("mude o nome desse arquivo", "pt"),
        ("warum ist der Docker Build so langsam", "de"),
        ("corrige le bug dans le parser", "fr"),
        ("przywróć wczorajszą kopię", "pl"),
        ("merge Łukasz's branch into the release", ""),
        ("die roll simulator, monte carlo", ""),
        ("scrna de analysis pipeline per sample", ""),
        ("fix flaky kubectl rollout", ""),
    ],
)
def test_the_language_of_latin_text(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("prompt", "description", "words"),
    [
        ("pon una coma en la línea de los totales", SPANISH, set()),
        ("facturar", SPANISH, {"facturar"}),  # too short to show its language
        ("fais le facturar", SPANISH, {"facturar"}),  # taken for French
        ("what are the facturas that verifactu has", SPANISH, {"facturas", "verifactu"}),
        ("run the tests", SPANISH, {"tests"}),
        ("wo ist die Abrechnung", GERMAN, {"abrechnung"}),
        ("wo ist der Mietvertrag", GERMAN, {"mietvertrag"}),
        ("pon la coma", "Register a name under example.com", set()),
    ],
)
def test_a_prompt_meets_a_skill_whatever_language_it_is_taken_for(prompt, description, words):
    assert matched(prompt, description) == words


@pytest.mark.parametrize("prompt", ["el archivo", "Dateien", "файлы", "ファイル", "檔案", "ไฟล์"])
def test_an_everyday_word_weighs_as_its_english_twin(prompt):
    (twin,) = query_for("file").terms
    terms = query_for(prompt).terms
    assert {(term.rarity, term.topicality) for term in terms} == {(twin.rarity, twin.topicality)}
    assert sum(term.portion for term in terms) == pytest.approx(1)


@given(st.text(st.characters(max_codepoint=0x3100) | st.sampled_from("ーァ的를줘 'ـ़ً่"), max_size=30))
def test_any_text_can_be_indexed_and_asked(text):
    assert all(word.strip() for word in matched(f"de la {text}", f"{text} de la"))


def test_both_ends_of_a_long_request_are_read():
    assert matched(f"发票，{'今天天气，' * 300}合同", "发票，合同") == {"发票", "合同"}


def test_every_line_of_the_vocabulary_can_be_found():
    with open(tables.VOCABULARY_PATH, encoding="utf-8") as table:
        keys = [line.split()[0] for line in table][1:]
    assert [key for key in keys if not tables.languages_with(key)] == []


def test_an_english_prompt_loads_nothing_of_other_languages():
    code = (
        "import sys; from skill_router.core.evidence.words.query import query_for;"
        "query_for('deploy the zorblax service'); query_for('fix login bug'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=REPO, text=True).split()
    ours = {
        name.rpartition(".")[2]
        for name in loaded
        if name.startswith("skill_router.core.text.languages.")
    }
    assert ours == {"tables"}
    assert "skill_router.core.evidence.words.foreign" not in loaded
