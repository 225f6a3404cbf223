"""Cases as people keep them."""

import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.base.errors import RouterError
from skill_router.tools.eval.cases import read_cases
from tests.support.home import write

MEANT = [('merge, then "sign"; fast 🎉', ("pdf", "sign")), ("a joke", ())]
OBJECTS = [{"prompt": prompt, "expect": expect} for prompt, expect in MEANT]
CSV = 'prompt,expect\n"merge, then ""sign""; fast 🎉","pdf, sign"\na joke,\n'
CELL = '"merge, then ""sign""; fast 🎉"'


def read(name, text):
    return read_cases(str(write(Path(name), text)))


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.csv", CSV, [2, 3]),
        ("a.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig"), [2, 3]),
        ("a.csv", f'sep=;\nPrompt;Expected\n{CELL};"pdf; sign"\na joke;none\n', [3, 4]),
        (
            "a.csv",
            f'Prompt,tests\n,\nid,Expect , PROMPT,\n1,"pdf\nsign",{CELL},\n2,[],a joke,\n3,,,',
            [4, 6],
        ),
        (
            "a.csv",
            f"prompt,expect,expect\n{CELL},pdf,sign\nprompt,expect,expect\na joke,-,",
            [2, 4],
        ),
        ("a.tsv", f"prompt\texpect\n{MEANT[0][0]}\t['pdf', 'sign']\na joke\t\n", [2, 3]),
        ("a.txt", f"```csv\n{CSV}```\n", [3, 4]),
        ("a.json", json.dumps(OBJECTS), [1, 1]),
        ("a.json", json.dumps(OBJECTS, indent=1), [2, 9]),
        ("a.json", json.dumps({"about": {"cases": []}, "cases": OBJECTS}, indent=1), [6, 13]),
        ("a.json", json.dumps(OBJECTS, ensure_ascii=False)[:-1] + ",]", [1, 1]),
        ("a.json", f"// Mine.\n{json.dumps(OBJECTS)}", [2, 2]),
        ("a.yaml", json.dumps(OBJECTS), [1, 1]),
        ("a.jsonl", f"# Mine.\n{json.dumps(OBJECTS[0])},\n{json.dumps(OBJECTS[1])}", [2, 3]),
    ],
)
def test_each_way_of_saving_gives_the_same_cases(name, text, lines):
    cases, warnings = read(name, text)
    assert [(case.prompt, case.expect) for case in cases] == MEANT
    assert ([case.line for case in cases], warnings) == (lines, [])


@given(
    st.lists(st.text("ab ,;|\t\"\n'#é", min_size=1).map("x{}x".format), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_prompt_survives_a_spreadsheet(prompts, delimiter):
    saved = io.StringIO()
    rows = [("prompt", "expect"), *((prompt, "pdf") for prompt in prompts)]
    csv.writer(saved, delimiter=delimiter).writerows(rows)
    assert [case.prompt for case in read("a.csv", saved.getvalue())[0]] == prompts


def test_a_tsv_without_quoting_keeps_its_quotation_marks():
    [case], _ = read("a.tsv", 'prompt\texpect\n"sign" this\tpdf\n')
    assert case.prompt == '"sign" this'


def test_a_row_that_only_rejects_expects_nothing_in_particular():
    cases, _ = read("a.csv", "prompt,expect,reject,Also OK\na,,pdf,sign\nb,none,pdf,\n")
    assert [case.as_tuple()[1:4] for case in cases] == [
        (None, ("pdf",), ("sign",)),
        ((), ("pdf",), ()),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "merge these,pdf\n", "a.csv:1: no row names the columns"),
        ("a.csv", "prompt,expcet\na,pdf\n", "Did you mean 'expect'?"),
        ("a.csv", "prompt,skill\na,pdf\n", "no column is named expect"),
        ("a.csv", "prompt,expect,Prompt\na,pdf,b\n", "two columns are named prompt"),
        ("a.csv", "prompt,expect\nmerge, then sign,pdf\n", "a.csv:2: 3 cells stand under 2"),
        ("a.csv", 'prompt,expect\na,\n"open,pdf\nb,pdf\n', "a.csv:3: not a valid row"),
        ("a.csv", "prompt,expect\n,pdf\n", "a.csv:2: the prompt is empty"),
        ("a.csv", "prompt,expect\n#NAME?,pdf\n", "took it for a formula"),
        ("a.yaml", "- prompt:\xa0a\n  expect: []", "no-break space"),
        ("a.yaml", "- {prompt: fix #12, expect: []}", "must be in quotes"),
        ("a.xlsx", "PK", "Save the sheet of cases as CSV"),
        (
            "a.json",
            '[\n{"prompt": "a", "expect": []}\n{"prompt": "b"}]',
            "a.json:3: not valid JSON",
        ),
        ("a.json", '[\n{"prompt": "a", "expect": []},\n7]', "a.json:3: not a case"),
        ("a.json", "[" * 100_000, "a.json:1: "),
        ("a.yaml", "- prompt: #12 is broken\n  expect: []", "cuts the prompt at '#'"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_names_its_cause(name, text, message):
    with pytest.raises(RouterError) as caught:
        read(name, text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "- prompt: fix issue #12 now\n  expect: []", "'#12 now'"),
        ("a.yaml", "- expect: []\n  prompt: fix\n    issue #12", "'#12'"),
        ("a.yaml", "- prompt: a\n  expect: []\n  prompt: b", "'prompt' comes twice"),
        ("a.yaml", "- prompt: 'fix #12' # mine\n  expect: []", None),
        ("a.yaml", "- prompt: port to C#\n  # mine\n  expect: [] # mine", None),
        ("a.yaml", "- {prompt: fix it, expect: []} # mine", None),
        ("a.txt", "# prompt, expect\n- prompt: | # mine\n    fix #12\n  expect: []", None),
        ("a.csv", "prompt,expect\nExported on Monday\n", "no cell for expect"),
        ("a.csv", "prompt,expect,rejct\na,pdf,sign\n", "Did you mean 'reject'?"),
    ],
)
def test_what_may_be_misread_is_a_warning(name, text, message):
    cases, warnings = read(name, text)
    assert len(cases) == 1
    assert [message in warning.message for warning in warnings] == ([True] if message else [])
