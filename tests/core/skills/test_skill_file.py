import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.skills.skill_file import parse_skill
from tests.support.data import rows


@pytest.mark.parametrize(
    "text",
    [
        "---\ndescription: Use when: it rains\n---\nBody",
        "---\ndescription: 'Use when: it rains'\n---   \n\nBody\n",
        "---\ndescription: >-\n  Use when:\n  it rains\n---\nBody",
        "---\ndescription: |\n  Use when: it rains\nbroken: [\n---\nBody",
        "\n\n---\nname: x\n\tstray\ndescription: Use when: it\n  rains\n---\nBody",
        '---\ndescription: "Use when: it rains\n---\nBody',
    ],
)
def test_front_matter_is_read_leniently(text):
    file = parse_skill(text)
    assert (file.description, file.body) == ("Use when: it rains", "Body")


@pytest.mark.parametrize(
    "text", ["# Umbrellas\n\nMore", "---\n---\nUmbrellas", "---\nname: x\n---\n\n## Umbrellas\n"]
)
def test_without_a_description_the_first_line_stands_in(text):
    assert parse_skill(text).description == "Umbrellas"


def test_a_rule_in_the_body_does_not_end_it():
    assert parse_skill("---\nname: x\n---\none\n---\ntwo").body == "one\n---\ntwo"


@pytest.mark.parametrize(
    "front",
    [
        "depends_on: [a, b]",
        "requires: a, b",
        "depends: a b",
        "dependencies:\n- a\n- b",
        "dependencies:\n\t- a\n\t- b",
        "metadata:\n  depends_on: a,b",
        "requires:\n  skills: [a, b]\n  bins: [git]",
    ],
)
def test_dependencies_in_every_spelling(front):
    assert [name for name, _ in parse_skill(f"---\n{front}\n---\n").dependencies] == ["a", "b"]


@pytest.mark.parametrize(
    "rest",
    ["", "description: a: b\n", "a: " + "[" * 500 + "\n", "a: " + "x" * 70_000 + "\n"],
    ids=len,
)
def test_a_hidden_skill_stays_hidden_whatever_else_is_broken(rest):
    assert parse_skill(f"---\n{rest}disable-model-invocation: true\n---\nBody").hidden


@pytest.mark.parametrize(
    ("front", "body", "needed"),
    [
        ("context: fork", "", True),
        ("allowed-tools: Bash", "", False),
        ("disallowed-tools: [Bash, Write]", "", True),
        ("model: opus", "", False),
        ("effort: high", "", True),
        ("", "${CLAUDE_SESSION_ID}", True),
        ("hooks:\n  Stop: []", "", True),
        ("", "Fix $ARGUMENTS", False),
        ("", "Status: !`git status`", True),
        ("", "!`date`", True),
        ("", "```!\ndate\n```", True),
        ("", "Call `println!` or `vec!` with awk '{print $1}'", False),
        ("allowed-tools:", "", False),
    ],
)
def test_what_needs_the_hosts_loader(front, body, needed):
    assert bool(parse_skill(f"---\n{front}\n---\n{body}").needs_loader) is needed


@given(st.text(st.sampled_from([*"-:[]{}&*!|>#'\"\n\t a", "\x00", "é"]), max_size=60))
def test_any_front_matter_leaves_the_body(front):
    assert parse_skill(f"---\n{front}\n---\nThe end").body.endswith("The end")


@pytest.mark.shared_data
def test_every_real_skill_has_a_description():
    pool = rows("pool.jsonl.xz")
    assert len(pool) == 5000
    assert [row["name"] for row in pool if not parse_skill(row["text"]).description] == []


@pytest.mark.parametrize(
    ("written", "description"),
    [
        ("Write for the #releases channel", "Write for the #releases channel"),
        ("Count the # of rows", "Count the # of rows"),
        ("#releases posts", "#releases posts"),
        ("Write for\n  the #releases channel\n# model: x", "Write for the #releases channel"),
        ("Write for the #releases\n  channel", "Write for the #releases channel"),
        ("Write for #releases  # to do: shorten", "Write for #releases"),
        ("Write C# code  # to do: shorten", "Write C# code"),
        ("'Write notes' # to do", "Write notes"),
        ("> # folded\n  Write notes", "Write notes"),
        ("# below\n  Write notes", "Write notes"),
    ],
)
def test_a_description_goes_on_past_a_hash_sign(written, description):
    assert parse_skill(f"---\ndescription: {written}\nname: x\n---\nB").description == description


@pytest.mark.parametrize("above", ["<!-- a -->\n", "\n<!--\n---\n-->\n<!-- b -->\n\n"])
def test_front_matter_counts_under_a_comment(above):
    file = parse_skill(f"{above}---\ndescription: Ship\ndisable-model-invocation: true\n---\nBody")
    assert (file.description, file.hidden, file.body) == ("Ship", True, "Body")


@pytest.mark.parametrize("word", ["false", "False", "no", "off"])
def test_every_word_for_false_keeps_a_skill_from_the_users_menu(word):
    assert not parse_skill(f"---\nuser-invocable: {word}\n---\n").user_invocable
