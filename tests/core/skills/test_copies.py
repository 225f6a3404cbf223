import json

import pytest

from skill_router import route
from skill_router.core.skills.library import open_library
from tests.support.context import deliveries
from tests.support.home import write, write_skill

FORMS = "Fill in PDF forms, tick their checkboxes and flatten the fields."
PROMPT = "fill in this pdf form and flatten the fields"


def install_plugins(home, skills, version="1", **settings):
    """`skills` maps each plugin, in the order of the settings, to its skills' descriptions."""
    installed = {}
    for plugin, described in skills.items():
        root = home.cfg / "plugins" / "cache" / "market" / plugin / version
        for name, description in described.items():
            if not (root / "skills" / name).exists():
                write_skill(root / "skills", name, description)
        installed[f"{plugin}@market"] = [{"scope": "user", "installPath": str(root)}]
    record = {"version": 2, "plugins": installed}
    write(home.cfg / "plugins" / "installed_plugins.json", json.dumps(record))
    enabled = dict.fromkeys(installed, True)
    write(home.cfg / "settings.json", json.dumps({"enabledPlugins": enabled, **settings}))


@pytest.fixture
def twice(home):
    home.install_starter()
    install_plugins(home, {"zeta": {"pdf-forms": FORMS}, "alpha": {"pdf-forms": FORMS}})
    return home


def test_a_matching_request_loads_the_copy_that_the_host_meets_first(twice):
    assert deliveries(twice.context(PROMPT)) == {"zeta:pdf-forms": "inline"}


@pytest.mark.parametrize("name", ["pdf-forms", "zeta:pdf-forms", "alpha:pdf-forms"])
def test_naming_any_copy_loads_the_one(twice, name):
    assert route(f"use the {name} skill").skills == ("zeta:pdf-forms",)


def test_refusing_any_copy_refuses_all(twice):
    assert "pdf-forms" not in twice.context(f"{PROMPT}, but don't use alpha:pdf-forms")


def test_a_copy_that_the_host_has_loaded_is_not_inlined_again(twice):
    tool = {"tool_name": "Skill", "tool_input": {"skill": "alpha:pdf-forms"}}
    twice.hook(twice.payload("PostToolUse", **tool))
    assert "The body of" not in twice.context(PROMPT)


def test_every_copy_is_still_listed(twice):
    assert {"zeta:pdf-forms", "alpha:pdf-forms"} <= set(open_library().catalog.names())


def test_a_denied_copy_gives_way_to_the_next(twice):
    assert route(PROMPT).skills == ("zeta:pdf-forms",)
    both = {"zeta": {"pdf-forms": FORMS}, "alpha": {"pdf-forms": FORMS}}
    install_plugins(twice, both, permissions={"deny": ["Skill(zeta:*)"]})
    assert route(PROMPT).skills == route("use pdf-forms").skills == ("alpha:pdf-forms",)


def test_the_users_copy_wins_whatever_its_line_ends(twice):
    path = twice.skill("pdf-forms", FORMS)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert route(PROMPT).skills == route("use alpha:pdf-forms").skills == ("pdf-forms",)


def test_an_edit_parts_the_copies(twice):
    open_library()
    root = twice.cfg / "plugins" / "cache" / "market" / "alpha" / "1"
    write_skill(root / "skills", "pdf-forms", FORMS, "Another body.")
    assert route("use alpha:pdf-forms").skills == ("alpha:pdf-forms",)
    assert route(PROMPT).skills == ("zeta:pdf-forms",)  # they are still versions of one skill


def test_a_manifest_entry_for_any_copy_serves_the_one(twice):
    entry = "version: 1\nskills:\n  alpha:pdf-forms:\n"
    twice.manifest(f"{entry}    description: Tax paperwork.\n    aliases: [formfiller]\n")
    assert route("use formfiller").skills == ("zeta:pdf-forms",)
    assert route("tax paperwork").candidates[0].name == "zeta:pdf-forms"
    twice.manifest(f"{entry}    auto: false\n")
    assert not any("pdf-forms" in it.name for it in route(PROMPT).candidates)


@pytest.mark.parametrize(
    "backup",
    [
        "a-b.bak-20260301",
        ".a-b-old",
        "a-b.old",
        "a-b-backup",
        "a-b copy 2",
        "a-b~",
        "a-b (1)",
        "_old-a-b",
        "backup_a-b",
    ],
)
def test_a_backup_counts_only_while_it_is_alone(home, backup):
    home.skill("a-b", "Keep bees and harvest honey.", "Old text.")
    (home.skills / "a-b").rename(home.skills / backup)
    assert "Old text." in home.context("keep bees and harvest honey", "s1")
    home.skill("a-b", "Keep bees and harvest honey.", "New text.")
    context = home.context("keep bees and harvest honey", "s2")
    assert "New text." in context
    assert backup not in context


@pytest.mark.parametrize(
    "name", ["postgres-backup", "postgres-16", "postgres-16.2", "backup-postgres"]
)
def test_a_skill_with_a_name_of_its_own_is_no_backup(home, name):
    home.skill("postgres", "Tune Postgres.")
    home.skill(name, "Dump and restore.", "Its own text.")
    assert "Its own text." in home.context(f"use the {name} skill")
