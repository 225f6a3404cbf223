"""What `find --install` hands to add is still an address from a search result."""

import subprocess

import pytest

from skill_router.base.errors import RouterError
from skill_router.cli.main import main
from skill_router.remote.net import addresses, download
from skill_router.remote.net.addresses import Guard
from skill_router.tools.add.sources.fetch import Fetcher
from skill_router.tools.add.sources.source import parse_source
from tests.tools.add.sources import commit, git, names_in, skill_text, zip_of
from tests.tools.find.site import Page, links, redirect

ARCHIVE = Page(zip_of({"SKILL.md": skill_text("pdf")}), "application/zip")


@pytest.fixture
def loopback_is_public(monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: True)


@pytest.mark.parametrize("name", ["pdf-skill.zip", "pdf-skill.git"])
def test_a_result_that_redirects_only_its_download_is_stopped(home, site, elsewhere, name):
    elsewhere.pages[f"/{name}"] = ARCHIVE
    site.pages["/"] = links(f"/{name}")
    for path in (f"/{name}", f"/{name}/info/refs"):
        moved = redirect(f"{elsewhere.url}{path}?service=git-upload-pack")
        site.pages[path] = lambda visit, moved=moved: ARCHIVE if visit.method == "HEAD" else moved
    assert main(["find", "pdf", "--sites", site.url, "--install", "--yes"]) == 1
    assert site.paths()[-1].startswith(f"/{name}")
    assert (elsewhere.visits, names_in(home.skills)) == ([], [])


@pytest.mark.parametrize("name", ["pdf.zip", "pdf.git"])
def test_a_name_that_has_turned_private_is_refused(site, names, name):
    names["files.invalid"] = ["127.0.0.1"]
    source = parse_source(f"http://files.invalid:{site.server_port}/{name}")
    with Fetcher(Guard()) as fetcher, pytest.raises(RouterError, match="not a public address"):
        fetcher.open(source)
    assert site.visits == []


def test_git_connects_to_the_checked_address(site, names, loopback_is_public):
    version = subprocess.check_output(["git", "--version"], text=True).split()[2]
    if tuple(map(int, version.split(".")[:2])) < (2, 37):
        pytest.skip("older git cannot be told an address")
    names["files.invalid"] = ["127.0.0.1"]  # unknown to git's own resolver
    source = parse_source(f"http://files.invalid:{site.server_port}/pdf.git")
    with Fetcher(Guard()) as fetcher, pytest.raises(RouterError, match="git could not read"):
        fetcher.open(source)
    assert site.paths()[0] == "/pdf.git/info/refs"


def test_the_users_own_rewrite_is_exempt(tmp_path):
    commit(tmp_path / "pdf.git", {"SKILL.md": skill_text("pdf")})
    rewrite = f"url.{tmp_path.as_uri()}/.insteadOf"
    git(tmp_path, "config", "--global", rewrite, "https://files.invalid/")
    with Fetcher(Guard()) as fetcher:
        assert fetcher.open(parse_source("https://files.invalid/pdf.git")).items[0].name == "pdf"


def test_a_typed_address_is_pinned_and_loses_its_login_once_it_redirects(
    site, elsewhere, names, monkeypatch
):
    monkeypatch.setattr(download, "_is_private", lambda url: False)
    names["mirror.invalid"] = ["127.0.0.1"]  # as if it had just resolved to a public address
    site.pages["/a.zip"] = redirect(f"http://mirror.invalid:{elsewhere.server_port}/a.zip")
    elsewhere.pages["/a.zip"] = ARCHIVE
    source = parse_source(f"http://me:pw@127.0.0.1:{site.server_port}/a.zip")
    with pytest.raises(RouterError, match="not a public address"):
        download.download(source.address, 10_000)
    assert elsewhere.visits == []
    monkeypatch.setattr(addresses, "is_public", lambda address: True)
    assert download.download(source.address, 10_000).body == ARCHIVE.body
    assert "authorization" not in elsewhere.visits[0].headers


@pytest.mark.parametrize("extra", ["notes/a b.md", "../up.md", "/top.md", 7, "missing.md"])
def test_an_indexed_skill_comes_with_all_its_files_or_not_at_all(home, site, extra):
    folder = "/.well-known/skills"
    site.pages |= {
        f"{folder}/index.json": {"skills": [{"name": "pdf", "files": ["SKILL.md", extra]}]},
        f"{folder}/pdf/SKILL.md": Page(skill_text("pdf"), "text/markdown"),
        f"{folder}/pdf/notes/a%20b.md": Page("Notes.", "text/markdown"),
    }
    status = main(["find", "pdf", "--sites", site.url, "--install", "--yes"])
    if extra == "notes/a b.md":
        assert (status, (home.skills / "pdf" / extra).read_text()) == (0, "Notes.")
        site.pages[f"{folder}/pdf/notes/a%20b.md"] = Page("Newer.", "text/markdown")
        assert main(["update", "--yes"]) == 0
        assert (home.skills / "pdf" / extra).read_text() == "Newer."
    else:
        assert (status, names_in(home.skills)) == (1, [])
