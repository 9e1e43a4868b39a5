"""Listing the whole fleet."""

from tests.benchmark.bench import Bench, Rival

TMUX = "tmux -L nexus list-sessions"


def run(bench: Bench) -> None:
    bench.populate()
    hosts = ",".join(bench.nodes)
    everything = {"expect": "-job", "times": 3 * len(bench.nodes)}
    nx_list = Rival("nx list", ["nx", "list"], **everything)
    bench.compare(
        "List every node, 3 sessions each",
        Rival("pdsh", ["pdsh", "-R", "ssh", "-w", hosts, TMUX], **everything),
        Rival("parallel ssh loop", bench.everywhere(TMUX), **everything),
        Rival("clush", ["clush", "-w", hosts, TMUX], **everything),
        nx_list,
    )
    bench.compare("Find a session by its bare name", nx_list, Rival("nx peek NAME", ["nx", "peek", "n1-job1"], "100"))
