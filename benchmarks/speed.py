"""Time the registered hook command as a multiple of a bare interpreter's start, in the same run.

python -m benchmarks.speed [--rows ROW ...] [--no-peers] [--beside REVISION]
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
from benchmarks.timing import Bench, side_by_side

ROWS = ("500", "habits", "loads", "5000", "plugins", "tasks", "20000", "thanks", "idle", "call")
EXTRA_ROWS = ("installs",)
PROMPTS_PER_SUITE = 10
PROMPTS_PER_CONVERSATION = 4
PASSES = 3  # over the prompts; the multiple of one pass can be 0.1 out
PEER_PROMPTS = 7
OPENING_WORDS = 14
INSTALL_PROMPTS = 40
IDLE_EVENTS = 60
SHORT_TRANSCRIPT, LONG_TRANSCRIPT = 200_000, 100 << 20
_COMMAND = {"tool_name": "Bash", "tool_input": {"command": "git status"}}
_NEW_SKILL = "---\ndescription: Tune a harpsichord — by ear\n---\nStart from the fourth.\n"


class SpeedRun:
    """Each method that measures a row adds lines to the tables.

    A row has a bench for each version: the checkout's, and then any that it is compared with.
    """

    def __init__(self, folder, args):
        self._folder = folder
        self._args = args
        self._data = args.data
        self._pythons = [args.python or install(folder / "venv")]
        if args.beside:
            self._pythons.append(install(folder / "venv-beside", args.beside))
        bare = [self._pythons[0], "-m", "venv", "--without-pip", folder / "bare"]
        subprocess.run(bare, check=True)
        self._with_skills = cache(self._plain_benches)
        self._prompts = self._ranked_prompts(self._with_skills(500)[0].home)
        self.hook_lines = []
        self.deadline_lines = []
        self.install_lines = []

    def plain(self, size):
        benches = self._with_skills(size)
        self._add_prompts(f"{size:,} skills", benches)
        if size <= 5000 and not self._args.no_peers:
            self._add_peers(benches[0])
        if size >= 5000:
            self._add_deadlines(size, benches[0])

    def habits(self):
        skills = self._data.pool(500)
        cases = [case for suite in self._data.suites() for case in self._data.labelled(suite)]

        def fill(home):
            write_skills(home.skills, skills)
            shapes.write_habits(home, skills, [case["prompt"] for case in cases], 10_000)
            shapes.write_transcript(_transcript(home), LONG_TRANSCRIPT)

        label = "500 skills, habits of 10,000 prompts, a 100 MB transcript"
        self._add_prompts(label, self._benches("habits", fill))

    def loads(self):
        skills = self._data.pool(500)
        benches = self._benches("loads", lambda home: write_skills(home.skills, skills))
        chosen = random.Random(0).sample(skills, len(self._prompts))
        descriptions = [document_of(skill).description for skill in chosen]
        openings = [" ".join(text.split()[:OPENING_WORDS]) for text in descriptions]
        self._add_prompts("500 skills, and prompts that fit one", benches, openings)

    def plugins(self):
        skills = self._data.pool(200)
        benches = self._benches("plugins", lambda home: shapes.write_plugins(home, skills, each=4))
        self._add_prompts("50 plugins of 4 skills", benches)

    def tasks(self):
        pool = self._data.pool(2500)

        def fill(home):
            write_skills(home.skills, pool[:500])
            shapes.write_tasks(home, pool[:500], pool[500:])

        self._add_prompts("500 skills and 2,000 tasks", self._benches("tasks", fill))

    def thanks(self):
        timings = self._prompt_timings(self._with_skills(500), "thanks", ["thanks"] * IDLE_EVENTS)
        self._add('A bare "thanks"', timings)

    def idle(self):
        self._add("An event with nothing to do", _idle_timings(self._with_skills(500)))

    def call(self):
        [bench, *_] = self._with_skills(500)
        _start(bench, "call")
        payload = bench.home.payload(None, "call", hook_event_name="PreToolUse", **_COMMAND)
        timings = bench.timings([(bench.home.hooks["PreToolUse"], payload)] * IDLE_EVENTS)
        self._add("A command that requires no skill", [timings])

    def installs(self):
        benches = {"pip": self._with_skills(500)[0]}
        for name, installer in INSTALLERS.items():
            benches[name] = self._new_bench(name, None)
            installer(benches[name].home)
            write_skills(benches[name].home.skills, self._data.pool(500))
        for name, bench in benches.items():
            [prompts] = self._prompt_timings([bench], name, self._prompts[:INSTALL_PROMPTS])
            [idle] = _idle_timings([bench])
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

    def _benches(self, name, fill):
        """Return an indexed bench for each version, with what `fill` writes in its home."""
        benches = []
        for number, python in enumerate(self._pythons):
            bench = self._new_bench(f"{name}-{number}", python)
            fill(bench.home)
            bench.home.run("index")
            benches.append(bench)
        return benches

    def _plain_benches(self, size):
        skills = list(pool_of(self._data, size))
        return self._benches(size, lambda home: write_skills(home.skills, skills))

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

    def _prompt_timings(self, benches, name, prompts):
        conversations = [self._conversations(bench, name, prompts) for bench in benches]
        timings = side_by_side(benches, conversations)
        for bench in benches:  # a hook that fails is quick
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

    def _add(self, label, timings_of_each, *, by_place=False):
        labels = [label, f"… at {self._args.beside}"]
        for shown, timings in zip(labels, timings_of_each, strict=False):
            line = [shown, f"{timings.multiple():.2f}", "", ""]
            if by_place:
                line[2] = f"{timings.multiple(_is_first):.2f}"
                line[3] = f"{timings.multiple(lambda number: not _is_first(number)):.2f}"
            line += [f"{timings.milliseconds:.0f}", f"{timings.megabytes:.0f}"]
            self.hook_lines.append(line)

    def _add_prompts(self, label, benches, prompts=None):
        timings = self._prompt_timings(benches, "timed", (prompts or self._prompts) * PASSES)
        self._add(label, timings, by_place=True)

    def _add_peers(self, bench):
        for peer in installed_peers(self._args.venvs):
            peer.index(bench.home.path)
            prompts = self._prompts[:PEER_PROMPTS]
            runs = [peer.route_command(prompt, bench.home.path) for prompt in prompts]
            timings = bench.timings(runs, without_network(), memory_runs=1)
            self._add(f"… {peer.name} {peer.version}", [timings])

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


def _idle_timings(benches):
    runs_of_each = []
    for bench in benches:
        home = bench.home
        _start(bench, "idle")
        calls = [
            {"tool_name": "Read", "tool_input": {"file_path": str(home.project / "src/app.ts")}},
            {**_COMMAND, "tool_response": "ok"},
        ]
        payload = home.payload(None, "idle", hook_event_name="PostToolBatch", tool_calls=calls)
        runs_of_each.append([(home.hooks["PostToolBatch"], payload)] * IDLE_EVENTS)
    return side_by_side(benches, runs_of_each)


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
    parser.add_argument("--beside", metavar="REVISION", help="also time this git revision, in turn")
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
