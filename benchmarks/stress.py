"""Abuse the registered hook at full size. Linux only; the full disk needs `unshare`.

python -m benchmarks.stress
"""

import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.data import parser_with_data, write_skills
from benchmarks.scratch import ScratchHome, install
from benchmarks.stress_events import EVENT_TRIALS, ask, probe

MEMORY_CAP_KB = 400_000


def many_hooks_during_edits(home, data):
    pool = data.pool(100)
    write_skills(home.skills, pool[:-1])
    probe(home)
    home.run("index")
    finished = threading.Event()

    def edit():
        for number, skill in enumerate(pool[:-1] * 100):
            if finished.wait(0.05):
                return
            write_skills(home.skills, [{**skill, "text": f"{skill['text']}\nEdit {number}"}])

    with ThreadPoolExecutor(201) as threads:
        threads.submit(edit)
        try:
            results = list(threads.map(lambda n: ask(home, "use the-probe", f"s{n}"), range(200)))
        finally:
            finished.set()
    home.settle()
    probe(home, "the last text")
    assert "the last text" in ask(home, "use the-probe", "after")[1]
    answered = sum("the first text" in context for _, context in results)
    return f"{answered} of 200 answered, the rest silent; slowest {max(results)[0]:.1f} s"


def cold_starts(home, data):
    write_skills(home.skills, data.pool(99))
    probe(home)
    with ThreadPoolExecutor(24) as threads:
        results = list(threads.map(lambda n: ask(home, "use the-probe", f"s{n}"), range(24)))
    answered = sum("the first text" in context for _, context in results)
    return f"{answered} of 24 answered on 100 skills; slowest {max(results)[0]:.2f} s"


def killed_rebuilds(home, data):
    write_skills(home.skills, data.pool(300))
    probe(home)
    for step in range(1, 16):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(home.command("index", "--rebuild"), env=home.env, **options) as build:
            time.sleep(step / 10)
            build.kill()
        assert "the first text" in ask(home, "use the-probe", f"s{step}")[1]
        home.settle()
    return "15 kills; every next prompt was answered"


def full_disk(home, data):
    write_skills(home.skills, data.pool(20))
    probe(home)
    disk = home.path / "disk"
    disk.mkdir()
    home.env |= {"XDG_CACHE_HOME": str(disk), "XDG_STATE_HOME": str(disk)}
    for options in ("size=4k", "size=64k", "nr_inodes=4", "ro"):
        script = f'mount -t tmpfs -o {options} none "$XDG_CACHE_HOME" && exec "$@"'
        wrapper = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")
        assert "the first text" in ask(home, "use the-probe", "s", wrapper)[1], options
    return "answered with no space, no inodes and a read-only disk"


def long_conversation(home, data):
    write_skills(home.skills, data.skills("pm-skills"))
    home.run("index")
    prompts = [case["prompt"] for case in data.rows("suites/pm-skills/cases", 1000)]
    results = [ask(home, prompt, "one") for prompt in prompts]
    inlined = [
        line.split('"')[1]
        for _, context in results
        for line in context.splitlines()
        if line.startswith("<skill ") and 'delivery="inline"' in line
    ]
    assert len(inlined) == len(set(inlined))
    stored = sum(f.stat().st_size for f in (home.path / ".local").rglob("*") if f.is_file())
    return (
        f"{len(inlined)} bodies, none twice; slowest {max(results)[0]:.2f} s; {stored:,} bytes kept"
    )


def past_every_limit(home, _data):
    probe(home)
    bomb = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 15))
    hostile = [bomb, "a: " + "[" * 900_000, "a: b\n" * 190_000, "x" * 50_000_000, "- a\n" * 400_000]
    words = " ".join(f"w{number}" for number in range(120_000))
    capped = ("sh", "-c", f'ulimit -v {MEMORY_CAP_KB}; exec "$@"', "sh")
    config = home.path / ".config" / "skill-router" / "config.yaml"
    config.parent.mkdir(parents=True)
    slowest = 0
    for number, text in enumerate([*hostile, words]):
        write_skills(home.skills, [{"name": "in-front", "text": f"---\n{text}\n---\n{words}"}])
        config.write_text(text)
        (home.skills / "manifest.yaml").write_text(text)
        seconds, context = ask(home, "use the-probe", f"s{number}", capped)
        assert "the first text" in context, text[:20]
        slowest = max(slowest, seconds)
    for size in (5_000_000, 30_000_000, 100_000_000):
        slowest = max(slowest, ask(home, "use the-probe " + "ab " * (size // 3), "s", capped)[0])
    return f"slowest {slowest:.2f} s under a cap of {MEMORY_CAP_KB // 1000} MB"


TRIALS = (
    *(many_hooks_during_edits, cold_starts, killed_rebuilds),
    *(full_disk, long_conversation, past_every_limit),
    *EVENT_TRIALS,
)


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--python", help="an interpreter that has the package (default: install)")
    parser.add_argument("--only", action="append", choices=[trial.__name__ for trial in TRIALS])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        python = args.python or install(Path(folder) / "venv")
        for trial in TRIALS:
            if not args.only or trial.__name__ in args.only:
                home = ScratchHome(Path(folder) / trial.__name__, python)
                outcome = trial(home, args.data)
                home.settle()
                for crash in home.path.rglob("last-error.txt"):
                    raise AssertionError(crash.read_text())
                print(f"{trial.__name__}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
