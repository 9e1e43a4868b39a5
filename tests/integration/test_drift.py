"""tmux.conf: its template, its drift, and mending it."""

import dataclasses

import pytest

from tests.support.nodes import conf, forget_nodes
from tests.support.polling import eventually


@pytest.fixture(autouse=True)
def never_synced(fleet):
    yield
    forget_nodes(fleet)


def states(nx, *options):
    return {node["node"]: node["conf"] for node in nx("nodes", "ls", "--json", *options).json["nodes"]}


@pytest.mark.core
def test_a_hand_edit_is_drift_on_that_node_alone_and_sync_mends_it(nx, fleet, playbook, tmux):
    assert set(states(nx).values()) == {"missing"}
    nx("nodes", "sync")
    nx("nodes", "ls", "--check")
    edited = conf(fleet, "n2").read_text() + "set -g mouse off\n"
    conf(fleet, "n2").write_text(edited)
    nx("new", "n2/job", "sleep 600")
    pid = tmux.show("n2/job", "#{pane_pid}")

    assert [row.split()[0] for row in nx("nodes", "ls", "--check", code=1).out.splitlines() if "[DRIFT]" in row] == [
        "n2"
    ]
    report = playbook.run("drift", "--check", "--diff").out
    assert [line for line in report.splitlines() if line.endswith("[DRIFT]")] == [
        "--- before: n2:~/.config/nexus/tmux.conf [DRIFT]"
    ]
    assert "\n-set -g mouse off\n" in nx("nodes", "sync", "--dry-run").out
    assert conf(fleet, "n2").read_text() == edited

    assert "\n-set -g mouse off\n" in nx("nodes", "sync").out
    nx("nodes", "ls", "--check")
    assert [path.read_text() for path in conf(fleet, "n2").parent.glob("*.backup-*")] == [edited]
    assert tmux.show("n2/job", "#{pane_pid} #{pane_dead} #{pane_in_mode} #{mouse}") == f"{pid} 0 0 1"


@pytest.mark.core
def test_the_file_gives_sessions_its_settings_and_the_override_has_the_last_word(nx, fleet, tmux):
    nx("nodes", "sync", "n1", "n2")
    override = conf(fleet, "n2").with_name("tmux.local.conf")
    override.write_text("set -g history-limit 777\n")
    nx("new", "--on", "n1,n2", "job", "sleep 600")
    assert tmux.show("n1/job", "#{history_limit} #{mouse} #{allow-rename} #{E:status-left}") == "100000 1 0 [n1/job] "
    assert tmux("n1", "show", "-wgv", "remain-on-exit") == "on"
    assert tmux.show("n2/job", "#{history_limit}") == "777"
    assert states(nx, "--on", "n2") == {"n2": "ok"}


def test_the_role_and_nx_agree_on_group_and_host_variables(nx, fleet, playbook):
    fleet.inventory.write_text(
        "[gpu]\nn1 tmux_conf_mouse=no\nn2 tmux_conf_node_name='{{ inventory_hostname | upper }} $x'\n"
        "[gpu:vars]\ntmux_conf_history_limit=5000\n[rest]\nn3\n"
    )
    assert all(result["changed"] for result in playbook("bootstrap").values())
    nx("-i", fleet.inventory, "nodes", "ls", "--check")
    assert states(nx, "--on", "n1,n2,n3") == {"n1": "drift", "n2": "drift", "n3": "ok"}
    assert "history-limit 5000\nset-option -g mouse off\n" in conf(fleet, "n1").read_text()
    assert '"N2 \\044x"' in conf(fleet, "n2").read_text()


def test_the_playbooks_leave_this_machine_alone_unless_it_is_named(fleet, playbook, tmp_path):
    fleet.configure(["n1"])
    (tmp_path / "fleet.yml").write_text("plugin: nexus.fleet.fleet\n")
    configured = dataclasses.replace(playbook, inventory=tmp_path / "fleet.yml")
    assert list(configured("drift")) == ["n1"]
    assert list(configured("drift", nexus_on="local")) == ["local"]


@pytest.mark.core
@pytest.mark.parametrize("extra", ["no-such-command", "set -g no-such-option 1", "set -g mouse perhaps"])
def test_a_file_that_tmux_refuses_replaces_nothing(nx, fleet, extra):
    nx("nodes", "sync", "n1")
    before = conf(fleet, "n1").read_text()
    fleet.configure(["n1"], f'[hosts.n1]\ntmux_conf_extra = "{extra}"')
    assert "tmux refuses the new tmux.conf" in nx("nodes", "sync", code=1).err
    assert [path.read_text() for path in conf(fleet, "n1").parent.iterdir()] == [before]


@pytest.mark.core
def test_a_broken_override_is_reported_and_costs_no_session(nx, fleet, tmux):
    tmux.start("n1/old")
    override = conf(fleet, "n1").with_name("tmux.local.conf")
    override.parent.mkdir(parents=True)
    override.write_text("no-such-command\n")
    assert "no-such-command" in nx("nodes", "sync", "n1").err
    assert (tmux.show("n1/old", "#{pane_in_mode} #{mouse}"), override.read_text()) == ("0 1", "no-such-command\n")
    fleet.kill_tmux_servers()
    nx("new", "n1/job", "echo started; sleep 600")
    eventually(lambda: "started" in nx("peek", "n1/job").out)


def test_a_bad_variable_fails_its_own_node_only(nx, fleet):
    fleet.configure(["n1", "n2"], '[hosts.n1]\ntmux_conf_history_limit = "lots"')
    assert "tmux_conf_history_limit" in nx("nodes", "sync", code=2).err
    assert states(nx, "--on", "n1,n2") == {"n1": None, "n2": "ok"}


def test_nodes_with_one_home_settle_on_one_file(nx, fleet):
    fleet.alias("twin", fleet.ports["n1"])
    fleet.configure(["n1", "twin"])
    nx("nodes", "sync", "n1")
    nx("nodes", "sync", "twin")
    assert states(nx, "--on", "n1,twin") == {"n1": "ok", "twin": "ok"}


def test_ls_tells_an_unreachable_node_from_one_without_tmux(nx, fleet, odd_node, refusing_node):
    bare = odd_node(tmux_on_path=False, tmux_on_login_path=False)
    fleet.configure([bare, refusing_node])
    rows = {row.split()[0]: " ".join(row.split()[1:]) for row in nx("nodes", "ls").out.splitlines()}
    assert rows[bare] == "[MISSING] - [MISSING] tmux is missing"
    assert rows[refusing_node] == "[UNREACHABLE] - - connection refused"
