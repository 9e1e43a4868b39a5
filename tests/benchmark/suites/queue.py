"""A large submit, the list after it, the time between two jobs, and a push."""

import itertools
import os
import shutil
import statistics

from tests.benchmark.bench import CLONE, Bench, Rival
from tests.support.polling import eventually

JOBS = int(os.environ.get("NX_TEST_JOBS", "1000"))


def run(bench: Bench) -> None:
    _hand_over(bench)
    _submit(bench)
    _push(bench)


def _hand_over(bench: Bench) -> None:
    trace, each = bench.fleet.root / "times", ",".join(map(str, range(31)))
    job = f"date +%s.%N >>{trace}; sleep 0.3; date +%s.%N >>{trace}"
    bench.nx("submit", "--each", f"n={each}", f"{bench.nodes[0]}/step{{n}}", job)
    eventually(lambda: trace.exists() and trace.read_text().count("\n"), 62, timeout=60)
    times = list(map(float, trace.read_text().split()))
    gaps = [1000 * (start - end) for end, start in itertools.pairwise(times)][1::2]
    print(f"\nFrom a job's end to the next one's start: {statistics.median(gaps):.0f} ms, at most {max(gaps):.0f}")


def _submit(bench: Bench) -> None:
    def empty_queues() -> None:
        bench.fleet.forget_jobs()
        bench.fleet.kill_tmux_servers()
        bench.nx("submit", "--on", "all:!local", "--each", f"n={','.join(bench.nodes)}", "first-{n}", "exec sleep 600")

    values = ",".join(map(str, range(JOBS)))
    submitting = ["nx", "submit", "--on", "all:!local", "--each", f"n={values}", "job-{n}", "sleep {n}"]
    listing = Rival("nx list", ["nx", "list"], "RUNNING", len(bench.nodes))
    empty_queues()
    before = bench.compare("One job on each node", listing)["nx list"]
    few = Bench(bench.fleet, 3)
    [took] = few.compare(f"{JOBS:,} more", Rival("nx submit", submitting, "Queued", JOBS, before=empty_queues)).values()
    after = bench.compare("With those queued", listing)["nx list"]
    print(f"  The submit took {took / before:.1f}x the first list, and the second list {after / before:.1f}x")


def _push(bench: Bench) -> None:
    source = bench.fleet.root / "project"
    for number in range(4):
        shutil.copytree(CLONE / "plugins", source / str(number), ignore=shutil.ignore_patterns("__pycache__"))
    (source / "weights").write_bytes(os.urandom(8 << 20))

    def remove() -> None:
        for node in bench.nodes:
            shutil.rmtree(bench.fleet.home(node) / "project", ignore_errors=True)

    copying = f'rsync -a {source}/ "$node:{bench.fleet.root}/nodes/$node/project/"'
    loop = ["sh", "-c", f"for node; do {copying} & done; wait", "sh", *bench.nodes]
    pushing = ["nx", "push", "--on", "all:!local", str(source), "project"]
    title = f"{sum(path.is_file() for path in source.rglob('*'))} files, one of 8 MiB, to each node"
    for what, before in ((title, remove), ("The same again", None)):
        rivals = Rival("parallel rsync", loop, before=before), Rival("nx push", pushing, before=before)
        Bench(bench.fleet, 5).compare(what, *rivals)
