"""How soon a line or an exit arrives, and what a stalled follower costs the job."""

import contextlib
import os
import signal
import statistics
import subprocess
import time

from tests.benchmark.bench import Bench
from tests.support.polling import eventually
from tests.support.streams import Gate, Stream


def run(bench: Bench) -> None:
    _lines(bench)
    _waits(bench)
    _stalls(bench)


def _lines(bench: Bench) -> None:
    file = bench.fleet.root / "followed"
    file.write_text("ready\n")
    bench.nx("new", "n1/x", "echo ready; exec cat")
    tty = bench.tmux.show("n1/x", "#{pane_tty}")
    piped = {"env": bench.fleet.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    tail = subprocess.Popen(["ssh", "n1", f"tail -f {file} & read _; kill $!"], **piped)
    follower = subprocess.Popen(["nx", "logs", "-f", "n1/x"], **piped)
    samples = {tail: [], follower: []}
    for reader in samples:
        reader.stdout.readline()
    for _ in range(10 * bench.rounds):
        for reader, path in ((tail, file), (follower, tty)):
            descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NOCTTY)
            started = time.perf_counter()
            os.write(descriptor, b"a line\n")
            reader.stdout.readline()
            samples[reader].append(time.perf_counter() - started)
            os.close(descriptor)
    floor, ours = (statistics.median(times) * 1000 for times in samples.values())
    print(f"\nFrom a line's printing to its arrival\n  {'ssh n1 tail -f':<32}{floor:8.2f} ms")
    print(f"  {'nx logs -f':<32}{ours:8.2f} ms {ours / floor:6.2f}x")
    follower.terminate()
    for reader in samples:
        reader.communicate()


def _waits(bench: Bench) -> None:
    print("\nFrom the event to the end of nx wait: median, slowest")
    for number, condition in enumerate((["--exit"], ["--for", "done"])):
        times = []
        for round_ in range(bench.rounds):
            name, gate = f"n1/w{number}-{round_}", Gate(bench.fleet.root / f"gate{number}-{round_}")
            bench.nx("new", name, f"{gate}; echo done" + "; cat" * number)
            waiting = bench.nx.start("wait", name, *condition)
            time.sleep(1)  # the measurement begins with a waiter that has long been in place
            gate.open()
            started = time.perf_counter()
            waiting.communicate()
            times.append((time.perf_counter() - started) * 1000)
        print(f"  {condition[0]:<32}{statistics.median(times):8.1f} ms {max(times):6.1f} ms")


def _stalls(bench: Bench) -> None:
    print("\nA job that prints 24 MB")
    for number, how in enumerate(("alone", "followed", "its reader stalled", "its ssh frozen")):
        name, gate = f"n1/s{number}", Gate(bench.fleet.root / f"stall{number}")
        bench.nx("new", name, f"{gate}; seq -f %078g 300000")
        with contextlib.ExitStack() as stack:
            if number:
                stack.enter_context(contextlib.closing(Stream(bench.nx, "logs", "-f", name, read=number != 2)))
                eventually(lambda name=name: name[3:] in bench.tmux.clients("n1"))
            if number == 3:  # the master is what carries the data
                master = bench.ssh_master("n1")
                os.kill(master, signal.SIGSTOP)
                stack.callback(os.kill, master, signal.SIGKILL)
            gate.open()
            started = time.perf_counter()
            eventually(lambda name=name: bench.tmux.show(name, "#{@nx_status}"), "0", timeout=120)
            print(f"  {how:<32}{time.perf_counter() - started:8.1f} s")
