"""Ten times the sessions, or a line ten times as long, must take at most ten times the time."""

import contextlib
import json
import statistics
import time
from collections.abc import Callable

from tests.benchmark.bench import Bench
from tests.support.fleet import CHANNEL
from tests.support.polling import eventually
from tests.support.streams import Stream


def run(bench: Bench) -> None:
    print("\nAt the usual size, and at ten times that")
    for title, measure, size in (
        ("wait --for, 20 sessions", _wait, 20),
        ("logs -f, 20 sessions", _follow, 20),
        ("wait --for, a line of 1 MB", _long_line, 1_000_000),
        ("kill, 100 sessions", _kill, 100),
    ):
        rounds = [[_fresh(bench, measure, each) for each in (size, 10 * size)] for _ in range(3)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(f"  {title:<32}{small:8.2f} s {large:8.2f} s {large / small:6.1f}x", flush=True)


def _fresh(bench: Bench, measure: Callable[[Bench, int], float], size: int) -> float:
    try:
        return measure(bench, size)
    finally:
        bench.fleet.kill_tmux_servers()
        eventually(lambda: set(bench.fleet.processes("n1").values()) <= {CHANNEL}, timeout=60)  # idle channels
        bench.fleet.forget_jobs()


def _jobs(bench: Bench, count: int) -> None:
    file = bench.fleet.root / "jobs.json"
    windows = [{"panes": [{"command": "echo ready; exec cat"}]}]
    for first in range(0, count, 100):
        sessions = [{"node": "n1", "name": f"s{n}", "windows": windows} for n in range(first, min(count, first + 100))]
        file.write_text(json.dumps({"version": 1, "sessions": sessions}))
        bench.nx("restore", file, timeout=300)
    bench.nx("wait", "n1/*", "--for", "ready", timeout=300)


def _timed(bench: Bench, *words: str) -> float:
    started = time.perf_counter()
    bench.nx(*words, timeout=300)
    return time.perf_counter() - started


def _wait(bench: Bench, count: int) -> float:
    _jobs(bench, count)
    return _timed(bench, "wait", "n1/*", "--for", "ready")


def _follow(bench: Bench, count: int) -> float:
    _jobs(bench, count)
    started = time.perf_counter()
    with contextlib.closing(Stream(bench.nx, "logs", "-f", "n1/*")) as follower:
        eventually(lambda: len(follower.lines), count, timeout=300)
        return time.perf_counter() - started


def _long_line(bench: Bench, size: int) -> float:
    bench.nx("new", "n1/x", f"head -c {size} /dev/zero | tr '\\0' x; echo end")
    bench.nx("wait", "n1/x")
    return _timed(bench, "wait", "n1/x", "--for", "^x*end$")


def _kill(bench: Bench, count: int) -> float:
    _jobs(bench, count)
    seconds = _timed(bench, "kill", "--yes", "n1/*")
    if left := bench.nx.sessions("--on", "n1"):
        raise SystemExit(f"kill has left {len(left)} sessions")
    return seconds
