"""An Ansible inventory named in fleet.toml, and host patterns."""

import pytest

from tests.support.client import Playbooks


@pytest.fixture
def ops(fleet, tmp_path):
    """ops({path: text}) writes an inventory's files, and names hosts.ini in fleet.toml."""

    def write(files, more=""):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_text(text)
        fleet.configure(["n2"], f'inventory = "{tmp_path}/hosts.ini"\n{more}')
        return tmp_path / "hosts.ini"

    return write


@pytest.mark.both_engines
@pytest.mark.parametrize(
    ("files", "more", "cause"),
    [
        ({"group_vars/gpu.yml": "$ANSIBLE_VAULT;1.1;AES256\n6162\n"}, "", "vault"),
        ({"host_vars/n1.yml": "a: [\n"}, "", "YAML"),
        ({}, '[groups]\ng = ["n7"]', "n7"),
    ],
)
def test_a_fault_in_it_stops_the_command_and_leaves_no_half_fleet(nx, tmux, ops, files, more, cause):
    tmux.start("n1/api")
    ops({"hosts.ini": "[gpu]\nn1\n", **files}, more)
    assert cause in nx("kill", "api", code=2).err
    assert tmux.names("n1") == ["api"]


def test_a_fault_in_it_stops_a_playbook_too(fleet, ops, tmp_path):
    ops({"hosts.ini": "[gpu]\nn1\n", "host_vars/n1.yml": "a: [\n", "fleet.yml": "plugin: nexus.fleet.fleet\n"})
    assert "PLAY" not in Playbooks(fleet.env, tmp_path / "fleet.yml", tmp_path).run("list", code=5).out


@pytest.mark.core
def test_variables_have_the_precedence_that_ansible_gives_them(nx, tmux, ops):
    hosts = "[gpu]\nn1\nn3 nexus_socket=own\nn4 nexus_socket=own\n[gpu:vars]\nnexus_socket=group\n"
    files = {"group_vars/all.yml": "nexus_socket: all_file\n", "host_vars/n4.yml": "nexus_socket: host_file\n"}
    source = ops({"hosts.ini": hosts, **files})
    expected = ["n1/all_file", "n3/own", "n4/host_file"]
    for address in expected:
        tmux.start(address, socket=address[3:])
    assert list(nx.sessions("--on", "gpu")) == list(nx.sessions("-i", source)) == expected


@pytest.mark.parametrize("pattern", ["", " ", ",", ":", "[", "~[", "n1,&", "!"])
def test_a_pattern_with_nothing_in_it_is_not_the_whole_fleet(nx, tmux, pattern):
    tmux.start("n1/api")
    assert "not a host pattern" in nx("kill", "--yes", "--on", pattern, "a*", code=2).err
    assert tmux.names("n1") == ["api"]


def test_nor_is_it_to_a_playbook(playbook, tmux):
    tmux.start("n1/api")
    assert playbook.run("kill", nexus_on=" , ", nexus_name="api", code=None).code
    assert tmux.names("n1") == ["api"]


def test_a_node_glob_may_have_brackets_and_a_group_is_no_node(nx, tmux):
    for node in ("n1", "n2", "n3"):
        tmux.start(f"{node}/m")
    assert nx("kill", "--yes", "n[13]/m").out == "Killed session n1/m\nKilled session n3/m\n"
    assert "is a group" in nx("kill", "all/m", code=2).err
    assert tmux.names("n2") == ["m"]
