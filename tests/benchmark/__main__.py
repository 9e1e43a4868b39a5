"""Time nx beside other tools on a loopback fleet.

A suite is a file in suites/ with a function `run(bench)`; its file name is its name.
"""

import argparse
import importlib
import os
import pkgutil
import subprocess
from importlib.metadata import version

from tests.benchmark import suites
from tests.benchmark.bench import Bench
from tests.support.fleet import MAX_NODES, numbered, running
from tests.support.relay import Relay


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--nodes", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--delay", type=int, default=0, metavar="MS", help="add this much to each round trip")
    parser.add_argument("--quick", action="store_true", help="leave out the rivals that take seconds")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(known):
        parser.error(f"no suite {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    if not 1 <= args.nodes <= MAX_NODES or args.rounds < 1:
        parser.error(f"--nodes must be 1 to {MAX_NODES}, and --rounds at least 1")

    # Every tool goes through the same ssh shim and the same warm masters.
    with running(numbered(args.nodes), multiplex=True) as fleet:
        for node in list(fleet.ports) if args.delay else ():
            Relay(fleet, node, node, args.delay / 1000)
        tmux = subprocess.check_output([fleet.tmux, "-V"], text=True).strip()
        print(f"{args.nodes} nodes, {os.cpu_count()} cores, {tmux}, ansible-core {version('ansible-core')}")
        print(f"Medians of {args.rounds} interleaved rounds, {args.delay} ms of added delay")
        for name in args.suites or known:
            importlib.import_module(f"{suites.__name__}.{name}").run(Bench(fleet, args.rounds, not args.quick))
            fleet.kill_tmux_servers()
            fleet.forget_jobs()


if __name__ == "__main__":
    main()
