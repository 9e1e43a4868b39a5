"""Nodes that are down, odd or oddly reached."""

import os
import re
import signal

import pytest

from tests.support.client import Program
from tests.support.fleet import free_ports
from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.programs import write_script


@pytest.mark.core
@pytest.mark.both_engines
def test_dead_nodes_are_listed_as_unreachable_with_their_reasons(nx, tmux, fleet, refusing_node, silent_node):
    fleet.configure(["n1", refusing_node, "silent"], "connect_timeout = 1")
    tmux.start("n1/api")
    out = nx("list").out
    assert re.search(r"n1 +api", out)
    assert re.search(r"down .*\[UNREACHABLE\].*refused", out)
    assert re.search(r"silent .*\[UNREACHABLE\].*(timed out|no answer)", out)


def test_an_unreachable_fleet_is_not_called_empty(nx, refusing_node):
    assert "No active sessions" not in nx("list", "--on", refusing_node).out


@pytest.mark.parametrize("args", [("peek", "down/api"), ("send", "down/api", "x"), ("new", "--on", "down", "api")])
def test_a_needed_node_that_is_unreachable_exits_5(nx, refusing_node, args):
    assert "refused" in nx(*args, code=5).err


@pytest.mark.both_engines
@pytest.mark.parametrize("state", ["unknown", "changed"])
def test_an_untrusted_host_key_is_refused_with_what_to_do(nx, tmux, fleet, odd_node, tmp_path, state):
    known_hosts = tmp_path / "known_hosts"
    node = odd_node(ssh_options=f"UserKnownHostsFile {known_hosts}")
    content = f"[127.0.0.1]:{fleet.ports[node]} {(fleet.root / 'id.pub').read_text()}" if state == "changed" else ""
    known_hosts.write_text(content)
    error = nx("new", "--on", node, "api", code=5).err
    assert "host key" in error.lower()
    assert re.search(r"ssh-keygen|nodes connect|ssh \S+", error)
    assert (tmux.names(node), known_hosts.read_text()) == ([], content)


def test_tmux_on_the_login_path_alone_is_found(nx, odd_node):
    node = odd_node(tmux_on_path=False)
    nx("new", "--on", node, "api", "sleep 600")
    assert list(nx.sessions()) == [f"{node}/api"]


def test_a_node_without_tmux_says_so(nx, odd_node):
    node = odd_node(tmux_on_path=False, tmux_on_login_path=False)
    assert re.search(r"tmux.*(missing|not installed|not found)", nx.unreachable()[node])


def test_a_noisy_rc_file_changes_no_output(nx, tmux, odd_node):
    node = odd_node(rc=r"printf 'Welcome\n\033[31mred\033[0m\nno newline'; echo warning >&2")
    tmux.start(f"{node}/api", "echo hello; sleep 600")
    tmux.await_text(f"{node}/api", "hello")
    peek = nx("peek", f"{node}/api")
    assert (peek.out, peek.err) == ("hello\n", "")
    assert list(nx.sessions()) == [f"{node}/api"]


@pytest.mark.parametrize(
    "reply", ["protocol version mismatch (client 8, server 7)", "server exited unexpectedly", None], ids=str
)
def test_a_tmux_that_cannot_talk_to_its_server_is_reported(nx, tmux, fleet, tmp_path, reply):
    answer = f"echo '{reply}' >&2; exit 1" if reply else "exec sleep 30"
    upgraded = write_script(tmp_path / "tmux", f'[ "$1" != -V ] || exec {fleet.tmux} -V\n{answer}')
    fleet.configure(["n1"], f'connect_timeout = 1\n[hosts.n1]\nnexus_tmux = "{upgraded}"')
    tmux.start("n1/api")
    assert re.search("upgraded|version|older", nx.unreachable()["n1"])
    assert tmux.names("n1") == ["api"]


