"""Kept channels: slow, lost and refused connections, and routes that change between two commands."""

import os
import re
import signal
import subprocess

import pytest

from tests.support.client import Program
from tests.support.fleet import CHANNEL, CLOSED_PORT, SCRIPTS, free_ports
from tests.support.polling import eventually
from tests.support.processes import alive, channels
from tests.support.programs import program, write_script
from tests.support.relay import Relay


@pytest.fixture
def warm(nx):
    return nx.with_env(NX_WARM=1)


def new_key(path):
    subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


@pytest.mark.core
def test_the_rc_files_run_once_for_many_commands_and_anew_for_a_new_server(warm, tmux, odd_node, tmp_path):
    log, setting = tmp_path / "logins", tmp_path / "setting"
    setting.write_text("old")
    node = odd_node(rc=f'[ -z "$SSH_ORIGINAL_COMMAND" ] || [ "$TMUX" ] || echo >>{log}; export MINE=$(cat {setting})')
    warm("controller", "stop")
    for _ in range(3):
        warm("list")
    assert log.read_text() == "\n"
    setting.write_text("new")
    warm("new", f"{node}/api", "cat")
    assert tmux(node, "show-environment", "-g", "MINE").strip() == "MINE=new"
    for words in (["peek"], ["send", "x"], ["wait", "--for", "x"], ["kill"]):
        warm(words[0], f"{node}/api", *words[1:])
    assert log.read_text() == "\n\n"


@pytest.mark.core
@pytest.mark.both_engines
@pytest.mark.parametrize("first", ["send", "list"])
def test_after_a_change_of_network_the_next_command_reconnects(nx, fleet, recorder, first):
    alias = f"far{free_ports(1)[0]}"
    relay, pane = Relay(fleet, "n1", alias), recorder("n1/api")
    fleet.configure([alias])
    nx("send", f"{alias}/api", "before")
    relay.lose_connections()
    if first == "list":
        assert list(nx.sessions()) == [f"{alias}/api"]
    nx("send", f"{alias}/api", "after")
    assert pane.take() == b"before\rafter\r"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_no_write_goes_into_a_channel_whose_shell_is_dead_or_frozen(warm, fleet, odd_node, recorder, number):
    node = odd_node()
    pane = recorder(f"{node}/api")
    warm("send", pane.address, "before")
    [shell] = [pid for pid, line in fleet.processes(node).items() if line == CHANNEL]
    os.kill(shell, number)
    warm("send", pane.address, "after")
    if alive(shell):
        os.kill(shell, signal.SIGCONT)
    eventually(lambda: not alive(shell))
    assert pane.take() == b"before\rafter\r"


def test_a_silent_node_costs_its_timeout_once_unless_it_is_named(warm, tmux, fleet, silent_node):
    fleet.configure(
        ["n1", "silent"], "connect_timeout = 1\n[hosts.silent]\nansible_ssh_extra_args = '-oConnectTimeout=60'"
    )
    assert "still trying" in warm.unreachable()["silent"]
    with silent_node.accept()[0]:
        assert re.search(r"no answer .*\d+ s ago", warm.unreachable()["silent"])
        silent_node.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent_node.accept()
        fleet.alias("silent", fleet.ports["n2"])
        assert warm.unreachable() == {}


def test_a_named_node_gets_a_fresh_attempt_while_another_hangs(warm, tmux, fleet, odd_node, tmp_path):
    node, is_up = odd_node(), tmp_path / "up"
    proxy = write_script(tmp_path / "proxy", f'[ -e {is_up} ] || exec cat 3>&1 >/dev/null; exec ssh -W "$1" n1')
    fleet.alias(node, fleet.ports[node], f"ProxyCommand {proxy} %h:%p\nConnectTimeout 60")
    tmux.start(f"{node}/api")
    assert list(warm.unreachable()) == [node]
    is_up.touch()
    assert list(warm.unreachable()) == [node]
    assert list(warm.sessions("--on", node)) == list(warm.sessions()) == [f"{node}/api"]


@pytest.mark.both_engines
def test_the_connect_timeout_of_the_user_holds(nx, tmux, fleet, odd_node, tmp_path):
    proxy = write_script(tmp_path / "proxy", 'sleep 3; exec ssh -W "$1" n1')
    node = odd_node(ssh_options=f"ProxyCommand {proxy} %h:%p\nConnectTimeout 30")
    tmux.start(f"{node}/api")
    eventually(lambda: list(nx.sessions()), [f"{node}/api"])


def test_a_slow_rc_file_is_not_taken_for_a_slow_connection(nx, tmux, odd_node):
    node = odd_node(rc="sleep 3")
    assert nx.unreachable() == {}
    nx("controller", "stop")
    assert (nx.unreachable(), nx.sessions("--on", node)) == ({}, {})


