"""Sites that publish an index of skills, in versions 0.1 and 0.2."""

import hashlib
import json
import shutil
import tarfile

import pytest

from skill_router.tools.add.sources.source import parse_source
from skill_router.tools.find.site_index import SCHEMA
from tests.support.home import write
from tests.tools.add.sources import commit, git, names_in, skill_text, snapshot, tar_of, zip_of

NEW, OLD = ".well-known/agent-skills", ".well-known/skills"
PACKED = {"SKILL.md": skill_text("deploy"), "scripts/go.sh": "go"}


def entry(site, name, kind, url, data, **changes):
    write(site.folder / (url[1:] if url.startswith("/") else f"{NEW}/{url}"), data)
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    fields = {"name": name, "type": kind, "description": f"On {name}", "url": url, "digest": digest}
    return {key: value for key, value in (fields | changes).items() if value is not None}


def review(site, text=None, **changes):
    data = (text or skill_text("review")).encode()
    return entry(site, "review", "skill-md", "review/SKILL.md", data, **changes)


def publish(site, *entries, schema=SCHEMA):
    write(site.folder / NEW / "index.json", json.dumps({"$schema": schema, "skills": entries}))
    return f"http://{site.host}"


def publish_old(site):
    write(site.folder / OLD / "old/SKILL.md", skill_text("old"))
    write(site.folder / OLD / "old/a b.md", "Notes.")
    index = {"skills": [{"name": "old", "files": ["SKILL.md", "a b.md"]}]}
    write(site.folder / OLD / "index.json", json.dumps(index))


@pytest.mark.parametrize(
    "form", ["http://{}", "{}", "http://{}/docs/", f"http://{{}}/{NEW}/index.json"]
)
def test_a_sites_address_installs_what_its_newer_index_lists(run, home, site, form):
    publish_old(site)
    tarred = entry(site, "deploy", "archive", "/files/7", tar_of(PACKED))
    zipped = entry(site, "zipped", "archive", "z.zip", zip_of({"z/SKILL.md": "Zipped."}))
    publish(site, review(site), tarred, zipped)
    run("add", form.format(site.host), "--yes")
    assert names_in(home.skills) == ["deploy", "review", "zipped"]
    assert snapshot(home.skills / "deploy").keys() == PACKED.keys()
    run("remove", form.format(site.host), "--yes")
    assert snapshot(home.skills) == {}


def test_only_what_is_wanted_is_downloaded_and_updates_follow_the_index(run, home, site):
    address = publish(site, review(site), entry(site, "deploy", "archive", "d", tar_of(PACKED)))
    assert "On deploy" in run("add", address, "--list")
    run("add", address, "--skill", "review", "--yes")
    assert f"/{NEW}/d" not in dict(site.requests)
    publish(site, review(site, "Newer."), entry(site, "later", "skill-md", "l.txt", b"Later."))
    assert f"New in {address}: later" in run("update", "--yes")
    shutil.rmtree(home.skills / "review")
    run("add", "--yes")
    assert (home.skills / "review/SKILL.md").read_text() == "Newer."


@pytest.mark.parametrize("digest", [f"sha256:{'0' * 64}", "md5:00", None])
@pytest.mark.parametrize("path", ["", f"/{NEW}/review/SKILL.md"])
def test_a_wrong_or_missing_digest_installs_nothing(run, home, site, digest, path):
    publish_old(site)
    address = publish(site, review(site, digest=digest))
    assert "digest" in run("add", address + path, "--yes", status=1)
    assert snapshot(home.cfg) == {}


def test_an_update_with_a_wrong_digest_keeps_the_old_skill(run, home, site):
    run("add", publish(site, review(site)), "--yes")
    write(site.folder / NEW / "review/SKILL.md", "Swapped.")
    assert "does not match the digest" in run("update", "--yes", status=1)
    assert (home.skills / "review/SKILL.md").read_text() == skill_text("review")


def test_entries_that_cannot_be_used_are_skipped_and_named(run, home, site):
    odd = [entry(site, "box", "oci", "b", b"x"), entry(site, "../up", "skill-md", "u", b"x"), 7]
    said = run("add", publish(site, review(site), *odd), "--yes")
    assert "box is skipped: its type, 'oci'" in said and "../up is skipped" in said
    assert names_in(home.skills) == ["review"]