@pytest.fixture
def master(nx, tmux, fleet, odd_node):
    """A node with the session `api`, and the pid of the ssh master at the ControlPath that the user chose."""
    path = fleet.home() / f".ssh/mux-{free_ports(1)[0]}"
    node = odd_node(ssh_options=f"ControlMaster auto\nControlPath {path}\nControlPersist 60")
    fleet.configure(["n1", node], "connect_timeout = 1")
    tmux.start(f"{node}/api")
    tmux.start("n1/api")
    nx("peek", f"{node}/api")
    check = Program(fleet.root / "bin/ssh", fleet.env, fleet.home())("-O", "check", node)
    pid = int(re.search(r"pid=(\d+)", check.err)[1])
    yield node, pid
    if alive(pid):
        os.kill(pid, signal.SIGKILL)


def test_a_killed_master_is_replaced(nx, master):
    node, pid = master
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not alive(pid))
    assert set(nx.sessions()) == {"n1/api", f"{node}/api"}


@pytest.mark.both_engines
def test_a_frozen_master_is_replaced_within_the_command(nx, master):
    node, pid = master
    os.kill(pid, signal.SIGSTOP)
    assert set(nx.sessions()) == {"n1/api", f"{node}/api"}


def test_the_keepalive_of_the_user_is_kept(nx, fleet, odd_node, tmp_path):
    node = odd_node(ssh_options="ServerAliveInterval 77")
    ssh, log = fleet.root / "bin/ssh", tmp_path / "settings"
    spy = write_script(tmp_path / "ssh", f'{ssh} -G "$@" </dev/null >> {log}\nexec {ssh} "$@"')
    fleet.configure([node], f'[hosts.{node}]\nansible_ssh_executable = "{spy}"')
    nx("new", "--on", node, "api", "sleep 600")
    assert set(re.findall(r"serveraliveinterval (\d+)", log.read_text())) == {"77"}


@pytest.mark.parametrize(
    "option",
    ["RequestTTY force", "RemoteCommand echo mine", "ExitOnForwardFailure yes\nLocalForward {0} 127.0.0.1:{0}"],
)
def test_options_for_interactive_logins_do_not_get_in_the_way(nx, fleet, odd_node, recorder, terminal, option):
    node = odd_node(ssh_options=option.format(fleet.ports["n1"]))  # a port in use, as with a login already open
    pane = recorder(f"{node}/api")
    nx("send", pane.address, "hello")
    assert pane.take() == b"hello\r"
    terminal(nx, "attach", pane.address).expect("recording")


def test_a_long_home_and_a_long_alias_work(nx, fleet, odd_node, tmp_path):
    node = odd_node(name="x" * 70)
    home = tmp_path / ("h" * 120)
    home.mkdir()
    client = nx.with_env(HOME=home, XDG_CONFIG_HOME=fleet.home() / ".config", NX_WARM=1)
    client("new", "--on", node, "api", "sleep 600")
    assert list(client.sessions()) == [f"{node}/api"]
    assert client("controller", "status", "--json").json["running"]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can become another user without a password")
def test_become_user_holds_in_every_command(nx, tmux, fleet, odd_node, terminal):
    node = odd_node()
    fleet.tmux_tmpdir(node).chmod(0o1777)
    become = 'ansible_become = true\nansible_become_user = "nobody"\nansible_become_method = "su"'
    fleet.configure([node], f'[hosts.{node}]\n{become}\nansible_become_flags = "-m"\nnexus_tmux = "{fleet.tmux}"')
    nx("new", "--on", node, "--dir", "/", "api", "echo I am $(id -un); sleep 600")
    eventually(lambda: "I am nobody" in nx("peek", f"{node}/api").out)
    assert tmux.names(node) == []
    terminal(nx, "attach", f"{node}/api").expect("nobody")
    nx("kill", "api")
    assert nx.sessions() == {}


def test_a_jump_host_holds(nx, tmux, fleet, odd_node, tmp_path):
    node, log = odd_node(), tmp_path / "jumps"
    jump = write_script(tmp_path / "jump", f'echo "$1" >> {log}; exec ssh -W "$1" n1')
    fleet.configure([node], f"[hosts.{node}]\nansible_ssh_common_args = \"-o ProxyCommand='{jump} %h:%p'\"")
    tmux.start(f"{node}/api")
    assert list(nx.sessions()) == [f"{node}/api"]
    assert str(fleet.ports[node]) in log.read_text()
