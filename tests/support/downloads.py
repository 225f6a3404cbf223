"""What the tests fetch from package registries, once, into .cache/ in the checkout."""

import hashlib
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.home import OUTER_ENVIRONMENT, REPO

CLIENTS = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini": "@google/gemini-cli@0.72.0",
    "copilot": "@github/copilot@1.0.102",
    "opencode": "opencode-ai@1.19.5",
}
# Only pip and npm run with these. HOME is how they find the user's choice of registry.
_REGISTRY_SETTINGS = {
    *("PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "TMPDIR", "XDG_CONFIG_HOME"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_CAFILE"),
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_TRUSTED_HOST"),
    *("PIP_CERT", "PIP_CONFIG_FILE", "PIP_DEFAULT_TIMEOUT"),
}


def require(program):
    """Its path. Without it a test skips, except under CI."""
    path = shutil.which(program, path=OUTER_ENVIRONMENT.get("PATH"))
    if path is None:
        (pytest.fail if OUTER_ENVIRONMENT.get("CI") else pytest.skip)(f"needs {program}")
    return path


def client_program(host, version=""):
    """The test's own copy of a published client, never the one on the PATH."""
    npm, package = require("npm"), CLIENTS[host]
    if version:
        package = f"{package.rpartition('@')[0]}@{version}"
    command = [npm, "install", "--no-audit", "--no-fund", "--prefix", ".", package]
    return _fetched(f"{host}-{package.rpartition('@')[2]}", command) / "node_modules/.bin" / host


def wheelhouse(checkout=REPO):
    """Variables with which pip, pipx and uv find every dependency offline."""
    project = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))
    needed = [*project["project"]["dependencies"], *project["build-system"]["requires"], "pip"]
    key = hashlib.sha256(repr((needed, sys.version)).encode()).hexdigest()[:12]
    folder = _fetched(f"wheels-{key}", [sys.executable, "-m", "pip", "wheel", *needed])
    return {
        **dict.fromkeys(("PIP_NO_INDEX", "UV_OFFLINE"), "1"),
        **dict.fromkeys(("PIP_FIND_LINKS", "UV_FIND_LINKS"), folder.as_uri()),
        "PYTHON": str(Path(sys.executable).resolve()),  # the wheels are for this one
    }


def _fetched(name, command):
    folder = Path(REPO, ".cache", name)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / ".complete").exists():
            outer = OUTER_ENVIRONMENT.items()
            settings = {key: value for key, value in outer if key.upper() in _REGISTRY_SETTINGS}
            done = subprocess.run(
                command, cwd=folder, env=settings, capture_output=True, text=True, timeout=900
            )
            assert done.returncode == 0, done.stdout + done.stderr
            (folder / ".complete").touch()
    return folder
