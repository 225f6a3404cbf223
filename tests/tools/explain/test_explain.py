import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.skills.library import open_library
from skill_router.core.state import log
from skill_router.core.state.history import as_record
from skill_router.core.trace import Route, Trace
from skill_router.tools.stats.summary import summarise


def explained(home, *args):
    done = home.cli("explain", "--json", *args)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_record_is_shown_even_when_the_skills_are_gone(home):
    home.skill("base")
    path = home.skill("auth-cognito", front="depends_on: base\n")
    home.prompt("use auth-cognito for the login")
    shutil.rmtree(home.skills)
    text = home.cli("explain", "--last").stdout
    for expected in ("use auth-cognito for the login", "base -> auth-cognito", f"{path}:4"):
        assert expected in text
    assert {"names", "delivery", "total"} <= explained(home)["milliseconds"].keys()


def test_an_older_id_comes_from_the_log_without_its_prompt(home):
    home.skill("auth-cognito")
    home.prompt("use auth-cognito")
    first = explained(home)["id"]
    for _ in range(log.KEPT_TRACES):
        home.prompt("thanks")
    assert first not in home.cli("explain", "--list").stdout
    older = explained(home, "--id", first[:-2])
    assert (older["id"], older["prompt"], older["route"]["matched"]) == (first, "", "auth-cognito")
    assert "not kept" in home.cli("explain", "--id", first).stdout
    assert "11 ids start with" in home.cli("explain", "--id", first[:2]).stderr


@pytest.mark.parametrize("args", [(), ("--id", "../../x"), ("--list",)])
def test_nothing_to_explain(home, args):
    done = home.cli("explain", *args)
    assert done.returncode == 1
    assert "skill-router " in done.stderr


def test_a_damaged_trace_falls_back_on_the_log(home):
    home.prompt("rename this variable")
    home.prompt("<task-notification>done")
    (path,) = (home.state / "traces").iterdir()
    path.write_text('{"version": 1, "id": 3}')
    assert explained(home)["id"] == path.stem


def test_control_characters_stay_off_the_terminal(home):
    home.prompt("look \x1b[2J\x9b at \u202e this")
    for args in ((), ("--list",), ("--json",)):
        text = home.cli("explain", *args).stdout
        assert "look" in text
        assert not set(text) & set("\x1b\x9b\u202e")


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("total"), inner),
    max_leaves=3,
)


@given(st.sampled_from(Trace._fields), VALUES)
def test_a_row_is_read_as_it_was_written_or_not_at_all(field, value):
    row = {**Trace("1", 1.0, "claude", "", Route(), {}).as_dict(), field: value}
    trace = as_record(Trace, row)
    assert trace is None or {**trace.as_dict(), "route": row["route"]} == row
    traces = [trace] if trace else []
    sources = summarise([], traces, open_library(), with_prompts=True)["sources"]
    assert list(sources) == ([trace.source] if trace else [])
