"""How soon a line or an exit arrives, what a follower costs the node, and what recording costs the job."""

import contextlib
import os
import random
import signal
import statistics
import time
from pathlib import Path

from tests.benchmark.bench import Bench
from tests.support.polling import eventually
from tests.support.streams import Gate, Stream

SILENCES = {"after activity": 0.5, "after long silence": 12}
IDLE_SECONDS = 30


def run(bench: Bench) -> None:
    for number, (title, silence) in enumerate(SILENCES.items()):
        _latency(bench, title, silence, f"w{number}")
    _recording(bench)
    _idle(bench)


def _latency(bench: Bench, title: str, silence: float, prefix: str) -> None:
    print(f"\nFrom the event to its arrival, {title}: median, slowest")
    jitter, rounds = random.Random(0), bench.rounds if silence < 5 else max(3, bench.rounds // 4)
    for kind, words in enumerate((["logs", "-f"], ["wait", "--for", "done"], ["wait", "--exit"])):
        times = []
        for number in range(rounds):
            name, gate = f"n1/{prefix}-{kind}-{number}", Gate(bench.fleet.root / f"{prefix}-{kind}-{number}")
            bench.nx("new", name, f"echo ready; {gate}; echo done" + ("" if "--exit" in words else "; cat"))
            with bench.nx.start(*words, name) as follower:
                bench.fleet.await_follower("n1")
                time.sleep(silence + jitter.uniform(0, 0.5))  # the event falls anywhere between two looks
                gate.open()
                started = time.perf_counter()
                if "logs" in words:
                    while follower.stdout.readline() != b"done\n":
                        pass
                else:
                    follower.wait()
                times.append((time.perf_counter() - started) * 1000)
                follower.kill()
            bench.nx("kill", name)
            eventually(lambda: not any(line.startswith("sleep") for line in bench.fleet.processes("n1").values()))
        print(f"  {' '.join(words[:2]):<32}{statistics.median(times):8.1f} ms {max(times):6.1f} ms", flush=True)


def _recording(bench: Bench) -> None:
    print("\nA job that prints 24 MB")
    ways = ("in plain tmux", "recorded", "followed", "its follower frozen", "its ssh frozen")
    times: dict[str, list[float]] = {how: [] for how in ways}
    for number in range(max(3, bench.rounds // 3)):
        for how in ways:
            times[how].append(_print_24_megabytes(bench, how, f"p{number}-{ways.index(how)}"))
    for how, each in times.items():
        median = statistics.median(each)
        print(f"  {how:<32}{median:8.2f} s {median / statistics.median(times[ways[0]]):6.2f}x", flush=True)


def _print_24_megabytes(bench: Bench, how: str, name: str) -> float:
    start, end = Gate(bench.fleet.root / f"{name}-start"), bench.fleet.root / f"{name}-end"
    os.mkfifo(end)
    job = f"{start}; seq -f %078g 300000; echo >{end}"
    if how == "in plain tmux":
        settings = ["start-server", ";", "set", "-g", "history-limit", 100000, ";"]
        bench.tmux("n1", *settings, "new-session", "-d", "-x", 200, "-y", 50, job, socket="plain")
    else:
        bench.nx("new", f"n1/{name}", job)
    with contextlib.ExitStack() as stack:
        if how not in ("in plain tmux", "recorded"):
            follower = stack.enter_context(contextlib.closing(Stream(bench.nx, "logs", "-f", f"n1/{name}")))
            bench.fleet.await_follower("n1")
        frozen = {"its follower frozen": lambda: follower.process.pid, "its ssh frozen": lambda: bench.ssh_master("n1")}
        if pid := how in frozen and frozen[how]():
            os.kill(pid, signal.SIGSTOP)
        start.open()
        started = time.perf_counter()
        end.read_text()
        elapsed = time.perf_counter() - started
        if pid:
            os.kill(pid, signal.SIGCONT)
        if how not in ("in plain tmux", "recorded") and (follower.finish() or len(follower.lines) != 300000):
            raise SystemExit(f"{how}: the follower got {len(follower.lines)} lines")
    bench.fleet.kill_tmux_servers()
    return elapsed


def _idle(bench: Bench) -> None:
    bench.fleet.forget_jobs()
    for number in range(200):
        bench.nx("new", f"n1/i{number}", "echo ready; exec cat")
    print("\nWhat an idle follower of 200 sessions costs the node")
    for words in (["logs", "-f", "n1/*"], ["wait", "n1/*"], ["watch", "--on", "n1", "--for", "never"]):
        with contextlib.closing(Stream(bench.nx, *words)):
            time.sleep(14)  # until it has slowed down
            before = _node_seconds(bench)
            time.sleep(IDLE_SECONDS)
            print(f"  {words[0]:<32}{(_node_seconds(bench) - before) / IDLE_SECONDS:8.1%} of a core", flush=True)


def _node_seconds(bench: Bench) -> float:
    """Of the tmux server and the channel, each with the children that have ended."""
    ticks = 0
    for pid in bench.fleet.processes("n1"):
        with contextlib.suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
