"""Joining and leaving the fleet, and opening connections."""

import getpass
import subprocess
import tomllib

import pytest

from tests.support.nodes import client_files, conf, forget_nodes
from tests.support.programs import program


@pytest.fixture(autouse=True)
def empty_fleet(fleet):
    fleet.config.unlink()
    yield
    forget_nodes(fleet)


def nodes_of(fleet):
    return tomllib.loads(fleet.config.read_text(encoding="utf-8-sig"))["nodes"]


def forget_host_key(fleet, node):
    lines = fleet.known_hosts.read_text().splitlines(keepends=True)
    fleet.known_hosts.write_text("".join(line for line in lines if f":{fleet.ports[node]} " not in line))


@pytest.mark.core
def test_add_says_what_it_did_and_a_second_run_changes_nothing(nx, fleet, tmux):
    users_config = fleet.ssh_config.read_bytes()
    first = nx("nodes", "add", "n1")
    verified = f"Verified {tmux('n1', '-V')} on n1"
    assert first.out.splitlines() == [verified, "Pushed tmux.conf to n1", "Added SSH config for n1"]
    assert "Include ~/.ssh/nexus_config" in first.err
    assert (nodes_of(fleet), fleet.ssh_config.read_bytes()) == (["n1"], users_config)
    before = client_files(fleet), conf(fleet, "n1").stat().st_mtime_ns
    second = nx("nodes", "add", "n1", "--json")
    assert [node["changed"] for node in second.json["nodes"]] == [False]
    assert "Include" not in second.err
    assert (client_files(fleet), conf(fleet, "n1").stat().st_mtime_ns) == before
    assert nx("nodes", "sync").out == "tmux.conf is up to date on n1\n"  # `local` is still not named


def test_a_user_and_port_work_in_nx_and_in_the_host_block(nx, fleet):
    nx("nodes", "add", f"{getpass.getuser()}@127.0.0.1", "--port", fleet.ports["n2"], "--name", "lab")
    nx("new", "lab/job", "sleep 600")
    argv = [program("ssh"), "-G", "-F", fleet.home() / ".ssh/nexus_config", "lab"]
    settings = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.splitlines()
    wanted = ["hostname 127.0.0.1", f"port {fleet.ports['n2']}", "controlmaster auto", "controlpersist 600"]
    assert {*wanted, "serveraliveinterval 30"} <= set(settings)
    assert any(line.startswith("controlpath ") and "/.ssh/sockets/" in line for line in settings)
    assert "in the fleet already" in nx("nodes", "add", "lab", "--port", fleet.ports["n3"], code=2).err


def test_an_ipv6_address_that_begins_with_colons_can_be_given_a_name(nx, fleet):
    nx("nodes", "add", "::ffff:127.0.0.1", "--port", fleet.ports["n2"], "--name", "six")
    assert nx("run", "--on", "six", "pwd").out == f"{fleet.home('n2')}\n"
    assert "cannot be a node's name" in nx("nodes", "add", "::1", code=2).err


def test_a_failed_add_leaves_every_file_as_it_was(nx, fleet, odd_node):
    stranger = odd_node()
    forget_host_key(fleet, stranger)
    fleet.configure(["n1"])
    before = client_files(fleet)
    failed = nx("nodes", "add", "nowhere", stranger, code=5)
    assert "connection refused" in failed.err
    assert "host key is unknown; check and accept it with `nx nodes add` on a terminal" in failed.err
    assert client_files(fleet) == before


def test_adds_at_once_lose_no_host_and_one_failure_costs_no_other(nx, fleet):
    runs = [nx.start("nodes", "add", *hosts) for hosts in (["n1"], ["n2"], ["nowhere", "n3"])]
    assert [(run.communicate(timeout=90), run.returncode)[1] for run in runs] == [0, 0, 5]
    assert sorted(nodes_of(fleet)) == ["n1", "n2", "n3"]
    assert (fleet.home() / ".ssh/nexus_config").read_text().count("\nHost n") == 3


def test_add_and_rm_keep_a_linked_file_with_its_comments_bom_and_line_ends(nx, fleet, tmux, tmp_path):
    original = '\ufeff# mine\r\nnodes = [\r\n  "n1", # first\r\n]\r\n\r\n# the big ones\r\n[groups]\r\ngpu = ["n1"]\r\n'
    (tmp_path / "real.toml").write_bytes(original.encode())
    fleet.config.symlink_to(tmp_path / "real.toml")
    try:
        nx("nodes", "add", "n2", "--port", fleet.ports["n2"])
        assert nodes_of(fleet) == ["n1", "n2"]
        tmux.start("n2/job")
        assert "sessions keep running" in nx("nodes", "rm", "n2").out
        assert (tmp_path / "real.toml").read_bytes() == original.encode()
        assert fleet.config.is_symlink()
    finally:
        fleet.config.unlink()
    assert "n2" not in (fleet.home() / ".ssh/nexus_config").read_text()
    assert tmux.names("n2") == ["job"]


