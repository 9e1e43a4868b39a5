"""Applying a workspace, and restoring a fleet. Each run starts from no tmux servers."""

import json
import time
from dataclasses import dataclass

from tests.benchmark.bench import Bench, Rival

SESSIONS_PER_NODE = 10


@dataclass(frozen=True)
class FromNothing(Bench):
    def _time(self, rival: Rival) -> float:
        time.sleep(1)  # the last run's shells may still be starting
        if rival.argv[1] != "list":
            self.fleet.kill_tmux_servers()
            time.sleep(0.5)
        return super()._time(rival)


def run(bench: Bench) -> None:
    fresh = FromNothing(bench.fleet, max(1, bench.rounds // 4))
    file = bench.fleet.home() / "twenty.json"
    windows = [{"layout": "tiled", "panes": [f"echo {window}.{pane}" for pane in range(4)]} for window in range(5)]
    file.write_text(json.dumps({"session_name": "twenty", "windows": windows}))
    fresh.compare(
        "Load a workspace of 20 panes",
        Rival("tmuxp load -d", ["tmuxp", "load", "-d", "-L", "tmuxp", "-f", "/dev/null", str(file)]),
        Rival("nx apply", ["nx", "apply", str(file)], "Created"),
        Rival("nx apply --on n1", ["nx", "apply", str(file), "--on", "n1"], "Created"),
    )
    bench.fleet.kill_tmux_servers()
    bench.populate(SESSIONS_PER_NODE)
    total = SESSIONS_PER_NODE * len(bench.nodes)
    nx_list = Rival("nx list", ["nx", "list"], "-job", total)
    bench.compare(f"Save {total} sessions", nx_list, Rival("nx snapshot", ["nx", "snapshot"], f"Saved {total}"))
    fresh.compare(f"Restore {total} sessions", nx_list, Rival("nx restore", ["nx", "restore"], "... OK", total))
