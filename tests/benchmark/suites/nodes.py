"""Looking for drift across the fleet."""

import subprocess

from tests.benchmark.bench import Bench, Rival


def run(bench: Bench) -> None:
    bench.populate()
    subprocess.run(["nx", "nodes", "sync"], env=bench.fleet.env, check=True, stdout=subprocess.DEVNULL)
    bench.compare(
        "Check every node's tmux and tmux.conf",
        Rival("nx list", ["nx", "list"], "-job", 3 * len(bench.nodes)),
        Rival("nx nodes ls", ["nx", "nodes", "ls", "--check"], "[OK]", 2 * len(bench.nodes)),
    )