def test_an_unknown_schema_is_not_processed(run, site):
    address = publish(site, review(site), schema=SCHEMA.replace("0.2.0", "9.0.0"))
    assert "Upgrade skill-router" in run("add", address, "--yes", status=1)
    assert "Upgrade skill-router" in run("find", "review", "--sites", address, "--delay", 0)


def test_an_indexed_archive_may_hold_no_link_to_the_outside(run, site):
    data = tar_of(PACKED | {"key": (tarfile.SYMTYPE, "../secret")})
    address = publish(site, entry(site, "deploy", "archive", "d.tgz", data))
    assert "leads outside" in run("add", address, "--yes", status=1)


def test_the_older_index_serves_when_there_is_no_newer(run, home, site):
    publish_old(site)
    write(site.folder / NEW / "index.json", "<html>Any address gives the front page.")
    assert "could not be verified" in run("add", site.host, "--yes")
    assert snapshot(home.skills / "old").keys() == {"SKILL.md", "a b.md"}


def test_a_site_without_an_index_says_so_unless_it_is_a_repository(run, home, site, source):
    assert "has no index of skills" in run("add", site.host, status=1)
    commit(source, {})
    git(source, "clone", "-q", "--bare", ".", str(site.folder))
    git(site.folder, "update-server-info")
    run("add", f"http://{site.host}/", "--yes")
    assert names_in(home.skills) == ["base", "db", "web"]


@pytest.mark.parametrize("is_right", [True, False])
def test_find_prefers_the_newer_index_and_its_result_is_verified(run, home, site, is_right):
    publish_old(site)
    address = publish(site, entry(site, "deploy", "archive", "/files/7", tar_of(PACKED)))
    if not is_right:
        write(site.folder / "files/7", tar_of({"SKILL.md": "Swapped."}))
    search = ("find", "deploy", "--sites", address, "--delay", 0)
    run(*search, "--install", "--yes", status=0 if is_right else 1)
    assert names_in(home.skills) == (["deploy"] if is_right else [])


@pytest.mark.parametrize(
    ("typed", "kind", "address", "skill"),
    [
        ("docs.example.org", "site", "https://docs.example.org", ""),
        ("example.org@pdf", "site", "https://example.org", "pdf"),
        ("gitlab.com/a/b", "git", "https://gitlab.com/a/b", ""),
        ("a/b@pdf forms", "git", "https://github.com/a/b.git", "pdf forms"),
        ("a/b/packages/@scope/c", "git", "https://github.com/a/b.git", ""),
        ("git@example.org:a/b.git", "git", "git@example.org:a/b.git", ""),
    ],
)
def test_how_an_address_is_read(typed, kind, address, skill):
    source = parse_source(typed)
    assert (source.kind, source.address, source.skill) == (kind, address, skill)


def test_two_files_of_one_site_are_two_sources(run, home, site):
    other = entry(site, "other", "skill-md", "other/SKILL.md", skill_text("other").encode())
    address = publish(site, review(site), other)
    for name in ("review", "other"):
        run("add", f"{address}/{NEW}/{name}/SKILL.md", "--yes")
    run("remove", f"{address}/{NEW}/other/SKILL.md", "--yes")
    assert names_in(home.skills) == ["review"]
    assert (home.skills / "review/SKILL.md").read_text() == skill_text("review")


def test_half_a_character_in_an_index_costs_only_its_entry(run, home, site):
    publish_old(site)
    entries = [{"name": "\ud83d"}, {"name": "old", "description": "Cut at \ud83d"}]
    write(site.folder / OLD / "index.json", json.dumps({"skills": entries}))
    assert "is skipped" in run("add", site.host, "--yes")
    assert names_in(home.skills) == ["old"]

    index = {"skills": [{"name": "old", "files": ["\ud83d.md"]}]}
    write(site.folder / OLD / "index.json", json.dumps(index))
    assert "was not downloaded" in run("update", "--yes", status=1)
