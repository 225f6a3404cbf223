"""Time a full index, and take its peak memory, beside the same for the first release.

python -m benchmarks.indexing [--sizes 5000 20000 50000] [--release-up-to 20000]
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.data import parser_with_data, write_skills
from benchmarks.scratch import REPO

RELEASE = "6a58a7f"
# The checkout comes first on the path, so both run on the same interpreter and libraries.
_INDEX = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
    "runpy.run_module('skill_router', run_name='__main__')"
)
_SAMPLE_EVERY_S = 0.1


def unpack_release(folder):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=REPO, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    return folder


def pool_of(data, size):
    """Past the pool's end its skills come again, under new names and with a line of their own."""
    pool = data.pool(size)
    for number in range(size):
        repeat, position = divmod(number, len(pool))
        name, text = pool[position]["name"], pool[position]["text"]
        if repeat:
            name, text = f"{name}-again-{repeat}", f"{text}\nVariant {number}.\n"
        yield {"name": name, "text": text}


def peak_megabytes(pid):
    """The peak resident memory so far of a process and of each of its children. Linux only."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        peaks = {pid: int(status.split("VmHWM:")[1].split()[0]) / 1024}
    except (OSError, IndexError):  # it has ended
        return {}
    for child in children:
        peaks |= peak_megabytes(int(child))
    return peaks


def measure(checkout, home, size):
    """One build from nothing: seconds of waiting, seconds of CPU, and megabytes by process."""
    shutil.rmtree(home / ".cache", ignore_errors=True)
    environment = {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude")}
    command = [sys.executable, "-I", "-c", _INDEX, str(checkout), "index", "--json"]
    before, started, peaks = os.times(), time.perf_counter(), {}
    with subprocess.Popen(command, env=environment, cwd=home, stdout=subprocess.PIPE) as build:
        while build.poll() is None:
            peaks |= peak_megabytes(build.pid)
            time.sleep(_SAMPLE_EVERY_S)
        seconds, after = time.perf_counter() - started, os.times()
        assert json.load(build.stdout)["read"] == size
    cpu = after.children_user + after.children_system
    return seconds, cpu - before.children_user - before.children_system, list(peaks.values())


def print_row(size, code, figures):
    seconds, cpu, peaks = figures
    memory = f"{max(peaks):.0f} | {sum(peaks):.0f}" if peaks else " | "
    print(f"| {size:,} | {code} | {seconds:.1f} | {cpu:.1f} | {memory} |", flush=True)


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 20_000, 50_000])
    parser.add_argument("--release-up-to", type=int, default=20_000, metavar="SKILLS")
    args = parser.parse_args()
    print("| Skills | Code | Wait, s | CPU, s | Largest process, MB | All processes, MB |")
    print("|--:|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        release, home = unpack_release(Path(scratch, "release")), Path(scratch, "home")
        (home / ".git").mkdir(parents=True)
        written = 0
        for size in sorted(args.sizes):
            added = islice(pool_of(args.data, size), written, None)
            write_skills(home / ".claude" / "skills", added)
            written = size
            if size <= args.release_up_to:
                print_row(size, RELEASE, measure(release, home, size))
            print_row(size, "this checkout", measure(REPO, home, size))


if __name__ == "__main__":
    main()
