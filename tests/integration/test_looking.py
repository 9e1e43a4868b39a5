"""Looking at a job never hurts it, and leaves nothing behind."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import Program
from tests.support.fleet import SCRIPTS
from tests.support.nodes import System
from tests.support.polling import eventually
from tests.support.processes import alive, children


def settings(tmux, node, socket):
    scopes = (["-g"], ["-gw"], ["-s"], ["-t", "j:"], ["-w", "-t", "j:"], ["-p", "-t", "j:"])
    shown = [tmux(node, "show-options", "-H", *scope, socket=socket) for scope in scopes]
    return [
        *shown,
        tmux(node, "list-panes", "-a", "-F", "#{pane_pipe} #{pane_width} #{session_attached}", socket=socket),
    ]


@pytest.mark.core
def test_many_waiters_and_runs_at_once_leave_the_server_and_its_jobs_alone(nx, tmux):
    for number in range(20):
        tmux.start(f"n1/s{number}", "echo ready; exec cat")
    server = tmux.show("n1/s0", "#{pid}")
    commands = [("wait", "n1/s*", "--for", "ready", "--timeout", 50), ("run", "--on", "n1", "--", "true")] * 12
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda words: nx(*words), commands))
    assert (tmux.show("n1/s0", "#{pid}"), len(tmux.names("n1"))) == (server, 20)


@pytest.mark.parametrize("sh", ["bash", "busybox"])
def test_a_node_with_another_sh_gives_statuses_lines_and_fates(nx, fleet, tmux, odd_node, sh):
    node = odd_node(sh=sh)
    for number in range(6):
        nx("new", f"{node}/s{number}", f"echo ready; sleep 0.{number}; exit {number}")
    nx("wait", f"{node}/s*", "--for", "ready", "--timeout", 20)
    ends = nx("wait", "--json", f"{node}/s*", "--timeout", 20, code=5).json["sessions"]
    assert sorted(each["exit_code"] for each in ends) == list(range(6))
    assert nx("run", "--on", node, "--", "tr", "a", "b", stdin="aa").out == "bb"
    for name in ("interrupted", "killed", "lost"):
        nx("new", f"{node}/{name}", "echo ready; exec cat")
        nx("wait", f"{node}/{name}", "--for", "ready")
    nx("send", "--raw", f"{node}/interrupted", "C-c")
    nx("wait", f"{node}/interrupted", "--timeout", 20, code=130)
    nx("kill", f"{node}/killed")
    fleet.kill_tmux_servers()
    fates = {"interrupted": "exited", "killed": "killed", "lost": "lost"}
    eventually(lambda: {name: nx.sessions("--history")[f"{node}/{name}"]["status"] for name in fates}, fates)


@pytest.mark.parametrize("sh", [None, "bash"])
def test_jobs_that_end_of_the_hangup_itself_are_lost_and_not_exited(nx, fleet, odd_node, sh):
    node, names = odd_node(sh=sh), [f"j{number}" for number in range(30)]
    for name in names:
        nx("new", f"{node}/{name}", "echo ready; exec cat")
    nx("wait", f"{node}/*", "--for", "ready")
    fleet.kill_tmux_servers()
    eventually(lambda: [each["status"] for each in nx.sessions().values()], ["lost"] * 30)


def test_a_cancelled_playbook_leaves_nothing_on_the_node(nx, fleet, odd_node, gate, tmp_path):
    node, go = odd_node(), gate()
    nx("new", f"{node}/j", str(go))
    variables = json.dumps({"nexus_on": node, "nexus_name": "j"})
    playbook = Program(SCRIPTS / "ansible-playbook", fleet.env, tmp_path)
    with playbook.start("-i", f"{node},", "nexus.fleet.wait", "-e", variables) as process:
        eventually(lambda: any(line.startswith("sleep") for line in fleet.processes(node).values()))
        family = [process.pid]
        for pid in family:
            family += children(pid)
        for pid in filter(alive, family):
            os.kill(pid, signal.SIGKILL)
    fleet.close_ssh_masters()
    go.open()
    own = ("/bin/sh -c : nx-supervisor", "sh -c : nx-recorder", "dd ")

    def strays():
        return [line for line in fleet.processes(node).values() if not (line.startswith(own) or "start-server" in line)]

    for _ in range(3):
        eventually(strays, [])


@pytest.mark.core
@pytest.mark.parametrize(
    "words", [["wait"], ["wait", "--for", "x"], ["wait", "--quiet", 60], ["logs", "-f"], ["wait", "--state", "idle"]]
)
def test_following_the_users_own_tmux_leaves_no_trace(fleet, tmux, stream, words):
    tmux.start("n1/j", "exec cat", socket="default")
    before = settings(tmux, "n1", "default")
    follower = stream(*words, "n1+tmux@default/j")
    fleet.await_follower("n1")
    assert settings(tmux, "n1", "default") == before
    follower.interrupt()
    assert settings(tmux, "n1", "default") == before


def test_an_ssh_server_that_shares_its_process_group_with_commands_gets_no_signal(nx, odd_node, tmp_path):
    server = f"sleep 600 </dev/null >/dev/null 2>&1 & echo $! >>{tmp_path}/servers"
    node = odd_node(rc=f'[ -z "$SSH_ORIGINAL_COMMAND" ] || [ -n "$TMUX" ] || {{ {server}; }}')
    try:
        nx("new", f"{node}/j", "echo ready; cat")
        nx("wait", f"{node}/j", "--for", "ready")
        nx("run", "--on", node, "--", "true")
        nx("kill", f"{node}/j")
        assert all(alive(int(pid)) for pid in (tmp_path / "servers").read_text().split())
    finally:
        for pid in filter(alive, map(int, (tmp_path / "servers").read_text().split())):
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("recorded", [True, False])
def test_watch_reports_a_line_that_was_printed_while_the_link_was_down(nx, fleet, tmux, stream, gate, recorded):
    fleet.alias("flaky", fleet.ports["n1"])
    fleet.configure(["flaky"])
    go, end = gate(), gate()
    job = f"echo X is old; {go}; printf 'X is new'; {end}; echo; echo X again; cat"
    nx("new", "flaky/j", job) if recorded else tmux.start("n1/j", job)
    tmux.await_text("n1/j", "old")
    watch = stream("watch", "--json", "--on", "flaky", "--for", "^X")
    watch.await_note("Watching")
    fleet.alias("flaky", 1)
    fleet.close_ssh_masters()
    watch.await_line("node-lost")
    go.open()
    tmux.await_text("n1/j", "new")
    fleet.alias("flaky", fleet.ports["n1"])
    watch.await_line("X is new")
    end.open()
    watch.await_line("X again")
    events = map(json.loads, watch.lines)
    assert [each["content"] for each in events if each["event"] == "matched"] == ["X is new", "X again"]


def test_watch_misses_nothing_from_its_start_on_among_300_sessions(nx, tmux, stream, gate):
    go = gate()
    for hundred in range(3):
        sessions = [["new-session", "-d", "-s", f"s{hundred}{n:02}", "cat", "-", ";"] for n in range(100)]
        tmux("n1", *(word for each in sessions for word in each))
    tmux.start("n1/z", f"{go}; echo X; cat")
    watch = stream("watch", "--on", "n1", "--for", "^X")
    watch.await_note("Watching", timeout=60)
    go.open()
    watch.await_line("n1/z printed a matching line")
    assert (len(watch.lines), len(tmux.names("n1"))) == (1, 301)


def test_watch_tells_a_lost_job_from_a_killed_one_and_a_reaped_one(nx, fleet, stream, gate):
    fleet.configure(["n1"], "auto_reap_clean_exit = true")
    go = gate()
    for name, job in (("lost", "cat"), ("killed", "cat"), ("done", str(go))):
        nx("new", f"n1/{name}", job)
    watch = stream("watch", "--json", "--on", "n1")
    watch.await_note("Watching")
    nx("kill", "n1/killed")
    go.open()
    eventually(lambda: len(watch.lines), 3)
    fleet.kill_tmux_servers()
    eventually(lambda: len(watch.lines), 4)
    events = sorted((each["name"], each["event"]) for each in map(json.loads, watch.lines))
    assert events == [("done", "exited"), ("done", "removed"), ("killed", "removed"), ("lost", "lost")]


def test_a_change_on_another_server_ends_a_wait_for_a_state_on_time(fleet, tmux, stream):
    for name in ("j", "other"):
        tmux.start(f"n1/{name}", "exec cat", socket="default")
    waiting = stream("wait", "n1+tmux@default/j", "--state", "idle", "--timeout", 4.5)
    eventually(lambda: "sleep 0.250" in fleet.processes("n1").values() or waiting.process.poll())
    tmux("n1", "kill-session", "-t", "=j", socket="default")
    assert waiting.finish() == 3


def test_waiting_needs_no_awk_and_killing_says_that_it_does(nx, fleet, odd_node, tmp_path):
    system = System(fleet, tmp_path, tmux=True)
    (system.bin / "awk").unlink()
    node = odd_node(rc=system.rc)
    nx("new", f"{node}/j", "echo ready; cat")
    assert nx("wait", f"{node}/j", "--for", "ready", "--timeout", 10).out == "ready\n"
    assert "needs awk" in nx("kill", f"{node}/j", code=1).err


@pytest.mark.thorough
def test_a_channel_that_keeps_dying_ends_a_wait_with_the_cause(nx, fleet, stream, odd_node, tmp_path):
    broken = tmp_path / "broken"
    node = odd_node(rc=f'[ ! -e {broken} ] || {{ echo "no commands here" >&2; exit 1; }}')
    nx("new", f"{node}/j", "cat")
    waiting = stream("wait", f"{node}/j")
    fleet.await_follower(node)
    broken.touch()
    waiting.signal_ssh(signal.SIGKILL)
    assert waiting.finish(timeout=90) == 5
    assert "reconnecting" in waiting.notes[0]
    assert "no commands here" in waiting.notes[-1]
