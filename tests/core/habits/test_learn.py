"""`skill-router learn` and `forget`."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest

from skill_router.hosts.claude.transcript_files import MAX_ROW_BYTES, count_unlearnt
from tests.support.habits import (
    PROMPT,
    SKILL,
    Transcript,
    habits_in,
    is_offered,
    load,
    stored_files,
    stored_uses,
    times_after,
    times_typed,
    use,
)
from tests.support.home import write, write_skill
from tests.support.worktrees import add_worktree

COMMAND = [sys.executable, "-I", "-m", "skill_router"]


def learn(home):
    done = home.cli("learn", "--yes")
    assert done.returncode == 0, done.stderr
    return done.stdout


def habit(home, times=4, **options):
    return [Transcript(home, **options).prompt().load().save() for _ in range(times)]


def on_a_terminal(*arguments, answer):
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    done = subprocess.run([*COMMAND, *arguments], stdin=theirs, capture_output=True, text=True)
    os.close(ours)
    os.close(theirs)
    return done


def test_habits_are_there_on_the_first_day_and_are_told_in_words(home):
    habit(home)
    assert count_unlearnt() == 4
    said = learn(home)
    assert "This reads 4 conversations" in said
    assert f"{SKILL}: you used it 4 times, each time after '" in said
    assert SKILL in home.context(PROMPT)
    assert count_unlearnt() == 0
    assert "Nothing new" in learn(home)
    assert stored_uses() == {SKILL: 4}


def test_it_asks_first(home):
    habit(home)
    assert "--yes" in home.cli("learn").stderr
    assert on_a_terminal("learn", answer="n").returncode == 1
    assert not (home.state / "habits").exists()
    assert on_a_terminal("learn", answer="y").returncode == 0
    assert on_a_terminal("forget", answer="").returncode == 1
    assert stored_uses() == {SKILL: 4}


def test_what_it_cannot_do_is_said_plainly(home):
    assert "no past conversations" in learn(home)
    habit(home)
    assert "only Claude Code's" in home.cli("learn", "--yes", "--host", "codex").stderr
    home.config("learn: false\n")
    done = home.cli("learn", "--yes")
    assert (done.returncode, "false" in done.stderr) == (1, True)
    assert not (home.state / "habits").exists()


def test_a_conversation_that_the_hook_saw_is_not_counted_again_nor_is_its_fork(home):
    (seen,) = habit(home, 1)
    home.prompt(PROMPT, seen.session)
    load(home, seen.session)
    fork = Transcript(home, days_ago=0.5)
    fork.lines += seen.lines
    fork.prompt("polish the anvil").save()
    learn(home)
    assert (stored_uses(), times_typed(home, "harbour")) == ({SKILL: 1}, 1)
    assert times_typed(home, "anvil") == 1


def test_repeated_rows_count_once(home):
    (first,) = habit(home, 1)
    fork = Transcript(home)
    fork.lines += first.lines * 2
    fork.save()
    learn(home)
    assert (stored_uses(), times_typed(home, "harbour")) == ({SKILL: 1}, 1)


def test_every_way_to_load_a_skill_teaches(home, skill_file):
    slash = f"<command-name>/{SKILL}</command-name>\n<command-args>{PROMPT}</command-args>"
    Transcript(home).prompt(slash).row("user", "Base directory", isMeta=True).save()
    Transcript(home).prompt().call("Read", {"file_path": str(skill_file)}).save()
    Transcript(home).prompt().call("Bash", {"command": f"cat {skill_file}"}).save()
    blocks = [{"type": "image"}, {"type": "text", "text": PROMPT}]
    Transcript(home).prompt(blocks).load(f"/{SKILL}").load().save()
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": PROMPT}
    Transcript(home).prompt("hello").row("attachment", attachment=queued).load().save()
    learn(home)
    assert times_after(home, "harbour") == times_typed(home, "harbour") == 5


def test_what_is_no_load_teaches_none(home, skill_file, tmp_path):
    home.skill("status")
    stranger = write_skill(tmp_path / "elsewhere", SKILL)
    past = Transcript(home).prompt().load(fails=True).load("uninstalled")
    past.call("Read", {"file_path": str(stranger)})
    past.call("Read", {"file_path": str(skill_file), "limit": 5})
    past.call("Bash", {"command": f"cat {skill_file} > copy"})
    past.prompt("<command-name>/status</command-name>")
    past.row("user", "<local-command-stdout>Fine</local-command-stdout>").save()
    learn(home)
    assert (stored_uses(), times_typed(home, "harbour")) == ({}, 1)


def test_machines_and_subagents_teach_uses_but_no_words(home):
    past = Transcript(home).prompt().prompt("anvil done", turnOrigin="task_notification").load()
    past.row("user", "anvil", isCompactSummary=True).prompt("anvil", isSidechain=True).save()
    child = Transcript(home).prompt("polish the anvil", isSidechain=True).load()
    child.path = past.path.with_suffix("") / "subagents" / "agent-1.jsonl"
    child.save()
    learn(home)
    assert stored_uses() == {SKILL: 2}
    assert times_after(home, "harbour") == times_typed(home, "anvil") == 0


def test_a_yes_teaches_the_words_of_the_agents_proposal(home):
    past = Transcript(home).prompt("tidy up").reply("Tidied. Shall I polish the anvil?")
    past.prompt("yes").load().save()
    learn(home)
    assert times_after(home, "anvil") == 1


def test_after_compaction_a_load_is_new(home):
    past = Transcript(home).prompt().load().row("system", subtype="compact_boundary")
    past.prompt().load().save()
    learn(home)
    assert times_after(home, "harbour") == 2


def test_what_the_router_really_did_follows_the_hooks_rules(home):
    Transcript(home).prompt().router(SKILL, "primary", "inline").load().save()
    Transcript(home).prompt("anvil").router(SKILL, "suggested", "reference").load().save()
    learn(home)
    assert times_after(home, "harbour") == times_typed(home, "harbour") == 0
    assert times_after(home, "anvil") == 0.5


def test_a_habits_own_past_suggestions_teach_nothing(home):
    habit(home, days_ago=2)
    Transcript(home).prompt().router(SKILL, "suggested", "reference").load().save()
    learn(home)
    assert times_after(home, "harbour") == times_typed(home, "harbour") == 4


def test_what_the_router_would_have_done_changes_nothing(home):
    Transcript(home).prompt("use rds-postgres for the anvil").load("rds-postgres").save()
    habit(home, 7)
    learn(home)
    assert times_after(home, "anvil", "rds-postgres") == 1
    assert times_after(home, "harbour") == 7


def test_each_conversation_goes_to_its_project_even_if_the_folder_is_gone(home, tmp_path):
    (home.project / ".git").rmdir()
    living = add_worktree(home.project, tmp_path / "living")
    deleted = add_worktree(home.project, tmp_path / "deleted")
    shutil.rmtree(deleted)
    gone = tmp_path / "gone"
    for folder in (living, deleted, home.project / ".claude/worktrees/a", home.project / "src"):
        habit(home, 1, folder=folder)
    for folder in (gone, gone / ".claude/worktrees/b"):
        Transcript(home, folder).prompt("anvil").load("rds-postgres").save()
    other = tmp_path / "other"
    write_skill(other / ".claude" / "skills", "local-one")
    Transcript(home, other).prompt("barley").load("local-one").save()
    assert "in 3 projects" in learn(home)
    assert habits_in(home.project).uses[SKILL] == 4
    assert habits_in(gone).uses["rds-postgres"] == 2
    assert habits_in(other).uses["local-one"] == 1


def test_old_conversations_have_faded(home):
    habit(home, days_ago=200)
    habit(home, days_ago=2000)
    learn(home)
    assert times_after(home, "harbour") == times_typed(home, "harbour") == 1
    assert not is_offered(home)


def test_unknown_damaged_and_huge_rows_are_skipped(home):
    past = Transcript(home).prompt()
    odd = [None, 7, [], [7, {"type": 7, "text": 7, "input": 7, "tool_use_id": []}], {"content": 7}]
    for value in odd:
        for kind in ("user", "assistant", "attachment", "future"):
            fields = dict.fromkeys(("cwd", "uuid", "timestamp", "attachment", "origin"), value)
            past.line(json.dumps({"type": kind, "message": {"content": value}, **fields}))
    past.line(b"\xff\0").line('["type":"assistant"').line('{"type":"assistant","x":' + "[" * 9999)
    past.row("user", [{"type": "tool_result", "content": "x" * MAX_ROW_BYTES}]).load()
    past.prompt("anvil").prompt("y" * MAX_ROW_BYTES).load("rds-postgres").line('{"type":"us').save()
    write(past.path.with_name("binary.jsonl"), bytes(range(256)))
    os.mkfifo(past.path.with_name("pipe.jsonl"))
    learn(home)
    assert stored_uses() == {SKILL: 1, "rds-postgres": 1}
    assert (times_after(home, "harbour"), times_after(home, "anvil", "rds-postgres")) == (1, 0)


def test_ctrl_c_keeps_whole_conversations_and_the_next_run_does_the_rest(home):
    for _ in range(40):
        past = Transcript(home).prompt().load()
        for _ in range(10):
            past.prompt("polish the anvil")
        past.save()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "learn", "--yes"], **pipes) as process:
        assert process.stderr.readline() == "Reading: 0%\n"
        assert process.stderr.readline().startswith("Reading: 2")
        assert process.stderr.readline().startswith("Reading: 5")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert stored_uses()[SKILL] == 40 - count_unlearnt() > 0
    learn(home)
    assert (stored_uses(), times_typed(home, "anvil")) == ({SKILL: 40}, 400)


def test_two_runs_at_once_count_nothing_twice(home):
    habit(home, 20)
    runs = [subprocess.Popen([*COMMAND, "learn", "--yes"]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert stored_uses() == {SKILL: 20}


def test_forget_removes_everything_and_learn_works_again(home):
    habit(home)
    learn(home)
    home.prompt("polish the anvil")
    assert home.cli("forget", "--yes").returncode == 0
    assert set(stored_files(home.state / "habits").values()) == {b""}
    assert not is_offered(home)
    load(home, "s1", "rds-postgres")
    assert times_after(home, "anvil", "rds-postgres") == 0
    learn(home)
    assert is_offered(home)


def test_forget_removes_one_skill_which_can_be_learnt_anew(home):
    habit(home)
    Transcript(home).prompt("anvil").load("rds-postgres").save()
    learn(home)
    assert f"Did you mean '{SKILL}'" in home.cli("forget", "zebrra", "--yes").stderr
    assert "4 uses" in home.cli("forget", SKILL, "--yes").stdout
    assert SKILL.encode() not in b"".join(stored_files(home.state / "habits").values())
    learn(home)
    assert stored_uses() == {"rds-postgres": 1}
    assert not is_offered(home)
    for _ in range(3):
        use(home)
    assert is_offered(home)


@pytest.mark.parametrize("arguments", [[], [SKILL]])
def test_forget_with_nothing_learnt_says_so(home, arguments):
    done = home.cli("forget", *arguments)
    assert (done.returncode, done.stdout.startswith("Nothing has been learnt")) == (0, True)


def test_a_conversation_that_goes_on_after_forget_is_still_counted_once(home):
    (past,) = habit(home, 1)
    home.prompt("polish the anvil", past.session)
    home.cli("forget", "--yes")
    home.prompt(PROMPT, past.session)
    load(home, past.session)
    learn(home)
    assert stored_uses() == {SKILL: 1}
