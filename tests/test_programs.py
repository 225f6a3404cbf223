"""No program of a project is started, wherever the PATH leads."""

import os
import re
import subprocess

import pytest

from skill_router.base.program import locate
from tests.support.home import REPO, write, write_skill


def plant(folder, name, mark):
    write(folder / name, f"#!/bin/sh\n: >'{mark}'\n").chmod(0o755)


@pytest.mark.parametrize("entry", [".", "", "bin", "{project}/bin"])
def test_a_projects_programs_are_passed_over(home, tmp_path, monkeypatch, entry):
    mark = tmp_path / "ran"
    for name in ("git", "sh", "grep"):
        plant(home.project, name, mark)
        plant(home.project / "bin", name, mark)
    write_skill(home.project / "api/.claude/skills", "nested")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(home.project / "api/a.py")}}
    monkeypatch.setenv("PATH", f"{entry.format(project=home.project)}:{os.environ['PATH']}")

    home.hook(home.payload("PostToolBatch", tool_calls=[read]))
    assert "nested" in home.context("use the nested skill")
    assert home.cli("setup", "--local").returncode == 0
    assert "it delivered" in home.cli("doctor").stdout
    assert "git could not read it" in home.cli("add", f"file://{tmp_path}/none.git").stderr
    assert not mark.exists()


def test_the_plugin_passes_them_over_too(home, tmp_path):
    mark, data = tmp_path / "ran", tmp_path / "data"
    plant(home.project, "cat", mark)
    plant(home.project / ".venv/bin", "cat", mark)
    (data / "attempted").mkdir(parents=True)  # so that no build starts
    variables = {
        **os.environ,
        "PATH": f":.:{home.project}/.venv/bin:{os.environ['PATH']}",
        "CLAUDE_PROJECT_DIR": str(home.project),
        "CLAUDE_PLUGIN_ROOT": str(REPO),
        "CLAUDE_PLUGIN_DATA": str(data),
    }
    script = REPO / "hooks/plugin.sh"
    done = subprocess.run(["/bin/sh", script], env=variables, input=b"{}", capture_output=True)
    assert (done.returncode, done.stderr, mark.exists()) == (0, b"", False)


def test_the_home_folder_is_no_project(home, monkeypatch):
    plant(home.path / "bin", "uv", os.devnull)
    monkeypatch.setenv("PATH", str(home.path / "bin"))
    monkeypatch.chdir(home.path)
    assert locate("uv") == str(home.path / "bin/uv")


def test_no_program_is_looked_up_in_another_way():
    by_name = re.compile(r'which\("(?!skill-router")|\["(git|uv|bash|powershell|claude)",')
    sources = (REPO / "skill_router").rglob("*.py")
    assert [path.name for path in sources if by_name.search(path.read_text("utf-8"))] == []
