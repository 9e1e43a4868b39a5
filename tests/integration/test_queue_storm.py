"""Eight clients submit, kill and restart, while jobs crash and supervisors and servers are killed."""

import contextlib
import itertools
import os
import random
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.polling import eventually

SEED, STEPS = int(os.environ.get("NX_TEST_SEED", "1")), int(os.environ.get("NX_TEST_STEPS", "6"))
NODES, SLOTS = ("n2", "n3"), 2
# The kernel holds the lock of a slot for exactly as long as the job's processes live.
JOB = """cd {place} && exec 9>"slot-${{HOME##*/}}-$NX_SLOT" && {{ /usr/bin/flock -n 9 || echo {{name}} >>shared; }}
echo {{name}} >>runs; exec /usr/bin/perl -e 'select undef, undef, undef, .1; kill 9, $$ if rand() < .2; exit rand 2'"""


@pytest.mark.timeout(600)
def test_no_slot_is_shared_or_leaked_and_no_job_runs_twice_or_is_forgotten(nx, fleet, tmux, tmp_path):
    fleet.configure(NODES, "".join(f"[hosts.{node}]\nslots = {SLOTS}\n" for node in NODES))
    queued, killed, restarts, over = [], set(), [], threading.Event()

    def client(number):
        chance = random.Random(SEED * 100 + number)
        for step in range(STEPS):
            action = chance.choice(["submit", "kill", "restart", "restart"]) if queued else "submit"
            if action == "submit" or step == 0:
                each = "name=" + ",".join(f"c{number}s{step}j{job}" for job in range(3))
                done = nx("submit", "--json", "--on", "all", "--each", each, "{name}", JOB.format(place=tmp_path))
                queued.extend(f"{job['node']}/{job['name']}" for job in done.json["sessions"])
            elif action == "kill":
                killed.add(address := chance.choice(queued))
                nx("kill", "--grace", 1, address, code=None)
            else:
                done = nx("restart", "--json", "--force", *set(chance.choices(queued, k=3)), code=None)
                restarts.extend(job["name"] for job in done.json["sessions"])

    def wreck():
        chance = random.Random(SEED)
        while not over.wait(chance.uniform(0.1, 0.5)):
            listing = ("list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid} #{pid}}")
            if panes := [row.split() for row in tmux(chance.choice(NODES), *listing, check=False).split("\n") if row]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(chance.choice(panes)[chance.random() < 0.3]), signal.SIGKILL)

    with ThreadPoolExecutor(9) as pool:
        wrecking = pool.submit(wreck)
        try:
            list(pool.map(client, range(8)))
        finally:
            over.set()
        wrecking.result()

    gate = f"touch {tmp_path}/up-{{n}}; exec sleep 600"
    for node in NODES:  # they get to run only if no slot is leaked
        nx("submit", "--each", "n=" + ",".join(f"{node}{slot}" for slot in range(SLOTS)), f"{node}/last-{{n}}", gate)
    eventually(lambda: len(list(tmp_path.glob("up-*"))), len(NODES) * SLOTS, timeout=120)
    listed = nx.sessions()
    runs = Counter((tmp_path / "runs").read_text().split())
    asked = Counter(itertools.chain((address.partition("/")[2] for address in queued), restarts))
    assert not (tmp_path / "shared").exists()
    assert runs - asked == {}
    assert set(queued) - killed - set(listed) == set()
    assert [address for address, job in listed.items() if job["status"] == "queued"] == []
    ended = [job["name"] for job in listed.values() if job["exit_code"] == 0]
    assert ended
    assert [name for name in ended if not runs[name]] == []
