"""1,000 operations from 8 clients, while any process between them and the nodes is killed or frozen.

Every process that it signals is one that this fleet started. The seed fixes the choices, though not their timing.
"""

import contextlib
import os
import random
import signal
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.benchmark.bench import Bench
from tests.support.fleet import CHANNEL
from tests.support.panes import Recorder
from tests.support.polling import eventually
from tests.support.processes import channels, children

SEED, CLIENTS, OPERATIONS, HANG_SECONDS = 7, 8, 1000, 90


@dataclass(frozen=True)
class Done:
    verb: str
    node: str
    word: str
    status: int | None  # None: it hung
    out: str


def run(bench: Bench) -> None:
    nodes = bench.nodes[:4]
    bench.fleet.configure(nodes)
    # Beside each target stands one whose name merely starts the same.
    typed = {
        (node, name): Recorder(bench.tmux, f"{node}/{name}", bench.fleet.root)
        for node in nodes
        for name in ("r", "r-2")
    }
    clients: set[subprocess.Popen] = set()
    with Mayhem(bench, nodes, clients) as mayhem, ThreadPoolExecutor(CLIENTS) as pool:
        done = [
            each
            for batch in pool.map(lambda number: _client(bench, nodes, number, clients), range(CLIENTS))
            for each in batch
        ]
    bench.nx("list")  # may meet a frozen master, and must then clear it away
    faults = [*_misdeeds(bench, done, {key: each.take().decode() for key, each in typed.items()}), *_leftovers(bench)]
    if unreachable := bench.nx.unreachable():
        faults.append(f"still unreachable: {unreachable}")
    print(f"\nFaults dealt: {dict(mayhem.dealt)}\nExit statuses: {dict(Counter(each.status for each in done))}")
    bench.fleet.configure(["local", *bench.nodes])
    if faults:
        raise SystemExit("\n".join(faults))
    print(f"{len(done)} operations: no hang, wrong target, doubled text, false success or leftover")


def _client(bench: Bench, nodes: list[str], number: int, clients: set[subprocess.Popen]) -> list[Done]:
    choose, done, made = random.Random(SEED + number), [], []
    for step in range(OPERATIONS // CLIENTS):
        verb = choose.choice(["send", "send", "send", "list", "peek", "new", "kill" if made else "new"])
        node, word = made.pop() if verb == "kill" else (choose.choice(nodes), f"c{number}s{step}x")
        arguments = {"send": [f"{node}/r", word], "list": ["--json"], "peek": [f"{node}/r"]}.get(
            verb, [f"{node}/{word}"]
        )
        process = bench.nx.start(verb, *arguments, *["cat"] * (verb == "new"))
        clients.add(process)
        try:
            out = b"".join(process.communicate(timeout=HANG_SECONDS)).decode()
            done.append(Done(verb, node, word, process.returncode, out))
        except subprocess.TimeoutExpired:
            process.kill()
            done.append(Done(verb, node, word, None, ""))
        clients.discard(process)
        if verb == "new" and process.returncode == 0:
            made.append((node, word))
    return done


class Mayhem(contextlib.AbstractContextManager):
    def __init__(self, bench: Bench, nodes: list[str], clients: set[subprocess.Popen]) -> None:
        self._bench, self._nodes, self._clients = bench, nodes, clients
        self._choose, self._over = random.Random(SEED), threading.Event()
        self._thaws: list[threading.Timer] = []
        self._thread = threading.Thread(target=self._deal)
        self.dealt: Counter[str] = Counter()
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._over.set()
        for thread in (self._thread, *self._thaws):
            thread.join()

    def _deal(self) -> None:
        while not self._over.wait(self._choose.uniform(0.1, 0.5)):
            kind = self._choose.choice(
                ["master", "sshd", "controller", "worker", "channel's ssh", "channel's shell", "client"]
            )
            frozen, pause = self._choose.random() < 0.3, self._choose.uniform(0.5, 20)
            with contextlib.suppress(OSError, IndexError, subprocess.SubprocessError, AssertionError):
                pid = self._choose.choice(self._victims(kind))
                os.kill(pid, signal.SIGSTOP if frozen else signal.SIGKILL)
                self.dealt[f"{kind} {'frozen' if frozen else 'killed'}"] += 1
                if frozen:
                    self._thaws.append(threading.Timer(pause, _thaw, [pid]))
                    self._thaws[-1].start()

    def _victims(self, kind: str) -> list[int]:
        if kind == "client":
            return [process.pid for process in list(self._clients) if process.poll() is None]
        if kind == "master":
            return [self._bench.ssh_master(self._choose.choice(self._nodes))]
        if kind in ("controller", "worker"):
            daemons = [pid for pid, line in _ours(self._bench).items() if "nx.controller" in line]
            workers = {child for pid in daemons for child in children(pid)}
            return [pid for pid in daemons if (pid in workers) == (kind == "worker")]
        if kind == "channel's ssh":
            return channels(self._bench.fleet.home())
        if kind == "channel's shell":
            on_node = self._bench.fleet.processes(self._choose.choice(self._nodes))
            return [pid for pid, line in on_node.items() if line == CHANNEL]
        return [pid for file in self._bench.fleet.root.glob("sshd-*.pid") for pid in children(int(file.read_text()))]


def _thaw(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGCONT)


def _ours(bench: Bench) -> dict[int, str]:
    """The processes that have this fleet's private directory as their TMPDIR."""
    mark, found = f"TMPDIR={bench.fleet.root}/tmp".encode(), {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (folder / "environ").read_bytes().split(b"\0"):
                found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
    return found


def _misdeeds(bench: Bench, done: list[Done], typed: dict[tuple[str, str], str]) -> list[str]:
    sessions = {node: bench.tmux.names(node) for node, _ in typed}
    killed = {each.word for each in done if each.verb == "kill"}
    faults = [f"typed into {key}: {text!r}" for key, text in typed.items() if key[1] == "r-2" and text]
    for each in done:
        ok = each.status == 0
        arrivals = {key: text.count(f"{each.word}\r") for key, text in typed.items() if each.word in text}
        wrong = {
            "hung": each.status is None,
            "a traceback": "Traceback" in each.out,
            "text astray": each.verb == "send" and arrivals not in ([{(each.node, "r"): 1}] + [{}] * (not ok)),
            "not made": each.verb == "new" and ok and each.word not in (*killed, *sessions[each.node]),
            "not killed": each.verb == "kill" and ok and each.word in sessions[each.node],
            "called missing": each.status == 3,
            "a node left out": each.verb == "list" and ok and not all(f'"{node}"' in each.out for node in sessions),
        }
        faults += [f"{what}: {each}" for what, happened in wrong.items() if happened]
    return faults


def _leftovers(bench: Bench) -> list[str]:
    """Once the controller has stopped, only the jobs and the ssh masters may remain."""
    bench.nx("controller", "stop")
    jobs = (f"{bench.fleet.tmux} -u ", "cat", "/bin/sh -c : nx-sup", "sh -c : nx-rec", "dd bs=", "ssh: ")

    def strays() -> list[str]:
        lines = [line for line in _ours(bench).values() if line and not line.startswith(jobs)]
        files = [path.name for path in (bench.fleet.runtime / "nexus").iterdir() if not path.name.startswith("ssh-")]
        buffers = [line for node in bench.nodes[:4] for line in bench.tmux(node, "list-buffers").splitlines()]
        return [*lines, *files, *buffers, *map(str, (bench.fleet.root / "tmp").iterdir())]

    try:
        eventually(strays, [], timeout=40)
    except AssertionError:
        return [f"left behind: {each[:150]}" for each in strays()]
    return []