def test_a_host_of_an_inventory_is_bootstrapped_but_never_written_or_removed(nx, fleet):
    fleet.configure([], f'inventory = "{fleet.inventory}"')
    before = client_files(fleet)
    assert "Pushed tmux.conf to n1" in nx("nodes", "add", "n1").out
    assert str(fleet.inventory) in nx("nodes", "rm", "n1", code=1).err
    assert str(fleet.inventory) in nx("-i", fleet.inventory, "nodes", "rm", "n1", code=1).err
    assert client_files(fleet) == before


@pytest.mark.parametrize("group", ["gpu", "remote"])
def test_a_groups_name_cannot_be_added_as_a_node(nx, fleet, group):
    fleet.configure([], f'inventory = "{fleet.inventory}"\n[groups]\ngpu = []')
    assert "the name of a group" in nx("nodes", "add", "n1", "--name", group, code=2).err


@pytest.mark.parametrize("words", [["rm", "n1", "nobody"], ["rm", "local"], ["add", "a b"], ["add", "--", "-oX=y"]])
def test_a_bad_name_is_refused_before_anything_changes(nx, fleet, words):
    fleet.configure(["n1"])
    before = client_files(fleet)
    nx("nodes", *words, code=2)
    assert client_files(fleet) == before


def test_with_no_host_add_offers_the_ssh_config_and_lets_a_host_key_be_answered(
    nx, fleet, odd_node, terminal, tmp_path
):
    stranger = odd_node()
    forget_host_key(fleet, stranger)
    fleet.configure(["n1"])
    (tmp_path / "more.conf").write_text("host=included web-* !web-1 # a comment\n")
    fleet.ssh_config.write_text(f"Include {tmp_path}/*.conf\n{fleet.ssh_config.read_text()}")
    offered = nx("nodes", "add", code=2).err.partition("has: ")[2].rstrip(".\n").split(", ")
    assert offered[:2] == ["included", stranger]
    assert "n1" not in offered
    session = terminal(nx, "nodes", "add")
    session.expect("Which hosts?")
    session.type("2\n")
    session.expect("(yes/no")
    session.type("yes\n")
    assert session.finish() == 0
    assert nodes_of(fleet) == ["n1", stranger]


def test_connect_asks_for_a_passphrase_once_for_the_commands_that_follow(nx, fleet, odd_node, terminal, tmp_path):
    node, key = odd_node(), tmp_path / "locked"
    key.write_bytes((fleet.root / "id").read_bytes())
    key.chmod(0o600)
    subprocess.run(["ssh-keygen", "-q", "-p", "-a", "1", "-N", "sesame", "-f", key], check=True, capture_output=True)
    fleet.ssh_config.write_text(fleet.ssh_config.read_text().replace(f"{fleet.root}/id", str(key)))
    assert f"nx nodes connect {node}" in nx.unreachable()[node]
    session = terminal(nx, "nodes", "connect", node)
    session.expect("Enter passphrase")
    session.type("sesame\n")
    session.expect(f"Connected to {node}")
    assert session.finish() == 0
    assert nx.unreachable() == nx.with_env(NX_WARM=0).unreachable() == {}


@pytest.mark.parametrize("folder", ["no-such-folder", "x" * 90])
def test_a_control_path_that_cannot_hold_a_master_is_not_used(nx, fleet, odd_node, folder):
    (fleet.root / ("x" * 90)).mkdir(exist_ok=True)
    odd_node(ssh_options=f"ControlMaster auto\nControlPersist 10m\nControlPath {fleet.root}/{folder}/%C")
    assert nx.unreachable() == {}


def test_add_puts_a_node_into_groups_and_leaves_the_rest_of_the_file(nx, fleet):
    fleet.config.write_text('nodes = ["n3"]\n\n# mine\n[groups]\ngpu = ["n3"]  # fast\n')
    assert "name of a node" in nx("nodes", "add", "--group", "n3", "n4", code=2).err
    nx("nodes", "add", "--group", "gpu", "--group", "new", "n4")
    assert (
        fleet.config.read_text()
        == 'nodes = ["n3", "n4"]\n\n# mine\n[groups]\ngpu = ["n3", "n4"]  # fast\nnew = ["n4"]\n'
    )
