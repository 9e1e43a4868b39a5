"""Three stand-in agents on each node: listing them, hearing of a change, and watching them rest."""

import contextlib
import os
import statistics
import time
from pathlib import Path

from tests.benchmark.bench import Bench, Rival
from tests.support.agents import Ntfy, install_standin
from tests.support.github import REPOSITORY, MockGitHub
from tests.support.polling import eventually
from tests.support.processes import children
from tests.support.streams import Stream

IDLE_SECONDS = 20


def run(bench: Bench) -> None:
    for node in bench.nodes:
        install_standin(bench.fleet, node)
    for name in "abc":
        bench.nx("new", "--on", "all:!local", "--agent", "claude", name)
    count = 3 * len(bench.nodes)
    eventually(lambda: bench.nx("agents").out.count("idle"), count, timeout=60)
    bench.compare(
        f"{count} agents", Rival("nx list", ["nx", "list"]), Rival("nx agents", ["nx", "agents"], "idle", count)
    )
    with (
        contextlib.closing(Ntfy()) as ntfy,
        contextlib.closing(Stream(bench.nx, "watch", "--notify", ntfy.url)) as watch,
    ):
        watch.await_note("Watching", timeout=60)
        time.sleep(5)  # past its start
        ours, machine = _own_seconds(watch.process.pid), _machine_seconds()
        time.sleep(IDLE_SECONDS)
        ours, machine = _own_seconds(watch.process.pid) - ours, _machine_seconds() - machine
        print(f"\nAn idle watch: {ours / IDLE_SECONDS:.1%} of a core; with all its nodes, {machine / IDLE_SECONDS:.1%}")
        delays = []
        for node in bench.nodes[: bench.rounds]:
            bench.tmux(node, "send-keys", "-t", "=a:", "-l", "block")
            time.sleep(0.2 + len(delays) % 5 * 0.2)  # at every phase of the node's looks
            started = time.time()
            bench.tmux(node, "send-keys", "-t", "=a:", "Enter")
            delays.append(eventually(lambda node=node: ntfy.about(f"{node}/a is blocked"))[0]["at"] - started)
        print(f"A block is notified after {statistics.median(delays):.2f} s (median), {max(delays):.2f} s (slowest)")
    if bench.with_slow:
        _github_at_rest(bench, count)


def _github_at_rest(bench: Bench, agents: int) -> None:
    (folder := bench.fleet.root / "github").mkdir()
    with contextlib.closing(MockGitHub(folder)) as github:
        nx = bench.nx.with_env(PATH=f"{github.bin}:{bench.nx.env['PATH']}")
        with contextlib.closing(Stream(nx, "watch", "--recover", "--github", REPOSITORY)):
            eventually(lambda: len(github.issues) == agents and github.requests[-1]["status"] == 304, timeout=300)
            before = len(github.requests)
            time.sleep(60)
            print(f"A minute of `watch --github` at rest: {[each['status'] for each in github.requests[before:]]}")


def _own_seconds(pid: int) -> float:
    """Of nx and its ssh clients."""
    tasks = [task for each in (pid, *children(pid)) for task in Path(f"/proc/{each}/task").iterdir()]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def _machine_seconds() -> float:
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")
