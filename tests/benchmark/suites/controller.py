"""The controller's memory after many commands."""

from pathlib import Path

from tests.benchmark.bench import Bench, resident_megabytes

COMMANDS = 10_000
TURN = (["peek", "n1/x"], ["send", "n1/x", "hi"], ["list", "--on", "n1,local"], ["wait", "n1/y"], ["peek", "n1/none"])


def run(bench: Bench) -> None:
    bench.tmux.start("n1/x", "exec cat >/dev/null")
    bench.tmux.exited("n1/y")
    print("\nThe controller and its workers: commands, process ids, resident MB, open descriptors")
    for number in range(1, COMMANDS + 1):
        bench.nx.with_env(CALLER=number)(*TURN[number % len(TURN)], code=None)
        if number == 100 or number % 2000 == 0:
            [status] = bench.nx("controller", "status", "--json").json["controllers"]
            pids = [status["pid"], *status["workers"]]
            sizes = [round(resident_megabytes(pid), 1) for pid in pids]
            print(
                f"  {number:6,} {pids} {sizes} {[len(list(Path(f'/proc/{pid}/fd').iterdir())) for pid in pids]}",
                flush=True,
            )
