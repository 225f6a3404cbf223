import gzip
import hashlib
import tarfile
import zipfile
from contextlib import nullcontext

import httpx2
import pytest

from skill_router.remote.net.addresses import Refused
from skill_router.remote.net.download import goes_by_name, redirected
from skill_router.tools.add.sources import archive
from tests.support.home import write
from tests.tools.add.sources import names_in, skill_text, snapshot, tar_of, zip_of

ONE = {"pack-main/skills/one/SKILL.md": skill_text("one")}


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


GOOD = {
    "a.zip": zip_of(ONE | {"__MACOSX/pack-main/skills/two/SKILL.md": ""}),
    "windows.zip": zip_of({"skills\\one\\SKILL.md": skill_text("one")}),
    "wrapped.zip": zip_of({"repo-1.0/SKILL.md": skill_text("one")}),
    "one.skill": zip_of({"SKILL.md": "No front matter."}),
    "a.tar": tar_of({"./one/SKILL.md": skill_text("one")}, ""),
    "a.tgz": tar_of(ONE),
    "a.tar.bz2": tar_of(ONE, "bz2"),
    "no-suffix": tar_of(ONE, "xz"),
}
BAD = {
    "parent in zip": (zip_of(ONE | {"../escaped": ""}), "leads outside"),
    "backslashes": (zip_of(ONE | {"..\\..\\escaped": ""}), "leads outside"),
    "drive": (zip_of(ONE | {"C:/escaped": ""}), "leads outside"),
    "absolute": (tar_of(ONE | {"/escaped": ""}), "leads outside"),
    "hard link": (tar_of(ONE | {"key": (tarfile.LNKTYPE, "../secret")}), "leads outside"),
    "through a link": (tar_of({"a": (tarfile.SYMTYPE, "."), "a/b": ""} | ONE), "not a folder"),
    "pipe": (tar_of(ONE | {"pipe": (tarfile.FIFOTYPE, "")}), "pipe"),
    "line end in a name": (zip_of({"one/SKILL.md": "x", "one/a\nb": ""}), "not safe"),
    "cut short": (tar_of(ONE)[:-20], "not a readable"),
    "web page": (b"<html>Sign in</html>", "not a readable"),
    "empty": (b"", "not a readable"),
}


@pytest.mark.parametrize("name", GOOD)
def test_archives_install(run, home, tmp_path, name):
    run("add", write(tmp_path / name, GOOD[name]), "--yes")
    assert names_in(home.skills) == ["one"]


@pytest.mark.parametrize("fault", BAD)
def test_bad_archives_are_refused(run, tmp_path, home, fault):
    data, reason = BAD[fault]
    assert reason in run("add", write(tmp_path / "a.zip", data), "--yes", status=1)
    assert snapshot(home.cfg) == {}


@pytest.mark.parametrize(
    "data",
    [
        zip_of(ONE | {zip_link("pack-main/skills/one/key"): "../../../../secret"}),
        tar_of(ONE | {"pack-main/skills/one/key": (tarfile.SYMTYPE, "/secret")}),
    ],
    ids=["zip", "tar"],
)
def test_a_link_that_leads_out_of_an_archive_is_skipped_and_named(run, home, tmp_path, data):
    write(tmp_path / "secret", "Secret.")
    assert "skills/one/key is skipped" in run("add", write(tmp_path / "a.zip", data), "--yes")
    assert [path.name for path in (home.skills / "one").iterdir()] == ["SKILL.md"]


def test_oversized_archives_are_refused(run, tmp_path):
    zeros = gzip.compress(bytes(10_000_000)) * 11
    assert "unpacks to over" in run("add", write(tmp_path / "a.tgz", zeros), "--yes", status=1)
    crowd = zip_of({f"{number}/": "" for number in range(archive.MAX_MEMBERS + 1)})
    assert "unpacks to over" in run("add", write(tmp_path / "a.zip", crowd), "--yes", status=1)


def test_a_checksum_is_verified_now_and_at_every_update(run, home, tmp_path):
    path = write(tmp_path / "a.zip", zip_of(ONE))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert digest in run("add", path, "--sha256", "0" * 64, "--yes", status=1)
    run("add", path, "--sha256", "", "--yes", status=2)
    assert snapshot(home.cfg) == {}
    run("add", path, "--checksum", f"sha256:{digest.upper()}", "--yes")
    write(path, zip_of(dict.fromkeys(ONE, "Changed.")))
    assert "checksum does not match" in run("update", "--yes", "--force", status=1)


def test_a_checksum_is_never_ignored(run, source):
    assert "only an archive" in run("add", source, "--sha256", "0" * 64, "--yes", status=1)


def test_a_download_uses_credentials_and_keeps_none(run, home, site):
    write(site.folder / "a.zip", zip_of(ONE))
    said = run("add", f"http://me:hunter2@{site.host}/moved/a.zip?v=2&token=opensesame", "--yes")
    said += run("add", f"http://me:hunter2@{site.host}/gone.zip?token=opensesame", status=1)
    assert site.requests[1] == ("/a.zip?v=2&token=opensesame", "Basic bWU6aHVudGVyMg==")
    assert "404" in said
    kept = said + str(snapshot(home.path))
    assert "a.zip?v=2" in kept
    assert "hunter2" not in kept
    assert "opensesame" not in kept


def test_a_bracket_in_a_download_password_is_sent_as_typed(run, site):
    write(site.folder / "a.zip", zip_of(ONE))
    run("add", f"http://me:p[w@{site.host}/a.zip", "--yes")
    assert site.requests == [("/a.zip", "Basic bWU6cFt3")]


def test_a_download_is_bounded(run, site, monkeypatch):
    write(site.folder / "a.zip", zip_of(ONE))
    assert "redirects more" in run("add", f"http://{site.host}{'/moved' * 9}/a.zip", status=1)
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 100)
    assert "over the limit" in run("add", f"http://{site.host}/a.zip", status=1)


@pytest.mark.parametrize(
    ("start", "end", "allowed"),
    [
        ("http://a.example/", "https://a.example/", True),
        ("https://a.example/", "http://a.example/", False),
        ("http://a.example/", "file:///a.zip", False),
        ("https://me:pw@8.8.8.8/", "https://10.0.0.1/", False),
        ("https://8.8.8.8/", "https://localhost/", False),
        ("https://10.0.0.2/", "https://10.0.0.1/", True),
    ],
)
def test_a_redirect_may_not_lead_somewhere_less_safe(start, end, allowed):
    with nullcontext() if allowed else pytest.raises(Refused):
        assert goes_by_name(httpx2.URL(start), redirected(httpx2.URL(start), end))


def test_a_lone_skill_file_downloads(run, home, site):
    write(site.folder / "one/SKILL.md", skill_text("one"))
    run("add", f"http://{site.host}/one/SKILL.md", "--yes")
    assert names_in(home.skills) == ["one"]
