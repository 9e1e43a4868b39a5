"""Ten times the sessions, lines or hosts."""

import subprocess
import sys

from tests.benchmark.bench import Bench, Rival

PEAK = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=-3); print(r.getrusage(-1).ru_maxrss)"


def run(bench: Bench) -> None:
    for before, count in ((0, 3), (3, 30), (30, 300)):
        for number in range(before + 1, count + 1):
            bench.tmux.start(f"n1/s{number}", "exec cat")
        floor = Rival("bare ssh", ["ssh", "n1", "tmux -L nexus list-panes -a"])
        _measure(bench, f"List {count} sessions of one node", floor, ["list", "--on", "n1"], f"s{count} ")
    bench.fleet.kill_tmux_servers()
    for count in (30, 10_000, 100_000):
        bench.nx("new", f"n1/l{count}", f"seq -f 'line %g of a build log' {count}")
        bench.nx("wait", f"n1/l{count}")
        floor = Rival("bare ssh", ["ssh", "n1", f"tmux -L nexus capture-pane -p -J -S - -t =l{count}:"])
        _measure(bench, f"Read {count:,} lines", floor, ["logs", f"n1/l{count}"], f"line {count} ")

    small, large = bench.fleet.root / "small.ini", bench.fleet.root / "large.ini"
    small.write_text("[real]\nn1\n")
    large.write_text(
        "[real]\nn1\n[others]\n" + "".join(f"other{number} rack={number % 40}\n" for number in range(4999))
    )
    times = bench.compare(
        "One node of 5,000",
        *(
            Rival(f"nx peek, {path.name}", ["nx", "-i", str(path), "peek", "n1/l30"], "line 30")
            for path in (small, large)
        ),
        *(
            Rival(f"ansible --list-hosts, {path.name}", ["ansible", "-i", str(path), "n1", "--list-hosts"])
            for path in (small, large)
        ),
    )
    nx_small, nx_large, parse_small, parse_large = (seconds * 1000 for seconds in times.values())
    print(
        f"  nx is slower by {nx_large - nx_small:.0f} ms, and Ansible's parsing by {parse_large - parse_small:.0f} ms"
    )


def _measure(bench: Bench, title: str, floor: Rival, words: list[str], expect: str) -> None:
    bench.compare(title, floor, Rival("nx", ["nx", *words], expect))
    peak = subprocess.check_output([sys.executable, "-c", PEAK, "nx", *words], env=bench.fleet.env | {"NX_WARM": "0"})
    print(f"  {'largest process, cold':<32}{int(peak) / 1024:8.1f} MB")
