"""Ended means ended: what `kill` and `restart --force` do to processes."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from ansible_collections.nexus.fleet.plugins.module_utils.operations.node_info import TOOLS
from tests.support.fleet import SCRIPTS
from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.programs import program, write_script

STUBBORN = {
    "nohup": "exec nohup {} >/dev/null",
    "deaf": "trap '' HUP TERM; {}",
    "own session": "setsid --wait {}",
    "own group": "set -m; nohup {} >/dev/null & wait",
    "orphan": "(set -m; nohup {} >/dev/null &); cat",
    "stopped": "set -m; {} & sleep 0.2; kill -STOP $!; cat",
    "inner terminal": "script -qc 'nohup {} >/dev/null' /dev/null",
}


@pytest.fixture
def sleeper(tmp_path):
    """A program that notes its pid. `sleeper.pids(2)` waits for so many."""

    class Sleeper:
        def __str__(self):
            return str(script)

        def pids(self, count=1):
            eventually(lambda: len(noted.read_text().split()) >= count)
            return [int(pid) for pid in noted.read_text().split()]

    noted = tmp_path / "pids"
    noted.touch()
    script = write_script(tmp_path / "sleeper", f"echo $$ >>{noted}; exec sleep 900")
    yield Sleeper()
    for pid in filter(alive, map(int, noted.read_text().split())):
        os.kill(pid, signal.SIGKILL)


@pytest.mark.core
@pytest.mark.parametrize("job", STUBBORN.values(), ids=STUBBORN)
def test_restart_and_kill_leave_no_process_of_the_job(nx, sleeper, job):
    nx("new", "n1/k", job.format(sleeper))
    [first] = sleeper.pids()
    nx("restart", "--force", "--grace", 0.5, "n1/k")
    assert not alive(first)
    second = sleeper.pids(2)[1]
    assert nx("kill", "--grace", 0.5, "n1/k").out == "Killed session n1/k\n"
    assert not alive(second)


def test_kill_works_with_busybox_alone(nx, fleet, odd_node, sleeper, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(program("busybox"))
    (tmp_path / "bin/tmux").symlink_to(fleet.tmux)
    node = odd_node(rc=f"export PATH={tmp_path}/bin", sh="busybox")
    nx("new", f"{node}/k", f"trap '' HUP TERM; {sleeper}")
    [pid] = sleeper.pids()
    nx("kill", "--grace", 0.3, f"{node}/k")
    assert (alive(pid), nx.sessions("--on", node)) == (False, {})


@pytest.mark.parametrize("mux", ["tmux@default", "screen", "zellij"])
def test_kill_ends_the_processes_in_other_multiplexers_too(nx, fleet, sleeper, mux):
    if mux == "zellij" and not (fleet.tmux.parent / mux).exists():
        pytest.skip("zellij is not installed")
    nx("new", f"n1+{mux}/k", f"trap '' HUP TERM; {sleeper}")
    [pid] = sleeper.pids()
    nx("kill", "--grace", 0.3, f"n1+{mux}/k")
    assert (alive(pid), nx.sessions("--all", "--on", "n1")) == (False, {})


@pytest.mark.core
def test_a_plain_kill_lets_a_job_save_and_keeps_its_last_words(nx, tmux):
    nx("new", "n1/j", "trap 'sleep 0.3; echo saved; exit 0' TERM; echo ready; while :; do sleep 0.05; done")
    tmux.await_text("n1/j", "ready")
    nx("kill", "n1/j")
    assert nx("logs", "--history", "n1/j").out.endswith("saved\n")
    assert nx.sessions("--history")["n1/j"]["status"] == "killed"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "dash"])
def test_an_interactive_shell_is_hung_up_once_its_programs_have_ended(nx, odd_node, sleeper, tmp_path, shell):
    address = f"{odd_node(shell=shell)}/sh"
    nx("new", address)
    nx("send", address, f"nohup {sleeper} >/dev/null &")
    nx("send", address, f"{sleeper}; sleep 20; touch {tmp_path}/went-on")
    pids = sleeper.pids(2)
    nx("kill", "--grace", 3600, address)
    assert not any(map(alive, pids))


def test_kill_right_after_new_leaves_nothing(nx, playbook, sleeper, tmp_path):
    steps = [{"name": "j", "command": f"exec nohup {sleeper} >/dev/null"}, {"name": "j", "state": "absent"}]
    playbook.tasks("n1", *({"nexus.fleet.session": step} for step in steps * 3))
    assert not any(map(alive, sleeper.pids(0)))


@pytest.mark.skipif(os.getuid() != 0, reason="a process of another user needs root")
def test_a_survivor_is_named_and_is_a_failure(nx, odd_node, sleeper, tmp_path):
    unable = '[ -n "$DROPPED" ] || DROPPED=1 exec setpriv --bounding-set -kill "$0"'
    node = odd_node(rc=unable)
    foreign = f"trap '' HUP; echo $$ >>{tmp_path}/pids; exec setpriv --reuid 65534 sleep 900"
    nx("new", f"{node}/j", foreign)
    [pid] = sleeper.pids()
    eventually(lambda: Path(f"/proc/{pid}/comm").read_text(), "sleep\n")
    for words in (["restart", "--force"], ["kill"]):
        result = nx(*words, "--grace", 0, f"{node}/j", code=1)
        assert (f"sleep (pid {pid})" in result.err, result.out) == (True, ""), result.err
    assert sleeper.pids() == [pid]


def test_daemons_other_servers_and_ssh_masters_with_their_proxies_are_spared(nx, fleet, tmux, sleeper, tmp_path):
    fleet.alias("behind", fleet.ports["n2"], "ProxyJump n1")
    ssh = f"{program('ssh')} -F {fleet.ssh_config} -o ControlPath={tmp_path}/m -o ControlMaster=auto"
    reader = write_script(tmp_path / "reader", f"echo $$ >{tmp_path}/reader.pid; head -n 1 >/dev/tty; exec sleep 60")
    inner = f"env -u TMUX tmux -L inner new-session -d '{sleeper}'"
    through_master = f"{ssh} -o ControlPersist=60 behind true; {ssh} behind 'echo ready; cat' | nohup {reader}"
    nx("new", "local/j", f"setsid --fork {sleeper}; {inner}; {through_master}")
    tmux.await_text("local/j", "ready")
    pids = sleeper.pids(2)
    nx("kill", "local/j")
    try:
        assert all(map(alive, pids))
        assert not alive(int((tmp_path / "reader.pid").read_text()))
        assert os.system(f"{ssh} -o ControlMaster=no -o ProxyJump=none -p 1 behind true") == 0
    finally:
        os.system(f"{ssh} -O exit behind 2>/dev/null")


@pytest.mark.both_engines
def test_a_session_can_kill_itself(nx, tmux, sleeper):
    tmux.start("local/other")
    nx("new", "local/me")
    engine = "NX_WARM=0" if "NX_WARM" in nx.env else ""
    nx("send", "local/me", f"nohup {sleeper} >/dev/null & sleep 0.3; {engine} {SCRIPTS}/nx kill local/me")
    [pid] = sleeper.pids()
    eventually(lambda: tmux.names("local"), ["other"], timeout=30)
    assert not alive(pid)


@pytest.mark.core
def test_every_pane_is_resolved_before_any_is_ended(nx, tmux):
    tmux.start("n1/p")
    for _ in range(2):
        tmux("n1", "split-window", "-t", "=p:", "sleep 600")
    last = tmux("n1", "list-panes", "-F", "#{pane_id}").split()[-1]
    nx("kill", "n1/p:0.0", "n1/p:0.1")
    assert tmux("n1", "list-panes", "-F", "#{pane_id}") == last


def test_a_window_that_another_session_shows_runs_on(nx, tmux, sleeper):
    nx("new", "n1/a", str(sleeper))
    tmux("n1", "new-session", "-d", "-s", "b", "-t", "a")
    [pid] = sleeper.pids()
    nx("kill", "n1/a")
    assert (alive(pid), list(nx.sessions("--history"))) == (True, ["n1/b"])
    nx("kill", "n1/b")
    assert not alive(pid)


@pytest.mark.core
@pytest.mark.parametrize("own", [True, False])
def test_a_program_that_exits_cleanly_on_sigterm_is_restarted_and_not_removed(nx, fleet, tmux, sleeper, own):
    fleet.configure(["n1"], "auto_reap_clean_exit = true")
    job = f"trap 'exit 0' TERM; {sleeper} & wait"
    nx("new", "n1/j", job) if own else tmux.start("n1/j", job)
    sleeper.pids()
    nx("restart", "--force", "--grace", 3, "n1/j")
    assert list(map(alive, sleeper.pids(2))) == [False, True]
    assert nx.sessions()["n1/j"]["status"] == "running"


def test_a_command_that_outlived_its_server_is_not_run_twice(nx, fleet, sleeper):
    nx("new", "n1/j", f"exec nohup {sleeper} >/dev/null")
    sleeper.pids()
    fleet.kill_tmux_servers()
    eventually(lambda: nx.sessions()["n1/j"]["status"], "lost")
    assert "--force" in nx("restart", "n1/j", code=1).err
    nx("restart", "--force", "n1/j")
    assert list(map(alive, sleeper.pids(2))) == [False, True]


def test_nothing_is_stopped_that_could_not_start_again(nx, sleeper, tmp_path):
    (tmp_path / "gone").mkdir()
    nx("new", "--dir", tmp_path / "gone", "n1/j", str(sleeper))
    [pid] = sleeper.pids()
    shutil.rmtree(tmp_path / "gone")
    assert "is gone" in nx("restart", "--force", "n1/j", code=1).err
    assert alive(pid)
