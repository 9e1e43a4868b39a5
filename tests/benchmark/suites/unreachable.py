"""What a node that refuses connections and one that never answers cost a list."""

import socket

from tests.benchmark.bench import Bench, Rival
from tests.support.fleet import CLOSED_PORT


def run(bench: Bench) -> None:
    with socket.create_server(("127.0.0.1", 0), backlog=128) as silent:
        bench.fleet.alias("silent", silent.getsockname()[1])
        bench.fleet.alias("down", CLOSED_PORT)
        bench.fleet.configure([*bench.nodes, "down", "silent"])
        bench.compare(
            "A repeated list",
            Rival("all reachable", ["nx", "list", "--on", "n*"]),
            Rival("one is silent", ["nx", "list", "--on", "n*,sil*"], "[UNREACHABLE]"),
            Rival("and one refuses", ["nx", "list"], "[UNREACHABLE]", 2),
        )
    bench.fleet.configure(["local", *bench.nodes])
