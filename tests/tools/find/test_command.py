import hashlib
import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from skill_router.cli.main import main
from tests.support.home import write_skill
from tests.tools.find.site import Page


@pytest.fixture
def kit(home, service, tmp_path):
    """The service lists acme/kit, which git finds in a local repository."""
    repository = tmp_path / "forge" / "acme" / "kit.git"
    for name in ("pdf", "pdf-extra"):
        write_skill(repository / "skills", name)
    git = ["git", "-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    rewrite = f"url.{(tmp_path / 'forge').as_uri()}/.insteadOf"
    for step in (["init"], ["add", "."], ["commit", "-m", "Add skills"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    subprocess.run([*git, "config", "--global", rewrite, "https://github.com/"], check=True)
    # Should the rewrite ever be ignored, git reaches only this server.
    subprocess.run([*git, "config", "--global", "http.proxy", service.url], check=True)
    skills = [{"name": name, "source": "acme/kit"} for name in ("pdf", "pdf-extra")]
    service.pages["/api/search"] = {"skills": skills}


def installed(folder):
    return sorted(path.parent.name for path in folder.glob("*/SKILL.md"))


def test_the_listing(home, service):
    entry = {"name": "pdf", "source": "acme/kit", "installs": 1200}
    service.pages["/api/search"] = {"skills": [entry, entry | {"name": "pdf\x1b[2J"}]}
    done = home.cli("find", "pdf", "forms")
    assert done.returncode == 0
    for expected in (
        "1. pdf  confidence 0.",
        "1,200 installs",
        "safety 1.00: HTTPS (+0.1), trusted domain (+0.2)",
        "skill-router add acme/kit --skill pdf\n",
        f"{service.url}/api/search?q=pdf+forms",
    ):
        assert expected in done.stdout
    assert "\x1b" not in done.stdout
    assert "Searching skills.sh" in done.stderr


def test_json(home, kit):
    done = home.cli("find", "pdf", "--json", "--quiet", "--max-results", "1")
    report = json.loads(done.stdout)
    [candidate] = report["candidates"]
    assert {"title", "url", "confidence", "safety_reasons", "add_command"} <= candidate.keys()
    assert ([source["status"] for source in report["sources"]], done.stderr) == ([200], "")


def test_no_results_is_not_a_failure_and_a_failure_is_not_no_results(service, capsys):
    service.pages["/api/search"] = {"skills": []}
    assert main(["find", "pdf"]) == 0
    assert "No results" in capsys.readouterr().out
    service.pages["/api/search"] = Page(status=503)
    assert main(["find", "pdf", "--json"]) == 1
    output = capsys.readouterr()
    assert "503" in output.err
    assert "503" in json.loads(output.out)["errors"][0]


@pytest.mark.parametrize(
    "arguments",
    [
        [" "],
        ["x", "--max-results", "0"],
        ["x", "--max-gets", "many"],
        ["x", "--sites", "ftp://example.org"],
        ["x", "--file-types", "a/b"],
        ["x", "--file-types", "iso", "--install"],
        ["x", "--json", "--install"],
        ["x", "--pick", "1"],
    ],
)
def test_usage_errors_come_before_any_request(service, arguments):
    assert (main(["find", *arguments]), service.visits) == (2, [])


def test_another_service_gets_neither_the_configured_address_nor_its_key(home, service, elsewhere):
    home.config("search: brave\nsearch_key: for-brave\n")
    elsewhere.pages["/search/code"] = {"items": []}
    assert (main(["find", "pdf", "--search", "searxng"]), service.visits) == (1, [])
    assert main(["find", "pdf", "--search", "github", "--search-url", elsewhere.url]) == 0
    assert "authorization" not in elsewhere.visits[0].headers


def test_install_takes_the_best_skill_with_yes(home, kit):
    done = home.cli("find", "pdf", "--install", "--yes")
    assert (done.returncode, installed(home.skills)) == (0, ["pdf"]), done.stderr


def test_install_a_chosen_skill_into_the_project(home, kit):
    assert main(["find", "pdf", "--install", "--pick", "2", "--project", "--yes"]) == 0
    assert (installed(home.project_skills), installed(home.skills)) == (["pdf-extra"], [])


@pytest.mark.parametrize("arguments", [[], ["--pick", "1"]])
def test_without_a_terminal_or_yes_nothing_is_installed(home, kit, arguments):
    assert home.cli("find", "pdf", "--install", *arguments).returncode == 1
    assert installed(home.skills) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_which_one(home, kit):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"2\ny\n")
    command = [sys.executable, "-I", "-m", "skill_router", "find", "pdf", "--install"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, installed(home.skills)) == (0, ["pdf-extra"]), done.stderr


@pytest.mark.parametrize("is_intact", [True, False])
def test_a_published_digest_is_verified_on_install(home, site, is_intact):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("SKILL.md", "---\nname: pdf\ndescription: PDF forms.\n---\nFill it in.\n")
    digest = hashlib.sha256(content.getvalue() if is_intact else b"").hexdigest()
    entry = {"name": "pdf", "type": "archive", "url": "/pdf.zip", "digest": f"sha256:{digest}"}
    site.pages["/.well-known/agent-skills/index.json"] = {"skills": [entry]}
    site.pages["/pdf.zip"] = Page(content.getvalue(), "application/zip")
    status = main(["find", "pdf", "--sites", site.url, "--install", "--yes"])
    assert (status, installed(home.skills)) == ((0, ["pdf"]) if is_intact else (1, []))
