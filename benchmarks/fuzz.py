"""Coverage-guided fuzzing of every parser that we wrote.

python -m benchmarks.fuzz [--seconds 60] [TARGET ...]
"""

import argparse
import importlib
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

from benchmarks.scratch import REPO

AWKWARD_VALUES = (
    *(
        None,
        True,
        -1,
        1 << 64,
        10**400,
        1.5,
        float("inf"),
        float("nan"),
        [],
        {},
        [[]],
        [{}],
        [None],
    ),
    *("", " ", "/", "..", "\0", "a\0/SKILL.md", "\ud800", "\ud800/a/SKILL.md", "a/" * 300, "\n"),
)


def mutate(data, max_size, seed):
    """Return the input changed. New bytes mostly break JSON, so some changes are of values."""
    chance = random.Random(seed)
    lines = data.split(b"\n")
    at = chance.randrange(len(lines))
    try:
        value = json.loads(lines[at]) if chance.random() < 0.6 else None
        if isinstance(value, dict | list):
            lines[at] = json.dumps(with_one_value_changed(value, chance)).encode()
            return b"\n".join(lines)[:max_size]
    except (ValueError, RecursionError):
        pass
    return atheris.Mutate(data, max_size)


def with_one_value_changed(value, chance):
    if value and isinstance(value, dict | list) and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_one_value_changed(value[key], chance)
        return value
    if isinstance(value, str) and chance.random() < 0.5:
        return atheris.Mutate(value.encode(errors="replace"), 200).decode(errors="surrogateescape")
    return chance.choice(AWKWARD_VALUES)


def run_target(name, seconds):
    # The block stays open, since the product imports much of itself only when it needs to.
    with atheris.instrument_imports(include=["skill_router"]):
        target = getattr(importlib.import_module("benchmarks.fuzz_targets"), f"fuzz_{name}")
        for seed in Path("corpus").iterdir():  # so that those imports are not timed
            target(seed.read_bytes())
        flags = [f"-max_total_time={seconds}", "-timeout=10", os.path.abspath("corpus")]
        atheris.Setup([sys.argv[0], *flags], target, custom_mutator=mutate)
        atheris.Fuzz()


def run_in_scratch_home(name, seeds, seconds):
    with tempfile.TemporaryDirectory() as folder:
        for inner in ("corpus", ".git"):
            (Path(folder) / inner).mkdir()
        for number, seed in enumerate(seeds):
            (Path(folder) / "corpus" / str(number)).write_bytes(seed)
        env = {"HOME": folder, "CLAUDE_CONFIG_DIR": f"{folder}/.claude", "PYTHONPATH": str(REPO)}
        command = [sys.executable, "-m", "benchmarks.fuzz", name, f"--seconds={seconds}", "--inner"]
        done = subprocess.run(command, env=env, cwd=folder, capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace").splitlines()
    lines = [line for line in output if not line.startswith(("#", "INFO", '"'))]
    print(name, *lines[-40 if done.returncode else -1 :], sep="\n  ", flush=True)
    return done.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "targets", nargs="*", help="docs/internals/architecture.md lists them (default: all)"
    )
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--inner", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.inner:
        return run_target(args.targets[0], args.seconds)
    # Imported late, since a module that is already loaded cannot be instrumented.
    from benchmarks.fuzz_seeds import seeds

    known = seeds()
    if unknown := set(args.targets) - set(known):
        parser.error(f"no target {', '.join(sorted(unknown))}. Use {', '.join(known)}.")
    return max(run_in_scratch_home(n, known[n], args.seconds) for n in args.targets or known)


if __name__ == "__main__":
    sys.exit(main())
