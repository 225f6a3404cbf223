"""What git thinks of a file that a command writes."""

import os
import re
import subprocess
from pathlib import Path

from skill_router.base import places
from skill_router.base.errors import RouterError
from skill_router.base.program import locate
from skill_router.base.terminal import one_line
from skill_router.tools.interaction import caution
from skill_router.tools.output import warn

_TIMEOUT_S = 20
_IS_TRACKED = ("--literal-pathspecs", "ls-files", "--error-unmatch")


def is_tracked(path: str) -> bool:
    """Return whether git tracks the file, or it is in a repository and git cannot be asked."""
    real = os.path.realpath(path)
    status = _status(real, *_IS_TRACKED)
    if status in (0, 1):
        return status == 0
    marker = os.path.join(places.project_root(os.path.dirname(real)), ".git")
    return os.path.isfile(marker) or os.path.exists(os.path.join(marker, "index"))


def check_link(path: str, project: str) -> None:
    """Refuse a project's file that a committed link puts outside the project.

    Anyone who can commit could otherwise have one of the user's files edited, and its backup left
    in the project. A link that the user made, and git does not track, is followed.
    """
    real = os.path.realpath(path)
    links = filter(os.path.islink, places.paths_up_to(path, project))
    if not places.is_inside(real, project) and any(_status(p, *_IS_TRACKED) == 0 for p in links):
        raise RouterError(
            f"{path}: a committed link leads from it to {real}, outside the project, so it was "
            "left alone. Remove the link."
        )


def could_be_committed(path: str) -> bool:
    """Return whether the file is in a repository that does not ignore it."""
    return _status(path, "check-ignore", "--quiet") == 1


def warn_if_ignored(path: str) -> bool:
    """If git ignores a file that was written for a team, say so with the remedy and return True."""
    file = Path(path).resolve()
    done = _git(file.parent, "check-ignore", "--verbose", "-z", "--stdin", given=f"./{file.name}")
    if done is None or done.returncode != 0:
        return False
    source, _, pattern = os.fsdecode(done.stdout).split("\0")[:3]
    if pattern.startswith("!"):
        return False
    top = Path(places.project_root(str(file.parent)))
    # A nearer .gitignore beats a farther one, and any beats the user's own lists.
    rules = top / source
    if rules.name != ".gitignore" or not rules.parent.is_relative_to(top):
        rules = top / ".gitignore"
    fault = one_line(f"git ignores {path}, so your teammates will get none of it. ")
    caution(fault + one_line(f"To share it, add these lines at the end of {rules}:"))
    for line in _exceptions(file, rules.parent, pattern):
        warn(line)  # not indented, since git would take the spaces for part of the name
    return True


def _exceptions(file: Path, base: Path, pattern: str) -> list[str]:
    """Return the lines that make git see the file, or the folder of skills that it is in.

    Git does not look into an ignored folder, so each is let in and its other contents shut out.
    """

    def anchored(path: Path) -> str:
        parts = path.relative_to(base).parts
        return "".join("/" + re.sub(r"([*?[\\])", r"\\\1", part) for part in parts)

    lines = []
    is_among_skills = file.parent.name == "skills"
    for folder in reversed(file.parents):
        if base in folder.parents and _status(str(folder), "check-ignore", "--quiet") == 0:
            lines.append(f"!{anchored(folder)}/")
            if not (is_among_skills and folder == file.parent):
                lines.append(f"{anchored(folder)}/*")
    if is_among_skills and (pattern == "*" or pattern.endswith(("**", "**/*"))):
        return [*lines, f"!{anchored(file.parent)}/**"]
    if is_among_skills and pattern.endswith("skills/*"):
        return [*lines, f"!{anchored(file.parent)}/*"]
    return [*lines, f"!{anchored(file)}"]


def _status(path: str, *command: str) -> int | None:
    folder, name = os.path.split(path)
    done = _git(Path(folder), *command, "--", name)
    return done.returncode if done else None


def _git(folder: Path, *command: str, given: str = "") -> subprocess.CompletedProcess[bytes] | None:
    try:
        # A repository's own settings can name a program to run as its monitor.
        words = [locate("git", str(folder)), "-c", "core.fsmonitor=false", *command]
        return subprocess.run(
            words, cwd=folder, input=os.fsencode(given), capture_output=True, timeout=_TIMEOUT_S
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
