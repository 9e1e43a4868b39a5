"""The dashboard: its first rows, its keys among 1,000 sessions, and its cost at rest."""

import contextlib
import statistics
import time
from pathlib import Path

import pexpect

from tests.benchmark.bench import Bench
from tests.support.terminal import Terminal

IDLE_SECONDS, SIZE = 20, (50, 200)


def run(bench: Bench) -> None:
    bench.populate()
    bench.nx("list")
    firsts = []
    for _ in range(7):
        started = time.perf_counter()
        with contextlib.closing(Terminal(bench.nx, "dash", size=SIZE)) as screen:
            screen.expect("-job1")
            firsts.append(time.perf_counter() - started)
    print(f"\nThe first rows show after {1000 * statistics.median(firsts):.0f} ms")
    each = 1000 // len(bench.nodes) - 2
    for node in bench.nodes:
        bench.tmux(node, *(word for n in range(each) for word in ("new", "-d", "-s", f"sweep{n}", "seq 99; cat", ";")))
    total = (each + 3) * len(bench.nodes)
    with contextlib.closing(Terminal(bench.nx, "dash", size=SIZE)) as screen:
        screen.expect(f"{total} running")
        _read_for(screen, 8)
        before = _own_seconds(screen.child.pid)
        _read_for(screen, IDLE_SECONDS)
        print(f"Idle, with {total} sessions: {(_own_seconds(screen.child.pid) - before) / IDLE_SECONDS:.1%} of a core")
        for view, keys in (("table", "jjjjjnjjjjjnkkkkp"), ("wall", "wlllljnlllljnp")):
            delays = [_answer_to(screen, key) for key in keys]
            print(f"A key in the {view}: {statistics.median(delays):.0f} ms, at most {max(delays):.0f}")


def _answer_to(screen: Terminal, key: str) -> float:
    started = time.perf_counter()
    screen.type(key)
    screen.child.read_nonblocking(1 << 16, 5)
    delay = 1000 * (time.perf_counter() - started)
    _read_for(screen, 0.3)
    return delay


def _read_for(screen: Terminal, seconds: float) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        with contextlib.suppress(pexpect.TIMEOUT):
            screen.child.read_nonblocking(1 << 16, left)


def _own_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9
