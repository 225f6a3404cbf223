"""Time the registered hook command as a multiple of a bare interpreter's start, in the same run.

python -m benchmarks.speed [--rows ROW ...] [--no-peers]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from benchmarks import shapes
from benchmarks.data import document_of, parser_with_data, write_skills
from benchmarks.indexing import pool_of
from benchmarks.installs import INSTALLERS
from benchmarks.peers import VENVS, installed_peers, without_network
from benchmarks.scratch import ScratchHome, install
from benchmarks.timing import Bench

ROWS = ("500", "habits", "loads", "5000", "plugins", "tasks", "20000", "idle")
EXTRA_ROWS = ("installs",)
PROMPTS_PER_SUITE = 10
PROMPTS_PER_CONVERSATION = 4
PASSES = 3  # over the prompts; the multiple of one pass can be 0.1 out
PEER_PROMPTS = 7
OPENING_WORDS = 14
INSTALL_PROMPTS = 40
IDLE_EVENTS = 60
SHORT_TRANSCRIPT, LONG_TRANSCRIPT = 200_000, 100 << 20
_NEW_SKILL = "---\ndescription: Tune a harpsichord — by ear\n---\nStart from the fourth.\n"


class SpeedRun:
    """Each method that measures a row adds lines to the tables."""

    def __init__(self, folder, args):
        self._folder, self._args, self._data = folder, args, args.data
        self._python = args.python or install(folder / "venv")
        subprocess.run([self._python, "-m", "venv", "--without-pip", folder / "bare"], check=True)
        self._with_skills = cache(self._indexed_bench)
        self._prompts = self._ranked_prompts(self._with_skills(500).home)
        self.hook_lines, self.deadline_lines, self.install_lines = [], [], []

    def plain(self, size):
        bench = self._with_skills(size)
        self._add_prompts(f"{size:,} skills", bench)
        if size <= 5000 and not self._args.no_peers:
            self._add_peers(bench)
        if size >= 5000:
            self._add_deadlines(size, bench)

    def habits(self):
        bench, skills = self._new_bench("habits", self._python), self._data.pool(500)
        write_skills(bench.home.skills, skills)
        typed = [case["prompt"] for it in self._data.suites() for case in self._data.labelled(it)]
        shapes.write_habits(bench.home, skills, typed, 10_000)
        shapes.write_transcript(_transcript(bench.home), LONG_TRANSCRIPT)
        bench.home.run("index")
        self._add_prompts("500 skills, habits of 10,000 prompts, a 100 MB transcript", bench)

    def loads(self):
        bench, skills = self._new_bench("loads", self._python), self._data.pool(500)
        write_skills(bench.home.skills, skills)
        bench.home.run("index")
        chosen = random.Random(0).sample(skills, len(self._prompts))
        openings = [" ".join(document_of(it).description.split()[:OPENING_WORDS]) for it in chosen]
        self._add_prompts("500 skills, and prompts that fit one", bench, openings)

    def plugins(self):
        bench = self._new_bench("plugins", self._python)
        shapes.write_plugins(bench.home, self._data.pool(200), each=4)
        bench.home.run("index")
        self._add_prompts("50 plugins of 4 skills", bench)

    def tasks(self):
        bench, pool = self._new_bench("tasks", self._python), self._data.pool(2500)
        write_skills(bench.home.skills, pool[:500])
        shapes.write_tasks(bench.home, pool[:500], pool[500:])
        bench.home.run("index")
        self._add_prompts("500 skills and 2,000 tasks", bench)

    def idle(self):
        self._add("An event with nothing to do", self._idle_timings(self._with_skills(500)))

    def installs(self):
        benches = {"pip": self._with_skills(500)}
        for name, installer in INSTALLERS.items():
            benches[name] = self._new_bench(name, None)
            installer(benches[name].home)
            write_skills(benches[name].home.skills, self._data.pool(500))
        for name, bench in benches.items():
            prompts = self._prompt_timings(bench, name, self._prompts[:INSTALL_PROMPTS])
            idle = self._idle_timings(bench)
            self.install_lines.append([name, f"{prompts.multiple():.2f}", f"{idle.multiple():.2f}"])

    def print_tables(self):
        multiples = ("Multiple", "First prompts", "Later prompts")
        print_table(("Case", *multiples, "Median, ms", "Peak, MB"), self.hook_lines)
        print_table(("Event", "Seconds", "Peak, MB", "In time"), self.deadline_lines)
        print_table(
            ("Installed with", "A prompt", "An event with nothing to do"), self.install_lines
        )

    def _new_bench(self, name, python):
        home = ScratchHome(self._folder / name, python)
        shapes.write_project(home.project)
        shapes.write_transcript(_transcript(home), SHORT_TRANSCRIPT)
        return Bench(home, str(self._folder / "bare" / "bin" / "python"))

    def _indexed_bench(self, size):
        bench = self._new_bench(str(size), self._python)
        write_skills(bench.home.skills, pool_of(self._data, size))
        bench.home.run("index")
        return bench

    def _ranked_prompts(self, home):
        """Return prompts from every suite that get past the gate, names and triggers."""
        prompts = [
            case["prompt"]
            for suite in self._data.suites()
            for case in random.Random(0).sample(self._data.labelled(suite), PROMPTS_PER_SUITE)
        ]
        lines = "".join(json.dumps({"prompt": prompt}) + "\n" for prompt in prompts)
        routes = home.timed(home.command("route", "--batch"), lines.encode())[1].stdout.splitlines()
        kept = [
            prompt
            for prompt, route in zip(prompts, map(json.loads, routes), strict=True)
            if route["route_type"] in ("ranked", "none") and route["candidates"]
        ]
        return random.Random(0).sample(kept, len(kept))

    def _prompt_timings(self, bench, name, prompts):
        timings = bench.timings(self._conversations(bench, name, prompts))
        # A hook that fails is quick.
        assert _log(bench.home).count(f'"session":"{name}-') >= len(prompts)
        return timings

    def _conversations(self, bench, name, prompts):
        """Yield each prompt's run. A conversation's first has no transcript yet."""
        home = bench.home
        _start(bench, "warm-up")
        bench.run(home.hook, home.payload(self._prompts[-1], "warm-up"))
        home.settle()
        for number, prompt in enumerate(prompts):
            session = f"{name}-{number // PROMPTS_PER_CONVERSATION}"
            transcript = _transcript(home)
            if _is_first(number):
                _start(bench, session)
                transcript = transcript.with_name("unwritten.jsonl")
            yield home.hook, home.payload(prompt, session, transcript_path=str(transcript))

    def _idle_timings(self, bench):
        home = bench.home
        _start(bench, "idle")
        calls = [
            {"tool_name": "Read", "tool_input": {"file_path": str(home.project / "src/app.ts")}},
            {"tool_name": "Bash", "tool_input": {"command": "git status"}, "tool_response": "ok"},
        ]
        payload = home.payload(None, "idle", hook_event_name="PostToolBatch", tool_calls=calls)
        return bench.timings([(home.hooks["PostToolBatch"], payload)] * IDLE_EVENTS)

    def _add(self, label, timings, first="", later=""):
        figures = [f"{timings.multiple():.2f}", first, later, f"{timings.milliseconds:.0f}"]
        self.hook_lines.append([label, *figures, f"{timings.megabytes:.0f}"])

    def _add_prompts(self, label, bench, prompts=None):
        timings = self._prompt_timings(bench, "timed", (prompts or self._prompts) * PASSES)
        first, later = timings.multiple(_is_first), timings.multiple(lambda n: not _is_first(n))
        self._add(label, timings, f"{first:.2f}", f"{later:.2f}")

    def _add_peers(self, bench):
        for peer in installed_peers(self._args.venvs):
            peer.index(bench.home.path)
            runs = [peer.route_command(it, bench.home.path) for it in self._prompts[:PEER_PROMPTS]]
            timings = bench.timings(runs, without_network(), memory_runs=1)
            self._add(f"… {peer.name} {peer.version}", timings)

    def _add_deadlines(self, size, bench):
        home = bench.home

        def measure(label, command, payload, expected=b""):
            missed, started = _log(home).count("deadline_missed"), time.perf_counter()
            megabytes, output = bench.with_memory(command, payload)
            seconds = time.perf_counter() - started
            home.settle()
            is_met = expected in output and _log(home).count("deadline_missed") == missed
            cells = [f"{seconds:.2f}", f"{megabytes:.0f}", "yes" if is_met else "no"]
            self.deadline_lines.append([f"{label}, {size:,} skills", *cells])

        measure("SessionStart", home.hooks["SessionStart"], home.payload(None, "deadline"))
        write_skills(home.skills, [{"name": "harpsichord-tuning", "text": _NEW_SKILL}])
        prompt = home.payload("how do I tune my harpsichord by ear?", "deadline")
        measure("First prompt after adding a skill", home.hook, prompt, b"harpsichord-tuning")


def _transcript(home):
    return home.path / "transcript.jsonl"


def _log(home):
    return (home.path / ".local" / "state" / "skill-router" / "log.jsonl").read_text()


def _is_first(number):
    return number % PROMPTS_PER_CONVERSATION == 0


def _start(bench, session):
    bench.run(bench.home.hooks["SessionStart"], bench.home.payload(None, session))
    bench.home.settle()


def print_table(headings, lines):
    if lines:
        print("|", " | ".join(headings), "|")
        print("|---|" + "--:|" * (len(headings) - 1))
        for line in lines:
            print("|", " | ".join(line), "|")
        print()


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS + EXTRA_ROWS, default=ROWS)
    parser.add_argument("--python", help="an interpreter that has the package (default: install)")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--venvs", type=Path, default=VENVS, help="where to install the peers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = SpeedRun(Path(folder), args)
        for row in args.rows:
            print(f"{time.strftime('%T')} {row}", file=sys.stderr)
            if row.isdigit():
                run.plain(int(row))
            else:
                getattr(run, row)()
        run.print_tables()
        sys.stdout.flush()  # removing the scratch homes takes a while


if __name__ == "__main__":
    main()
