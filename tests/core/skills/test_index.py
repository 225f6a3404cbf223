import os
import shutil

import pytest
from filelock import FileLock

from skill_router import route
from skill_router.base import places
from skill_router.core.evidence.words.ranker import rank
from skill_router.core.skills.index import segment
from skill_router.core.skills.library import open_library
from skill_router.core.skills.model import SMALL_LIBRARY, WaitLimits
from tests.support.context import contents, deliveries
from tests.support.home import write, write_skill

BEES = "Inspect a beehive, find the queen bee and treat varroa mites."
BEES_PROMPT = "inspect my beehive for varroa mites and find the queen bee"


def files_read(project=None):
    counts = []
    open_library(project, limits=WaitLimits(progress=lambda *counted: counts.append(counted)))
    return len(counts)


@pytest.fixture
def large(home):
    for number in range(SMALL_LIBRARY + 500):
        home.skill(f"filler-{number}", f"Handles topic{number} and subject{number}.")
    return home


def test_in_a_small_library_every_change_routes_on_the_next_prompt(home):
    home.install_starter()
    assert home.context(BEES_PROMPT) == ""
    path = home.skill("apiary", "Nothing yet.")
    assert home.context(BEES_PROMPT) == ""
    home.skill("apiary", BEES)
    assert "apiary" in deliveries(home.context(BEES_PROMPT))
    shutil.rmtree(path.parent)
    assert home.context("use the apiary skill", "s2") == ""
    assert home.background_processes() == []


def test_an_edit_that_keeps_size_and_time_is_seen(home):
    path = home.skill("a-skill", body="first")
    before = path.stat()
    assert contents(home.context("use a-skill")) == {"a-skill": "first"}
    home.skill("a-skill", body="other")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert contents(home.context("use a-skill")) == {"a-skill": "other"}


def test_an_edit_reads_one_file_and_another_project_only_its_own(home, tmp_path):
    home.install_starter()
    assert files_read() > 8
    home.skill("terraform-base", "Edited.")
    assert files_read() == 1
    other = tmp_path / "other"
    (other / ".git").mkdir(parents=True)
    write_skill(other / ".claude" / "skills", "local-one")
    assert (files_read(str(other)), files_read()) == (1, 0)


def test_an_index_built_in_steps_ranks_like_a_fresh_one(home):
    for number in range(30):
        home.skill(f"hive-{number}", f"{BEES} {'Honey. ' * number}")
        if number % 4 == 3:
            shutil.rmtree(home.skills / f"hive-{number - 2}")
        open_library()
    in_steps = route(BEES_PROMPT)
    assert len(list(home.cache.glob("*.segment"))) <= 9
    shutil.rmtree(home.cache)
    assert in_steps.candidates
    assert route(BEES_PROMPT) == in_steps


@pytest.mark.parametrize("damage", ["empty", "noise", "cut", "flip", "delete"])
@pytest.mark.parametrize("pattern", ["*", "*.segment"])
def test_a_damaged_cache_rebuilds_itself(home, damage, pattern):
    home.install_starter()
    expected = home.context("build a customer portal")
    for path in home.cache.glob(pattern):
        data = path.read_bytes()
        half = len(data) // 2
        flipped = (
            data[:half] + bytes(byte ^ 255 for byte in data[half : half + 9]) + data[half + 9 :]
        )
        forms = {"empty": b"", "noise": b"x" * 999, "cut": data[:half], "flip": flipped}
        path.unlink() if damage == "delete" else path.write_bytes(forms[damage])
    assert home.context("build a customer portal", "s2") == expected != ""


def test_a_held_lock_stops_no_prompt(home):
    home.skill("first-one")
    home.context("use first-one")
    home.skill("second-one")
    (path,) = home.cache.glob("index-*.lock")
    with FileLock(path):
        assert deliveries(home.context("use second-one")) == {"second-one": "inline"}


def test_the_user_shadows_the_project_in_ranking_too(home):
    home.skill("apiary", "Formats invoices.")
    write_skill(home.project_skills, "apiary", BEES)
    assert route(BEES_PROMPT).candidates == ()
    assert open_library().catalog.shadowed() == [
        ("apiary", str(home.project_skills / "apiary" / "SKILL.md"))
    ]


def test_a_symlinked_folder_loads_and_a_dangling_one_is_passed_over(home):
    target = write_skill(home.path / "dotfiles", "real").parent
    home.skills.mkdir()
    (home.skills / "by-link").symlink_to(target)
    (home.skills / "dangling").symlink_to(home.path / "gone")
    (home.skills / "loop").symlink_to(home.skills / "loop")
    assert open_library().catalog.names() == ["by-link"]


def test_a_large_library_answers_by_name_while_one_process_builds(large):
    large.skill("apiary", BEES)
    large.skill("kept-back", front="disable-model-invocation: true\n")
    assert deliveries(large.context("use filler-7 and kept-back")) == {"filler-7": "inline"}
    large.context("use filler-8")
    assert len(large.background_processes()) <= 1
    large.wait_for_background_work()
    assert "apiary" in deliveries(large.context(BEES_PROMPT))
    assert files_read() == 0


def test_a_large_library_notices_arrivals_and_departures_at_once(large):
    open_library()
    large.hook(large.payload("SessionStart", source="startup"))
    (large.skills / "apiary").mkdir()
    assert large.context(BEES_PROMPT) == ""
    large.skill("apiary", BEES)
    assert "apiary" in deliveries(large.context(BEES_PROMPT))
    (large.skills / "filler-3" / "SKILL.md").unlink()
    assert "filler-3" not in deliveries(large.context("use filler-3 for topic3"))


def test_in_a_large_library_the_body_and_hiding_are_always_current(large):
    open_library()
    large.hook(large.payload("SessionStart", source="startup"))
    large.skill("filler-1", body="fresh")
    large.skill("filler-2", front="disable-model-invocation: true\n")
    assert contents(large.context("use filler-1 and filler-2")) == {"filler-1": "fresh"}


@pytest.mark.parametrize("announced", [True, False])
def test_a_large_library_ranks_an_edit_by_the_next_conversation(large, announced):
    open_library()
    large.skill("filler-1", BEES)
    if announced:
        large.hook(large.payload("SessionStart", source="startup"))
    else:
        large.context("something else entirely")
        large.wait_for_background_work()
    assert "filler-1" in deliveries(large.context(BEES_PROMPT))


def test_an_oversized_skill_costs_only_itself(home):
    write(home.skills / "too-big" / "SKILL.md", "x" * (2 << 20))
    home.skill("just-right")
    assert deliveries(home.context("use too-big and just-right")) == {"just-right": "inline"}


def test_a_large_segment_ranks_the_same_from_its_file_even_once_that_is_removed(home, monkeypatch):
    home.install_starter()
    prompt = "store user records in a postgres database"
    expected = rank(prompt, open_library(str(home.project)).catalog.shards())
    monkeypatch.setattr(segment, "_LARGEST_READ_WHOLE", 0)
    monkeypatch.setattr(segment, "_LARGEST_RANKED_IN_PLACE", 0)
    shards = open_library(str(home.project)).catalog.shards()
    shutil.rmtree(places.cache_dir(), ignore_errors=True)

    scores = [(hit.place, hit.score) for hit in rank(prompt, shards).hits]
    assert scores and scores == [(hit.place, hit.score) for hit in expected.hits]
