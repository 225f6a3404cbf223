"""The store under damage, other versions, concurrency and kills."""

import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.evidence.habits.counts import HALF_LIFE_PROMPTS, HALF_LIFE_S, Counts
from skill_router.core.evidence.habits.memory import Habits, Lesson, Memory
from skill_router.core.evidence.habits.store import (
    lock_habits,
    read_memory,
    seen_conversations,
    store_lessons,
    stored_memory,
)
from skill_router.core.evidence.habits.upkeep import GatheredUses, PastLessons
from skill_router.core.evidence.habits.uses import MAX_USES, Use, Uses
from skill_router.hook.chores import prune_conversations
from tests.support.habits import SKILL, is_offered, stored_files, stored_uses, use

FILES = ("counts", "uses", "conversations")
RANKED = "set up a postgres database with backups"


def store_use(skill=SKILL, session="s"):
    assert store_lessons("/p", (Lesson(time.time(), (1, 2), 1, skill),), session, 5)


def signed(uses):
    return uses[:24] + crc32(uses[32:]).to_bytes(8, sys.byteorder) + uses[32:]


def noise(size):
    return random.Random(size).randbytes(size)


def rewritten(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


DAMAGE = {
    "missing": os.unlink,
    "empty": rewritten(lambda data: b""),
    "cut": rewritten(lambda data: data[:-3]),
    "noise": rewritten(lambda data: noise(len(data))),
    "noise after the header": rewritten(lambda data: data[:64] + noise(len(data[64:]))),
    "ones after the heading": rewritten(lambda data: data[:32].ljust(len(data), b"\xff")),
    "noise with a checksum": rewritten(lambda data: signed(data[:40] + noise(len(data[40:])))),
    "huge": lambda path: os.truncate(path, 1 << 30),
    "folder": lambda path: (path.unlink(), path.mkdir()),
    "pipe": lambda path: (path.unlink(), os.mkfifo(path)),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_costs_only_the_habits(home, kind):
    expected = home.context(RANKED, "before")
    assert "rds-postgres" in expected
    for name in FILES:
        store_use()
        DAMAGE[kind](home.state / "habits" / name)
        assert home.context(RANKED, name) == expected
        use(home)
        assert stored_uses()[SKILL] >= 1 or kind == "folder"
        assert home.cli("forget", "--yes").returncode == 0


@given(st.integers(32, 140), st.binary(min_size=1, max_size=8))
def test_uses_with_a_right_checksum_and_wrong_numbers_never_raise(at, garbage):
    whole = Uses.of(7, [Use("a", 1, 0, 1.0, (1, 2, 3)), Use("b", 2, 0, 0.5, (2, 4))]).data
    if uses := Uses.parse(signed(whole[:at] + garbage + whole[at + len(garbage) :])):
        memory = Memory(Counts.empty(7, 0), uses)
        habits = Habits(memory, "/p", 0)
        assert all(habits.times_after(cue, "a") >= 0 for cue in range(5))
        memory.learn([("/p", Lesson(0, (9,), 1, "c"))], 0)
        assert Habits(memory, "/p", 0).uses_after(9)["c"] == 1


def test_conversations_can_be_learnt_again_once_their_lessons_are_lost(home):
    store_use(session="first")
    (home.state / "habits" / "uses").write_bytes(b"?")
    assert seen_conversations() == set()
    store_use(session="second")
    assert len(seen_conversations()) == 1


def test_a_later_versions_store_is_left_alone(home):
    store_use()
    for name in FILES:
        rewritten(lambda data: data.replace(b" 1\n", b" 2\n", 1))(home.state / "habits" / name)
    before = stored_files(home.state / "habits")
    use(home)
    for command in (["learn"], ["forget", SKILL]):
        done = home.cli(*command, "--yes")
        assert done.returncode == 1
        assert "a later version" in done.stderr
    assert stored_files(home.state / "habits") == before


def test_the_store_is_bounded(home):
    generator, now = random.Random(1), time.time()
    for number in range(3):
        cues = [tuple(generator.getrandbits(32) for _ in range(200)) for _ in range(600)]
        assert store_lessons("/p", tuple(Lesson(now, it, 1, f"s{number}") for it in cues), "s", 5)
    assert stored_uses() == {"s1": MAX_USES - 600, "s2": 600}
    assert sum(map(len, stored_files(home.state / "habits").values())) < 1_400_000


def test_counts_halve_with_time_and_with_many_prompts():
    memory = Memory.empty(0)
    memory.learn([("/p", Lesson(0, (1,), 1, "a"))] * 8, 0)
    later = Habits(memory, "/p", 2 * HALF_LIFE_S)
    assert (later.typed(1), later.uses_after(1)) == (2, {"a": 2})
    memory.learn([("/p", Lesson(0, (2,), 1))] * HALF_LIFE_PROMPTS, 0)
    assert Habits(memory, "/p", 0).uses_after(1) == {"a": 4}


def test_a_use_after_a_long_pause_counts_in_full():
    memory, now = Memory.empty(0), 3 * HALF_LIFE_S
    memory.learn([("/p", Lesson(now, (), 0, "a"))], now)
    assert Habits(memory, "/p", now).uses == {"a": 1}


@pytest.mark.parametrize("years", [[2], [-2], [2, 2, 2], [2, -2], [-2, 2], [2, 0, 2], [30]])
@pytest.mark.parametrize("skill", ["", "other"])
def test_a_wrong_clock_erases_no_habit(home, monkeypatch, years, skill):
    now = time.time()
    assert store_lessons("/p", (Lesson(now, (1,), 1, "a"),) * 4, "s", 5)
    for off in [*years, 0]:
        moment = now + off * 365 * 24 * 3600
        monkeypatch.setattr(time, "time", lambda moment=moment: moment)
        if not off:
            assert Habits(read_memory(), "/p", now).uses_after(1) == {"a": 4}
        assert store_lessons("/p", (Lesson(moment, (2,), 1, skill),), "s", 5, read_memory())
    habits = Habits(read_memory(), "/p", now)
    assert (habits.typed(1), habits.uses_after(1)) == (4, {"a": 4})


def test_a_wrong_clock_prunes_no_conversation(home, monkeypatch):
    use(home)
    before = stored_files(home.state / "conversations")
    later = time.time() + 8 * HALF_LIFE_S
    monkeypatch.setattr(time, "time", lambda: later)
    prune_conversations(at_once=True)
    assert stored_files(home.state / "conversations") == before != {}


def test_gathered_uses_answer_as_packed_ones_do():
    uses = [Use(f"s{at % 7}", at % 3, 0, 1.0, (at % 5, 9 + at)) for at in range(MAX_USES + 50)]
    counts = Counts.empty(0, 0)
    packed = Habits(Memory(counts, Uses.of(0, uses)), "/p", 0)
    gathered = Habits(Memory(counts, GatheredUses().plus(uses)), "/p", 0)
    assert gathered.uses == pytest.approx(packed.uses)
    for cue in range(100):
        assert gathered.uses_after(cue) == pytest.approx(packed.uses_after(cue))


def test_concurrent_hooks_lose_nothing(home):
    home.cli("index")
    prompts = [f"{word} {word}s" for word in ("anvil", "barley", "cobalt", "dahlia")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda prompt: use(home, prompt), prompts))
    assert stored_uses() == {SKILL: 4}
    assert len(seen_conversations()) == 4


@given(st.lists(st.tuples(st.lists(st.integers(0, 40), max_size=9), st.sampled_from([1, 1, -1]))))
def test_counting_in_place_gives_the_table_that_counting_in_memory_does(prompts):
    store_use()
    expected = Memory(Counts(bytearray(read_memory().counts.data)), read_memory().uses)
    for cues, typed in prompts:
        lesson = Lesson(time.time(), tuple(cues), typed)
        assert store_lessons("/p", (lesson,), "s", 5)
        expected.learn([("/p", lesson)], time.time())
    assert bytes(read_memory().counts.data) == expected.counts.data


def test_a_held_lock_costs_a_lesson_but_not_the_answer(home):
    with lock_habits(0):
        assert "rds-postgres" in home.context(RANKED)
        use(home)
    assert not is_offered(home)


WRITER = """
import itertools, time
from skill_router.core.evidence.habits.memory import Lesson
from skill_router.core.evidence.habits.store import store_lessons
for number in itertools.count():
    store_lessons("/p", (Lesson(time.time(), (1,), 1, ("a", "")[number % 2]),), "s", 5)
    print(flush=True)
"""


def test_killed_writers_leave_a_whole_store_and_no_litter(home):
    store_use("first")
    for number in range(8):
        with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE) as writer:
            writer.stdout.read(2)
            time.sleep(number / 2000)
            writer.kill()
        assert stored_memory()
    (home.state / "habits" / "uses.0123.tmp").write_bytes(b"half")
    store_use("last")
    assert {"first", "a", "last"} == set(stored_uses())
    assert sorted(os.listdir(home.state / "habits")) == sorted([*FILES, "lock"])


LIVE_WRITER = """
import sys, time
from skill_router.core.evidence.habits.memory import Lesson
from skill_router.core.evidence.habits.store import store_lessons
sys.exit(not store_lessons("/p", (Lesson(time.time(), (1,), 1, "live"),), "live", 0))
"""


def test_the_past_keeps_what_hooks_add_while_it_is_being_merged(home, monkeypatch):
    absorb, added = Counts.absorb, []

    def absorb_while_a_hook_writes(*arguments):
        absorb(*arguments)
        if subprocess.run([sys.executable, "-c", LIVE_WRITER]).returncode == 0:
            added.append("live")

    monkeypatch.setattr(Counts, "absorb", absorb_while_a_hook_writes)
    past = PastLessons(time.time())
    past.add("old", "/p", [Lesson(time.time(), (1,), 1, "old")] * MAX_USES)
    assert past.store(lambda: True)
    assert stored_uses() == {"live": len(added), "old": MAX_USES - len(added)}
    assert added
    assert Habits(read_memory(), "/p", time.time()).typed(1) == MAX_USES + len(added)
