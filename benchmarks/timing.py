"""Time commands in a scratch home, each run next to the start of a bare interpreter."""

import statistics
from dataclasses import dataclass

from benchmarks.peers import scratch_environment

_MEMORY_RUNS = 15
# A child's peak memory starts at its parent's, so a small process must be the one to start it.
_PEAK_MEMORY = """
import os, sys
_, _, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), file=sys.stderr)
"""


@dataclass
class Timings:
    own: list[float]  # seconds
    bare: list[float]  # of the interpreter that was started before each
    runs: list[tuple[list[str], bytes]]
    megabytes: float = 0.0

    def multiple(self, keep=lambda number: True):
        """The ratio of the medians, over the runs whose numbers are kept."""
        own = [seconds for number, seconds in enumerate(self.own) if keep(number)]
        return statistics.median(own) / statistics.median(self.bare)

    @property
    def milliseconds(self):
        return statistics.median(self.own) * 1000


class Bench:
    def __init__(self, home, bare_python):
        self.home = home
        # In a venv without even pip: anything in site-packages would slow it, and flatter us.
        self.bare = [bare_python, "-I", "-c", "pass"]

    def run(self, command, stdin=b""):
        """Return the seconds that the command took, and the finished process."""
        seconds, done = self.home.timed(command, stdin, scratch_environment(self.home.path))
        assert done.returncode == 0, done
        return seconds, done

    def seconds(self, command, stdin=b""):
        return self.run(command, stdin)[0]

    def with_memory(self, command, stdin=b""):
        """Return the command's peak megabytes, and what it printed."""
        done = self.run([self.bare[0], "-I", "-S", "-c", _PEAK_MEMORY, *command], stdin)[1]
        return float(done.stderr.split()[-1]), done.stdout

    def timings(self, runs, prefix=(), memory_runs=_MEMORY_RUNS):
        """Each run is a command line and its stdin. `runs` may do untimed work between them."""
        return side_by_side([self], [runs], prefix, memory_runs)[0]


def side_by_side(benches, runs_of_each, prefix=(), memory_runs=_MEMORY_RUNS):
    """Return each bench's timings. They take turns, so that a change of load falls on all."""
    results = [Timings([], [], []) for _ in benches]
    for runs in zip(*runs_of_each, strict=True):
        for bench, (command, stdin), timings in zip(benches, runs, results, strict=True):
            bare = bench.seconds(bench.bare)
            own = bench.seconds([*prefix, *command], stdin)
            if prefix:  # the price of taking its network away is not the peer's
                own -= bench.seconds([*prefix, *bench.bare]) - bare
            timings.bare.append(bare)
            timings.own.append(own)
            timings.runs.append(([*prefix, *command], stdin))
    for bench, timings in zip(benches, results, strict=True):
        peaks = [bench.with_memory(*run)[0] for run in timings.runs[:memory_runs]]
        timings.megabytes = max(peaks)
    return results
