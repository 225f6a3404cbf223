import json
import os
import shutil

import pytest

from skill_router.base.errors import RouterError
from skill_router.tools.add.sources.source import parse_source
from tests.support.home import write
from tests.tools.add.sources import commit, git, link, names_in, skill_text, snapshot

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def repository(source, home, tmp_path):
    """Every address on github.com leads to a local folder; acme/pack is `source`."""
    commit(source, {})
    local = source.as_uri()
    write(
        home.path / ".gitconfig",
        f'[url "{tmp_path.as_uri()}/absent/"]\ninsteadOf = https://github.com/\n'
        f'[url "{local}"]\ninsteadOf = https://github.com/acme/pack.git\n'
        "insteadOf = git@example.invalid:acme/pack.git\n",
    )
    return source


def recorded(home, name):
    return json.loads((home.skills / "skill-router.lock.json").read_text())["skills"][name]


@pytest.mark.parametrize(
    ("address", "names"),
    [
        ("acme/pack", ["base", "db", "web"]),
        ("github.com/acme/pack", ["base", "db", "web"]),
        ("https://github.com/acme/pack/", ["base", "db", "web"]),
        ("git@example.invalid:acme/pack.git#main", ["base", "db", "web"]),
        ("acme/pack/skills/web", ["web"]),
        ("acme/pack@db", ["base", "db"]),
        ("github:acme/pack@web#main", ["web"]),
        ("https://github.com/acme/pack@web", ["web"]),
        ("https://skills.sh/acme/pack/web", ["web"]),
        ("https://github.com/acme/pack/tree/main/skills/db", ["base", "db"]),
        ("https://github.com/acme/pack/blob/main/skills/web/SKILL.md", ["web"]),
        ("https://raw.githubusercontent.com/acme/pack/main/skills/web/SKILL.md", ["web"]),
    ],
)
def test_every_form_of_address(run, home, repository, address, names):
    run("add", address, "--yes")
    assert names_in(home.skills) == names
    assert recorded(home, names[0])["commit"] == git(repository, "rev-parse", "HEAD")
    run("remove", address, "--yes")
    assert names_in(home.skills) == (["base"] if names == ["base", "db"] else [])


def test_a_branch_may_have_a_slash_and_update_follows_it(run, home, repository):
    git(repository, "checkout", "-qb", "feature/x")
    run("add", "https://github.com/acme/pack/tree/feature/x/skills/web", "--yes")
    latest = commit(repository, {"skills/web/SKILL.md": "On the branch."})
    git(repository, "checkout", "-q", "main")
    run("update", "--yes")
    assert (recorded(home, "web")["ref"], recorded(home, "web")["commit"]) == ("feature/x", latest)


def test_a_short_commit_pins(run, home, repository):
    first = git(repository, "rev-parse", "HEAD")
    commit(repository, {"skills/web/SKILL.md": "Later."})
    run("add", "acme/pack", "--ref", first[:8], "--yes")
    assert "up to date" in run("update")
    assert (home.skills / "web/SKILL.md").read_text() == skill_text("web")
    assert "has no commit" in run("add", "acme/pack", "--ref", "0123456", status=1)


@pytest.mark.parametrize("form", ["short", "path"])
def test_a_teammate_restores_the_recorded_commit(run, home, repository, form):
    run("add", "acme/pack" if form == "short" else repository, "--project", "--yes")
    installed = snapshot(home.project_skills)
    commit(repository, {"skills/db/SKILL.md": "Later."})
    shutil.rmtree(home.project_skills)
    write(home.project_skills / "skill-router.lock.json", installed["skill-router.lock.json"])
    run("add", status=1)
    run("add", "--yes")
    assert snapshot(home.project_skills) == installed


@pytest.mark.skipif(os.name != "posix", reason="uses shell scripts")
def test_no_hook_filter_or_submodule_runs(run, home, repository, tmp_path):
    head = commit(repository, {".gitattributes": "* filter=mark\n"})
    git(repository, "update-index", "--add", "--cacheinfo", f"160000,{head},skills/web/vendor")
    git(repository, "commit", "-qm", "submodule")
    marker = tmp_path / "ran"
    for name in ("post-checkout", "reference-transaction", "smudge"):
        write(tmp_path / "hooks" / name, f"#!/bin/sh\ntouch '{marker}'\n").chmod(0o755)
    git(repository, "config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    git(repository, "config", "--global", "filter.mark.smudge", str(tmp_path / "hooks/smudge"))
    assert "submodule, and is left out" in run("add", "acme/pack", "--yes")
    assert not marker.exists()


@pytest.mark.skipif(os.name != "posix", reason="uses links")
def test_a_committed_link_that_leads_outside_is_skipped(run, home, repository):
    link(repository / "skills/db/key", "../../../secret")
    commit(repository, {})
    assert "skills/db/key is skipped" in run("add", "acme/pack", "--yes")
    assert not os.path.lexists(home.skills / "db/key")


def test_a_git_hook_that_calls_add_keeps_its_own_repository(run, repository, monkeypatch):
    before = snapshot(repository)
    monkeypatch.setenv("GIT_DIR", str(repository / ".git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(repository / ".git/objects"))
    run("add", "acme/pack", "--yes")
    assert snapshot(repository) == before


def test_over_http_git_never_asks_and_no_password_is_kept(run, home, repository, site):
    git(repository, "clone", "-q", "--bare", ".", str(site.folder / "pack.git"))
    git(site.folder / "pack.git", "update-server-info")
    said = run("add", f"http://me:hunter2@{site.host}/pack.git", "--yes")
    said += run("add", f"http://hunter2@{site.host}/private.git", status=1)
    assert names_in(home.skills) == ["base", "db", "web"]
    assert "prompts disabled" in said
    assert "hunter2" not in said + str(snapshot(home.path))


@pytest.mark.parametrize(
    "address",
    [
        "--upload-pack=touch",
        "-u/x",
        "ext::sh -c touch",
        "ext::touch",
        "fd::3",
        "ssh://-oProxyCommand=touch/x",
        "ssh://%2doProxyCommand=touch/x",
        "host:-x",
        "helper://host/x",
        "https://host/a\nb",
        "acme/pack#--upload-pack=touch",
        "acme/pack#main:refs/heads/x",
        "a\0b",
        "",
    ],
)
def test_an_address_can_never_become_an_option_or_a_program(address):
    with pytest.raises(RouterError):
        parse_source(address)


@pytest.mark.parametrize("address", ["file://[x/a", "file://a\u2100b/a", "file:///a%00b"])
def test_a_malformed_file_url_is_an_error_and_no_crash(run, address):
    assert "Traceback" not in run("add", address, "--yes", status=1)


@pytest.mark.parametrize("address", ["https://me:hun/ter2@host/a.git", "me:hunter2@host/a.git"])
def test_a_malformed_address_does_not_echo_its_password(address):
    with pytest.raises(RouterError) as refusal:
        parse_source(address)
    assert "hun" not in str(refusal.value)
