"""Five minutes of `logs -f`: every line arrives, in order, and memory stays flat."""

import time

from tests.benchmark.bench import Bench, resident_megabytes

SECONDS = 300


def run(bench: Bench) -> None:
    job = f'end=$(($(date +%s) + {SECONDS})); n=0; while [ "$(date +%s)" -lt $end ]; do'
    bench.nx("new", "n1/x", f"{job} seq -f '%.0f é日本' $((n + 1)) $((n + 200)); n=$((n + 200)); sleep 0.1; done")
    count, sizes, next_look = 0, [], time.monotonic() + 10
    with bench.nx.start("logs", "-f", "n1/x") as follower:
        for count, line in enumerate(follower.stdout, 1):
            if line.decode() != f"{count} é日本\n":
                raise SystemExit(f"Line {count} arrived as {line!r}")
            if time.monotonic() > next_look:
                sizes.append(resident_megabytes(follower.pid))
                next_look += 10
    if bench.nx("peek", "-n", 1, "n1/x").out != f"{count} é日本\n":
        raise SystemExit(f"The follower stopped at line {count}")
    print(
        f"\nSoak: {count:,} lines in order in {SECONDS} s; memory {sizes[0]:.1f} MB at first, {max(sizes):.1f} at most"
    )
