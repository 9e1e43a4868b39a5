"""The controller's memory after many commands."""

from tests.benchmark.bench import Bench, resident_megabytes

COMMANDS = 1000


def run(bench: Bench) -> None:
    bench.tmux.start("n1/x")
    bench.nx("peek", "n1/x")
    pid = bench.nx("controller", "status", "--json").json["pid"]
    before = resident_megabytes(pid)
    for _ in range(COMMANDS):
        bench.nx("peek", "n1/x")
    print(f"\nThe controller: {before:.1f} MB at first, {resident_megabytes(pid):.1f} MB after {COMMANDS:,} commands")
