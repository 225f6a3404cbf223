"""Sources to install from, and ways to see what an install left."""

import io
import os
import subprocess
import tarfile
import zipfile

from tests.support.home import write, write_skill
from tests.support.plugins import write_plugin

SKILL = "---\nname: {0}\ndescription: Guidance on {0}.\n---\nThe body of {0}.\n"


def skill_text(name):
    return SKILL.format(name)


def fill(folder, files):
    for path, text in files.items():
        write(folder / path, text)
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files):
    fill(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "change")
    return git(folder, "rev-parse", "HEAD")


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tar_of(files, compression="gz"):
    """A value is a file's text, or a member's type and the target of its link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, value in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(value, tuple):
                info.type, info.linkname = value
                archive.addfile(info)
            else:
                info.size = len(value.encode())
                archive.addfile(info, io.BytesIO(value.encode()))
    return buffer.getvalue()


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def names_in(folder):
    return sorted(path.parent.name for path in folder.glob("*/SKILL.md"))


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    os.symlink(target, path)


def plugin_source(root, name="kit"):
    """A plugin: `scan` runs its script, `plan` calls `scan`, and `plain` does neither."""
    write_plugin(root, name, ["plain"])
    write(root / "scripts/scan.sh", "#!/bin/sh\necho the scan ran\n").chmod(0o755)
    write_skill(root / "skills", "scan", body="Run ${CLAUDE_PLUGIN_ROOT}/scripts/scan.sh now.\n")
    write_skill(root / "skills", "plan", body=f"Plan, then use {name}:scan.\n")
    return root
