"""nx doctor."""

import os
import signal

import pytest

from ansible_collections.nexus.fleet.plugins.module_utils.operations.node_info import TOOLS
from tests.support.nodes import System, forget_nodes
from tests.support.programs import write_script


def findings(nx, *nodes, code=0):
    found = nx("doctor", "--json", *nodes, code=code).json["findings"]
    assert all(each["fix"] for each in found if each["status"] != "ok")
    return {(each["node"], each["check"]): each for each in found if each["status"] != "ok"}


def upgraded(nx, fleet, folder, script):
    """n1's server runs on, while its tmux becomes another program."""
    binary = write_script(folder / "tmux", f'[ "$1" = -V ] && echo "tmux 9.9" && exit\n{script}')
    fleet.configure(["n1"], f'[hosts.n1]\ntmux = "{binary}"')
    return findings(nx, "n1", code=None)["n1", "server"]


def test_a_sound_node_has_no_findings(nx, fleet):
    assert list(findings(nx, "n1")) == [("n1", "tmux.conf")]
    nx("nodes", "sync", "n1")
    assert findings(nx, "n1") == {}
    forget_nodes(fleet)


def test_each_fault_of_a_node_is_found_with_its_fix(nx, fleet, odd_node, refusing_node):
    bare, plain = odd_node(tmux_on_path=False, tmux_on_login_path=False), odd_node(lang=None)
    fleet.configure([bare, plain, refusing_node])
    found = findings(nx, code=1)
    assert f"nx nodes add {bare}" in found[bare, "tmux"]["fix"]
    assert "LANG=C.UTF-8" in found[plain, "locale"]["fix"]
    assert found[refusing_node, "login"]["message"] == "connection refused"


@pytest.mark.parametrize(("file", "check"), [("config", "configuration"), ("ssh_config", "ssh")])
def test_a_broken_file_is_a_finding(nx, fleet, file, check):
    getattr(fleet, file).write_text("nodse = 1\n")
    assert "nodse" in findings(nx, code=1)[None, check]["message"]


def test_a_server_older_than_its_client_is_named(nx, fleet, tmux, tmp_path):
    tmux.start("n1/job")
    found = upgraded(nx, fleet, tmp_path, f'exec {fleet.tmux} "$@"')
    assert f"running server is {tmux('n1', '-V')}, but the installed one is 9.9" in found["message"]


def test_a_server_that_refuses_or_hangs_is_reported_and_left_alone(nx, fleet, tmux, tmp_path):
    tmux.start("n1/job")
    refusal = upgraded(nx, fleet, tmp_path, "echo 'protocol version mismatch (client 9, server 8)' >&2; exit 1")
    assert (refusal["status"], "version mismatch" in refusal["message"]) == ("problem", True)
    server = int(tmux.show("n1/job", "#{pid}"))
    os.kill(server, signal.SIGSTOP)
    try:
        assert "did not answer" in upgraded(nx, fleet, tmp_path, f'exec {fleet.tmux} "$@"')["message"]
    finally:
        os.kill(server, signal.SIGCONT)
    assert tmux.names("n1") == ["job"]


def test_a_missing_utility_is_named(nx, fleet, odd_node, tmp_path):
    system = System(fleet, tmp_path, tmux=True)
    for tool in ("awk", "xargs"):
        (system.bin / tool).unlink()
    system.replace("sleep", "case $1 in *.*) exit 1 ;; esac")
    out = nx("doctor", odd_node(rc=system.rc), code=1).out
    assert "[FAIL] utilities: missing: awk, xargs, a sleep that takes fractions" in out


@pytest.mark.parametrize("tool", ["head", "sleep", "cat"])
def test_a_missing_utility_is_not_blamed_on_anything_else(nx, fleet, tmux, odd_node, tmp_path, tool):
    system = System(fleet, tmp_path, tmux=True)
    node = odd_node(rc=system.rc)
    nx("nodes", "sync", node)
    tmux.start(f"{node}/api")
    (system.bin / tool).unlink()
    out = nx("doctor", node, code=1).out
    assert (f"missing: {tool}" in out, "kill-server" in out, "cannot be read" in out) == (True, False, False)


def test_the_utilities_that_it_asks_for_are_enough(nx, fleet, odd_node, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in (*(fleet.tools / name for name in TOOLS), fleet.tmux):
        (tmp_path / "bin" / tool.name).symlink_to(tool)
    node = odd_node(rc=f"export PATH={tmp_path}/bin")
    nx("nodes", "sync", node)
    nx("doctor", node)
    assert nx("run", "--on", node, "--log", tmp_path / "log", "cat", stdin="word\n").out == "word\n"
    nx("new", f"{node}/j", "echo ready; cat")
    nx("send", "--wait-for", "hi", f"{node}/j", "hi")
    nx("restart", "--force", f"{node}/j")
    nx("snapshot")
    assert "ready" in nx("grep", "ready").out
    assert nx("kill", f"{node}/j").err == ""
    logs = nx("logs", "--history", "-n", 50, f"{node}/j")
    assert ("ready\nhi\nhi\n" in logs.out, "not found" in logs.out, logs.err) == (True, False, "")
