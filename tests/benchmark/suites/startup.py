"""Commands that contact no node."""

import sys

from tests.benchmark.bench import Bench, Rival


def run(bench: Bench) -> None:
    bench.compare(
        "Start up",
        Rival("python -c pass", [sys.executable, "-c", "pass"]),
        Rival("nx --version", ["nx", "--version"], "nx"),
        Rival("nx --help", ["nx", "--help"], "Usage"),
        Rival("ansible-playbook --version", ["ansible-playbook", "--version"], "core"),
    )
