import re

import pytest

from skill_router.core.skills.manifest import read_manifest
from skill_router.core.skills.skill_file import read_skill
from tests.support.home import REPO
from tests.tools.add.sources import names_in

STARTER = REPO / "skills"
TASKS = {
    "build a static website": "static-website",
    "build a rest api": "rest-api",
    "build a customer portal": "customer-portal",
}


@pytest.mark.parametrize("name", names_in(STARTER))
def test_each_skill_conforms_to_the_specification(name):
    skill = read_skill(str(STARTER / name / "SKILL.md"))
    assert (skill.name, skill.faults, skill.needs_loader) == (name, (), "")
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)
    assert set(skill.fields) == {"name", "description", "license"}
    assert "Use when" in skill.description[:1024]


def test_the_manifest_has_no_faults():
    manifest = read_manifest(str(STARTER / "manifest.yaml"))
    assert (manifest.problems, manifest.fallback_task) == ((), None)


@pytest.mark.parametrize("prompt", TASKS)
def test_once_added_each_task_arrives_inline_on_the_next_prompt(run, home, prompt):
    assert "  ! " not in run("add", "starter", "--yes")
    context = home.context(prompt)
    assert f'route="task" matched="{TASKS[prompt]}"' in context
    assert "Order: terraform-base -> " in context
    assert set(re.findall(r'delivery="(\w+)"', context)) == {"inline"}


@pytest.mark.parametrize("prompt", ["website", "build a parser for static analysis"])
def test_ordinary_talk_fires_no_task(home, prompt):
    assert home.route(prompt, "--starter")["route_type"] != "task"
