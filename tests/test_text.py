"""Text arrives as written, however it was saved, and a bad byte or line costs only itself."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.base import textfile
from skill_router.core.settings import read_settings
from skill_router.tools.editors.yamledit import Uneditable, YamlEditor
from tests.support.home import write

BODY = "Plan → build → ship. Größe, 日本語."
PRIVATE = ["learn: false", "trace_prompts: false", "disable: true"]


def guessed(data):
    return textfile.decode_guessing(data, "file")[0]


def said(home, prompt, session):
    return (home.prompt(prompt, session) or {}).get("systemMessage", "")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("description: Café, naïve\nbody\n", encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")
        ),
        ("description: 为结账服务添加结构化日志和指标，并且优化缓慢的数据库索引\n", "gb18030"),
        ("description: データベースの設計を手伝います。使い方は次のとおりです\n", "cp932"),
        ("description: Помогает настроить базу данных и проверить её работу\n", "cp1251"),
        ("description: כותב דוחות שבועיים ומסכם את הפגישות של הצוות\n", "cp1255"),
        ("description: Añade una migración según el diseño\n", "cp1252"),
        ("description: Rédige le résumé de la réunion\n", "cp1252"),
        ("description: Don’t guess – check the logs\n", "cp1252"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(text, encoding, line_end):
    assert guessed(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("Помогает настроить базу данных и проверить её работу", "cp1251"),
        ("Βοηθά στη σχεδίαση της βάσης δεδομένων", "cp1253"),
        ("כותב דוחות שבועיים ומסכם את הפגישות של הצוות", "cp1255"),
        ("为结账服务添加结构化日志和指标，并且优化缓慢的数据库索引", "gb18030"),
        ("데이터베이스 설계를 도와주고 느린 쿼리를 개선합니다", "cp949"),
        ("Rédige le résumé de la réunion", "cp1252"),
    ],
)
def test_one_foreign_line_above_a_long_english_text_is_read(line, encoding):
    text = f"description: {line}\n" + "Read the schema first, then write the migration.\n" * 200
    assert guessed(text.encode(encoding)) == text


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=12))
def test_short_utf8_is_never_garbled(text):
    assert guessed(f"a{text}".encode()) == f"a{text}"


@pytest.mark.parametrize(
    "text", ["a +AGEAYgBj- b", '<meta charset="iso-8859-1"> é', "a" * 300_000 + "é"], ids=len
)
def test_utf8_that_resembles_something_else_is_not_garbled(text):
    assert guessed(text.encode()) == text


def write_reports(home, encoding, tail=b"", front=""):
    text = f"---\ndescription: Weekly reports\n{front}---\n{BODY}\n"
    return write(home.skills / "reports" / "SKILL.md", text.encode(encoding) + tail)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_skill_is_what_its_byte_order_mark_says(home, encoding):
    write_reports(home, encoding)
    home.manifest("skills:\n  reports: {aliases: [digest]}\n".encode(encoding))

    assert "UTF-8" not in said(home, "use the digest skill", "cold")
    assert BODY in home.context("use the digest skill", "warm")


def test_a_bad_byte_costs_one_character_and_is_told_once(home):
    path = write_reports(home, "utf-8", b"Don\x92t")

    assert f"{path}: is not valid UTF-8" in said(home, "why is the sky blue", "first")
    assert said(home, "why is the sky blue", "second") == ""
    assert f"{BODY}\nDon\ufffdt" in home.context("use the reports skill")
    report = json.loads(home.cli("validate", "--json").stdout)
    assert (report["errors"], report["warnings"]) == (0, 1)

    write_reports(home, "utf-8")
    report = json.loads(home.cli("validate", "--json").stdout)
    assert (report["errors"], report["warnings"]) == (0, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_bad_byte_does_not_reveal_a_hidden_skill(home, encoding):
    write_reports(home, encoding, b"Don\x92t", "disable-model-invocation: true\n")
    assert "ship" not in home.context("use the reports skill")


def test_a_guess_is_named_once_and_an_edit_keeps_every_byte(home):
    write_reports(home, "utf-8")
    original = "skills:\n  reports:\n    triggers: [подготовь недельный отчёт]\n".encode("cp1251")
    manifest = home.manifest(original)

    first = said(home, "подготовь недельный отчёт", "first")
    assert f"{manifest}: is not UTF-8, and was read as cp1251" in first
    assert "UTF-8" not in said(home, "подготовь недельный отчёт", "second")

    assert home.cli("teach", "reports", "rédige le résumé 日本").returncode == 0
    assert manifest.read_bytes().startswith(original)
    assert BODY in home.context("подготовь недельный отчёт", "third")


def test_settings_and_cases_in_a_code_page_open(home):
    write_reports(home, "utf-8")
    home.config("# Réglages à moi\nlearn: false\n".encode("cp1252"))
    cases = "prompt,expect\nuse reports for the résumé,reports\n".encode("cp1252")

    done = home.cli("eval", write(home.path / "cases.csv", cases))
    assert done.returncode == 0 and not read_settings()[0].learn
    for name in ("config.yaml", "cases.csv"):
        assert done.stderr.count(f"{name}: is not UTF-8, and was read as cp1252") == 1


def test_an_edit_that_would_change_other_bytes_is_refused():
    second_spelling = b"\x87\x90"  # of "≒", which cp932 writes as 81 e0
    with pytest.raises(Uneditable, match="UTF-8"):
        YamlEditor("# これは私のスキルの一覧です。".encode("cp932") + second_spelling + b"\n")


@pytest.mark.parametrize(
    "bad",
    [
        *("quiet:true", "quiet true", "quiet=true", "  quiet:true", "\tquiet true", "[settings]"),
        *("- quiet: true", 'model: "open', "model: [open", "model: a: b", "model: *gone"),
        *("model: \x07", "```yaml", "api_key:made-up-key"),
    ],
)
@pytest.mark.parametrize("place", range(4))
def test_a_bad_line_of_settings_costs_only_itself(home, bad, place):
    lines = [*PRIVATE[:place], bad, *PRIVATE[place:], "find_allowed_domains:", "  - a.org", "  - b"]
    home.config("\n".join(lines))

    settings, problems = read_settings()
    assert (settings.learn, settings.trace_prompts, settings.disable) == (False, False, True)
    assert settings.find_allowed_domains == "a.org,b"
    assert [problem.line for problem in problems] == [place + 1]
    assert "made-up" not in problems[0].message


@pytest.mark.parametrize(
    "text",
    [
        "quiet: true\n  learn: false\nfind_allowed_domains: a,b",
        "quiet: true\n---\nlearn:\xa0false\nfind_allowed_domains: [a,\n  b\n]",
        "quiet: true\nlearn:\n  false\nfind_allowed_domains: a,\n  b",
        '{"quiet": true, "learn": false, "find_allowed_domains": ["a", "b"]}',
    ],
)
def test_settings_hold_however_they_are_laid_out(home, text):
    home.config(text)
    settings, problems = read_settings()
    assert (settings.quiet, settings.learn, problems) == (True, False, [])
    assert settings.find_allowed_domains.replace(" ", "") == "a,b"


@pytest.mark.parametrize("unit", ["\n", "[x]\n", "<a-b></a-b>\n"])
def test_a_request_is_heard_beside_a_million_lines(home, unit):
    write_reports(home, "utf-8")
    assert BODY in home.context(f"use the reports skill\n{unit * 1_000_000}")
