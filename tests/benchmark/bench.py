"""What a suite measures with."""

import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.client import Nx
from tests.support.fleet import Fleet
from tests.support.panes import Tmux

WARM_UP_ROUNDS = 2
CLONE = Path(__file__).parents[2]


def resident_megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


@dataclass(frozen=True)
class Rival:
    """A command to time. A run counts only if its output holds `expect`, `times` times or more."""

    label: str
    argv: Sequence[str]
    expect: str = ""
    times: int = 1
    env: dict[str, str] = field(default_factory=dict)
    before: Callable[[], None] | None = None  # not timed
    slow: bool = False  # takes seconds, so it runs in every fourth round only


@dataclass(frozen=True)
class Bench:
    fleet: Fleet
    rounds: int
    with_slow: bool = True

    @property
    def nodes(self) -> list[str]:
        return list(self.fleet.ports)

    @property
    def tmux(self) -> Tmux:
        return Tmux(self.fleet)

    @property
    def nx(self) -> Nx:
        return Nx(CLONE / "nx", self.fleet.env, self.fleet.home())

    def everywhere(self, command: str) -> list[str]:
        """A shell loop of parallel ssh."""
        return ["sh", "-c", 'for node; do ssh "$node" "$0" & done; wait', command, *self.nodes]

    def ssh_master(self, node: str) -> int:
        said = subprocess.run(
            ["ssh", "-O", "check", node], env=self.fleet.env, capture_output=True, text=True, timeout=1
        )
        return int(re.findall(r"pid=(\d+)", said.stderr)[0])

    def populate(self, per_node: int = 3) -> None:
        """Start sessions named NODE-job1 and so on."""
        for node in self.nodes:
            for number in range(1, per_node + 1):
                self.tmux.start(f"{node}/{node}-job{number}", "seq 100; exec cat")

    def compare(self, title: str, *rivals: Rival) -> dict[str, float]:
        """Print and return each rival's median in seconds. Ratios are to the first."""
        rivals = tuple(rival for rival in rivals if self.with_slow or not rival.slow)
        present = [rival for rival in rivals if shutil.which(rival.argv[0], path=self.fleet.env["PATH"])]
        samples: dict[str, list[float]] = {rival.label: [] for rival in present}
        order = random.Random(0)
        for number in range(-WARM_UP_ROUNDS, self.rounds):
            for rival in order.sample(present, len(present)):
                if not rival.slow or number % 4 == 0:
                    elapsed = self._time(rival)
                    if number >= 0:
                        samples[rival.label].append(elapsed)
        medians = {label: statistics.median(times) for label, times in samples.items()}
        print(f"\n{title}")
        for rival in rivals:
            median = medians.get(rival.label)
            figures = (
                f"{median * 1000:8.1f} ms {median / medians[rivals[0].label]:6.2f}x" if median else "not installed"
            )
            print(f"  {rival.label:<32}{figures}", flush=True)
        return medians

    def _time(self, rival: Rival) -> float:
        if rival.before:
            rival.before()
        place = {"env": self.fleet.env | rival.env, "cwd": self.fleet.home(), "stdin": subprocess.DEVNULL}
        argv = [self.nx.path if rival.argv[0] == "nx" else rival.argv[0], *rival.argv[1:]]
        started = time.perf_counter()
        done = subprocess.run(argv, capture_output=True, text=True, **place)
        elapsed = time.perf_counter() - started
        if done.returncode or done.stdout.count(rival.expect) < rival.times:
            raise SystemExit(f"{rival.label} failed (status {done.returncode}):\n{done.stdout}{done.stderr}")
        return elapsed