@pytest.mark.parametrize("door", ["nx", "playbook"])
def test_hosts_that_a_busy_bastion_drops_are_tried_again(nx, playbook, fleet, odd_node, door):
    bastion = odd_node(max_startups="3:50:12")
    names = [f"behind-{bastion}-{number}" for number in range(16)]
    for name in names:
        fleet.alias(name, fleet.ports["n1"], f"ProxyJump {bastion}")
    fleet.configure(names, "connect_timeout = 8")
    fleet.inventory.write_text("\n".join(names))
    if door == "nx":
        assert nx.unreachable() == {}
    else:
        assert len(playbook("list", nexus_fan_out=True)) == 16


def test_watch_does_not_hammer_a_node_that_refuses_the_login(fleet, stream, odd_node, tmp_path):
    node = odd_node(sshd_options=f"AuthorizedKeysFile {new_key(tmp_path / 'other')}.pub")
    refusing = Relay(fleet, node, "refusing")
    tries = tmp_path / "tries"
    fleet.alias("down", 1, f"ProxyCommand sh -c 'echo >>{tries}; echo Connection refused >&2'")
    fleet.configure(["n1", "refusing", "down"])
    watch = stream("watch")
    watch.await_note("Watching")
    eventually(lambda: len(tries.read_text()) > 5, timeout=60)  # a node that is down is tried again and again
    assert refusing.connections == 1


def test_a_master_that_cost_a_second_factor_outlives_a_slow_spell(warm, fleet, odd_node, recorder, tmp_path):
    keys, path = tmp_path / "keys", fleet.home() / f".ssh/mux-{free_ports(1)[0]}"
    keys.write_text((fleet.root / "id.pub").read_text())
    node = odd_node(sshd_options=f"AuthorizedKeysFile {keys}")
    relay = Relay(fleet, node, "far", options=f"ControlMaster auto\nControlPath {path}\nControlPersist 60")
    slow = write_script(tmp_path / "tmux", f'[ ! -e {tmp_path}/hang ] || exec sleep 30; exec {fleet.tmux} "$@"')
    fleet.configure(["far"], f'[hosts.far]\ntmux = "{slow}"')
    pane = recorder(f"{node}/api")
    warm("peek", "far/api")
    keys.write_text("")
    relay.round_trip = 1.6
    (tmp_path / "hang").touch()
    assert "timed out" in warm("peek", "far/api", code=5).err
    (tmp_path / "hang").unlink()
    warm("send", "far/api", "still here")
    assert (path.exists(), pane.take()) == (True, b"still here\r")


@pytest.mark.both_engines
def test_a_wrong_password_is_called_that(nx, fleet, odd_node):
    node = odd_node(sshd_options="PasswordAuthentication yes", ssh_options="PubkeyAuthentication no")
    fleet.configure([node], f'[hosts.{node}]\nuser = "nobody"\nansible_password = "guess"')
    assert "password is wrong" in nx("peek", f"{node}/api", code=5).err


@pytest.mark.core
def test_an_edited_address_holds_from_the_next_command(warm, tmux, fleet):
    for node in ("n1", "n2"):
        tmux.start(f"{node}/on-{node}")
    for node in ("n1", "n2", "n1"):
        fleet.configure(["x"], f"[hosts.x]\nport = {fleet.ports[node]}")
        assert list(warm.sessions()) == [f"x/on-{node}"]
    fleet.configure(["x"])
    for node in ("n2", "n1"):
        fleet.alias("x", fleet.ports[node])
        assert list(warm.sessions()) == [f"x/on-{node}"]


@pytest.mark.parametrize("how", ["pattern", "file", "match", "variable"])
def test_what_else_ssh_goes_by_holds_from_the_next_command(warm, tmux, fleet, tmp_path, how):
    for node in ("n1", "n2"):
        tmux.start(f"{node}/on-{node}")
    port, later = fleet.ports["n2"], tmp_path / "later"
    first = {
        "pattern": f"Include {tmp_path}/l*",
        "file": f"Include {later}",
        "match": f'Match originalhost x exec "test -e {later}"\nPort {port}',
        "variable": f"Host x\nProxyCommand {fleet.root}/bin/ssh -W 127.0.0.1:$VIA n3",
    }[how]
    fleet.alias("x", fleet.ports["n1"])
    fleet.ssh_config.write_text(f"{first}\n{fleet.ssh_config.read_text()}")
    fleet.configure(["x"])
    assert list(warm.with_env(VIA=fleet.ports["n1"]).sessions()) == ["x/on-n1"]
    later.write_text(f"Host x\nPort {port}\n")
    assert list(warm.with_env(VIA=port).sessions()) == ["x/on-n2"]


def test_an_edited_jump_host_holds_from_the_next_command(warm, fleet):
    fleet.alias("jump", fleet.ports["n1"])
    fleet.alias("x", fleet.ports["n2"], "ProxyJump jump")
    fleet.configure(["x"])
    assert warm.unreachable() == {}
    fleet.alias("jump", CLOSED_PORT)
    assert list(warm.unreachable()) == ["x"]


