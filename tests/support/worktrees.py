"""Linked git worktrees."""

import subprocess

from tests.support.home import write
from tests.support.plugins import commit_all


def add_worktree(project, path):
    """Commits what `project` holds now, and checks that out at `path`."""
    write(project / "README.md", f"For {path.name}.\n")
    commit_all(project)
    subprocess.run(["git", "worktree", "add", path], cwd=project, check=True, capture_output=True)
    return path
