"""What looking beyond the nexus server costs."""

from tests.benchmark.bench import Bench, Rival


def run(bench: Bench) -> None:
    bench.populate()
    for node in bench.nodes:
        bench.tmux.start(f"{node}/{node}-job-own", socket="default")
    bench.compare(
        "List every node: the nexus server alone, and all multiplexers",
        Rival("nx list", ["nx", "list"], "-job", 3 * len(bench.nodes)),
        Rival("nx list --all", ["nx", "list", "--all"], "-job", 4 * len(bench.nodes)),
    )
