"""What the hook learns, as a user meets it."""

import json

import pytest

from skill_router.core.evidence.habits.store import read_memory, write_memory
from tests.support.habits import (
    DAY_S,
    PROMPT,
    SKILL,
    habits_in,
    is_offered,
    load,
    stored_files,
    stored_uses,
    times_after,
    times_typed,
    use,
)
from tests.support.worktrees import add_worktree

UNRELATED = ["rename x to total", "what time is it in Lisbon?", "why is the sky blue", "yes"]


def in_project(folder):
    return {"env": {"CLAUDE_PROJECT_DIR": str(folder)}}


def test_a_load_teaches_from_the_next_prompt_on(home):
    assert use(home) == ""
    assert times_after(home, "harbour") == times_typed(home, "harbour") == 1
    assert SKILL in [it["name"] for it in home.route(PROMPT)["candidates"]]


def test_three_identical_prompts_make_a_habit_and_others_stay_silent(home):
    for _ in range(3):
        use(home)
    assert f'<skill name="{SKILL}" role="suggested"' in home.context(PROMPT, "new")
    assert [prompt for prompt in UNRELATED if home.context(prompt, prompt)] == []


@pytest.mark.parametrize(
    "prompts",
    [
        ["ship it", "ok ship it now", "please ship this", "ship it to prod", "let's ship it"],
        [
            "write the weekly digest for the board",
            "time for the weekly digest",
            "can you prepare this week's board digest",
            "draft the weekly board digest please",
            "put together the weekly digest",
        ],
        [
            "reconcile the March invoices",
            "please reconcile invoices from the new supplier",
            "can you reconcile these invoices against the bank export",
            "the April invoices need to be reconciled",
            "reconcile last quarter's invoices for the Berlin office",
        ],
    ],
)
def test_four_paraphrases_make_a_habit(home, prompts):
    for prompt in prompts[:4]:
        use(home, prompt)
    assert is_offered(home, prompts[4])
    assert [prompt for prompt in UNRELATED if is_offered(home, prompt)] == []


def test_one_shared_word_does_not_fire_a_habit(home):
    for _ in range(4):
        use(home)
    assert not is_offered(home, "draw a map of the harbour with its cranes and warehouses")


def test_the_users_own_invocations_teach(home):
    for session in "abc":
        home.prompt(f"/{SKILL} {PROMPT}", session)
        home.hook(home.payload("UserPromptExpansion", session, command_name=SKILL))
    assert stored_uses() == {SKILL: 3}
    assert is_offered(home)


def test_words_that_led_to_nothing_count_against(home):
    for _ in range(3):
        use(home)
    for number in range(12):
        home.prompt(PROMPT, f"idle-{number}")
    assert not is_offered(home)


def test_a_prompt_that_is_repeated_after_its_load_does_not_count_against(home):
    for session in "abcd":
        home.prompt(PROMPT, session)
        load(home, session)
        home.prompt(PROMPT, session)
        home.prompt(PROMPT, session)
    assert is_offered(home)


def test_what_the_router_inlined_is_no_evidence(home):
    assert 'delivery="inline"' in home.context("use rds-postgres for the harbour")
    assert times_typed(home, "harbour") == 0
    load(home, "s1", "rds-postgres")
    assert (stored_uses(), times_typed(home, "harbour")) == ({}, 0)


def test_a_habits_suggestions_do_not_feed_on_themselves(home):
    while SKILL not in use(home):
        assert stored_uses()[SKILL] <= 4
    learnt = stored_uses(), times_typed(home, "harbour")
    for _ in range(3):
        assert SKILL in use(home)
    assert (stored_uses(), times_typed(home, "harbour")) == learnt


def test_worktrees_are_one_project_and_other_projects_count_for_less(home, tmp_path):
    (home.project / ".git").rmdir()
    worktree = add_worktree(home.project, tmp_path / "branch")
    other = tmp_path / "other"
    (other / ".git").mkdir(parents=True)
    for _ in range(4):
        use(home, **in_project(worktree))
    uses = stored_uses()[SKILL]
    assert habits_in(home.project).uses == {SKILL: uses}
    assert 0 < habits_in(other).uses[SKILL] < uses
    assert is_offered(home)
    assert is_offered(home, cwd=other)


def test_each_project_prefers_its_own_habit(home, tmp_path):
    home.skill("yak", "Blorp grommet routine.")
    other = tmp_path / "other"
    (other / ".git").mkdir(parents=True)
    for _ in range(4):
        use(home)
    for _ in range(4):
        use(home, skill="yak", **in_project(other))
    assert home.route(PROMPT)["suggested"][:1] == [SKILL]
    assert home.route(PROMPT, cwd=other)["suggested"][:1] == ["yak"]


def test_old_habits_fade(home):
    for _ in range(4):
        use(home)
    memory = read_memory()
    memory.counts._header[2] -= 400 * DAY_S
    write_memory(memory, [])
    assert not is_offered(home)
    home.prompt("rename x to total")  # which halves the stored counts
    assert not is_offered(home)
    for _ in range(4):
        use(home)
    assert is_offered(home)


def test_the_store_is_private_and_holds_no_text(home):
    use(home, "ship the xylophone to Zanzibar")
    folder = home.state / "habits"
    assert folder.stat().st_mode & 0o777 == 0o700
    for path, data in stored_files(folder).items():
        assert path.stat().st_mode & 0o777 == 0o600
        for word in (b"xylophon", b"zanzibar", b"ship", bytes(home.project).lower()):
            assert word not in data.lower()


def test_with_learn_off_nothing_is_learnt_or_used(home):
    off = {"SKILL_ROUTER_LEARN": "false"}
    use(home, env=off)
    assert not (home.state / "habits").exists()
    for _ in range(4):
        use(home)
    before = stored_files(home.state / "habits")
    home.config("learn: false\n")
    assert use(home) == ""
    assert stored_files(home.state / "habits") == before


def test_a_loads_row_in_the_log_has_conversation_project_and_trace(home):
    home.prompt(PROMPT)
    load(home, "s1")
    home.prompt("/rds-postgres")
    (log,) = home.state.glob("*.jsonl")
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    routes = [row["id"] for row in rows if row["event"] == "route"]
    loads = [row for row in rows if row["event"] == "skill_loaded"]
    assert [(row["session"], row["project"], row["id"]) for row in loads] == [
        ("s1", str(home.project), trace) for trace in routes
    ]
