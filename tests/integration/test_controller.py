"""The warm controller is a cache: whatever happens to it, the next command is right."""

import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.client import Program
from tests.support.polling import eventually
from tests.support.processes import alive, children
from tests.support.programs import program, write_script


@pytest.fixture
def engine():
    return "warm"


def status(nx):
    return nx("controller", "status", "--json").json


def signal_workers(controller, number):
    workers = children(controller)
    for worker in workers:
        os.kill(worker, number)
    return workers


@pytest.fixture
def controller(nx):
    """The pid of a running controller, the only one."""
    if len(status(nx)["controllers"]) > 1:
        nx("controller", "stop")
    nx("list", "--on", "local")
    return status(nx)["pid"]


@pytest.mark.core
def test_it_starts_on_first_use_is_reused_and_stops_on_request(nx, controller):
    nx("list")
    assert str(controller) in nx("controller", "status").out
    nx("controller", "stop")
    eventually(lambda: not alive(controller))
    assert not status(nx)["running"]


def test_its_socket_is_private(nx, fleet, controller):
    folder = Path(status(nx)["controllers"][0]["socket"]).parent
    assert (folder, folder.stat().st_mode & 0o777) == (fleet.runtime / "nexus", 0o700)


def test_it_can_be_switched_off(nx, fleet):
    nx("controller", "stop")
    nx.with_env(NX_WARM=0)("list", "--on", "local")
    fleet.configure(["local"], "keep_warm = false")
    nx("list")
    assert not status(nx)["running"]


@pytest.mark.core
def test_after_kill_9_the_stale_socket_is_replaced_and_the_command_runs_once(nx, recorder, controller):
    pane = recorder("n1/api")
    os.kill(controller, signal.SIGKILL)
    eventually(lambda: not alive(controller))
    nx("send", "n1/api", "hello")
    assert pane.take() == b"hello\r"
    assert status(nx)["pid"] not in (None, controller)


def test_a_command_under_way_when_it_is_killed_does_not_run_twice(nx, fleet, recorder, controller, tmp_path):
    began, go = tmp_path / "began", tmp_path / "go"
    wait = f"touch {began}; while [ ! -e {go} ]; do sleep 0.02; done"
    slow = write_script(tmp_path / "tmux", f'{wait}; exec {fleet.tmux} "$@"')
    fleet.configure(["n1"], f'[hosts.n1]\nnexus_tmux = "{slow}"')
    pane = recorder("n1/api")
    process = nx.start("send", "n1/api", "hello")
    eventually(began.exists)
    os.kill(controller, signal.SIGKILL)
    go.touch()
    process.communicate()
    eventually(pane.file.read_bytes)
    assert pane.take() == b"hello\r"


def test_20_commands_at_once_each_run_once_and_leave_one_controller(nx, recorder):
    pane = recorder("local/api")
    nx("controller", "stop")
    words = [f"w{number:02}" for number in range(20)]
    processes = [nx.start("send", "--no-enter", "local/api", f"{word},") for word in words]
    assert [process.communicate() for process in processes] == [(b"Sent to local/api\n", b"")] * 20
    assert sorted(pane.take().decode().split(",")[:-1]) == words
    assert len(status(nx)["controllers"]) == 1


@pytest.mark.both_engines
def test_ctrl_c_exits_130_and_ends_the_connection(nx, fleet, terminal, silent_node):
    fleet.configure(["silent"], "connect_timeout = 60")
    screen = terminal(nx, "list")
    connection, _ = silent_node.accept()
    with connection:
        screen.type("\x03")
        assert screen.finish() == 130
        connection.settimeout(10)
        while connection.recv(4096):
            pass
    assert "Traceback" not in screen.output
    assert nx.sessions("--on", "local") == {}


def test_a_changed_inventory_is_seen_at_once(nx, tmux, fleet, controller):
    tmux.start("n1/api")
    tmux.start("n2/api")
    for node in ("n1", "n2"):
        fleet.configure([node])
        assert list(nx.sessions()) == [f"{node}/api"]


def test_ssh_gets_the_environment_of_each_command(nx, fleet, controller, tmp_path):
    log = tmp_path / "agent"
    spy = write_script(tmp_path / "ssh", f'echo "${{SSH_AUTH_SOCK-none}}" > {log}; exec ssh "$@"')
    fleet.configure(["n1"], f'[hosts.n1]\nansible_ssh_executable = "{spy}"')
    for agent in (tmp_path / "first", tmp_path / "second", None):
        (nx.with_env(SSH_AUTH_SOCK=agent) if agent else nx)("list")
        assert log.read_text() == f"{agent or 'none'}\n"


@pytest.mark.core
@pytest.mark.both_engines
def test_a_local_server_has_the_environment_of_the_user_and_outlives_the_controller(nx, tmux):
    nx.with_env(EARLIER="1")("list", "--on", "local")
    client = nx.with_env(MINE="a b")
    client("new", "api", "sleep 600")
    nx("controller", "stop")
    server = dict(line.split("=", 1) for line in tmux("local", "show-environment", "-g").splitlines() if "=" in line)
    ours = {name: value for name, value in server.items() if name not in ("PWD", "OLDPWD", "SHLVL", "_", "NX_WARM")}
    assert ours == {name: value for name, value in client.env.items() if name != "NX_WARM"}
    assert tmux.show("local/api", "#{pane_dead}") == "0"


