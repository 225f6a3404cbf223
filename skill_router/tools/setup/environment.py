"""A private Python environment, built beside the one in use and swapped in once it works."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

from skill_router.base.errors import RouterError
from skill_router.base.program import CURRENT, locate
from skill_router.tools.setup.launcher import PACKAGES, SOURCE, installation_in, launcher_script

_SOURCES = ("pyproject.toml", "settings.template.json", "skill_router", "hooks", "skills")
_ALSO_KEPT = ("install.sh", "scripts", "README.md", "LICENSE")
_DIGEST_FILE = "source-digest"
_STEP_TIMEOUT_S = 900
_SELF_TEST = (
    "import skill_router.hook.events, skill_router.core.skills.index.update, skill_router.cli.setup"
)
_COMPILER_SIGNS = ("failed building wheel", "failed to build", "maturin", "cargo")


def source_digest(source: Path) -> str:
    digest = hashlib.sha256()
    for name in _SOURCES:
        for path in sorted([source / name, *(source / name).rglob("*")]):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(os.fsencode(path.relative_to(source)) + b"\0" + path.read_bytes())
    return digest.hexdigest()


def launcher(folder: Path) -> Path:
    return folder / CURRENT / "bin" / "skill-router"


def is_up_to_date(source: Path, folder: Path) -> bool:
    try:
        if (folder / CURRENT / _DIGEST_FILE).read_text("ascii") != source_digest(source):
            return False
        _run(folder / CURRENT / "bin" / "python", "-I", "-c", _SELF_TEST)
    except (OSError, RouterError):
        return False
    return True


def build(source: Path, folder: Path) -> None:
    """Build one, while the caller holds the folder's lock. A failure leaves the one in use."""
    digest = source_digest(source)
    new = Path(tempfile.mkdtemp(prefix="env-", dir=folder))
    try:
        _install(source, new)
        _keep_source(source, new / SOURCE)
        _finish(new, folder)
        (new / _DIGEST_FILE).write_text(digest, "ascii")
        (new / CURRENT).symlink_to(new.name)
        (new / CURRENT).replace(folder / CURRENT)
    finally:
        in_use = (folder / CURRENT).resolve()
        for other in folder.glob("env-*"):
            if other.resolve() != in_use:
                shutil.rmtree(other, ignore_errors=True)


def _install(source: Path, new: Path) -> None:
    python = new / "bin" / "python"
    # uv may be missing, and reads none of pip's settings, such as a company's index.
    with suppress(FileNotFoundError, RouterError):
        uv = locate("uv")
        _run(uv, "venv", "--no-project", "--python", sys.executable, new)
        # uv's cache of local builds does not notice changed code.
        again = "--reinstall-package=skill-router"
        _run(uv, "pip", "install", "--python", python, again, ".", cwd=source)
        return
    try:
        _run(sys.executable, "-I", "-m", "venv", "--clear", new)
    except RouterError as error:
        raise RouterError(
            f"{sys.executable} cannot make a virtual environment. Install its venv module "
            f"(Debian, Ubuntu: sudo apt install python3-venv), or install uv.\n{error}"
        ) from None
    try:
        _run(python, "-I", "-m", "pip", "install", "--no-input", "--no-compile", ".", cwd=source)
    except RouterError as error:
        advice = "pip could not install the packages. Check the network and pip's index settings."
        if any(sign in str(error).lower() for sign in _COMPILER_SIGNS):
            advice = (
                f"a dependency has no ready-made build for Python {sysconfig.get_python_version()} "
                "here, and compiling it failed. Install Python 3.13 beside it (uv python install "
                "3.13, or brew install python@3.13), or a C compiler (sudo apt install gcc "
                "python3-dev, or xcode-select --install), and try again."
            )
        raise RouterError(f"{advice}\n{error}") from None


def _keep_source(source: Path, copy: Path) -> None:
    """Copy the source, for `install.sh --repair` once the clone is gone."""
    copy.mkdir()
    for name in (*_SOURCES, *_ALSO_KEPT):
        if (source / name).is_dir():
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(source / name, copy / name, ignore=ignored)
        elif (source / name).exists():
            shutil.copy(source / name, copy)
    # Or the build would obey that of a repository of dotfiles above, which may ignore everything.
    (copy / ".gitignore").write_text("__pycache__/\n", "ascii")


def _finish(new: Path, folder: Path) -> None:
    python = new / "bin" / "python"
    packages = next(new.glob("lib/*/site-packages"))
    (new / PACKAGES).symlink_to(packages.relative_to(new))
    (new / "bin" / "skill-router").write_bytes(launcher_script(installation_in(folder)))
    # What the hook imports. The rest is large, and compiles itself when a command needs it.
    for name in ("skill_router", "yaml", "filelock"):
        as_run = folder / CURRENT / PACKAGES / name
        _run(python, "-I", "-m", "compileall", "-q", "-f", "-d", as_run, packages / name)
    try:
        _run(python, "-I", "-m", "skill_router.hook.packing")
        _run(python, "-I", "-c", _SELF_TEST)
    except RouterError as error:
        raise RouterError(f"the new version does not start, so it is not used.\n{error}") from None


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a step. If it fails, raise RouterError with the end of its output."""
    # Each of these would send the packages somewhere else.
    ignored = ("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PYTHONPATH", "PYTHONHOME")
    environment = {name: value for name, value in os.environ.items() if name not in ignored}
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**environment, "PIP_USER": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_STEP_TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RouterError(f"  {error}") from None
    if done.returncode:
        lines = done.stdout.decode(errors="replace").splitlines()
        raise RouterError("\n".join(f"  {line}" for line in lines[-20:]))
