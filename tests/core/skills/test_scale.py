"""What keeps a prompt's and a build's cost from growing with the library."""

import os
import shutil
import time
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router import route
from skill_router.core.evidence.words.build import GROUP_SHIFT, sort_group
from skill_router.core.rules.triggers import PromptStems, cover, has_phrase
from skill_router.core.skills.compiled import CompiledManifest
from skill_router.core.skills.entries import Task
from skill_router.core.skills.index import segment_writer, update
from skill_router.core.skills.index.segment import Segment
from skill_router.core.skills.index.workers import Workers
from skill_router.core.skills.library import open_library
from skill_router.core.skills.manifests import compile_manifest
from skill_router.core.skills.model import Manifest, WaitLimits
from skill_router.core.text.reading import read_prompt
from skill_router.core.text.words import split_words
from tests.core.skills.test_copies import install_plugins
from tests.core.skills.test_index import BEES, BEES_PROMPT, files_read


def as_the_hook_opens_it():
    return open_library(limits=WaitLimits(0, time.monotonic() + 60)).catalog


def test_all_plugins_share_one_index_and_a_change_reads_only_itself(home):
    skills = {f"plugin{n}": {f"tool-{n}-{m}": "" for m in range(4)} for n in range(10)}
    install_plugins(home, skills)
    assert files_read() == 40
    assert len(open_library().catalog.shards()) == 1
    del skills["plugin3"]
    install_plugins(home, {**skills, "bees": {"apiary": BEES}})
    assert files_read() == 1
    assert route(BEES_PROMPT).candidates[0].name == "bees:apiary"
    assert len(open_library().catalog.names()) == 37


def test_a_plugin_that_moves_is_found_in_its_new_place(home):
    install_plugins(home, {"bees": {"apiary": BEES}})
    open_library()
    folder = home.cfg / "plugins" / "cache" / "market" / "bees"
    (folder / "1").rename(folder / "2")
    install_plugins(home, {"bees": {"apiary": BEES}}, version="2")
    assert as_the_hook_opens_it().skill("bees:apiary").plugin_root == str(folder / "2")


def test_a_warm_prompt_visits_no_list_of_all_skills(home, monkeypatch):
    home.install_starter()
    open_library().catalog.shards()
    monkeypatch.delattr(Segment, "roster")
    catalog = as_the_hook_opens_it()
    assert catalog.shards()
    assert catalog.spelt("auth-cognito") == ["auth-cognito"]


def test_in_a_large_library_an_arrival_costs_no_stat_of_the_others(home, monkeypatch):
    for number in range(10):
        home.skill(f"filler-{number}")
    open_library()
    home.skill("apiary", BEES)
    shutil.rmtree(home.skills / "filler-3")
    seen, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda it, **kw: seen.append(str(it)) or stat(it, **kw))
    catalog = as_the_hook_opens_it()
    assert not any("filler-" in path for path in seen)
    assert (catalog.is_behind, catalog.is_checked, len(catalog.names())) == (False, False, 10)
    assert files_read() == 0
    assert route(BEES_PROMPT).candidates[0].name == "apiary"


def test_workers_write_the_same_postings_as_one_process(home, monkeypatch):
    for number in range(25):
        home.skill(f"hive-{number}", f"{BEES} {'Honey. ' * number}")

    def postings():
        shutil.rmtree(home.cache, ignore_errors=True)
        (shard,) = open_library().catalog.shards()
        return shard.postings._entries.tobytes(), shard.postings._directory.tobytes()

    alone = postings()
    monkeypatch.setattr(segment_writer, "_SKILLS_IN_A_BATCH", 4)
    monkeypatch.setattr(update, "_MOST_BUILT_IN_MEMORY", 4)
    monkeypatch.setattr(update, "processes_for", lambda skills: 2)
    assert postings() == alone


def test_the_jobs_of_a_worker_that_dies_are_still_done():
    workers = Workers(2)
    workers._processes[0].kill()
    assert list(workers.starmap(str, [(number,) for number in range(9)])) == list("012345678")
    workers.close()


def test_a_library_larger_than_a_segment_is_indexed_whole(home, monkeypatch):
    monkeypatch.setattr(update, "SEGMENT_CAPACITY", 4)
    for number in range(10):
        home.skill(f"filler-{number}")
    catalog = open_library().catalog
    assert [shard.postings.documents for shard in catalog.shards()] == [4, 4, 2]
    assert not catalog.is_behind


@pytest.mark.parametrize("group", [0, 1, 126, 127, 128, 129, 254, 255])
@given(st.lists(st.integers(0, (1 << GROUP_SHIFT) - 1)))
def test_a_group_sorts_as_integers_do(group, endings):
    entries = [group << GROUP_SHIFT | ending for ending in endings]
    in_order = array("Q", sorted(entries)).tobytes()
    assert sort_group(group, array("Q", entries).tobytes(), 1)[0] == in_order


WORDS = ["set", "up", "setup", "web", "site", "website", "sites", "why", "is", "this", "failing"]
PHRASES = st.lists(st.sampled_from([*WORDS, "api", "build"]), min_size=1, max_size=5).map(" ".join)


@given(st.lists(PHRASES, min_size=5, max_size=20), st.lists(PHRASES, min_size=5, max_size=5))
def test_the_index_of_triggers_misses_none_that_match(triggers, prompts):
    tasks = {f"t{n}": Task(f"t{n}", "", 1, triggers=(it,)) for n, it in enumerate(triggers)}
    compiled = CompiledManifest(compile_manifest(Manifest({}, tasks, {})))
    assert dict(compiled.manifest.tasks) == tasks
    for prompt in prompts:
        stems = PromptStems(list(read_prompt(prompt).tokens))
        found = compiled.manifest_for(split_words(prompt)).tasks
        for name, task in tasks.items():
            if cover(stems, task.triggers[0]) or has_phrase(stems, task.triggers[0]):
                assert name in found


def test_the_index_of_triggers_passes_over_those_that_share_only_common_words():
    tasks = {
        f"Task {n}": Task(f"Task {n}", "", 1, triggers=(f"set up thing{n} part{n}",))
        for n in range(200)
    }
    compiled = CompiledManifest(compile_manifest(Manifest({}, tasks, {})))
    assert list(compiled.manifest_for(["set", "up", "setup", "thing7"]).tasks) == ["Task 7"]
    assert (compiled.task_spelt("task-9"), compiled.task_spelt("task")) == ("Task 9", "")