def test_a_worker_that_is_killed_gives_an_unknown_outcome_and_not_bad_usage(nx, fleet, controller, silent_node):
    fleet.configure(["silent"])
    with nx.start("send", "silent/x", "hi") as command, silent_node.accept()[0]:
        signal_workers(controller, signal.SIGKILL)
        _, complaint = command.communicate(timeout=30)
    assert (command.returncode, b"outcome is unknown" in complaint) == (1, True)


@pytest.mark.parametrize("who", ["controller", "worker"])
def test_a_stopped_one_that_has_not_begun_is_passed_over_and_never_runs_the_command(nx, recorder, controller, who):
    pane = recorder("n1/api")
    stopped = [controller] if who == "controller" else children(controller)
    assert stopped
    for pid in stopped:
        os.kill(pid, signal.SIGSTOP)
    nx("send", "n1/api", "once", timeout=12)
    for pid in filter(alive, stopped):
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: not any(map(alive, stopped)), timeout=40)
    assert pane.take() == b"once\r"


def test_a_worker_that_stops_during_a_command_meets_a_deadline(nx, fleet, controller, silent_node):
    fleet.configure(["silent"])
    with nx.start("send", "silent/x", "hi") as command, silent_node.accept()[0]:
        signal_workers(controller, signal.SIGSTOP)
        assert nx.sessions("--on", "local") == {}
        _, complaint = command.communicate(timeout=30)
    assert (command.returncode, b"outcome is unknown" in complaint) == (1, True)


def test_the_limits_of_whoever_started_it_reach_no_other_caller(nx, tmux, tmp_path):
    tmux.start("local/big", "seq 90000; cat")
    nx("controller", "stop")
    shell = Program(Path(program("bash")), nx.env, tmp_path)
    shell("-c", "ulimit -f 1; nice -n 7 nx list")
    shell("-c", "nx new local/free 'echo $(ulimit -f) $(nice); cat'; nx snapshot snapshot.json; nx logs big >big")
    assert (tmp_path / "big").stat().st_size > 1024
    assert (tmp_path / "snapshot.json").stat().st_size > 1024
    nx("kill", "local/big", "local/free")
    shell("-c", "nx new local/x 'echo $(ulimit -f) $(nice); cat'")
    tmux.await_text("local/x", f"unlimited {os.nice(0)}")


def test_a_local_server_descends_from_the_caller_and_takes_none_of_its_descriptors(nx, tmux, controller, tmp_path):
    shell = Program(Path(program("bash")), nx.env, tmp_path)
    shell("-c", "exec 9>lock; flock 9; ulimit -c 77; nx new local/x 'echo core=$(ulimit -c); cat'")
    tmux.await_text("local/x", "core=77")
    shell("-c", "flock -n lock true")


def test_ctrl_z_stops_its_reading_of_the_terminal(nx, recorder, terminal, controller):
    pane = recorder("n1/api")
    shell = terminal(Program(Path(program("bash")), nx.env | {"PS1": "ready>"}, nx.cwd), "--norc")
    shell.expect("ready>")
    shell.type("nx send n1/api -\nfirst\n")
    client = eventually(lambda: children(shell.child.pid))[0]
    eventually(lambda: int(Path(f"/proc/{client}/stat").read_text().split()[19]) > 1 and not shell.unread())
    shell.type("\x1a")
    shell.expect("Stopped")
    for number in range(5):
        shell.type(f"echo $(({number} + 100))\n")
        shell.expect(str(number + 100))
    shell.type("fg\n")
    eventually(lambda: Path(f"/proc/{client}/stat").read_text().split()[2] != "T")
    shell.type("\x04")
    shell.expect("Sent to")
    assert pane.take() == b"first\r"


def test_nothing_of_one_caller_reaches_the_next(nx, tmux, fleet, controller, tmp_path):
    first = nx.with_env(SECRET="s3cret").within(tmp_path)
    first("list")
    with first.start("run", "--on", "n1", "seq 200000", stdin=subprocess.PIPE) as cut_short:
        cut_short.stdin.write(b"unread\n")
        cut_short.stdout.readline()
        cut_short.stdout.close()
    assert "no such variable" in nx("new", "--env", "SECRET", "local/x", code=2).err
    result = nx("run", "--", "pwd; cat; env | grep -c s3cret", code=1)
    assert result.out == f"{fleet.home()}\n0\n"


def test_with_an_unknown_ansible_each_host_gets_a_task_of_its_own(nx, tmux, fleet, playbook, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import ansible.release\nansible.release.__version__ = '2.99.0'\n")
    future = nx.with_env(PYTHONPATH=tmp_path, NX_INVENTORY=fleet.inventory)
    nx("controller", "stop")
    fleet.inventory.write_text('n2 nexus_socket="{{ nowhere }}"\nn1')
    assert "nowhere" in future("new", "--on", "all", "api", "cat", code=2).err
    assert (list(future.sessions()), list(future.unreachable())) == (["n1/api"], ["n2"])
    assert not status(nx)["running"]
    refused = replace(playbook, env=future.env).run("list", code=2, nexus_on="n1", nexus_fan_out=True)
    assert "nexus_fan_out" in refused.out
