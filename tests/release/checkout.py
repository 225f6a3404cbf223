"""The released commits, taken from this repository's history."""

import io
import shutil
import subprocess
import zipfile

import pytest

from tests.support.home import REPO, scratch_environment

FIRST_RELEASE = "6a58a7f"
RELEASES = (FIRST_RELEASE, "04752bc")


def extract_release(commit, folder):
    """Write the release's files into `folder`, or skip the test where there is no history."""
    if not shutil.which("git"):
        pytest.skip(f"needs git, to read the release {commit} from history")
    git = ["git", "-c", f"safe.directory={REPO}", "-C", REPO]
    command = [*git, "archive", "--format=zip", commit]
    done = subprocess.run(command, capture_output=True, env=scratch_environment(folder))
    if done.returncode:
        pytest.skip(f"the release {commit} is not in this checkout's git history")
    with zipfile.ZipFile(io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder)
    return folder