def test_a_replaced_key_is_noticed_where_its_path_has_a_token(warm, fleet, odd_node, tmp_path):
    key = new_key(tmp_path / "key-x")
    (tmp_path / "key-x.pub").replace(tmp_path / "allowed")
    node = odd_node(sshd_options=f"AuthorizedKeysFile {tmp_path}/allowed")
    fleet.alias("x", fleet.ports[node], f"IdentityFile {tmp_path}/key-%n")
    fleet.configure(["x"])
    assert warm.unreachable() == {}
    new_key(tmp_path / "other").replace(key)
    assert "login refused" in warm.unreachable()["x"]


def test_a_retry_in_the_background_never_follows_an_edit_to_another_machine(warm, tmux, fleet, tmp_path):
    for node in ("n1", "n2"):
        tmux.start(f"{node}/on-{node}")
    is_up, tries = tmp_path / "up", tmp_path / "tries"
    proxy = write_script(tmp_path / "proxy", f'[ -e {is_up} ] || exec sleep 1.5; exec ssh -W "$1" n3')
    fleet.alias("x", fleet.ports["n1"], f"ProxyCommand {proxy} %h:%p")
    fleet.configure(["x"], "connect_timeout = 1")
    before = fleet.ssh_config.read_text()
    assert "still trying" in warm.unreachable()["x"]
    # Each reading of the edited configuration leaves a line.
    fleet.alias("x", fleet.ports["n2"], f'ProxyCommand none\nMatch originalhost x exec "echo >>{tries}"')
    eventually(tries.exists, timeout=40)
    is_up.touch()
    fleet.ssh_config.write_text(before)
    eventually(warm.unreachable, {})
    assert list(warm.sessions()) == ["x/on-n1"]


@pytest.mark.parametrize("moment", ["*-G*", "*ControlPath*"], ids=["while it is read", "during the login"])
def test_an_edit_that_is_undone_at_once_leaves_no_way_to_another_machine(warm, tmux, fleet, tmp_path, moment):
    for node in ("n1", "n2"):
        tmux.start(f"{node}/on-{node}")
    config, right, wrong = fleet.ssh_config, tmp_path / "right", tmp_path / "wrong"
    right.write_text(f"Host x\n  HostName 127.0.0.1\n  Port {fleet.ports['n1']}\n{config.read_text()}")
    wrong.write_text(right.read_text().replace(str(fleet.ports["n1"]), str(fleet.ports["n2"]), 1))
    config.write_text(right.read_text())
    ssh = write_script(
        tmp_path / "ssh",
        f"""case "$*" in {moment}) mkdir {tmp_path}/once 2>/dev/null ;; *) false ;; esac || exec ssh "$@"
        cp {wrong} {config}
        case "$*" in *-G*) ssh "$@" ;; *) ssh "$@" </dev/null >/dev/null ;; esac
        cp {right} {config}
        case "$*" in *-G*) ;; *) exec ssh "$@" ;; esac""",
    )
    fleet.configure(["x"], f'[hosts.x]\nansible_ssh_executable = "{ssh}"')
    assert "x/on-n2" not in warm.sessions()
    assert list(warm.sessions()) == ["x/on-n1"]
    config.write_text(wrong.read_text())
    assert list(warm.sessions()) == ["x/on-n2"]


def test_an_edited_key_holds_from_the_next_command(warm, fleet, odd_node, tmp_path):
    key, other = new_key(tmp_path / "key"), new_key(tmp_path / "other")
    (tmp_path / "allowed").write_text(key.with_suffix(".pub").read_text())
    node = odd_node(sshd_options=f"AuthorizedKeysFile {tmp_path}/allowed")
    for file, is_refused in ((key, False), (other, True), (key, False)):
        fleet.configure([node], f'[hosts.{node}]\nansible_ssh_private_key_file = "{file}"')
        assert bool(warm.unreachable()) == is_refused
    key.with_suffix(".pub").unlink()
    other.replace(key)
    assert "login refused" in warm.unreachable()[node]


@pytest.mark.core
def test_a_vault_and_its_secret_are_read_anew_for_each_command(warm, tmux, tmp_path):
    secret, variables = tmp_path / "secret", tmp_path / "host_vars/n1.yml"
    client = warm.with_env(ANSIBLE_VAULT_PASSWORD_FILE=secret, NX_INVENTORY=tmp_path / "hosts")
    (tmp_path / "hosts").write_text("n1\n")
    secret.write_text("none")
    assert client.sessions() == client.sessions() == {}
    variables.parent.mkdir()
    vault = Program(SCRIPTS / "ansible-vault", client.env, tmp_path)
    for word in ("first", "second"):
        tmux.start(f"n1/{word}", socket=word)
        secret.write_text(f"{word} password")
        variables.write_text(vault("encrypt_string", "--name", "nexus_socket", word).out)
        assert list(client.sessions()) == [f"n1/{word}"]
    secret.write_text("wrong")
    result = client("list", code=None)
    assert "second" not in result.out
    assert re.search("(?i)decrypt|vault", result.out + result.err)


def test_stopping_the_controller_closes_its_channels(warm, fleet):
    warm("list")
    assert channels(fleet.home())
    warm("controller", "stop")
    eventually(lambda: channels(fleet.home()), [])
