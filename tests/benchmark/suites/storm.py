"""Five minutes in which 16 clients start, follow and wait for jobs among 200 sessions, and are killed at random.

No server, job or line may be lost, and nothing may be left behind. NX_TEST_TMUX chooses the tmux.
"""

import collections
import itertools
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmark.bench import Bench
from tests.support.fleet import CHANNEL

SECONDS, SESSIONS, CLIENTS, LINES = 300, 200, 16, 300
STANDING = 'n=0; while echo "line $((n += 1))"; do read _; done'  # a line, and one more for each Enter
SHORT = f"seq {LINES // 2}; sleep 0.5; seq {LINES // 2 + 1} {LINES}; exit 7"
ALL_LINES = "".join(f"{number}\n" for number in range(1, LINES + 1))
# A job's own processes, its supervisor and recorder, tmux, and a channel that waits for a request.
ALLOWED = (STANDING, ": nx-supervisor", ": nx-recorder", "dd bs=", "start-server")


def run(bench: Bench) -> None:
    for number in range(SESSIONS):
        bench.nx("new", f"n1/s{number}", f"stty -echo; {STANDING}")
    panes = "#{pid} #{session_name} #{pane_pid} #{pane_dead}"
    before = set(bench.tmux("n1", "list-panes", "-a", "-F", panes).splitlines())
    storm = _Storm(bench)
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(storm.client, range(CLIENTS)))
    time.sleep(10)
    left = [line for line in bench.fleet.processes("n1").values() if not any(each in line for each in ALLOWED)]
    problems = [*storm.problems, *(f"left behind: {line[:100]}" for line in left if line != CHANNEL)]
    if lost := before - set(bench.tmux("n1", "list-panes", "-a", "-F", panes).splitlines()):
        problems.append(f"{len(lost)} of the standing jobs are gone")
    problems += storm.check_records()
    print(f"\nStorm: {dict(storm.counts)}; {len(problems)} problems")
    if problems:
        raise SystemExit("\n".join(problems[:30]))


class _Storm:
    def __init__(self, bench: Bench) -> None:
        self.nx, self.fleet, self.until = bench.nx, bench.fleet, time.monotonic() + SECONDS
        self.problems: list[str] = []
        self.counts = collections.Counter()
        self.started: set[str] = set()
        self.serial = itertools.count()

    def client(self, seed: int) -> None:
        dice = random.Random(seed)
        while time.monotonic() < self.until:
            name, standing = f"j{next(self.serial)}", f"n1/s{dice.randrange(SESSIONS)}"
            match dice.randrange(5):
                case 0:
                    self._expect(dice, ["run", "--on", "n1", "--name", name, "--", SHORT], 7, ALL_LINES)
                case 1 if self._expect(dice, ["new", f"n1/{name}", SHORT], 0):
                    self.started.add(name)
                    self._expect(dice, ["logs", "-f", f"n1/{name}"], 0, ALL_LINES)
                    self._expect(dice, ["wait", f"n1/{name}"], 7)
                case 2:
                    self._expect(dice, ["wait", f"n1/s{dice.randrange(1, 20)}*", "--for", "^line 1$"], 0)
                case 3:
                    self._expect(dice, ["send", "--wait-for", "^line", "--raw", standing, "Enter"], 0)
                case 4:
                    words = dice.choice(
                        [["logs", "-f", "n1/s*"], ["watch", "--on", "n1", "--for", "x"], ["wait", "n1/s*"]]
                    )
                    self._expect(dice, words, None)

    def _expect(self, dice: random.Random, words: list[str], code: int | None, out: str | None = None) -> bool:
        """With no `code` it never ends by itself. False if it was killed."""
        doomed = code is None or dice.random() < 0.25
        with self.nx.start(*words) as process:
            try:
                stdout, stderr = process.communicate(timeout=dice.uniform(0.1, 8) if doomed else 180)
            except subprocess.TimeoutExpired:
                process.kill()
                self.counts["killed"] += 1
                self.problems += [] if doomed else [f"{words} hung"]
                return False
        self.counts[words[0]] += 1
        if process.returncode != code or out not in (None, stdout.decode()):
            self.problems.append(f"{words} exited {process.returncode} with {len(stdout)} bytes: {stderr[-300:]}")
        return True

    def check_records(self) -> list[str]:
        """Every job that began, whatever became of its client."""
        jobs = {row["name"]: row for row in self.nx.sessions("--on", "n1").values() if row["name"].startswith("j")}
        problems = [f"{name} is gone" for name in self.started - set(jobs)]
        problems += [f"not exit code 7: {row}" for row in jobs.values() if row["exit_code"] != 7]
        odd = {row["job"] for row in jobs.values() if row["exit_code"] != 7}
        problems += [(record / "status").read_text() for record in self.fleet.records("n1") if record.name in odd]
        for each in self.nx("logs", "--json", "n1/*", timeout=300).json["sessions"]:
            count = each["text"].count("\n")
            standing = "".join(f"line {number}\n" for number in range(1, count + 1))
            if each["missing"] or not count or each["text"] != (ALL_LINES if each["name"] in jobs else standing):
                problems.append(f"{each['name']} has lost lines: {each['missing']}")
        self.counts["jobs checked"] = len(jobs) + SESSIONS
        return problems
